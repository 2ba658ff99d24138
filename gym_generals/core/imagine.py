"""The world of a fair fork: wipe all that a seat has not seen, and draw it anew from what the seat knows."""

import numpy as np

from gym_generals.core.cells import CITY, ENEMY, EXPLORED, GENERAL, ORDER, STEPS, STRUCTURE, VISIBLE
from gym_generals.core.custom_map import CITY_ARMY, NOBODY, Terrain
from gym_generals.core.fog import IN_SIGHT
from gym_generals.core.guess import FREE, LOST, claim, place_general, spread_army, spread_land
from gym_generals.core.maps import between, list_exits_and_towns
from gym_generals.core.state import RULED_OUT, Rules, State, no_move, rival_of
from playfield.kernels import below, fill, inline, kernel, row, uniform, wide

LOOSE = 32  # One world in this many is loose: it may be any that the seat cannot rule out.
_PAUSE = 14  # the most ticks for which an enemy goes on gathering


@kernel
def imagine(state: State, rules: Rules, seat: int) -> None:
    params, team, loose = rules.params, rules.teams[seat], below(state.rng, LOOSE) == 0
    fought, odd = False, params.custom
    for other in range(params.players):
        fought |= rules.teams[other] != team and not state.news[other].peaceful
        odd |= state.players[other].departed  # Abandoned land keeps its armies.
    _wipe(state, rules, seat, loose and odd)
    unplaced = _wipe_generals(state, rules, seat)
    _hand_out_lost_cells(state, rules, seat, unplaced, loose)
    for enemy in range(params.players):
        if unplaced >> enemy & 1:
            place_general(state, rules, seat, enemy, loose)
    cities = _unseen_cities(state, rules, seat, loose)
    for enemy in range(params.players):
        if rules.teams[enemy] != team:
            cities = spread_land(state, rules, enemy, cities, loose)
            spread_army(state, rules, seat, enemy, loose)
    _fill_in_the_rest(state, rules, seat, cities, loose and fought, loose and odd)
    fill(state.towns, 0)
    state.map.towns = 0
    state.map.last_moved = state.clock.steps
    list_exits_and_towns(state, rules)
    for other in range(params.players):
        if rules.teams[other] != team:
            _see(state, rules, seat, other)
        if other != seat:
            _guess_mind(state, rules, seat, other)


@inline
def _wipe(state: State, rules: Rules, seat: int, odd: bool) -> None:
    """A cell that was once seen keeps its terrain: all that can happen to it since shows through the fog."""
    known, swamps_known = row(state.known, seat), state.revision[0] > 0
    for cell in range(rules.params.cells):
        bits, terrain = known[cell], state.terrain[cell]
        told = (bits & (EXPLORED | CITY) != 0) | (swamps_known & (terrain == Terrain.SWAMP))
        terrain = terrain if told else np.int8(Terrain.OBSTACLE.value if bits & STRUCTURE else Terrain.PLAIN.value)
        hidden = np.int8(NOBODY if terrain == Terrain.MOUNTAIN else FREE)
        state.terrain[cell] = terrain
        state.owner[cell] = state.owner[cell] if bits & VISIBLE else hidden
    for cell in range(rules.params.cells):
        state.army[cell] = state.known_army[seat, cell]
    for mate in range(rules.params.players):  # Only its owner remembers that a cell of the team was lost.
        for cell in range(rules.params.cells if rules.teams[mate] == rules.teams[seat] and not odd else 0):
            lost = (state.owner[cell] == FREE) & (state.known[mate, cell] & ENEMY != 0)
            state.owner[cell] = np.int8(LOST) if lost else state.owner[cell]


@inline
def _wipe_generals(state: State, rules: Rules, seat: int) -> int:
    """Count the land that each player has out of sight. Returns a bit for each whose general was never seen."""
    unplaced = 0
    for other in range(rules.params.players):
        player, seen = state.players[other], 0
        for cell in range(rules.params.cells):
            seen += int(state.owner[cell] == other)
        state.chosen[other] = player.land - seen
        if player.general < rules.params.cells and not state.known[seat, player.general] & EXPLORED:
            player.general = rules.params.cells
            unplaced |= 1 << other
        elif state.owner[player.general] < NOBODY and state.chosen[other] > 0:
            claim(state, player.general, other)
    return unplaced


@inline
def _hand_out_lost_cells(state: State, rules: Rules, seat: int, unplaced: int, loose: bool) -> None:
    """An enemy still holds them: as a rule, the one with the most land in sight."""
    for cell in range(rules.params.cells):
        if state.owner[cell] == LOST:
            holder, most = NOBODY, -1
            for enemy in range(rules.params.players):
                weight = below(state.rng, 256) if loose else state.players[enemy].land - state.chosen[enemy]
                if state.chosen[enemy] > (unplaced >> enemy & 1) and weight > most:
                    holder, most = enemy, weight
            state.owner[cell] = FREE
            if holder != NOBODY:
                claim(state, cell, holder)


