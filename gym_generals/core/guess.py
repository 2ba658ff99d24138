"""Guess an enemy's hidden general, land and armies, so that they add up to the scoreboard. `imagine` calls these.

Meanwhile a hidden cell is FREE until someone is given it, and a structure that was never seen is an OBSTACLE.
`state.chosen` holds the land that each player has yet to be given. A `loose` world may be any that the seat cannot
rule out, and the others are likely ones.
"""

from gym_generals.core.cells import EXPLORED, FAR, ORDER, ROUND, STEPS, VISIBLE
from gym_generals.core.custom_map import Terrain
from gym_generals.core.maps import between, distance_between
from gym_generals.core.state import LIKELY, UNLIKELY, Rules, State
from playfield.kernels import below, bits, fill, inline, kernel, row, uniform, wide

FREE, LOST = -2, -3  # in `state.owner`, out of sight: a cell that an enemy may hold, and one that an enemy was seen on
_PATIENCE = 30  # draws for each cell, after which none has been missed


@inline
def claim(state: State, cell: int, enemy: int) -> None:
    state.owner[cell] = enemy
    state.chosen[enemy] -= 1


@kernel
def place_general(state: State, rules: Rules, seat: int, enemy: int, loose: bool) -> None:
    """On a cell that was never seen. If the enemy's land has been seen, a path of its own leads there."""
    steps, reached = row(state.work, STEPS), _walk_from_land(state, rules, enemy)
    home = _draw_spawn(state, rules, seat, 0 if loose else reached, wide(UNLIKELY if loose else LIKELY))
    if state.owner[home] >= 0:  # It lay on the path of another.
        state.chosen[state.owner[home]] += 1
    state.players[enemy].general = home
    state.terrain[home] = Terrain.GENERAL.value
    claim(state, home, enemy)
    length = wide(steps[home]) - 1
    for _ in range(length if length <= state.chosen[enemy] and not loose else 0):
        direction = below(state.rng, 4)
        while steps[rules.neighbours[home, direction]] >= steps[home]:
            direction = (direction + 1) % 4
        home = wide(rules.neighbours[home, direction])
        claim(state, home, enemy)


@inline
def _walk_from_land(state: State, rules: Rules, enemy: int) -> int:
    """Like `maps.walk`, from the enemy's cells over free plains, and as far as its hidden land could reach."""
    order, steps, done, count = row(state.work, ORDER), row(state.work, STEPS), 0, 0
    fill(steps, FAR)
    for cell in range(rules.params.cells):
        order[count] = cell
        count += int(state.owner[cell] == enemy)
    for i in range(count):
        steps[order[i]] = 0
    while done < count and steps[order[done]] < state.chosen[enemy]:
        cell = wide(order[done])
        done += 1
        for direction in range(4):
            near = rules.neighbours[cell, direction]
            is_new = int((steps[near] == FAR) & (state.owner[near] == FREE) & (state.terrain[near] == Terrain.PLAIN))
            order[count] = near
            steps[near] += is_new * (wide(steps[cell]) + 1 - FAR)
            count += is_new
    return count


@inline
def _draw_spawn(state: State, rules: Rules, seat: int, reached: int, most_doubt: int) -> int:
    """Try the cells that the walk `reached`, and then any. Give up the spawn rule only if it leaves none."""
    cell, cells, near_tries = 0, rules.params.cells, 4 * reached
    for tries in range(near_tries + 2 * _PATIENCE * cells):
        cell = wide(state.work[ORDER, below(state.rng, reached)]) if tries < near_tries else below(state.rng, cells)
        is_unseen = state.known[seat, cell] & EXPLORED == 0 and state.terrain[cell] == Terrain.PLAIN
        is_allowed = state.doubt[seat, cell] <= most_doubt or tries > near_tries + _PATIENCE * cells
        may_crowd = rules.params.players == 2 or most_doubt != LIKELY or tries > near_tries + cells
        if is_unseen and is_allowed and (may_crowd or _stands_apart(state, rules, cell)):
            break
    return cell


@kernel
def _stands_apart(state: State, rules: Rules, cell: int) -> bool:
    for other in range(rules.params.players):
        general = state.players[other].general
        if general < rules.params.cells and distance_between(state, rules, cell, general) < rules.params.distance:
            return False
    return True


