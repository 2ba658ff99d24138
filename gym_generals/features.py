"""What a trained player sees: a few candidate moves, each described by where it leads, and the game overall.

It is made from one player's knowledge alone, on a board of any size, and also runs uncompiled. A move sends the whole
stack: offering half of it as well learnt no better in the same time.
"""

import math
from typing import NamedTuple

import numpy as np

from gym_generals.fields import (
    ORDER,
    STACKS,
    UNREACHED,
    goal_at,
    goals_like,
    haul_from,
    price_cells,
    spread,
    steps_from,
)
from gym_generals.state import (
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
from playfield.kernels import Array, fill, inline, kernel, row, wide

CANDIDATES = 21  # the first is the pass
CAPTURES = 4  # of them are kept for small stacks that can take a cell
FIELDS, LOCAL, OVERALL = 8, 28, 24  # Each field gives a move three features.
# The goals of the fields. PREY is the enemy general or, until that is found, where it may be.
HOME, LARGEST, THREAT, FREE_LAND, UNEXPLORED, CITIES, ENEMY_LAND, PREY = range(FIELDS)
_KINDS = (NEUTRAL | CITY, NEUTRAL), (EXPLORED | STRUCTURE, 0), (CITY | OWN, CITY), (ENEMY, ENEMY)  # see `goals_like`
FEATURES = 3 * FIELDS + LOCAL
RACES = FEATURES - 4
# A row holds each candidate's features, the overall ones, and each candidate's move.
OVERALL_AT = CANDIDATES * FEATURES
MOVES_AT = OVERALL_AT + OVERALL
ROW_SIZE = MOVES_AT + CANDIDATES
NO_MOVE = NOWHERE = -1


class Sight(NamedTuple):
    known: Array  # (cells + 1,) bits, as last seen
    army: Array  # (cells + 1,) as last seen
    neighbours: Array
    tick: int
    land: int
    total: int  # of the player's army
    enemy_land: int
    enemy_total: int
    last_move: int  # the player's own
    work: Array


def unpacked(rows: Array) -> dict[str, Array]:
    moves = rows[:, MOVES_AT:].astype(np.int64)
    candidates = rows[:, :OVERALL_AT].reshape(len(rows), CANDIDATES, FEATURES)
    return {"candidates": candidates, "overall": rows[:, OVERALL_AT:MOVES_AT], "moves": moves, "mask": moves != NO_MOVE}


@kernel
def describe_pass(cells: int, out: Array) -> None:
    """A row with no other candidate. The pass has one feature, which says what it is."""
    fill(out, 0)
    fill(out[MOVES_AT:], NO_MOVE)
    out[MOVES_AT], out[3 * FIELDS] = cells * 8, 1


@kernel
def describe(sight: Sight, out: Array) -> None:
    describe_pass(len(sight.known) - 1, out)
    home, largest, prey = _largest(sight, OWN | GENERAL), _largest(sight, OWN), _largest(sight, ENEMY | GENERAL)
    count = _list_moves(sight, out)
    price_cells(sight)
    threat = distance = force = front = 0
    for field in range(FIELDS):
        if field <= THREAT or (field == PREY and prey != NOWHERE):
            goals = goal_at(sight, (home, largest, threat, prey)[min(field, 3)])
        else:
            goals = _hideouts(sight) if field == PREY else goals_like(sight, *_KINDS[field - FREE_LAND])
        spread(sight, goals)
        if field == HOME:
            threat, distance, force = _worst_threat(sight)
        elif field == ENEMY_LAND:
            front = steps_from(sight, home)
        if goals:
            _add_field(sight, field, count, distance, force - wide(sight.army[home]), out)

    for place in range(1, count):
        _add_local(sight, wide(out[MOVES_AT + place]), largest, force, out[place * FEATURES + 3 * FIELDS :])
    own, enemy, tick = _census(sight, OWN), _census(sight, ENEMY | VISIBLE), sight.tick
    overall = (
        _logarithm(sight.land),
        _logarithm(sight.total),
        2 * (sight.land - sight.enemy_land) / (sight.land + sight.enemy_land + 4),
        2 * (sight.total - sight.enemy_total) / (sight.total + sight.enemy_total + 4),
        2 * (tick % ROUND) / ROUND - 1,
        max(tick % ROUND - 35, 0) / 15,
        _squashed(own + tick % ROUND - ROUND, 8),  # whether there is more army to spend than ticks in the round
        1.0 * (tick < ROUND),
        min(tick, 500) / 250,
        _logarithm(sight.army[home]),
        _logarithm(sight.army[largest]),
        _logarithm(sight.army[threat]),
        _logarithm(sight.enemy_total - sight.enemy_land - enemy),  # the most that can come out of the fog
        _logarithm(sight.total - sight.land),
        _squashed(force - wide(sight.army[home]), 5) * (threat != NOWHERE),
        _nearness(distance),
        _nearness(front),
        1.0 * (prey != NOWHERE),
        _logarithm(sight.army[prey]),
        _nearness(steps_from(sight, largest)),
        _squashed(haul_from(sight, largest), 20),
        _count(sight, OWN | CITY) / 3,
        _count(sight, EXPLORED) / len(sight.known),
        wide(sight.army[largest]) / (own + 2),
    )
    for i in range(OVERALL):
        out[OVERALL_AT + i] = overall[i]


@kernel
def _list_moves(sight: Sight, out: Array) -> int:
    """The moves of the stack that moved last and of the largest, and some captures by others. Returns their count."""
    stacks, left, count = row(sight.work, STACKS), 0, 1
    marching = _target(sight, sight.last_move)
    for cell in range(len(sight.known) - 1):
        stacks[left] = cell
        left += int(sight.known[cell] & OWN != 0) & int(sight.army[cell] >= 2)
    for room in (CANDIDATES - CAPTURES - 3, CANDIDATES):
        while left and count < room:
            best = 0
            for i in range(1, left):
                if stacks[i] == marching or (
                    stacks[best] != marching and sight.army[stacks[i]] > sight.army[stacks[best]]
                ):
                    best = i
            cell, stacks[best], left = wide(stacks[best]), stacks[left - 1], left - 1
            for direction in range(4):
                if count < CANDIDATES and not is_mountain(sight.known[sight.neighbours[cell, direction]]):
                    count = _note(move_of(cell, direction, 0), count, out)
        for prize in (ENEMY, NEUTRAL):
            for i in range(left - 1, -1, -1):
                cell = wide(stacks[i])
                for direction in range(4 if count < CANDIDATES else 0):
                    target = sight.neighbours[cell, direction]
                    if sight.known[target] & prize and sight.army[cell] - 1 > sight.army[target]:
                        count = _note(move_of(cell, direction, 0), count, out)
                        stacks[i], left = stacks[left - 1], left - 1
                        break
    return count


@inline
def _note(move: int, count: int, out: Array) -> int:
    out[MOVES_AT + count] = move
    return count + 1


@kernel
def _add_field(sight: Sight, field: int, count: int, time: int, deficit: int, out: Array) -> None:
    """For each move: whether it nears the goals, how near it ends, and the army that would arrive by going on.

    The worst threat is `time` steps from the general, which is `deficit` short of holding it.
    """
    for place in range(1, count):
        move, at = wide(out[MOVES_AT + place]), place * FEATURES + 3 * field
        target = _target(sight, move)
        before, after = steps_from(sight, move >> 3), steps_from(sight, target)
        arriving = wide(sight.army[move >> 3]) - 1 + haul_from(sight, target)
        out[at] = min(max(before - after, -1), 1)
        out[at + 1] = _nearness(after)
        # The first two fields gather army, where what counts is the army for each move.
        out[at + 2] = _squashed(arriving, 2 * (after + 2) if field <= LARGEST else 8) * (after < before)
        if after < before and deficit > 0 and field in (HOME, PREY):  # a race to defend, or to strike first
            at = place * FEATURES + RACES + 2 * int(field == PREY)
            enough = arriving - deficit * int(field == HOME)
            out[at], out[at + 1] = _squashed(min(enough, 3 * (time - after) - 1), 2), _nearness(time)


@kernel
def _add_local(sight: Sight, move: int, largest: int, force: int, out: Array) -> None:
    source, target = move >> 3, _target(sight, move)
    here, there, sent, met = (
        sight.known[source],
        sight.known[target],
        wide(sight.army[source]) - 1,
        wide(sight.army[target]),
    )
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
    takes, at_home = (not own) and left > 0, here & GENERAL != 0
    out[1], out[2], out[3] = _squashed(sent, 2), _squashed(sent, 10), _squashed(sent, 50)
    out[4], out[5] = sent / (max(sight.total - sight.land, sent) + 1), source == largest
    out[6], out[7], out[8] = at_home, here & CITY != 0, _squashed(force, 5) * at_home
    out[9], out[10], out[11] = own, _squashed(met - 1, 5) * own, there & (OWN | GENERAL) == OWN | GENERAL
    out[12], out[13] = takes, _squashed(met, 5) * (there & ENEMY != 0)
    out[14], out[15] = takes and there & ENEMY != 0, takes and there & GENERAL != 0
    out[16], out[17] = takes and there & CITY != 0, (not (own or takes)) and there & CITY != 0
    out[18], out[19] = source == _target(sight, sight.last_move), target == sight.last_move >> 3
    out[20], out[21] = hidden / 2, free / 2
    out[22], out[23] = _squashed(left - danger, 5) * (danger > 1), _squashed(max(watching - 1, 0), 5)


@kernel
def _worst_threat(sight: Sight) -> tuple[int, int, int]:
    """The enemy stack in sight that would bring the most army to the goal: its cell, its distance, that army."""
    threat, distance, force = NOWHERE, UNREACHED, -UNREACHED
    for cell in range(len(sight.known) - 1):
        if sight.known[cell] & (ENEMY | VISIBLE) == ENEMY | VISIBLE:
            steps = steps_from(sight, cell)
            if wide(sight.army[cell]) - 2 * steps > force:
                threat, distance, force = cell, steps, wide(sight.army[cell]) - 2 * steps
    return threat, distance, max(force + 1, 0)


@kernel
def _hideouts(sight: Sight) -> int:
    """Make goals of the unexplored cells next to the last goals, which were the enemy's land."""
    goals = 0
    for cell in range(len(sight.known) - 1):
        sight.work[ORDER, goals] = cell
        goals += int(sight.known[cell] == 0) & int(steps_from(sight, cell) <= 2)
    return goals


@kernel
def _largest(sight: Sight, wanted: int) -> int:
    best, most = NOWHERE, -1
    for cell in range(len(sight.known) - 1):
        army = wide(sight.army[cell]) if sight.known[cell] & wanted == wanted else -1
        if army > most:
            best, most = cell, army
    return best


@inline
def _census(sight: Sight, wanted: int) -> int:
    """The army that can move, on the cells that have the `wanted` bits."""
    total = 0
    for cell in range(len(sight.known) - 1):
        total += (wide(sight.army[cell]) - 1) * int(sight.known[cell] & wanted == wanted)
    return max(total, 0)


@inline
def _count(sight: Sight, wanted: int) -> int:
    count = 0
    for cell in range(len(sight.known) - 1):
        count += int(sight.known[cell] & wanted == wanted)
    return count


@inline
def _target(sight: Sight, move: int) -> int:
    return wide(sight.neighbours[move >> 3, (move >> 1) & 3])


@inline
def _squashed(amount: int, half: int) -> float:
    """Between -1 and 1, and 0.5 at `half`."""
    return amount / (abs(amount) + half)


@inline
def _nearness(steps: int) -> float:
    return 3 / (3 + steps)


@inline
def _logarithm(amount: int) -> float:
    return math.log1p(max(amount, 0)) / 3
