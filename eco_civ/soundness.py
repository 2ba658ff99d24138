"""Whether a restored state can be played: every index in range, and the tiles and the rows in agreement."""

import math

from eco_civ import board
from eco_civ.config import CLAIM_RANGE, HEALTH
from eco_civ.moves import TYPES
from eco_civ.state import NOBODY, NONE, Piece, Resource, Rules, State
from playfield.kernels import Record, kernel, wide

_PAST_ANY_COUNT = 2**48


@kernel
def is_sound(state: State, rules: Rules) -> bool:
    n, turn, pieces = len(state.players), state.game.turn, 0
    if not 0 <= turn < n or state.players[turn].eliminated:
        return False
    if not (0 <= state.group.first_seat < n and math.isfinite(state.group.group_income + state.group.equality)):
        return False
    for seat in range(n):
        if not (has_sound_accounts(state, rules, seat) and has_sound_pieces(state, rules, seat)):
            return False
        if not has_sound_cohorts(state, seat):
            return False
        pieces += state.players[seat].unit_count + state.players[seat].city_count
    # Each piece has been found on its tile, so if the numbers agree no tile names a piece that is not there.
    for y in range(state.tiles.shape[0]):
        for x in range(state.tiles.shape[1]):
            tile = state.tiles[y, x]
            pieces -= 1 if tile.piece != Piece.NONE else 0
            if max(tile.resource, tile.scar) > Resource.WATER or not has_sound_claim(state, tile, y, x):
                return False
    return pieces == 0


@kernel
def has_sound_claim(state: State, tile: Record, y: int, x: int) -> bool:
    if tile.owner == NOBODY:
        return tile.claim == NONE
    if not (0 <= tile.owner < len(state.players) and 0 <= tile.claim < state.cities.shape[1]):
        return False
    city = state.cities[tile.owner, tile.claim]
    return city.health > 0 and max(abs(city.y - y), abs(city.x - x)) <= CLAIM_RANGE


@kernel
def has_sound_accounts(state: State, rules: Rules, seat: int) -> bool:
    player, ledger, n, first = state.players[seat], state.ledgers[seat], len(state.players), state.group.first_seat
    has_moved = (seat - first) % n < (state.game.turn - first) % n
    counts = (player.impact, player.resources_destroyed, player.eco_projects, player.destructive_projects)
    sound = (
        0 <= player.turns <= state.clock.steps + (1 if has_moved else 0)
        and 0 <= player.money <= player.turns * rules.params.top_gdp
        and 0 <= min(counts) <= max(counts) < _PAST_ANY_COUNT
        and 0 <= player.unit_rows <= state.units.shape[1]
        and 0 <= player.city_rows <= state.cities.shape[1]
        and math.isfinite(player.entropy)
        and math.isfinite(player.accrued)
        and math.isfinite(ledger.income)
        and 0 <= ledger.kind < TYPES
        and (not player.retired or player.eliminated or state.clock.terminated or state.clock.truncated)
    )
    for term in range(state.accrued.shape[1]):
        sound = sound and math.isfinite(state.accrued[seat, term])
    return sound


@kernel
def has_sound_pieces(state: State, rules: Rules, seat: int) -> bool:
    player, units, cities, gdp = state.players[seat], 0, 0, 0
    for row in range(state.units.shape[1]):
        unit = state.units[seat, row]
        if unit.health != 0:
            known = row < player.unit_rows and Piece.WARRIOR <= unit.piece <= Piece.SETTLER
            if not (known and stands(state, seat, row, wide(unit.piece), unit)):
                return False
            units += 1
    for row in range(state.cities.shape[1]):
        city = state.cities[seat, row]
        if city.health != 0:
            known = row < player.city_rows and stands(state, seat, row, Piece.CITY.value, city)
            if not (known and is_sound_city(state, rules, seat, row)):
                return False
            cities, gdp = cities + 1, gdp + board.city_gdp(rules, city)
    counted = units == player.unit_count and cities == player.city_count and gdp == player.gdp
    return counted and player.eliminated == (units + cities == 0)


@kernel
def stands(state: State, seat: int, row: int, piece: int, thing: Record) -> bool:
    if not (0 < thing.health <= HEALTH and board.inside(state, thing.y, thing.x)):
        return False
    tile = state.tiles[thing.y, thing.x]
    return tile.piece == piece and tile.side == seat and tile.row == row


@kernel
def is_sound_city(state: State, rules: Rules, seat: int, row: int) -> bool:
    city, energy, material, water = state.cities[seat, row], 0, 0, 0
    top, bottom, left, right = board.square(state, city.y, city.x, CLAIM_RANGE)
    for y in range(top, bottom):
        for x in range(left, right):
            tile = state.tiles[y, x]
            if board.belongs(tile, seat, row):
                energy += 1 if tile.resource == Resource.ENERGY else 0
                material += 1 if tile.resource == Resource.MATERIAL else 0
                water += 1 if tile.resource == Resource.WATER else 0
    return (
        (energy == city.energy and material == city.material and water == city.water)
        and board.belongs(state.tiles[city.y, city.x], seat, row)
        and 0 <= city.built < 1 << len(rules.projects)
        and NONE <= city.project < len(rules.projects)
        and (city.project == NONE or 0 <= city.turns_left <= rules.projects[city.project].turns)
    )


@kernel
def has_sound_cohorts(state: State, seat: int) -> bool:
    player, last, revealed = state.players[seat], -1, 0
    if not 1 <= player.cohort_count <= state.cohorts.shape[1]:
        return False
    for i in range(player.cohort_count):
        cohort = state.cohorts[seat, i]
        if not (last < cohort.since <= player.turns and cohort.tiles > 0):
            return False
        last, revealed = wide(cohort.since), revealed + wide(cohort.tiles)
    for y in range(state.tiles.shape[0]):
        for x in range(state.tiles.shape[1]):
            revealed -= 1 if board.sees(state.tiles[y, x], seat) else 0
    return revealed == 0