@kernel
def spread_land(state: State, rules: Rules, enemy: int, cities: int, loose: bool) -> int:
    """Grow its land at random, with a city for each that its income shows. Returns how many `cities` are left over."""
    frontier, count, wanted = state.moves, 0, wide(state.news[enemy].income) - 1
    if loose and not state.news[enemy].peaceful:
        wanted = between(state.rng, 0, min(wanted, rules.params.cells) + 3)
    for cell in range(rules.params.cells):
        if state.owner[cell] == enemy:
            wanted -= int(state.terrain[cell] == Terrain.CITY)
            count = _with_neighbours(state, rules, cell, count)
    is_cut_up = loose and (rules.params.players > 2 or rules.params.custom)  # by what the seat cannot see
    while state.chosen[enemy] > 0:
        if count == 0 or (is_cut_up and below(state.rng, 4) == 0):
            cell = _any_free(state, rules)
            if cell == rules.params.cells:
                break
        else:
            pick, count = below(state.rng, count), count - 1
            cell, frontier[pick] = wide(frontier[pick]), frontier[count]
            if state.owner[cell] != FREE or (_is_costly(state, cell) and wanted <= 0):
                continue
            if state.terrain[cell] == Terrain.OBSTACLE and cities <= 0:
                continue
        wanted -= int(_is_costly(state, cell))
        if state.terrain[cell] == Terrain.OBSTACLE:
            state.terrain[cell] = Terrain.CITY.value
            cities -= 1
        claim(state, cell, enemy)
        count = _with_neighbours(state, rules, cell, count)
    return cities


@inline
def _is_costly(state: State, cell: int) -> bool:
    return (state.terrain[cell] == Terrain.CITY) | (state.terrain[cell] == Terrain.OBSTACLE)


@inline
def _with_neighbours(state: State, rules: Rules, cell: int, count: int) -> int:
    """List the free ones after the first `count` of the frontier."""
    for direction in range(4):
        near = rules.neighbours[cell, direction]
        state.moves[count] = near
        count += int(state.owner[near] == FREE)
    return count


@kernel
def _any_free(state: State, rules: Rules) -> int:
    """Open ground if there is any, or else a city, or else an obstacle."""
    cells = found = rules.params.cells
    start = below(state.rng, cells)
    for i in range(cells):
        cell = start + i - cells * (start + i >= cells)
        if state.owner[cell] == FREE and not _is_costly(state, cell):
            return cell
        if state.owner[cell] == FREE and state.terrain[found] != Terrain.CITY:
            found = cell
    return found


@kernel
def spread_army(state: State, rules: Rules, seat: int, enemy: int, loose: bool) -> None:
    """Each hidden cell gets 1 and some of what the rounds have added. The rest is on the towns and in one stack."""
    hidden, count, spare, rng = row(state.work, ORDER), 0, state.players[enemy].army, state.rng
    for cell in range(rules.params.cells):
        owned, seen = int(state.owner[cell] == enemy), int(state.known[seat, cell] & VISIBLE != 0)
        hidden[count] = cell
        count += owned & (1 - seen)
        spare -= owned * seen * wide(state.army[cell])
    if count == 0:
        return
    may_be_empty = loose and not state.news[enemy].peaceful
    for i in range(count):
        least = int(spare > 0 and not (may_be_empty and below(rng, 8) == 0))
        state.army[hidden[i]] = least
        spare -= least
    usual = int(min(state.clock.steps // ROUND, spare / count) * 256 * (0.3 + 0.6 * uniform(rng)))  # in 256ths
    for i in range(count):
        cell, lot = wide(hidden[i]), bits(rng)
        extra = (((lot & 511) * usual >> 8) + (lot >> 24)) >> 8
        if state.terrain[cell] == Terrain.CITY or (loose and below(rng, 4) == 0):
            extra = between(rng, 0, spare if loose else spare // 3)
        state.army[cell] += min(extra, spare)
        spare -= min(extra, spare)
    stack, home = wide(hidden[below(rng, count)]), state.players[enemy].general
    at_home = 0
    if state.owner[home] == enemy and not state.known[seat, home] & VISIBLE:
        at_home = int((spare + 1) * uniform(rng))
    state.army[home] += at_home
    state.army[stack] += spare - at_home
