"""Distance fields for a network: from every cell, the steps to the nearest goal, and the army gained on the best way.

One number holds both, `steps * STEP + STEP / 2 - haul`, so that the search needs no branches: the lesser is the better.
"""

from typing import Any

import numpy as np

from gym_generals.bots.routes import is_blocked
from gym_generals.bots.view import Sight
from gym_generals.core.cells import ENEMY, GENERAL, OWN, STRUCTURE, VISIBLE, move_of
from playfield.kernels import Array, inline, kernel, row, wide

COST, BLANK, DISTANCE, ORDER, STACKS, WANTED = range(6)  # the rows of `sight.work`
STEP = 1 << 16
UNREACHED = (1 << 15) - 1  # steps
EVERYWHERE = -1  # as what `spread` must reach
_FAR, _BLOCKED = UNREACHED * STEP + STEP // 2, -STEP // 2  # Both read as UNREACHED, with no haul.
_MOST_WORTH = 2000


@kernel
def price_cells(sight: Sight) -> None:
    """A step costs STEP, less what the cell adds to a stack. An enemy stack that is out of sight has moved on."""
    cost, blank = row(sight.work, COST), row(sight.work, BLANK)
    for cell in range(len(sight.known)):
        bits, army = sight.known[cell], min(wide(sight.army[cell]), _MOST_WORTH)
        stale = bits & (ENEMY | VISIBLE | GENERAL | STRUCTURE) == ENEMY
        cost[cell] = STEP - (army - 1 if bits & OWN else -3 if stale else -army - 1)
        blank[cell] = _BLOCKED if is_blocked(bits) else _FAR
        sight.work[WANTED, cell] = 0


@inline
def want(sight: Sight, cell: int) -> int:
    """Have `spread` go on until it has reached this cell. Returns 1 if that is one more cell to reach."""
    is_new = int(sight.work[WANTED, cell] == 0) & int(sight.work[BLANK, cell] == _FAR)
    sight.work[WANTED, cell] |= is_new
    return is_new


@inline
def goal_at(sight: Sight, cell: int) -> int:
    """Make one cell the goal, or none if it is negative. Returns how many goals there are."""
    sight.work[ORDER, 0] = cell
    return int(cell >= 0)


@kernel
def goals_like(sight: Sight, bits: int, wanted: int) -> int:
    """Make goals of the cells that have just the `wanted` among these `bits`."""
    order, goals = row(sight.work, ORDER), np.uint64(0)
    for cell in range(len(sight.known) - 1):
        order[goals] = cell
        goals += np.uint64(sight.known[cell] & bits == wanted)
    return wide(goals)


@kernel
def spread(sight: Sight, goals: int, wanted: int, distance: Array) -> None:
    """It ends once `wanted` of the cells given to `want` are reached. The steps of further ones are then unknown."""
    cost, blank = row(sight.work, COST), row(sight.work, BLANK)
    order = row(sight.work, ORDER)
    for cell in range(len(distance)):
        distance[cell] = blank[cell]
    for i in range(goals):
        distance[order[i]] = max(wide(cost[order[i]]), STEP) - STEP // 2  # A goal's own army is no gain.
    done, count = np.uint64(0), np.uint64(goals)  # Unsigned, so that no index is checked for a sign.
    while done < count and wanted:
        here: Any = np.uint32(order[done])
        wanted -= wide(sight.work[WANTED, here])
        so_far, around = wide(distance[here]), row(sight.neighbours, here)
        done += np.uint64(1)
        for direction in range(4):
            near = around[direction]
            before = wide(distance[near])
            order[count] = near
            count += np.uint64(before == _FAR)
            distance[near] = min(before, so_far + wide(cost[near]))


@inline
def steps_from(distance: Array, cell: int) -> int:
    return (wide(distance[cell]) >> 16) & UNREACHED


@inline
def haul_from(distance: Array, cell: int) -> int:
    """What a stack gains from this cell to the goal, both included."""
    return STEP // 2 - (wide(distance[cell]) & (STEP - 1))


@inline
def step_towards(sight: Sight, distance: Array, cell: int) -> int:
    """The first move of the best way from a cell."""
    best, least = 0, _FAR
    for direction in range(4):
        onward = wide(distance[sight.neighbours[cell, direction]])
        if 0 <= onward < least:
            best, least = direction, onward
    return move_of(cell, best, 0)