@inline
def _unseen_cities(state: State, rules: Rules, seat: int, loose: bool) -> int:
    """How many of the obstacles are cities. The parameters tell for a drawn map, and nothing does for a given one."""
    params, obstacles, seen = rules.params, 0, 0
    for cell in range(params.cells):
        obstacles += int(state.terrain[cell] == Terrain.OBSTACLE)
        seen += int(state.terrain[cell] == Terrain.CITY)
    if params.builds:
        return 0
    if state.doubt[seat, params.cells] != RULED_OUT:
        held = 0 if loose else state.news[rival_of(state, rules, seat)].income - 1
        return max(int((obstacles + 1) * uniform(state.rng) ** 3), held)
    for other in range(params.players):
        seen -= int(state.players[other].general == params.cells)  # A fallen general is a city.
    room = state.map.height * state.map.width // params.cells_a_city
    return min(between(state.rng, params.least_cities, params.most_cities), room) - seen


@inline
def _fill_in_the_rest(state: State, rules: Rules, seat: int, cities: int, fought: bool, odd: bool) -> None:
    """The neutral cells. An enemy who has `fought` may have weakened a city, and an `odd` map may have anything."""
    obstacles, count, rng = row(state.work, ORDER), 0, state.rng
    for cell in range(rules.params.cells):
        obstacles[count] = cell
        count += int(state.terrain[cell] == Terrain.OBSTACLE)
    for i in range(count):
        state.terrain[obstacles[i]] = Terrain.MOUNTAIN.value
    for i in range(min(cities, count)):
        pick = between(rng, i, count - 1)
        cell, obstacles[pick] = wide(obstacles[pick]), obstacles[i]
        state.terrain[cell] = Terrain.CITY.value
        state.army[cell] = CITY_ARMY + below(rng, rules.params.city_armies)
    for cell in range(rules.params.cells if fought or odd else 0):
        terrain, neutral = state.terrain[cell], state.owner[cell] == FREE
        if odd and terrain == Terrain.PLAIN and not state.known[seat, cell] & EXPLORED and below(rng, 8) == 0:
            state.terrain[cell] = Terrain.DESERT.value if rules.params.custom else terrain
        if neutral and (terrain == Terrain.CITY or (odd and terrain != Terrain.MOUNTAIN)) and below(rng, 4) == 0:
            state.army[cell] = between(rng, 0, 1 << below(rng, 11) if odd else max(wide(state.army[cell]), CITY_ARMY))
    for cell in range(rules.params.cells):
        state.owner[cell] = max(state.owner[cell], np.int8(NOBODY))


@inline
def _see(state: State, rules: Rules, seat: int, enemy: int) -> None:
    """The enemy's sight is the seat's, less what the seat's team sees, plus what its own does. So lights stay lit."""
    team, own_team, cells, neighbours = rules.teams[enemy], rules.teams[seat], rules.params.cells, rules.neighbours
    change, across = row(state.work, ORDER), row(state.work, STEPS)
    if team == enemy:
        fill(change, 0)
        for other in range(rules.params.players):
            sign = np.int32(int(rules.teams[other] == team) - int(rules.teams[other] == own_team))
            for cell in range(cells if sign else 0):
                change[cell] += sign if state.owner[cell] == other else np.int32(0)
        for cell in range(cells + 1):
            across[cell] = change[neighbours[cell, 2]] + change[cell] + change[neighbours[cell, 3]]
        for cell in range(cells):
            around = across[neighbours[cell, 0]] + across[cell] + across[neighbours[cell, 1]]
            state.watchers[team, cell] = wide(state.watchers[own_team, cell]) + around
    for cell in range(cells):
        watched, terrain = state.watchers[team, cell] != 0, np.uint8(state.terrain[cell])
        bits = IN_SIGHT[terrain, rules.whose[enemy, state.owner[cell]]]
        state.known[enemy, cell] = bits & (0xFF if watched else STRUCTURE)
    for cell in range(cells):
        state.known_army[enemy, cell] = state.army[cell] if state.watchers[team, cell] else np.int32(0)


@inline
def _guess_mind(state: State, rules: Rules, seat: int, other: int) -> None:
    """It remembers the seat's general if it has seen it. Its spear is its largest stack, which in sight marches on."""
    home, spear, most = state.players[seat].general, 0, 0
    if state.news[seat].found_by >> other & 1 and home < rules.params.cells and not state.known[other, home]:
        state.known[other, home] = GENERAL | ENEMY | EXPLORED
        state.known_army[other, home] = state.army[home]
    for cell in range(rules.params.cells):
        army = wide(state.army[cell]) * int((state.owner[cell] == other) & (state.terrain[cell] != Terrain.GENERAL))
        if army > most:
            spear, most = cell, army
    plan = state.plans[other]
    plan.spear = spear
    plan.gathering = 0 if state.known[seat, spear] & VISIBLE else below(state.rng, _PAUSE)
    state.players[other].last_move = no_move(rules)
    state.news[other].found_by = int(state.known[seat, state.players[other].general] & EXPLORED != 0) << seat
    fill(row(state.doubt, other), 0)
