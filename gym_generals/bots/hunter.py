"""Hunter, the strong scripted player. Each tick it makes the first of these moves that it can.

1. Strike at the enemy general, if some march would take it.
2. Defend its own against a stack that could take it.
3. In the first round, save up and then take land; at the end of each later one, take land before it grows.
4. Take a city that is within reach.
5. Gather into one stack, the spear, and send that where the enemy general is likeliest to be.
"""

from gym_generals.bots.routes import SCENT, chart, is_blocked, nearest_force, richest_source, spread, step_from
from gym_generals.bots.view import NOWHERE, View, can_move, no_move
from gym_generals.core.cells import (
    CITY,
    ENEMY,
    EXPLORED,
    FAR,
    GENERAL,
    NEUTRAL,
    ORDER,
    OWN,
    ROUND,
    STEPS,
    VISIBLE,
    move_of,
)
from playfield.kernels import Record, kernel, row, uniform, wide

FIRST_MOVE = 24  # by then the general has 13, and can take a cell on almost every tick left in the round
LAND_GRAB = 8  # the last ticks of a round
GATHERING = 14  # moves
SPENT = 4  # a spear with no more army than this
CITY_REACH = 6
ALARM_REACH = 8
BEHIND = 3  # steps into the fog from the enemy's land, within which its general is likely


@kernel
def hunt(view: View, plan: Record) -> int:
    home, prey = _find(view, GENERAL | OWN), _find(view, GENERAL | ENEMY)
    if home == NOWHERE or view.tick < FIRST_MOVE:
        return no_move(view)
    threat, distance, force = _worst_threat(view, home)
    kept = home if force > 0 else NOWHERE  # With an enemy near, the general's army stays where it is.
    move = _strike(view, prey, kept) if prey != NOWHERE else NOWHERE
    if move == NOWHERE and force >= view.army[home]:
        move = _defend(view, home, threat, distance)
    if move == NOWHERE and view.tick < ROUND:
        move = _expand(view, kept, FAR)
    if move == NOWHERE and view.tick % ROUND >= ROUND - LAND_GRAB:
        move = _expand(view, kept, 1)
    if move == NOWHERE and prey == NOWHERE:
        move = _take_city(view, kept, CITY_REACH)
    if move == NOWHERE:
        move = _campaign(view, plan, prey, kept)
    if move == NOWHERE:
        move = _expand(view, kept, FAR)
    if move == NOWHERE:  # All that can be reached is taken, so the way on must lead through a city.
        move = _take_city(view, kept, FAR)
    if move == NOWHERE:
        return no_move(view)
    if move >> 3 == plan.spear:
        plan.spear = view.neighbours[move >> 3, (move >> 1) & 3]
    return move


@kernel
def _find(view: View, wanted: int) -> int:
    for cell in range(len(view.known) - 1):
        if view.known[cell] & wanted == wanted:
            return cell
    return NOWHERE


