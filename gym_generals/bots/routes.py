"""The scripts' pathfinding: from every cell, the shortest way to a target that collects the most army."""

from gym_generals.bots.view import NOWHERE, View, can_move
from gym_generals.core.cells import CITY, ENEMY, FAR, ORDER, OWN, OWNED, STEPS, VISIBLE, is_mountain, move_of
from playfield.kernels import inline, kernel, row, wide

# The rows of `view.work`. ORDER has the cells that `chart` reached, nearest first, and STEPS how far the target is.
WAY = 2  # the direction of the first step
HAUL = 3  # the army that arrives at the target
TOLL = 4  # the army that must enter the cell to get through to the target
SCENT = 5

_HUGE = 1 << 30


@inline
def is_blocked(bits: int) -> bool:
    """Mountains, structures in the fog, and neutral cities, which cost too much to walk through."""
    return is_mountain(bits) or bits & (CITY | OWNED) == CITY


@inline
def worth(view: View, cell: int) -> int:
    """What a stack gains, or loses, by passing through a cell."""
    bits, army = view.known[cell], wide(view.army[cell])
    if bits & OWN:
        return army - 1
    return -army - (2 if bits & (ENEMY | VISIBLE) == ENEMY else 1)


@kernel
def chart(view: View, target: int, avoid: int, farthest: int) -> int:
    """Fill the first five rows for `target`, around the cell `avoid`. Returns how many cells were reached.

    It goes no further than `farthest` steps, nor beyond the last of the player's stacks.
    """
    order, steps, way = row(view.work, ORDER), row(view.work, STEPS), row(view.work, WAY)
    haul, toll = row(view.work, HAUL), row(view.work, TOLL)
    stacks = 0
    for cell in range(len(steps)):
        steps[cell] = FAR
        stacks += int(can_move(view, cell)) & int(cell != avoid) & int(cell != target)
    order[0], steps[target], haul[target], toll[target] = target, 0, 0, 1
    done, count = 0, 1
    while done < count and steps[order[done]] < farthest:
        cell = wide(order[done])
        done += 1
        for direction in range(4):
            near = wide(view.neighbours[cell, direction])
            if steps[near] <= steps[cell] or near == avoid or is_blocked(view.known[near]):
                continue
            gain = worth(view, near)
            total = min(max(wide(haul[cell]) + gain, -_HUGE), _HUGE)
            if steps[near] == FAR:
                order[count] = near
                count += 1
                stacks -= int(can_move(view, near))
                farthest = farthest if stacks else min(farthest, wide(steps[cell]) + 1)
            elif total <= haul[near]:
                continue
            steps[near], way[near], haul[near] = steps[cell] + 1, direction ^ 1, total
            toll[near] = min(max(wide(toll[cell]) - gain, 1), _HUGE)
    return count


@inline
def gets_through(view: View, cell: int) -> bool:
    """Whether the army on a charted cell would live to reach the target."""
    ahead = view.neighbours[cell, view.work[WAY, cell]]
    return can_move(view, cell) and view.army[cell] > view.work[TOLL, ahead]


@inline
def step_from(view: View, cell: int) -> int:
    return move_of(cell, wide(view.work[WAY, cell]), 0)


@kernel
def nearest_force(view: View, reached: int, needed: int, growth: float) -> int:
    """The nearest cell whose march brings more than `needed`, which rises by `growth` with each step."""
    for i in range(1, reached):
        cell = wide(view.work[ORDER, i])
        steps = view.work[STEPS, cell]
        if gets_through(view, cell) and view.work[HAUL, cell] > needed + growth * steps:
            return cell
    return NOWHERE


@kernel
def richest_source(view: View, reached: int) -> int:
    """The cell whose march brings the most army for each move, if it brings any."""
    best, best_rate = NOWHERE, 0.0
    for i in range(1, reached):
        cell = wide(view.work[ORDER, i])
        steps = view.work[STEPS, cell]
        rate = view.work[HAUL, cell] / (steps + 2.0)
        if rate > best_rate and gets_through(view, cell):
            best, best_rate = cell, rate
    return best


@kernel
def spread(view: View, into: int, count: int, barred: int, farthest: int) -> int:
    """Into a row, each cell's distance from the first `count` cells of ORDER, through cells with no `barred` bit.

    A cell that is further than `farthest` has FAR or more. The search has no branches, which a processor cannot guess.
    """
    order, steps, done = row(view.work, ORDER), row(view.work, into), 0
    for cell in range(len(steps)):
        steps[cell] = FAR + (int(is_blocked(view.known[cell])) | int(view.known[cell] & barred != 0))
    for i in range(count):
        steps[order[i]] = 0
    while done < count and steps[order[done]] < farthest:
        cell = order[done]
        done += 1
        onward = steps[cell] + 1
        for direction in range(4):
            near = view.neighbours[cell, direction]
            is_new = steps[near] == FAR
            steps[near] = onward if is_new else steps[near]
            order[count] = near
            count += int(is_new)
    return count
