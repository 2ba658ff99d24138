"""A world that looks the same from one seat, for a planner's forks.

The seat knows its own affairs, what stands on the tiles that it has revealed, the blows that it has dealt, who is still
in, and in the commons everyone's impact. The rest is drawn, on the guess that its rivals have done about as well as it.
"""

import numpy as np

from eco_civ import board
from eco_civ.board import sees
from eco_civ.config import CLAIM_RANGE, DAMAGE, HEALTH, RESOURCE_PERCENT, SETTLER_PRICE
from eco_civ.state import NOBODY, NONE, Piece, Resource, Rules, State, Work
from playfield.kernels import Array, Record, below, fill, inline, kernel, uniform, viewed, wide

_ATTEMPTS = 20
_MOST_BLOWS = (HEALTH - 1) // DAMAGE
_STRUCK_BY_OTHERS = 0.1  # the chance of each further blow, where there is a third player to deal it
_SPREAD, _TURNS_FOR_A_CITY = 6, 10  # how far from home a rival's hidden pieces lie, and how fast it can expand
_HALF_BUILT = 50  # after this many turns, a rival's city has half of its projects


@kernel
def imagine(state: State, rules: Rules, seat: int) -> None:
    """On a map with little fog, one rival may take the tile that another needs. Then it all begins again."""
    for attempt in range(_ATTEMPTS):
        _forget(state, rules, seat)
        _place_what_is_seen(state, rules, seat)
        if attempt == _ATTEMPTS - 1:
            _keep_everyone_in(state, rules, seat)
        if _explain_territory(state, seat) and _keep_everyone_in(state, rules, seat):
            break
    for rival in range(len(state.players)):
        if rival != seat and not state.players[rival].eliminated:
            _place_what_is_hidden(state, rules, seat, rival)
    for rival in range(len(state.players)):
        if rival != seat:
            _develop(state, rules, seat, rival)


@kernel
def _forget(state: State, rules: Rules, seat: int) -> None:
    """Of a rival's piece, only its mark on a revealed tile stays, and in `via` the blows that the seat has dealt it."""
    for y in range(state.tiles.shape[0]):
        for x in range(state.tiles.shape[1]):
            tile = state.tiles[y, x]
            if not sees(tile, seat):
                board.vacate(tile)
                tile.owner = NOBODY
                tile.resource = 1 + below(state.rng, 3) if below(state.rng, 100) < RESOURCE_PERCENT else 0
            if tile.owner != seat:
                tile.claim = NONE
            if tile.piece != Piece.NONE:
                state.via[y, x] = state.blows[tile.side, board.row_of_blows(state, tile), seat]
            tile.seen = wide(tile.seen) & (1 << seat)
            tile.scar = Resource.NONE.value
    fill(state.blows, 0)
    others_income = (state.group.group_income - state.ledgers[seat].income) / (len(state.players) - 1)
    for rival in range(len(state.players)):
        if rival != seat:
            _forget_accounts(state.players[rival], rules)
            _wipe(state.units[rival])
            _wipe(state.cities[rival])
            _wipe(state.cohorts[rival])
            _wipe(state.ledgers[rival : rival + 1])
            fill(state.accrued[rival], 0.0)
            state.ledgers[rival].income = others_income


@inline
def _forget_accounts(player: Record, rules: Rules) -> None:
    player.money = player.gdp = player.resources_destroyed = player.cohort_count = 0
    player.unit_count = player.city_count = player.unit_rows = player.city_rows = 0
    player.entropy = player.accrued = 0.0
    player.was_illegal = False
    if not rules.params.commons:
        player.impact = player.eco_projects = player.destructive_projects = 0


@inline
def _wipe(records: Array) -> None:
    fill(viewed(records, np.uint8), 0)


@kernel
def _place_what_is_seen(state: State, rules: Rules, seat: int) -> None:
    for y in range(state.tiles.shape[0]):
        for x in range(state.tiles.shape[1]):
            tile = state.tiles[y, x]
            rival, blows = wide(tile.side), min(wide(state.via[y, x]), _MOST_BLOWS)
            if tile.piece == Piece.NONE or rival == seat:
                continue
            wounds = blows
            while wounds < _MOST_BLOWS and len(state.players) > 2 and uniform(state.rng) < _STRUCK_BY_OTHERS:
                wounds += 1
            if tile.piece == Piece.CITY:
                _found(state, rival, y, x)
                state.cities[rival, tile.row].health = HEALTH - DAMAGE * wounds
            else:
                board.add_unit(state, rules, rival, wide(tile.piece), y, x)
                state.units[rival, tile.row].health = HEALTH - DAMAGE * wounds
            state.blows[rival, board.row_of_blows(state, tile), seat] = blows


@kernel
def _found(state: State, rival: int, y: int, x: int) -> None:
    """A city that takes its own tile, and those in range that are known to be its owner's and have no city yet."""
    player = state.players[rival]
    row = player.city_count
    city = state.cities[rival, row]
    city.y, city.x, city.health, city.project = y, x, HEALTH, NONE
    player.city_count = player.city_rows = row + 1
    board.occupy(state.tiles[y, x], Piece.CITY.value, rival, row)
    top, bottom, left, right = board.square(state, y, x, CLAIM_RANGE)
    for tile_y in range(top, bottom):
        for tile_x in range(left, right):
            tile = state.tiles[tile_y, tile_x]
            if board.belongs(tile, rival, NONE) or (tile_y == y and tile_x == x):
                tile.owner, tile.claim = rival, row


@kernel
def _explain_territory(state: State, seat: int) -> bool:
    """Put a city under the fog for the land that no visible one holds. Returns whether all of it has found one."""
    explained = True
    for y in range(state.tiles.shape[0]):
        for x in range(state.tiles.shape[1]):
            rival = wide(state.tiles[y, x].owner)
            if rival != NOBODY and state.tiles[y, x].claim == NONE:
                explained &= _hide_city(state, seat, rival, y, x, CLAIM_RANGE)
    return explained


