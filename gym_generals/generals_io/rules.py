"""One turn on generals.io: departures, the moves in their order, growth, and the end."""

import math

from gym_generals.core.board import (
    arrive,
    grow,
    is_friendly,
    is_legal,
    leave,
    sent_by,
    set_army,
    set_owner,
    set_terrain,
)
from gym_generals.core.cells import SURRENDER
from gym_generals.core.custom_map import NOBODY, Terrain
from gym_generals.core.fog import look
from gym_generals.core.state import MAX_STEPS, Rules, State, no_move, target_of
from playfield.kernels import inline, kernel, wide

CITIES_REGROW, PRIORITIES, TRADES = 5, 15, 16  # the only version with the first, and the first with each of the others
HAND_OVER = 50  # turns after a surrender, at speed 1
STANDSTILL = 2000  # the most turns without a move, likewise


@kernel
def tick(state: State, rules: Rules) -> None:
    _departures(state, rules)
    count = _check(state, rules)
    if rules.params.version >= PRIORITIES and count > 1:
        _sort(state, rules, count)
        _let_chasers_go_first(state, rules, count)
    for i in range(count):
        _play(state, rules, state.queue[i])
    state.clock.steps += 1
    grow(state, rules, rules.params.version == CITIES_REGROW)
    _judge(state, rules)
    look(state, rules, rules.params.players)


# Departures


@inline
def _departures(state: State, rules: Rules) -> None:
    for i in range(len(rules.departures)):
        if rules.departures[i, 1] == state.clock.steps:
            _depart(state, rules, rules.departures[i, 0])
    for seat in range(rules.params.players):
        player = state.players[seat]
        surrenders = state.chosen[seat] == SURRENDER and not player.dead
        if surrenders:
            player.hand_over = state.clock.steps + math.ceil(HAND_OVER * rules.params.speed)
        if surrenders or 0 < player.hand_over == state.clock.steps:
            _depart(state, rules, seat)


@kernel
def _depart(state: State, rules: Rules, seat: int) -> None:
    """The first time, the player dies and the land stays. The second, it goes to a teammate or to nobody."""
    player, heir = state.players[seat], NOBODY
    if not player.dead:
        player.dead = player.departed = True
    elif player.general < rules.params.cells:
        for other in range(rules.params.players - 1, -1, -1):
            if rules.teams[other] == rules.teams[seat] and not state.players[other].dead:
                heir = other
        _depose(state, rules, seat)
        for cell in range(rules.params.cells):
            if state.owner[cell] == seat:
                set_owner(state, rules, cell, heir)


@inline
def _depose(state: State, rules: Rules, seat: int) -> None:
    set_terrain(state, state.players[seat].general, Terrain.CITY.value)
    state.players[seat].general = rules.params.cells


# The order of the moves


@inline
def _check(state: State, rules: Rules) -> int:
    """Queue the legal moves, by rising seat on even clocks and falling on odd ones. Returns how many there are."""
    count, players = 0, rules.params.players
    for i in range(players):
        seat = players - 1 - i if state.clock.steps % 2 else i
        move = state.chosen[seat]
        legal = is_legal(state, rules, seat, move)
        state.illegal[seat] = not (legal or move == no_move(rules) or move == SURRENDER)
        state.pending[seat] = legal
        if legal:
            state.queue[count] = seat
            count += 1
    return count


@inline
def _priority(state: State, rules: Rules, seat: int) -> tuple[bool, bool, int]:
    """Friendly targets go first, then those that are no general, then the larger army."""
    move = state.chosen[seat]
    target = target_of(rules, move)
    return (
        is_friendly(state, rules, seat, target),
        state.terrain[target] != Terrain.GENERAL,
        wide(state.army[move >> 3]),
    )


@inline
def _sort(state: State, rules: Rules, count: int) -> None:
    for i in range(1, count):
        place, priority = i, _priority(state, rules, state.queue[i])
        while place and priority > _priority(state, rules, state.queue[place - 1]):
            place -= 1
        _bring_forward(state, i, place)


@inline
def _let_chasers_go_first(state: State, rules: Rules, count: int) -> None:
    """Each place goes to the first move that is not waiting or, in a ring, to the first."""
    for place in range(count - 1):
        for i in range(place, count):
            if not _waits(state, rules, state.chosen[state.queue[i]], place, count):
                _bring_forward(state, i, place)
                break


@inline
def _waits(state: State, rules: Rules, move: int, placed: int, count: int) -> bool:
    """Whether a move that has no place yet targets this one's source, and not head-on."""
    for i in range(placed, count):
        other = state.chosen[state.queue[i]]
        if target_of(rules, other) == move >> 3 and target_of(rules, move) != other >> 3:
            return True
    return False


