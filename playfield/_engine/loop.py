"""The loops over a batch. Resets, truncation and steps after the end are handled here, for every game."""

import functools
from enum import IntEnum
from typing import Any, NamedTuple

from playfield._engine.compiler import Kernel, inline, kernel
from playfield._engine.layout import Array
from playfield._engine.numba_internals.instructions import fill, prefetch
from playfield._engine.numba_internals.views import Packed, row, unpacked
from playfield._engine.sharing import ThreadShare, begin, end, games


class Operation(IntEnum):
    """What the loop does with one game."""

    SKIP = 0
    OBSERVE = 1
    RESET = 2
    STEP = 3


class StepBuffers(NamedTuple):
    """What the loop reads and writes besides the states. Each array has a row for each game."""

    episodes: Array  # the bytes of the state that a new episode starts from zero
    actions: Array
    rewards: Array  # a column for each of the caller's seats
    payouts: Array  # the same memory, with further columns if `play` also pays the opponents
    terminated: Array
    truncated: Array
    steps_played: Array  # (1,): by the first game. From it a recording learns of a step that an exception cut short.
    observing: Array  # (1,): whether a step writes its observations. A learner that reads none turns it off.
    outer_limit: int  # Gymnasium's `max_episode_steps`, which the game itself never sees
    autoreset: bool


class RuleTable(NamedTuple):
    """The parameters as kernels read them: one row for all games, or a row for each."""

    rules: Any
    max_steps: Array
    stride: int  # game i has the row i * stride


@kernel
def do_nothing(state: Any, rules: Any) -> None:
    pass


@inline
def _fetch_ahead(episodes: Array, game: int) -> None:
    """The rules jump about in a state, so the processor cannot guess what to fetch once a batch outgrows its cache."""
    if game < len(episodes):
        for at in range(0, min(episodes.shape[1], 3072), 64):
            prefetch(row(episodes, game), at)


@functools.cache
def step_loop(start: Kernel, play: Kernel, idle: Kernel, observe: Kernel) -> Kernel:
    def run(share: ThreadShare, operations: Array, setup: Array, observations: Any, memory: Packed) -> None:
        io, states, table = unpacked(memory)
        for turn in range(begin(share)):
            for i in games(share, turn):
                operation = operations[i]
                if operation == Operation.SKIP:
                    continue
                _fetch_ahead(io.episodes, i + 1)
                state, rules = row(states, i), row(table.rules, i * table.stride)
                clock, rewards = state.clock, row(io.payouts, i)
                if operation != Operation.OBSERVE:
                    fill(rewards, 0.0)
                    if operation == Operation.RESET:
                        fill(row(io.episodes, i), 0)
                        start(state, rules, setup)
                    if operation == Operation.RESET or clock.terminated or clock.truncated:
                        idle(state, rules)
                    else:
                        play(state, rules, row(io.actions, i), rewards)
                        clock.truncated = clock.steps >= table.max_steps[i * table.stride] and not clock.terminated
                        if i == 0:
                            io.steps_played[0] += 1
                    io.terminated[i] = clock.terminated
                    io.truncated[i] = clock.truncated or clock.steps >= io.outer_limit
                    over = io.terminated[i] or io.truncated[i]
                    operations[i] = Operation.RESET.value if over and io.autoreset else Operation.STEP.value
                for seat in range(io.rewards.shape[1] if io.observing[0] or operation == Operation.OBSERVE else 0):
                    observe(state, rules, seat, row(observations, seat * len(operations) + i))
        end(share)

    return run


@functools.cache
def row_loop(write: Kernel) -> Kernel:
    """Calls `write(state, rules, out)` with each game's row of an array."""

    def rows(share: ThreadShare, out: Array, memory: Packed) -> None:
        _, states, table = unpacked(memory)
        for turn in range(begin(share)):
            for i in games(share, turn):
                write(row(states, i), row(table.rules, i * table.stride), row(out, i))
        end(share)

    return rows


@functools.cache
def seat_loop(write: Kernel) -> Kernel:
    """Calls `write(state, rules, seat, out)` with the row of each game that is wanted."""

    def seat_rows(share: ThreadShare, seat: int, wanted: Array, out: Any, memory: Packed) -> None:
        _, states, table = unpacked(memory)
        for turn in range(begin(share)):
            for i in games(share, turn):
                if wanted[i]:
                    write(row(states, i), row(table.rules, i * table.stride), seat, row(out, i))
        end(share)

    return seat_rows


@functools.cache
def soundness_check(is_sound: Kernel) -> Kernel:
    def check(states: Any, table: RuleTable) -> bool:
        state, max_steps = row(states, 0), table.max_steps[0]
        clock, rng = state.clock, state.rng
        if rng[0] == 0 and rng[1] == 0 and rng[2] == 0 and rng[3] == 0:
            return False
        over = clock.terminated or clock.truncated
        if not (0 <= clock.steps < max_steps or (clock.steps == max_steps and over)):
            return False
        return is_sound(state, row(table.rules, 0))

    return check


def first_outside(rows: Array, low: Array, high: Array) -> int:
    """The flat index of the first entry that is outside its column's bounds or NaN, or -1."""
    fits, width = True, rows.shape[1]
    if width == 1:  # These loops have no branch, so the processor takes several numbers at a time.
        for i in range(len(rows)):
            fits &= (low[0] <= rows.flat[i]) & (rows.flat[i] <= high[0])
    else:
        for i in range(len(rows)):
            for j in range(width):
                fits &= (low[j] <= rows[i, j]) & (rows[i, j] <= high[j])
    for at in range(0 if fits else rows.size):
        if not low[at % width] <= rows.flat[at] <= high[at % width]:
            return at
    return -1
