"""The compiled loops behind `fork`, `copy_games` and `playout`."""

import functools
from typing import Any, NamedTuple

import numpy as np

from playfield._engine.compiler import Kernel, inline
from playfield._engine.layout import Array, record
from playfield._engine.numba_internals.instructions import fill
from playfield._engine.numba_internals.views import Packed, row, unpacked
from playfield._engine.sharing import ThreadShare, begin, end, games
from playfield._engine.table import Turn

KEEP = -1  # among `origins`: this game is not overwritten
# Which of the loop's scripts plays, the seat that it is told, and the columns of the action that it fills.
SIDE = record(script=np.int64, seat=np.int64, first=np.int64, end=np.int64)


class Lineup(NamedTuple):
    """The scripts that play for the caller: one for each of its seats, or for each side of a seat that has several."""

    sides: Array  # (sides,) SIDE
    bots: Array  # (sides, 1), like the rest a part of each `Turn`
    rngs: Array  # (sides, games, 4)
    memories: Array  # (sides, games)
    actions: Array  # a row for each game


def copy_rows(share: ThreadShare, origins: Array, source: Array, target: Array) -> None:
    for turn in range(begin(share)):
        for i in games(share, turn):
            if origins[i] != KEEP:
                read, written = row(source, origins[i]), row(target, i)
                for at in range(len(written)):
                    written[at] = read[at]
    end(share)


@functools.cache
def imagining(imagine: Kernel) -> Kernel:
    """For `seat_loop`. Nothing is written to `out`."""

    @inline
    def redraw(state: Any, rules: Any, seat: int, out: Array) -> None:
        imagine(state, rules, seat)

    return redraw


@functools.cache
def playout_loop(play: Kernel, scripts: tuple[Kernel, ...]) -> Kernel:
    ask = _one_of(*scripts)

    def play_out(share: ThreadShare, steps: int, lineup: Lineup, totals: Array, memory: Packed) -> None:
        io, states, table = unpacked(memory)
        for turn in range(begin(share)):
            for i in games(share, turn):
                state, rules = row(states, i), row(table.rules, i * table.stride)
                clock, action, rewards = state.clock, row(lineup.actions, i), row(io.payouts, i)
                for _ in range(steps):
                    if clock.terminated or clock.truncated or clock.steps >= io.outer_limit:
                        break
                    for place in range(len(lineup.sides)):
                        side = lineup.sides[place]
                        rng, plans = row(row(lineup.rngs, place), i), row(row(lineup.memories, place), i)
                        given = Turn(row(lineup.bots, place), rng, plans, action[side.first : side.end])
                        ask(side.script, state, rules, side.seat, given)
                    fill(rewards, 0.0)
                    play(state, rules, action, rewards)
                    clock.truncated = clock.steps >= table.max_steps[i * table.stride] and not clock.terminated
                    for seat in range(totals.shape[1]):
                        totals[i, seat] += rewards[seat]
        end(share)

    return play_out


@inline
def _nobody(which: int, state: Any, rules: Any, seat: int, turn: Turn) -> None:
    pass


def _one_of(first: Kernel, *later: Kernel) -> Kernel:
    """Compiled code cannot index a list of functions, so each script is tried in turn."""
    rest = _one_of(*later) if later else _nobody

    @inline
    def ask(which: int, state: Any, rules: Any, seat: int, turn: Turn) -> None:
        if which == 0:
            first(state, rules, seat, turn)
        else:
            rest(which - 1, state, rules, seat, turn)

    return ask