@kernel
def _keep_everyone_in(state: State, rules: Rules, seat: int) -> bool:
    placed = True
    for rival in range(len(state.players)):
        player = state.players[rival]
        if player.unit_count + player.city_count == 0 and not player.eliminated:
            placed &= _hide_unit(state, rules, seat, rival, 0, 0, state.tiles.size)
    return placed


@kernel
def _place_what_is_hidden(state: State, rules: Rules, seat: int, rival: int) -> None:
    player, own = state.players[rival], state.players[seat]
    y, x = wide(state.units[rival, 0].y), wide(state.units[rival, 0].x)
    if player.city_count:
        y, x = wide(state.cities[rival, 0].y), wide(state.cities[rival, 0].x)
    reach = min(player.turns + 1, _SPREAD)
    cities = min(own.city_count + below(state.rng, 2), -(-player.turns // _TURNS_FOR_A_CITY))
    for _ in range(cities - player.city_count):
        _hide_city(state, seat, rival, y, x, reach)
    units = 1 + below(state.rng, own.unit_count + 1) if player.turns else 2
    for _ in range(min(units, state.units.shape[1]) - player.unit_count):
        _hide_unit(state, rules, seat, rival, y, x, reach)


@kernel
def _hide_city(state: State, seat: int, rival: int, y: int, x: int, reach: int) -> bool:
    y, x = _site(state, seat, rival, y, x, reach)
    fits = y != NONE and state.players[rival].city_count < state.cities.shape[1]
    if fits:
        _found(state, rival, y, x)
    return fits


@kernel
def _hide_unit(state: State, rules: Rules, seat: int, rival: int, y: int, x: int, reach: int) -> bool:
    """Everyone starts with a settler and a warrior."""
    y, x = _site(state, seat, NOBODY, y, x, reach)
    settles = state.units[rival, 0].piece != Piece.SETTLER and (
        state.players[rival].turns == 0 or below(state.rng, 4) == 0
    )
    if y != NONE:
        board.add_unit(state, rules, rival, Piece.SETTLER.value if settles else Piece.WARRIOR.value, y, x)
    return y != NONE


@kernel
def _site(state: State, seat: int, founder: int, y: int, x: int, reach: int) -> tuple[int, int]:
    """An empty tile under the fog, or (NONE, NONE). For a `founder`, one where a city would fit the land in sight."""
    best, best_y, best_x = -np.inf, NONE, NONE
    top, bottom, left, right = board.square(state, y, x, reach)
    for site_y in range(top, bottom):
        for site_x in range(left, right):
            tile = state.tiles[site_y, site_x]
            if not sees(tile, seat) and tile.piece == Piece.NONE:
                score = 2 * uniform(state.rng) + (
                    0 if founder == NOBODY else _fit(state, seat, founder, site_y, site_x)
                )
                if score > best:
                    best, best_y, best_x = score, site_y, site_x
    return best_y, best_x


@kernel
def _fit(state: State, seat: int, founder: int, y: int, x: int) -> int:
    """A city there would explain the founder's land, and would as a rule have left no tile around it unclaimed."""
    fit = 0
    top, bottom, left, right = board.square(state, y, x, CLAIM_RANGE)
    for tile_y in range(top, bottom):
        for tile_x in range(left, right):
            tile = state.tiles[tile_y, tile_x]
            fit += int(board.belongs(tile, founder, NONE)) - int(sees(tile, seat) and tile.owner == NOBODY)
    return fit


@kernel
def _develop(state: State, rules: Rules, seat: int, rival: int) -> None:
    """Give each city its hidden land and its projects, and settle the rival's accounts."""
    player = state.players[rival]
    for y in range(state.tiles.shape[0]):
        for x in range(state.tiles.shape[1]):
            if board.belongs(state.tiles[y, x], rival, NONE):  # No attempt has found a city for it.
                state.tiles[y, x].owner = NOBODY
    for row in range(player.city_count):
        city = state.cities[rival, row]
        top, bottom, left, right = board.square(state, city.y, city.x, CLAIM_RANGE)
        for y in range(top, bottom):
            for x in range(left, right):
                tile = state.tiles[y, x]
                if tile.owner == NOBODY and not sees(tile, seat):
                    tile.owner, tile.claim = rival, row
                if board.belongs(tile, rival, row):
                    board.count_resource(city, tile.resource, 1)
                    board.reveal(state, rules, rival, tile)
        board.look_around(state, rules, rival, wide(city.y), wide(city.x))
        _build(state, rules, player, city)
        player.gdp += board.city_gdp(rules, city)
    player.money = below(state.rng, min(player.turns * player.gdp, 2 * SETTLER_PRICE) + 1)
    if player.cohort_count == 0:  # It is out, and a sound state has every player see something.
        board.reveal(state, rules, rival, state.tiles[0, 0])
    state.cohorts[rival, 0].since = 0
    if player.turns and not rules.params.commons:
        player.entropy = board.entropy(state, rules, rival)


@inline
def _build(state: State, rules: Rules, player: Record, city: Record) -> None:
    for number in range(len(rules.projects)):
        project = rules.projects[number]
        if project.work >= Work.ECO and below(state.rng, player.turns + _HALF_BUILT) >= _HALF_BUILT:
            if not rules.params.commons:
                player.impact += project.impact
                player.eco_projects += project.work == Work.ECO
                player.destructive_projects += project.work == Work.DESTRUCTIVE
            if player.eco_projects if project.work == Work.ECO else player.destructive_projects:
                city.built |= 1 << number
