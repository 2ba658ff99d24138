"""The fields of the model `tactics`, and the cells that matter in them."""

from typing import NamedTuple

from gym_generals.bots.candidates import (
    CASTLES,
    ENEMY_LAND,
    FIELDS,
    FREE_LAND,
    HOME,
    PREY,
    RUNS,
    THREAT,
    UNEXPLORED,
)
from gym_generals.bots.features import (
    KINDS,
    Threat,
    census,
    largest_of,
    logarithm,
    worst_threat,
)
from gym_generals.bots.fields import (
    COST,
    EVERYWHERE,
    ORDER,
    STACKS,
    STEP,
    UNREACHED,
    goal_at,
    goals_like,
    price_cells,
    spread,
    steps_from,
    want,
)
from gym_generals.bots.view import NOWHERE, Sight, Table
from gym_generals.competition.rules import DEATHTOUCH
from gym_generals.core.cells import CITY, ENEMY, EXPLORED, GENERAL, OWN, STRUCTURE, VISIBLE
from gym_generals.core.state import LIKELY
from playfield.kernels import Array, Record, inline, kernel, row, wide

_LAST_MARCH = 10  # ticks before deathtouch, from which on the generals' armies no longer count
_BEHIND = 3  # The likeliest hideouts are at most this much further from the enemy's land than the nearest.


class Scene(NamedTuple):
    """The cells and figures that many features refer to."""

    stacks: int  # how many can move; the row STACKS of `sight.work` lists them
    home: int
    largest: int
    spear: int  # the largest stack but the general's
    prey: int
    threat: Threat
    front: int  # the steps from the general to the enemy's land
    hidden: int  # the enemy's army that can move and is not in sight
    touch: bool  # whether to reach a general is enough


@kernel
def chart(sight: Sight, table: Table, charts: Array, overall: Record) -> Scene:
    """Spread every field. LARGEST leads to the spear here, and UNEXPLORED only to where the enemy general may be."""
    home, prey = largest_of(sight, OWN | GENERAL), largest_of(sight, ENEMY | GENERAL)
    touch = table.builds and sight.tick >= DEATHTOUCH - _LAST_MARCH
    spear, most = home, 0
    for cell in range(len(sight.known) - 1):
        army = wide(sight.army[cell]) * int(sight.known[cell] & (OWN | GENERAL) == OWN)
        if army > most:
            spear, most = cell, army
    price_cells(sight)
    if touch and prey != NOWHERE:
        sight.work[COST, prey] = STEP
    spread(sight, goal_at(sight, home), EVERYWHERE, row(charts, HOME))
    _measure_runs(sight, charts)
    threat = worst_threat(sight, row(charts, HOME), 0 if touch else wide(sight.army[home]))
    stacks = _list_stacks(sight, charts)
    wanted = want(sight, home) + want(sight, spear)
    for i in range(stacks):
        cell = wide(sight.work[STACKS, i])
        wanted += want(sight, cell)
        for direction in range(4):
            wanted += want(sight, wide(sight.neighbours[cell, direction]))
    for field in range(HOME + 1, FIELDS):
        if field <= THREAT:
            goals = goal_at(sight, threat.cell if field == THREAT else spear)
        elif field == UNEXPLORED:
            goals = _all_hideouts(sight, table) if prey == NOWHERE else 0
            overall.hideouts = logarithm(goals)
        elif field != PREY:
            goals = goals_like(sight, *KINDS[field - FREE_LAND])
        elif prey == NOWHERE:
            goals = _likeliest_hideouts(sight, table, row(charts, ENEMY_LAND))
        else:
            goals = goals_like(sight, ENEMY | GENERAL, ENEMY | GENERAL)
        spread(sight, goals, EVERYWHERE if field == ENEMY_LAND and prey == NOWHERE else wanted, row(charts, field))
    hidden = max(sight.enemy_total - sight.enemy_land - census(sight, ENEMY | VISIBLE), 0)
    front = steps_from(row(charts, ENEMY_LAND), home)
    return Scene(stacks, home, largest_of(sight, OWN), spear, prey, threat, front, hidden, touch)


@inline
def _measure_runs(sight: Sight, charts: Array) -> None:
    """From each cell, the most free cells on a way that leads ever further from home. HOME has just been spread."""
    from_home, runs, reached = row(charts, HOME), row(charts, RUNS), 0
    for cell in range(len(runs)):
        runs[cell] = 0
        reached += int(steps_from(from_home, cell) < UNREACHED)
    for i in range(reached - 1, -1, -1):  # The nearer neighbours come later, and are still 0.
        cell = sight.work[ORDER, i]
        around, bits = row(sight.neighbours, cell), sight.known[cell]
        onward = max(runs[around[0]], runs[around[1]], runs[around[2]], runs[around[3]])
        runs[cell] = (onward + 1) * int(bits & (OWN | ENEMY) == 0)


@inline
def _list_stacks(sight: Sight, charts: Array) -> int:
    """Returns how many can move. The row CASTLES gets the count of the cells that crowd a castle, and those cells."""
    stacks, castles, count = row(sight.work, STACKS), row(charts, CASTLES), 0
    castles[0] = 0
    for cell in range(len(sight.known) - 1):
        stacks[count] = cell
        count += int(sight.known[cell] & OWN != 0) & int(sight.army[cell] >= 2)
        if sight.known[cell] & (GENERAL | CITY) and sight.known[cell] & OWN:
            castles[0] += 1
            castles[castles[0]] = cell
    return count


@inline
def is_hideout(sight: Sight, table: Table, cell: int) -> bool:
    """Whether the enemy general may be there. Only in the competition is the rule of the maps known."""
    return (sight.known[cell] == 0) & ((table.doubt[cell] == LIKELY) | (not table.builds))


@kernel
def _all_hideouts(sight: Sight, table: Table) -> int:
    """Make goals of them. If the rule leaves none, any unexplored cell will do."""
    goals = 0
    for cell in range(len(sight.known) - 1):
        sight.work[ORDER, goals] = cell
        goals += int(is_hideout(sight, table, cell))
    return goals if goals else goals_like(sight, EXPLORED | STRUCTURE, 0)


@kernel
def _likeliest_hideouts(sight: Sight, table: Table, from_enemy: Array) -> int:
    """Make goals of those that lie behind the enemy's land."""
    order, count, least, goals = row(sight.work, ORDER), _all_hideouts(sight, table), UNREACHED, 0
    for i in range(count):
        least = min(least, steps_from(from_enemy, order[i]))
    for i in range(count):
        order[goals] = order[i]
        goals += int(steps_from(from_enemy, order[i]) <= least + _BEHIND)
    return goals
