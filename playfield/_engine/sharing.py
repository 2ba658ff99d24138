"""How threads share a loop over a batch without the GIL. `playfield._engine.threads` starts them. A task is

    for turn in range(begin(share)):
        for game in games(share, turn): ...
    end(share)

Each member of the pool has its own parts of the batch, so that its games stay in its core's cache. It plays those,
and then any others that nobody has begun. So a thread that comes late, or never, holds nothing up.
"""

from typing import NamedTuple

import numpy as np

from playfield._engine.compiler import inline, kernel
from playfield._engine.layout import Array
from playfield._engine.numba_internals.instructions import load, raise_to, relax, store
from playfield._engine.numba_internals.views import row

MOST_PARTS = 16
# A member's row of the flags has the last job in which each of its parts was taken, and then, a cache line apart:
BUSY = MOST_PARTS + 8  # 1 while it may be playing
POSTED = BUSY + 8  # in the leader's row, the latest job


class ThreadShare(NamedTuple):
    """One thread's place in one call."""

    flags: Array  # a row for each member; the leader, who made the call, has the first
    size: int  # of the batch
    job: int = 0  # counts the calls
    member: int = 0
    spins: int = 0  # how many times `end` looks for what it waits for


def new_flags(members: int) -> Array:
    return np.zeros((members, POSTED + 16), np.int64)


@inline
def _parts(share: ThreadShare) -> int:
    return min(share.size // len(share.flags), MOST_PARTS)


@inline
def begin(share: ThreadShare) -> int:
    """Returns the number of turns."""
    if len(share.flags) == 1:
        return 1
    store(row(share.flags, share.member), BUSY, 1)
    if share.member == 0:  # The leader has let go of the GIL, so the others can take it without sleeping for it.
        store(row(share.flags, 0), POSTED, share.job)
    return len(share.flags) * _parts(share)


@inline
def games(share: ThreadShare, turn: int) -> range:
    """The games of this turn's part, or none if another member has it. Others' parts are tried from the back."""
    members, parts = len(share.flags), _parts(share)
    if members == 1:
        return range(share.size)
    owner, part = (share.member + turn // parts) % members, turn if turn < parts else parts - 1 - turn % parts
    taken = row(share.flags, owner)
    if load(taken, part) >= share.job or raise_to(taken, part, share.job) >= share.job:
        return range(0)
    place = owner * parts + part
    return range(share.size * place // (members * parts), share.size * (place + 1) // (members * parts))


@kernel
def end(share: ThreadShare) -> None:
    """Wait a little, awake: the leader for the others to finish, and the others for the next job."""
    flags = share.flags
    if len(flags) > 1:
        store(row(flags, share.member), BUSY, 0)
        for _ in range(share.spins):
            if load(row(flags, 0), POSTED) > share.job if share.member else not anyone_busy(flags):
                break
            relax()


@inline
def anyone_busy(flags: Array) -> bool:
    busy = 0
    for member in range(len(flags)):
        busy += load(row(flags, member), BUSY)
    return busy > 0


def give_up(share: ThreadShare) -> None:
    """After the leader's error, in plain Python: leave no part for others to begin."""
    share.flags[:, :MOST_PARTS] = share.job
    share.flags[0, BUSY] = 0
