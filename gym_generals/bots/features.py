"""What a trained player sees: a few candidate moves, each described by where it leads, and the game overall.

It is made from one player's knowledge alone, on a board of any size, and also runs uncompiled. A move sends the whole
stack: offering half of it as well learnt no better in the same time.
"""

import math
from typing import NamedTuple

from gym_generals.bots.candidates import (
    ARRIVING,
    CANDIDATE,
    ENEMY_LAND,
    FIELDS,
    FREE_LAND,
    HOME,
    LARGEST,
    MOVES_AT,
    NEARNESS,
    NEARS,
    NO_MOVE,
    OVERALL,
    OVERALL_AT,
    PREY,
    THREAT,
)
from gym_generals.bots.fields import (
    DISTANCE,
    EVERYWHERE,
    ORDER,
    STACKS,
    UNREACHED,
    goal_at,
    goals_like,
    haul_from,
    price_cells,
    spread,
    steps_from,
    want,
)
from gym_generals.bots.view import NOWHERE, Sight
from gym_generals.core.cells import (
    CITY,
    ENEMY,
    EXPLORED,
    GENERAL,
    NEUTRAL,
    OWN,
    ROUND,
    STRUCTURE,
    VISIBLE,
    is_mountain,
    move_of,
)
from playfield.kernels import Array, Record, fill, inline, kernel, row, viewed, wide

CAPTURES = 4  # of the candidates are kept for small stacks that can take a cell
KINDS = (NEUTRAL | CITY, NEUTRAL), (EXPLORED | STRUCTURE, 0), (CITY | OWN, CITY), (ENEMY, ENEMY)  # see `goals_like`


class Threat(NamedTuple):
    """The enemy stack in sight that would bring the most army to the general."""

    cell: int
    steps: int
    force: int  # the army that would arrive
    deficit: int  # by how much the general is short of holding it


@kernel
def describe_pass(cells: int, out: Array) -> None:
    """Write a row with no other candidate than the pass."""
    fill(out, 0)
    fill(out[MOVES_AT:], NO_MOVE)
    out[MOVES_AT] = cells * 8
    viewed(out[:OVERALL_AT], CANDIDATE)[0].is_pass = 1


@kernel
def describe(sight: Sight, out: Array) -> None:
    describe_pass(len(sight.known) - 1, out)
    candidates, overall = viewed(out[:OVERALL_AT], CANDIDATE), viewed(out[OVERALL_AT:MOVES_AT], OVERALL)[0]
    moves, distance = out[MOVES_AT : MOVES_AT + list_moves(sight, out[MOVES_AT:])], row(sight.work, DISTANCE)
    home, largest, prey = largest_of(sight, OWN | GENERAL), largest_of(sight, OWN), largest_of(sight, ENEMY | GENERAL)
    price_cells(sight)
    wanted = want(sight, home) + want(sight, largest)
    for i in range(1, len(moves)):
        wanted += want(sight, wide(moves[i]) >> 3) + want(sight, target_of(sight, wide(moves[i])))
    threat = Threat(0, 0, 0, 0)
    for field in range(FIELDS):
        if field <= THREAT or (field == PREY and prey != NOWHERE):
            goals = goal_at(sight, (home, largest, threat.cell, prey)[min(field, 3)])
        else:
            goals = _hideouts(sight, distance) if field == PREY else goals_like(sight, *KINDS[field - FREE_LAND])
        is_read_elsewhere = field == HOME or (field == ENEMY_LAND and prey == NOWHERE)
        spread(sight, goals, EVERYWHERE if is_read_elsewhere else wanted, distance)
        if field == HOME:
            threat = worst_threat(sight, distance, wide(sight.army[home]))
        elif field == ENEMY_LAND:
            overall.front_nearness = nearness(steps_from(distance, home))
        for i in range(1, len(moves) if goals else 0):
            add_field(sight, distance, wide(moves[i]), field, threat, candidates[i])
    for i in range(1, len(moves)):
        add_local(sight, wide(moves[i]), largest, threat.force, candidates[i])
    add_totals(sight, largest, overall)
    add_generals(sight, home, threat, prey, overall)
    overall.prey_nearness = nearness(steps_from(distance, largest))
    overall.prey_haul = squashed(haul_from(distance, largest), 20)