@inline
def _bring_forward(state: State, origin: int, place: int) -> None:
    seat = state.queue[origin]
    for i in range(origin, place, -1):
        state.queue[i] = state.queue[i - 1]
    state.queue[place] = seat


# The moves


@inline
def _play(state: State, rules: Rules, seat: int) -> None:
    if _can_still_go(state, rules, seat):
        move, victim = state.chosen[seat], _victim_of(state, rules, seat)
        trades = victim != NOBODY and rules.params.version >= TRADES and _can_still_go(state, rules, victim)
        if trades and _victim_of(state, rules, victim) == seat:
            _trade(state, rules, seat, victim)
        else:
            arrive(state, rules, seat, target_of(rules, move), leave(state, seat, move))
            if victim != NOBODY:
                _capture(state, rules, seat, victim)
    state.pending[seat] = False


@inline
def _can_still_go(state: State, rules: Rules, seat: int) -> bool:
    """Whether the seat has a move to come whose source is still its own, and holds 2, or 1 for a friendly target."""
    move = state.chosen[seat]
    if not state.pending[seat] or state.owner[move >> 3] != seat:
        return False
    return state.army[move >> 3] >= (1 if is_friendly(state, rules, seat, target_of(rules, move)) else 2)


@inline
def _victim_of(state: State, rules: Rules, seat: int) -> int:
    """The player whose general the seat's move would take, on the board as it stands."""
    move = state.chosen[seat]
    target = target_of(rules, move)
    hostile = state.terrain[target] == Terrain.GENERAL and not is_friendly(state, rules, seat, target)
    return wide(state.owner[target]) if hostile and sent_by(state, move) > state.army[target] else NOBODY


@kernel
def _capture(state: State, rules: Rules, captor: int, victim: int) -> None:
    taken = state.players[victim].general
    _depose(state, rules, victim)
    state.players[victim].dead = True
    if rules.params.leapfrog and taken < rules.params.cells:
        _depose(state, rules, captor)
        set_terrain(state, taken, Terrain.GENERAL.value)
        state.players[captor].general = taken
    for cell in range(rules.params.cells):
        if state.owner[cell] == victim:
            _hand_half(state, rules, cell, captor)


@kernel
def _trade(state: State, rules: Rules, a: int, b: int) -> None:
    """Each takes the other's general at once, and with it the other's land. Nobody dies."""
    home_a, home_b = target_of(rules, state.chosen[b]), target_of(rules, state.chosen[a])
    sent_a, sent_b = leave(state, a, state.chosen[a]), leave(state, b, state.chosen[b])
    for cell in range(rules.params.cells):
        if (state.owner[cell] == a or state.owner[cell] == b) and cell != home_a and cell != home_b:
            _hand_half(state, rules, cell, a + b - wide(state.owner[cell]))
    arrive(state, rules, a, home_b, sent_a)
    arrive(state, rules, b, home_a, sent_b)
    state.players[a].general, state.players[b].general = home_b, home_a
    state.pending[b] = False


@inline
def _hand_half(state: State, rules: Rules, cell: int, owner: int) -> None:
    set_army(state, cell, (wide(state.army[cell]) + 1) // 2)
    set_owner(state, rules, cell, owner)


# The end


@inline
def _judge(state: State, rules: Rules) -> None:
    """The last team with a living player wins. A game that stands still, or goes on too long, goes to the strongest."""
    strongest, contested = NOBODY, False
    for seat in range(rules.params.players):
        if not state.players[seat].dead:
            contested |= strongest != NOBODY and rules.teams[seat] != rules.teams[strongest]
            if strongest == NOBODY or _outranks(state, seat, strongest):
                strongest = seat
    if not contested or is_called(state, rules):
        state.clock.terminated = True
        for seat in range(rules.params.players):
            state.players[seat].won = strongest != NOBODY and rules.teams[seat] == rules.teams[strongest]
            state.players[seat].dead |= not state.players[seat].won


@inline
def is_called(state: State, rules: Rules) -> bool:
    """Whether the game has stood still or gone on for too long. At no speed does it outlast `MAX_STEPS`."""
    steps, speed = state.clock.steps, rules.params.speed
    idle = steps - state.map.last_moved
    stands_still = idle > STANDSTILL * speed if state.revision[0] else idle >= STANDSTILL * speed
    return stands_still or steps > MAX_STEPS * speed or steps >= MAX_STEPS


@inline
def _outranks(state: State, later: int, earlier: int) -> bool:
    """By army, then by land, and then the later seat."""
    one, other = state.players[later], state.players[earlier]
    if one.army != other.army or not state.revision[0]:
        return one.army > other.army
    return one.land >= other.land
