"""What Hunter, Raider and Builder have in common. A maneuver gives a move, or NOWHERE if it finds none.

`kept` is a cell whose army must stay where it is, or NOWHERE. `reach` is the most steps that a march may take.
"""

from gym_generals.bots.routes import SCENT, chart, is_blocked, nearest_force, richest_source, spread, step_from
from gym_generals.bots.view import NOWHERE, View, can_move, no_move
from gym_generals.core.cells import CITY, ENEMY, FAR, NEUTRAL, ORDER, OWN, STEPS, VISIBLE, move_of
from playfield.kernels import Record, kernel, row, uniform, wide

FIRST_MOVE = 24  # by then the general has 13, and can take a cell on almost every tick left in the round
ALARM_REACH = 8


@kernel
def find(view: View, wanted: int) -> int:
    for cell in range(len(view.known) - 1):
        if view.known[cell] & wanted == wanted:
            return cell
    return NOWHERE


@kernel
def largest(view: View, kept: int) -> int:
    best, most = 0, -1
    for cell in range(len(view.known) - 1):
        if view.known[cell] & OWN and cell != kept and view.army[cell] > most:
            best, most = cell, wide(view.army[cell])
    return best


@kernel
def spare_army(view: View) -> int:
    """No march can bring more."""
    spare = 0
    for cell in range(len(view.known)):
        spare += (wide(view.army[cell]) - 1) * int(can_move(view, cell))
    return spare


@kernel
def openness(view: View, cell: int) -> int:
    """How many of a cell's neighbours are unexplored and free."""
    count = 0
    for direction in range(4):
        count += int(view.known[view.neighbours[cell, direction]] == 0)
    return count


@kernel
def worst_threat(view: View, home: int) -> tuple[int, int, int]:
    """The enemy stack in sight that would bring the most army to the general: its cell, its distance, that army."""
    view.work[ORDER, 0] = home
    threat, distance, force = NOWHERE, 0, 0
    most = 0
    for cell in range(len(view.known)):
        most = max(most, wide(view.army[cell]) * int(view.known[cell] & (ENEMY | VISIBLE) == ENEMY | VISIBLE))
    reach = min(ALARM_REACH, most // 2)  # From further away, nothing would arrive.
    for i in range(spread(view, STEPS, 1, 0, reach) if reach else 0):
        cell = wide(view.work[ORDER, i])
        steps = wide(view.work[STEPS, cell])
        arriving = wide(view.army[cell]) - 2 * steps + 1
        if view.known[cell] & (ENEMY | VISIBLE) == ENEMY | VISIBLE and arriving > force:
            threat, distance, force = cell, steps, arriving
    return threat, distance, force


@kernel
def trace_enemy(view: View, barred: int, depth: int) -> None:
    """Into the row SCENT, each cell's distance from the enemy's land, as `spread` gives it."""
    count = 0
    for cell in range(len(view.known) - 1):
        if view.known[cell] & ENEMY:
            view.work[ORDER, count] = cell
            count += 1
    spread(view, SCENT, count, barred, depth)


@kernel
def strike(view: View, prey: int, kept: int, needed: int, growth: float, reach: int) -> int:
    """Begin the shortest march that brings more than `needed` to a cell. That rises by `growth` with each step."""
    source = nearest_force(view, chart(view, prey, kept, reach), needed, growth)
    return NOWHERE if source == NOWHERE else step_from(view, source)


@kernel
def gather(view: View, target: int, kept: int, reach: int) -> int:
    source = richest_source(view, chart(view, target, kept, reach))
    return NOWHERE if source == NOWHERE else step_from(view, source)


@kernel
def march(view: View, source: int, goal: int, kept: int) -> int:
    if goal == NOWHERE or not can_move(view, source):
        return NOWHERE
    chart(view, goal, kept, FAR)
    return step_from(view, source) if view.work[STEPS, source] < FAR else NOWHERE


@kernel
def defend(view: View, home: int, threat: int, distance: int) -> int:
    """Destroy the stack if that can be done in time, or else bring army home."""
    move = strike(view, threat, home, wide(view.army[threat]), 0.0, distance)
    return move if move != NOWHERE else gather(view, home, NOWHERE, distance + 1)


@kernel
def expand(view: View, kept: int, farthest: int) -> int:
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
                    score = spare / (spare + steps[near]) + 0.01 * (openness(view, near) + uniform(view.rng))
                    if score > best_score:
                        best, best_score = move_of(cell, direction, 0), score
    return best


@kernel
def take_city(view: View, kept: int, reach: int) -> int:
    best, best_steps, spare = NOWHERE, reach + 1, spare_army(view)
    for cell in range(len(view.known) - 1):
        if view.known[cell] & (CITY | OWN | VISIBLE) == CITY | VISIBLE and view.army[cell] < spare:
            move = strike(view, cell, kept, wide(view.army[cell]), 0.0, best_steps - 1)
            if move != NOWHERE:
                best, best_steps = move, wide(view.work[STEPS, move >> 3])
    return best


@kernel
def commit(view: View, plan: Record, move: int) -> int:
    """The move that is played: the pass if none was found. The plan keeps track of the spear."""
    if move == NOWHERE:
        return no_move(view)
    if move >> 3 == plan.spear:
        plan.spear = view.neighbours[move >> 3, (move >> 1) & 3]
    return move