@inline
def add_generals(sight: Sight, home: int, threat: Threat, prey: int, out: Record) -> None:
    out.home_army = logarithm(sight.army[home])
    out.threat_army = logarithm(sight.army[threat.cell])
    out.home_deficit = squashed(threat.deficit, 5) * (threat.cell != NOWHERE)
    out.threat_nearness = nearness(threat.steps)
    out.prey_found = prey != NOWHERE
    out.prey_army = logarithm(sight.army[prey])


@inline
def add_totals(sight: Sight, largest: int, out: Record) -> None:
    movable, in_round = census(sight, OWN), sight.tick % ROUND
    out.land = logarithm(sight.land)
    out.army = logarithm(sight.total)
    out.land_lead = 2 * (sight.land - sight.enemy_land) / (sight.land + sight.enemy_land + 4)
    out.army_lead = 2 * (sight.total - sight.enemy_total) / (sight.total + sight.enemy_total + 4)
    out.share_of_round = 2 * in_round / ROUND - 1
    out.end_of_round = max(in_round - 35, 0) / 15
    out.surplus = squashed(movable + in_round - ROUND, 8)
    out.first_round = sight.tick < ROUND
    out.age = min(sight.tick, 500) / 250
    out.largest_army = logarithm(sight.army[largest])
    out.hidden_army = logarithm(sight.enemy_total - sight.enemy_land - census(sight, ENEMY | VISIBLE))
    out.spare_army = logarithm(sight.total - sight.land)
    out.cities = count_of(sight, OWN | CITY) / 3
    out.explored = count_of(sight, EXPLORED) / len(sight.known)
    out.gathered = wide(sight.army[largest]) / (movable + 2)


@kernel
def list_moves(sight: Sight, out: Array) -> int:
    """The moves of the stack that moved last and of the largest, and some captures by others. Returns their count."""
    stacks, left, count = row(sight.work, STACKS), 0, 1
    marching = target_of(sight, sight.last_move)
    for cell in range(len(sight.known) - 1):
        stacks[left] = cell
        left += int(sight.known[cell] & OWN != 0) & int(sight.army[cell] >= 2)
    for room in (len(out) - CAPTURES - 3, len(out)):
        while left and count < room:
            best = 0
            for i in range(1, left):
                if stacks[i] == marching or (
                    stacks[best] != marching and sight.army[stacks[i]] > sight.army[stacks[best]]
                ):
                    best = i
            cell, stacks[best], left = wide(stacks[best]), stacks[left - 1], left - 1
            for direction in range(4):
                if count < len(out) and not is_mountain(sight.known[sight.neighbours[cell, direction]]):
                    count = _note(move_of(cell, direction, 0), count, out)
        for prize in (ENEMY, NEUTRAL):
            for i in range(left - 1, -1, -1):
                cell = wide(stacks[i])
                for direction in range(4 if count < len(out) else 0):
                    target = sight.neighbours[cell, direction]
                    if sight.known[target] & prize and sight.army[cell] - 1 > sight.army[target]:
                        count = _note(move_of(cell, direction, 0), count, out)
                        stacks[i], left = stacks[left - 1], left - 1
                        break
    return count


@inline
def _note(move: int, count: int, out: Array) -> int:
    out[count] = move
    return count + 1


@inline
def add_field(sight: Sight, distance: Array, move: int, field: int, threat: Threat, out: Record) -> None:
    target = target_of(sight, move)
    before, after = steps_from(distance, move >> 3), steps_from(distance, target)
    arriving = wide(sight.army[move >> 3]) - 1 + haul_from(distance, target)
    out.ways[field, NEARS] = min(max(before - after, -1), 1)
    out.ways[field, NEARNESS] = nearness(after)
    # The first two fields gather army, where what counts is the army for each move.
    out.ways[field, ARRIVING] = squashed(arriving, 2 * (after + 2) if field <= LARGEST else 8) * (after < before)
    if after < before and threat.deficit > 0:
        lead = 3 * (threat.steps - after) - 1
        if field == HOME:
            out.defends_in_time = squashed(min(arriving - threat.deficit, lead), 2)
            out.defence_urgency = nearness(threat.steps)
        elif field == PREY:
            out.strikes_first = squashed(min(arriving, lead), 2)
            out.strike_urgency = nearness(threat.steps)


