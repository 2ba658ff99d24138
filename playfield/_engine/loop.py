"""The loops over a batch. Resets, truncation and steps after the end are handled here, for every game."""

import functools
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from playfield._engine.compiler import Kernel, inline, kernel
from playfield._engine.layout import Array, record
from playfield._engine.numba_internals.instructions import fill, prefetch
from playfield._engine.numba_internals.views import Packed, row, unpacked
from playfield._engine.sharing import ThreadShare, begin, end, games


class Operation(IntEnum):
    """What the loop does with one game."""

    SKIP = 0
    OBSERVE = 1
    RESET = 2
    STEP = 3


# Where a value of `info` lies in a state: the bits `mask` of a word, after a shift. `sign` is its sign bit, if any.
COLUMN = record(word=np.int64, shift=np.int64, mask=np.int64, sign=np.int64)


class Columns(NamedTuple):
    """The values that a `Report` gets."""

    words: Array  # the states, as a row of int64 for each game
    numbers: Array  # COLUMN
    flags: Array


class Report(NamedTuple):
    """A batch's `info`, with a row for each column. The thread that plays a game has its state at hand to fill it."""

    numbers: Array  # int64, or the bits of a float64
    flags: Array


NO_REPORT = Report(np.zeros((0, 0), np.int64), np.zeros((0, 0), np.bool_))
NO_COLUMNS = Columns(NO_REPORT.numbers, np.zeros(0, COLUMN), np.zeros(0, COLUMN))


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
    columns: Columns = NO_COLUMNS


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


@inline
def _gather(words: Array, columns: Array, part: range, out: Array) -> None:
    for place in range(min(len(columns), len(out))):
        column, values = columns[place], row(out, place)
        word, shift, mask, sign = np.uint64(column.word), column.shift, column.mask, column.sign
        for i in part:
            values[np.uint64(i)] = (words[np.uint64(i), word] >> shift & mask ^ sign) - sign


@functools.cache
def step_loop(start: Kernel, play: Kernel, idle: Kernel, observe: Kernel) -> Kernel:
    def run(share: ThreadShare, operations: Array, setup: Array, buffers: Any, report: Report, memory: Packed) -> None:
        io, states, table = unpacked(memory)
        for turn in range(begin(share)):
            part = games(share, turn)
            for i in part:
                operation = operations[i]
                if operation == Operation.SKIP:
                    continue
                _fetch_ahead(io.episodes, i + 1)
                state, rules = row(states, i), row(table.rules, i * table.stride)
                clock, rewards = state.clock, row(io.payouts, i)
                if operation != Operation.OBSERVE:
                    rewards[0] = 0.0  # To fill even one element is a call of `memset`.
                    fill(rewards[1:], 0.0)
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
                    observe(state, rules, seat, row(buffers, seat * len(operations) + i))
            _gather(io.columns.words, io.columns.numbers, part, report.numbers)
            _gather(io.columns.words, io.columns.flags, part, report.flags)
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


def first_outside(cells: Array, low: Array, high: Array) -> int:
    """The index of the first cell that is outside its bounds or NaN, or -1. The bounds repeat."""
    for first in range(0, len(cells), len(low)):
        some, fits = cells[first : first + len(low)], True
        for i in range(len(some)):  # This loop has no branch, so the processor takes several numbers at a time.
            fits &= (low[i] <= some[i]) & (some[i] <= high[i])
        for i in range(0 if fits else len(some)):
            if not low[i] <= some[i] <= high[i]:
                return first + i
    return -1