@kernel
def _worst_threat(view: View, home: int) -> tuple[int, int, int]:
    """The enemy stack in sight that would bring the most army to the general: its cell, its distance, that army."""
    view.work[ORDER, 0] = home
    threat, distance, force = NOWHERE, 0, 0
    largest = 0
    for cell in range(len(view.known)):
        largest = max(largest, wide(view.army[cell]) * int(view.known[cell] & (ENEMY | VISIBLE) == ENEMY | VISIBLE))
    reach = min(ALARM_REACH, largest // 2)  # From further away, nothing would arrive.
    for i in range(spread(view, STEPS, 1, 0, reach) if reach else 0):
        cell = wide(view.work[ORDER, i])
        steps = wide(view.work[STEPS, cell])
        arriving = wide(view.army[cell]) - 2 * steps + 1
        if view.known[cell] & (ENEMY | VISIBLE) == ENEMY | VISIBLE and arriving > force:
            threat, distance, force = cell, steps, arriving
    return threat, distance, force


@kernel
def _strike(view: View, prey: int, kept: int) -> int:
    unseen_growth = 0 if view.known[prey] & VISIBLE else 5
    needed = wide(view.army[prey]) + unseen_growth
    source = nearest_force(view, chart(view, prey, kept, FAR), needed, 0.5) if _spare_army(view) > needed else NOWHERE
    return NOWHERE if source == NOWHERE else step_from(view, source)


@kernel
def _spare_army(view: View) -> int:
    """No march can bring more."""
    spare = 0
    for cell in range(len(view.known)):
        spare += (wide(view.army[cell]) - 1) * int(can_move(view, cell))
    return spare


@kernel
def _defend(view: View, home: int, threat: int, distance: int) -> int:
    """Destroy the stack if that can be done in time, or else bring army home."""
    source = nearest_force(view, chart(view, threat, home, distance), wide(view.army[threat]), 0.0)
    if source == NOWHERE:
        source = richest_source(view, chart(view, home, NOWHERE, distance + 1))
    return NOWHERE if source == NOWHERE else step_from(view, source)


@kernel
def _expand(view: View, kept: int, farthest: int) -> int:
    """Head for empty land, with the stack that takes the most of it for each move."""
    count, steps = 0, row(view.work, STEPS)
    for cell in range(len(view.known) - 1):
        if view.known[cell] & NEUTRAL and view.army[cell] == 0 and not is_blocked(view.known[cell]):
            view.work[ORDER, count] = cell
            count += 1
    spread(view, STEPS, count, ENEMY, farthest)
    best, best_score = NOWHERE, 0.0
    for cell in range(len(view.known) - 1):
        if can_move(view, cell) and cell != kept and steps[cell] < FAR and steps[cell] <= farthest:
            spare = wide(view.army[cell]) - 1
            for direction in range(4):
                near = wide(view.neighbours[cell, direction])
                if steps[near] < steps[cell]:
                    score = spare / (spare + steps[near]) + 0.01 * (_openness(view, near) + uniform(view.rng))
                    if score > best_score:
                        best, best_score = move_of(cell, direction, 0), score
    return best


@kernel
def _openness(view: View, cell: int) -> int:
    """How many of a cell's neighbours are unexplored and free."""
    count = 0
    for direction in range(4):
        count += int(view.known[view.neighbours[cell, direction]] == 0)
    return count


@kernel
def _take_city(view: View, kept: int, reach: int) -> int:
    best, best_steps, spare = NOWHERE, reach + 1, _spare_army(view)
    for cell in range(len(view.known) - 1):
        if view.known[cell] & (CITY | OWN | VISIBLE) == CITY | VISIBLE and view.army[cell] < spare:
            source = nearest_force(view, chart(view, cell, kept, best_steps - 1), wide(view.army[cell]), 0.0)
            if source != NOWHERE:
                best, best_steps = step_from(view, source), wide(view.work[STEPS, source])
    return best


@kernel
def _campaign(view: View, plan: Record, prey: int, kept: int) -> int:
    if not view.known[plan.spear] & OWN or (plan.gathering <= 0 and view.army[plan.spear] <= SPENT):
        plan.gathering = GATHERING
        plan.spear = _largest(view, kept)
    if plan.gathering > 0 or prey != NOWHERE:
        plan.gathering -= 1
        source = richest_source(view, chart(view, plan.spear, kept, FAR))
        if source != NOWHERE:
            return step_from(view, source)
    goal = _likeliest(view, plan.spear)
    if goal == NOWHERE or not can_move(view, plan.spear):
        return NOWHERE
    chart(view, goal, kept, FAR)
    return step_from(view, plan.spear) if view.work[STEPS, plan.spear] < FAR else NOWHERE


@kernel
def _largest(view: View, kept: int) -> int:
    best, most = 0, -1
    for cell in range(len(view.known) - 1):
        if view.known[cell] & OWN and cell != kept and view.army[cell] > most:
            best, most = cell, wide(view.army[cell])
    return best


@kernel
def _likeliest(view: View, spear: int) -> int:
    """The unexplored cell to visit next: near the spear, and behind the enemy's land."""
    count = 0
    for cell in range(len(view.known) - 1):
        if view.known[cell] & ENEMY:
            view.work[ORDER, count] = cell
            count += 1
    spread(view, SCENT, count, EXPLORED, BEHIND)
    view.work[ORDER, 0] = spear
    best, best_score = NOWHERE, 0.0
    for i in range(spread(view, STEPS, 1, 0, FAR)):
        cell = wide(view.work[ORDER, i])
        if view.known[cell] == 0:
            scent = 1 + (20 if view.work[SCENT, cell] <= BEHIND else 0)
            score = scent * (1 + _openness(view, cell)) / (view.work[STEPS, cell] + 3.0)
            if score > best_score:
                best, best_score = cell, score
    return best
