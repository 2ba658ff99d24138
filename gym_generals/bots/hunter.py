"""Hunter, the strong scripted player. Each tick it makes the first of these moves that it can.

1. Strike at the enemy general, if some march would take it.
2. Defend its own against a stack that could take it.
3. In the first round, save up and then take land; at the end of each later one, take land before it grows.
4. Take a city that is within reach.
5. Gather into one stack, the spear, and send that where the enemy general is likeliest to be.
"""

from gym_generals.bots.maneuvers import (
    FIRST_MOVE,
    commit,
    defend,
    expand,
    find,
    gather,
    largest,
    march,
    openness,
    spare_army,
    strike,
    take_city,
    trace_enemy,
    worst_threat,
)
from gym_generals.bots.routes import SCENT, spread
from gym_generals.bots.view import NOWHERE, View, no_move
from gym_generals.core.cells import ENEMY, EXPLORED, FAR, GENERAL, ORDER, OWN, ROUND, STEPS, VISIBLE
from playfield.kernels import Record, kernel, wide

LAND_GRAB = 8  # the last ticks of a round
GATHERING = 14  # moves
SPENT = 4  # a spear with no more army than this
CITY_REACH = 6
BEHIND = 3  # steps into the fog from the enemy's land, within which its general is likely


@kernel
def hunt(view: View, plan: Record) -> int:
    home, prey = find(view, GENERAL | OWN), find(view, GENERAL | ENEMY)
    if home == NOWHERE or view.tick < FIRST_MOVE:
        return no_move(view)
    threat, distance, force = worst_threat(view, home)
    kept = home if force > 0 else NOWHERE  # With an enemy near, the general's army stays where it is.
    move = _attack(view, prey, kept) if prey != NOWHERE else NOWHERE
    if move == NOWHERE and force >= view.army[home]:
        move = defend(view, home, threat, distance)
    if move == NOWHERE and view.tick < ROUND:
        move = expand(view, kept, FAR)
    if move == NOWHERE and view.tick % ROUND >= ROUND - LAND_GRAB:
        move = expand(view, kept, 1)
    if move == NOWHERE and prey == NOWHERE:
        move = take_city(view, kept, CITY_REACH)
    if move == NOWHERE:
        move = _campaign(view, plan, prey, kept)
    if move == NOWHERE:
        move = expand(view, kept, FAR)
    if move == NOWHERE:  # All that can be reached is taken, so the way on must lead through a city.
        move = take_city(view, kept, FAR)
    return commit(view, plan, move)


@kernel
def _attack(view: View, prey: int, kept: int) -> int:
    unseen_growth = 0 if view.known[prey] & VISIBLE else 5
    needed = wide(view.army[prey]) + unseen_growth
    return strike(view, prey, kept, needed, 0.5, FAR) if spare_army(view) > needed else NOWHERE


@kernel
def _campaign(view: View, plan: Record, prey: int, kept: int) -> int:
    if not view.known[plan.spear] & OWN or (plan.gathering <= 0 and view.army[plan.spear] <= SPENT):
        plan.gathering = GATHERING
        plan.spear = largest(view, kept)
    if plan.gathering > 0 or prey != NOWHERE:
        plan.gathering -= 1
        move = gather(view, plan.spear, kept, FAR)
        if move != NOWHERE:
            return move
    return march(view, plan.spear, _likeliest(view, plan.spear), kept)


@kernel
def _likeliest(view: View, spear: int) -> int:
    """The unexplored cell to visit next: near the spear, and behind the enemy's land."""
    trace_enemy(view, EXPLORED, BEHIND)
    view.work[ORDER, 0] = spear
    best, best_score = NOWHERE, 0.0
    for i in range(spread(view, STEPS, 1, 0, FAR)):
        cell = wide(view.work[ORDER, i])
        if view.known[cell] == 0:
            scent = 1 + (20 if view.work[SCENT, cell] <= BEHIND else 0)
            score = scent * (1 + openness(view, cell)) / (view.work[STEPS, cell] + 3.0)
            if score > best_score:
                best, best_score = cell, score
    return best
