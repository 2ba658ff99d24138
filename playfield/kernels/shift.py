"""How threads share a loop over a batch without the GIL. `playfield.threads` starts them. A task is

    for turn in range(begin(shift)):
        for game in games(shift, turn): ...
    end(shift)

Each member of the crew has its own parts of the batch, so that its games stay in its core's cache. It plays those,
and then any others that nobody has begun. So a thread that comes late, or never, holds nothing up.
"""

from typing import NamedTuple

import numpy as np

from playfield.kernels.arrays import row
from playfield.kernels.jit import inline, kernel
from playfield.kernels.machine import load, raise_to, relax, store
from playfield.layout import Array

MOST_PARTS = 16
# A member's row of the board has the last job in which each of its parts was taken, and then, a cache line apart:
BUSY = MOST_PARTS + 8  # 1 while it may be playing
POSTED = BUSY + 8  # in the leader's row, the latest job


class Shift(NamedTuple):
    """One thread's place in one call."""

    board: Array  # a row for each member; the leader, who made the call, has the first
    size: int  # of the batch
    job: int = 0  # counts the calls
    member: int = 0
    patience: int = 0  # how many times `end` looks for what it waits for


def new_board(members: int) -> Array:
    return np.zeros((members, POSTED + 16), np.int64)


@inline
def _parts(shift: Shift) -> int:
    return min(shift.size // len(shift.board), MOST_PARTS)


@inline
def begin(shift: Shift) -> int:
    """Returns the number of turns."""
    if len(shift.board) == 1:
        return 1
    store(row(shift.board, shift.member), BUSY, 1)
    if shift.member == 0:  # The leader has let go of the GIL, so the others can take it without sleeping for it.
        store(row(shift.board, 0), POSTED, shift.job)
    return len(shift.board) * _parts(shift)


@inline
def games(shift: Shift, turn: int) -> range:
    """The games of this turn's part, or none if another member has it. Others' parts are tried from the back."""
    members, parts = len(shift.board), _parts(shift)
    if members == 1:
        return range(shift.size)
    owner, part = (shift.member + turn // parts) % members, turn if turn < parts else parts - 1 - turn % parts
    taken = row(shift.board, owner)
    if load(taken, part) >= shift.job or raise_to(taken, part, shift.job) >= shift.job:
        return range(0)
    place = owner * parts + part
    return range(shift.size * place // (members * parts), shift.size * (place + 1) // (members * parts))


@kernel
def end(shift: Shift) -> None:
    """Wait a little, awake: the leader for the others to finish, and the others for the next job."""
    board = shift.board
    if len(board) > 1:
        store(row(board, shift.member), BUSY, 0)
        for _ in range(shift.patience):
            if load(row(board, 0), POSTED) > shift.job if shift.member else not anyone_busy(board):
                break
            relax()


@inline
def anyone_busy(board: Array) -> bool:
    busy = 0
    for member in range(len(board)):
        busy += load(row(board, member), BUSY)
    return busy > 0


def give_up(shift: Shift) -> None:
    """After the leader's error, in plain Python: leave no part for others to begin."""
    shift.board[:, :MOST_PARTS] = shift.job
    shift.board[0, BUSY] = 0
