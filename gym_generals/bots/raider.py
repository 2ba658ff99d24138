"""Raider and Builder, the strongest scripts. Each tick they make the first of these moves that they can.

1. Strike at the enemy general, if some march would take it before their own falls.
2. Defend their own against a stack that could take it, and destroy any stack that comes near.
3. Take land in the first round, and at the end of each later one.
4. Take a city that is within reach.
5. Builder alone: while it is not behind in army, gather the price of a castle or a city.
6. Gather into one stack, the spear, and send that where the enemy general is likeliest to be.

The general's army stays at home, as a garrison, until it is a set share of what the enemy could send.
"""

from gym_generals.bots.growth import invest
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
from gym_generals.bots.routes import HAUL, SCENT, spread
from gym_generals.bots.view import NOWHERE, View, can_move, no_move
from gym_generals.competition.maps import LEAST_WALK
from gym_generals.competition.rules import DEATHTOUCH
from gym_generals.core.cells import ENEMY, EXPLORED, FAR, GENERAL, NEUTRAL, ORDER, OWN, ROUND, STEPS, VISIBLE, move_of
from playfield.kernels import NO_LIMIT, Record, inline, kernel, uniform, wide

MARGIN = 2  # of army, for what the fog may hide
BEHIND, DEEPEST = 2, 9  # steps into the fog from the enemy's land: where its general is likeliest, and still likely
GARRISON = 0.2  # as a share of the enemy's spare army
SPENT, SPENT_SHARE = 4, 0.04  # a spear with no more army than this, plus this share of the enemy's spare army
GATHERING = 19  # moves
WORTHWHILE = 0.045  # The gathering ends early if a move would add less than this share to the spear.
LAST_CALL = 30  # From this tick of a round on, it would rather take land than begin to gather.
LAND_GRAB = 38  # From this one on, it breaks off a gathering to take land.
POUNCE = 6  # the reach of a march against a stack
CITY_REACH = 6
FIRST_INVESTMENT = 120  # a tick
DEFICIT = 5  # the most army by which Builder may be behind, and still invest


@inline
def raid(view: View, plan: Record) -> int:
    return _play(view, plan, NO_LIMIT)


@inline
def build(view: View, plan: Record) -> int:
    return _play(view, plan, FIRST_INVESTMENT)


@kernel
def _play(view: View, plan: Record, invests_from: int) -> int:
    home, prey = find(view, GENERAL | OWN), find(view, GENERAL | ENEMY)
    if home == NOWHERE or view.tick < FIRST_MOVE:
        return no_move(view)
    threat, distance, force = worst_threat(view, home)
    held = wide(view.army[home])
    guards = not _is_deathtouch(view)  # After that, a garrison stops no one.
    endangered = force > 0 and (force + MARGIN >= held or not guards)
    kept = home if guards and (force > held or held < GARRISON * _enemy_spare(view)) else NOWHERE
    move = NOWHERE
    if prey != NOWHERE:
        move = _attack(view, prey, home if force > 0 and guards else NOWHERE, distance if endangered else FAR)
    if move == NOWHERE and endangered and guards:
        move = defend(view, home, threat, distance)
    if move == NOWHERE and force > 0:
        move = strike(view, threat, kept, wide(view.army[threat]), 0.0, POUNCE)
    if move == NOWHERE and view.tick >= ROUND:
        move = _grow(view, plan, kept, invests_from)
    if move == NOWHERE and view.tick >= ROUND:
        move = _campaign(view, plan, home, prey, kept)
    if move == NOWHERE:
        move = expand(view, kept, FAR)
    if move == NOWHERE:  # All that can be reached is taken, so the way on must lead through a city.
        move = take_city(view, kept, FAR)
    return commit(view, plan, move)


@inline
def _is_deathtouch(view: View) -> bool:
    return view.builds and view.tick >= DEATHTOUCH


@inline
def _enemy_spare(view: View) -> int:
    return view.enemy_total - view.enemy_land