@kernel
def add_local(sight: Sight, move: int, largest: int, force: int, out: Record) -> None:
    source, target = move >> 3, target_of(sight, move)
    here, there = sight.known[source], sight.known[target]
    sent, met = wide(sight.army[source]) - 1, wide(sight.army[target])
    own = there & OWN != 0
    left = sent + met if own else sent - met
    hidden = free = danger = watching = 0
    for direction in range(4):
        ahead, beside = sight.neighbours[target, direction], sight.neighbours[source, direction]
        bits = sight.known[ahead]
        hidden += int(sight.known[sight.neighbours[ahead, direction]] & (EXPLORED | STRUCTURE) == 0)
        free += int(bits & (NEUTRAL | CITY) == NEUTRAL) + int(bits == 0)
        danger = max(danger, wide(sight.army[ahead]) * int(bits & (ENEMY | VISIBLE) == ENEMY | VISIBLE))
        watching = max(watching, wide(sight.army[beside]) * int(sight.known[beside] & ENEMY != 0))
    takes = (not own) and left > 0
    out.sends_some = squashed(sent, 2)
    out.sends_many = squashed(sent, 10)
    out.sends_a_host = squashed(sent, 50)
    out.share_sent = sent / (max(sight.total - sight.land, sent) + 1)
    out.from_largest = source == largest
    out.from_general = here & GENERAL != 0
    out.from_city = here & CITY != 0
    out.exposes_general = squashed(force, 5) * (here & GENERAL != 0)
    out.to_own = own
    out.collects = squashed(met - 1, 5) * own
    out.to_general = there & (OWN | GENERAL) == OWN | GENERAL
    out.takes = takes
    out.enemies_met = squashed(met, 5) * (there & ENEMY != 0)
    out.takes_enemy_land = takes and there & ENEMY != 0
    out.takes_general = takes and there & GENERAL != 0
    out.takes_city = takes and there & CITY != 0
    out.fails_at_city = (not (own or takes)) and there & CITY != 0
    out.goes_on = source == target_of(sight, sight.last_move)
    out.turns_back = target == sight.last_move >> 3
    out.fog_ahead = hidden / 2
    out.room_ahead = free / 2
    out.margin_ahead = squashed(left - danger, 5) * (danger > 1)
    out.enemy_behind = squashed(max(watching - 1, 0), 5)


@kernel
def worst_threat(sight: Sight, distance: Array, garrison: int) -> Threat:
    threat, time, force = NOWHERE, UNREACHED, -UNREACHED
    for cell in range(len(sight.known) - 1):
        if sight.known[cell] & (ENEMY | VISIBLE) == ENEMY | VISIBLE:
            steps = steps_from(distance, cell)
            if wide(sight.army[cell]) - 2 * steps > force:
                threat, time, force = cell, steps, wide(sight.army[cell]) - 2 * steps
    force = max(force + 1, 0)
    return Threat(threat, time, force, force - garrison)


@kernel
def _hideouts(sight: Sight, distance: Array) -> int:
    """Make goals of the unexplored cells next to the last goals, which were the enemy's land."""
    goals = 0
    for cell in range(len(sight.known) - 1):
        sight.work[ORDER, goals] = cell
        goals += int(sight.known[cell] == 0) & int(steps_from(distance, cell) <= 2)
    return goals


@kernel
def largest_of(sight: Sight, wanted: int) -> int:
    best, most = NOWHERE, -1
    for cell in range(len(sight.known) - 1):
        army = wide(sight.army[cell]) if sight.known[cell] & wanted == wanted else -1
        if army > most:
            best, most = cell, army
    return best


@inline
def census(sight: Sight, wanted: int) -> int:
    """The army that can move, on the cells that have the `wanted` bits."""
    total = 0
    for cell in range(len(sight.known) - 1):
        total += (wide(sight.army[cell]) - 1) * int(sight.known[cell] & wanted == wanted)
    return max(total, 0)


@inline
def count_of(sight: Sight, wanted: int) -> int:
    count = 0
    for cell in range(len(sight.known) - 1):
        count += int(sight.known[cell] & wanted == wanted)
    return count


@inline
def target_of(sight: Sight, move: int) -> int:
    return wide(sight.neighbours[move >> 3, (move >> 1) & 3])


@inline
def squashed(amount: int, half: int) -> float:
    """Between -1 and 1, and 0.5 at `half`."""
    return amount / (abs(amount) + half)


@inline
def nearness(steps: int) -> float:
    return 3 / (3 + steps)


@inline
def logarithm(amount: int) -> float:
    return math.log1p(max(amount, 0)) / 3
