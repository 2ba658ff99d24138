"""The loops over a batch. Resets, truncation and steps after the end are handled here, for every game."""

import functools
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

from playfield.kernels.arrays import fill, row
from playfield.kernels.jit import inline, kernel
from playfield.kernels.machine import prefetch
from playfield.kernels.packing import Packed, unpacked
from playfield.kernels.shift import Shift, begin, end, games
from playfield.layout import Array

Kernel = Callable[..., Any]


class Order(IntEnum):
    """What the loop does with one game."""

    SKIP = 0
    LOOK = 1
    START = 2
    PLAY = 3


class Desk(NamedTuple):
    """What the loop reads and writes besides the states. Each array has a row for each game."""

    episodes: Array  # the bytes of the state that a new episode starts from zero
    actions: Array
    rewards: Array  # a column for each seat
    terminated: Array
    truncated: Array
    max_steps: int
    outer_limit: int  # Gymnasium's `max_episode_steps`, which the game itself never sees
    autoreset: bool


@kernel
def do_nothing(state: Any, rules: Any) -> None:
    pass


@inline
def _fetch_ahead(episodes: Array, game: int) -> None:
    """The rules jump about in a state, so the processor cannot guess what to fetch once a batch outgrows its cache."""
    if game < len(episodes):
        for at in range(0, min(episodes.shape[1], 2048), 64):
            prefetch(row(episodes, game), at)


@functools.cache
def step_loop(start: Kernel, play: Kernel, idle: Kernel, observe: Kernel) -> Kernel:
    def run(shift: Shift, orders: Array, setup: Array, observations: Any, table: Packed) -> None:
        desk, states, rulebook = unpacked(table)
        rules = row(rulebook, 0)
        for turn in range(begin(shift)):
            for i in games(shift, turn):
                order = orders[i]
                if order == Order.SKIP:
                    continue
                _fetch_ahead(desk.episodes, i + 1)
                state = row(states, i)
                clock, rewards = state.clock, row(desk.rewards, i)
                if order != Order.LOOK:
                    fill(rewards, 0.0)
                    if order == Order.START:
                        fill(row(desk.episodes, i), 0)
                        start(state, rules, setup)
                    if order == Order.START or clock.terminated or clock.truncated:
                        idle(state, rules)
                    else:
                        play(state, rules, row(desk.actions, i), rewards)
                        clock.truncated = clock.steps >= desk.max_steps and not clock.terminated
                    desk.terminated[i] = clock.terminated
                    desk.truncated[i] = clock.truncated or clock.steps >= desk.outer_limit
                    over = desk.terminated[i] or desk.truncated[i]
                    orders[i] = Order.START.value if over and desk.autoreset else Order.PLAY.value
                for seat in range(len(rewards)):
                    observe(state, rules, seat, row(observations, seat * len(orders) + i))
        end(shift)

    return run


@functools.cache
def mask_loop(mask: Kernel) -> Kernel:
    def masks(shift: Shift, out: Array, table: Packed) -> None:
        _, states, rulebook = unpacked(table)
        rules = row(rulebook, 0)
        for turn in range(begin(shift)):
            for i in games(shift, turn):
                mask(row(states, i), rules, row(out, i))
        end(shift)

    return masks


@functools.cache
def soundness_check(is_sound: Kernel) -> Kernel:
    def check(states: Any, rulebook: Any, max_steps: int) -> bool:
        state = row(states, 0)
        clock, rng = state.clock, state.rng
        if rng[0] == 0 and rng[1] == 0 and rng[2] == 0 and rng[3] == 0:
            return False
        over = clock.terminated or clock.truncated
        if not (0 <= clock.steps < max_steps or (clock.steps == max_steps and over)):
            return False
        return is_sound(state, row(rulebook, 0))

    return check


def first_outside(rows: Array, low: Array, high: Array) -> int:
    """The flat index of the first entry that is outside its column's bounds or NaN, or -1."""
    for i in range(rows.shape[0]):
        for j in range(rows.shape[1]):
            if not low[j] <= rows[i, j] <= high[j]:
                return i * rows.shape[1] + j
    return -1