@inline
def _is_spent(view: View, plan: Record) -> bool:
    is_small = view.army[plan.spear] <= SPENT + SPENT_SHARE * _enemy_spare(view)
    return not view.known[plan.spear] & OWN or (plan.gathering <= 0 and is_small)


@kernel
def _attack(view: View, prey: int, kept: int, reach: int) -> int:
    if _is_deathtouch(view):
        return strike(view, prey, kept, 0, 0.0, reach)
    needed = wide(view.army[prey]) + (0 if view.known[prey] & VISIBLE else MARGIN)
    return strike(view, prey, kept, needed, 0.5, reach) if spare_army(view) > needed else NOWHERE


@kernel
def _grow(view: View, plan: Record, kept: int, invests_from: int) -> int:
    """Only a city can distract a spear that is on its way."""
    is_free = plan.gathering > 0 or _is_spent(view, plan)
    move = _snatch(view, kept) if is_free and view.tick % ROUND >= LAND_GRAB else NOWHERE
    if move == NOWHERE:
        move = take_city(view, kept, CITY_REACH)
    can_afford = view.tick >= invests_from and view.enemy_total - view.total <= DEFICIT
    if move == NOWHERE and is_free and can_afford and not _is_deathtouch(view):
        move = invest(view, kept)
    return move


@kernel
def _snatch(view: View, kept: int) -> int:
    """Take a cell in one move: an enemy's if possible, and one that looks into the fog."""
    best, best_score = NOWHERE, 0.0
    for cell in range(len(view.known) - 1):
        for direction in range(4 if can_move(view, cell) and cell != kept else 0):
            near = wide(view.neighbours[cell, direction])
            if view.known[near] & (ENEMY | NEUTRAL) and view.army[cell] - 1 > view.army[near]:
                score = (10 if view.known[near] & ENEMY else 1) + openness(view, near) + uniform(view.rng)
                if score > best_score:
                    best, best_score = move_of(cell, direction, 0), score
    return best


@kernel
def _campaign(view: View, plan: Record, home: int, prey: int, kept: int) -> int:
    if _is_spent(view, plan) or plan.spear == kept:
        if view.tick % ROUND >= LAST_CALL:
            move = _snatch(view, kept)
            move = expand(view, kept, FAR) if move == NOWHERE else move
            if move != NOWHERE:
                return move
        plan.gathering = GATHERING
        plan.spear = largest(view, kept)
    if plan.gathering > 0 or prey != NOWHERE:
        plan.gathering -= 1
        move = gather(view, plan.spear, kept, FAR)
        if move != NOWHERE:
            rate = view.work[HAUL, move >> 3] / (view.work[STEPS, move >> 3] + 2.0)
            if prey != NOWHERE or rate > WORTHWHILE * view.army[plan.spear]:
                return move
        plan.gathering = 0
    return march(view, plan.spear, _likeliest(view, plan.spear, home) if prey == NOWHERE else prey, kept)


@kernel
def _likeliest(view: View, spear: int, home: int) -> int:
    """The unexplored cell to visit next: near the spear, behind the enemy's land, and where a general may start."""
    view.work[ORDER, 0] = home
    spread(view, HAUL, 1, 0, LEAST_WALK - 1 if view.builds else 0)
    trace_enemy(view, EXPLORED, DEEPEST)
    view.work[ORDER, 0] = spear
    best, best_score = NOWHERE, 0.0
    for i in range(spread(view, STEPS, 1, 0, FAR)):
        cell = wide(view.work[ORDER, i])
        if view.known[cell] == 0:
            scent = 1 + 18 / (1 + 0.4 * abs(view.work[SCENT, cell] - BEHIND))
            chance = scent * (0.02 if view.work[HAUL, cell] < FAR else 1.0)
            score = chance * (1 + openness(view, cell)) / (view.work[STEPS, cell] + 2.0)
            if score > best_score:
                best, best_score = cell, score
    return best
