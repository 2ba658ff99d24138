"""Placing and removing pieces, territory and fog, each with the reward terms that it causes."""

import math

from eco_civ.config import CITY_GDP, CLAIM_RANGE, HEALTH
from eco_civ.state import NOBODY, NONE, Piece, Resource, Rules, State, Term
from playfield.kernels import Array, Record, fill, inline, kernel, wide


@inline
def pay(state: State, rules: Rules, seat: int, term: Term, amount: float) -> None:
    state.terms[seat, term.value] += rules.weights[seat, term.value] * amount


@inline
def players_left(state: State) -> int:
    count = 0
    for seat in range(len(state.players)):
        count += 0 if state.players[seat].eliminated else 1
    return count


@inline
def inside(state: State, y: int, x: int) -> bool:
    return 0 <= y < state.tiles.shape[0] and 0 <= x < state.tiles.shape[1]


@inline
def beside(y: int, x: int, direction: int) -> tuple[int, int]:
    """The next tile up (0), right (1), down (2) or left (3)."""
    return wide(y) + (direction == 2) - (direction == 0), wide(x) + (direction == 1) - (direction == 3)


@inline
def square(state: State, y: int, x: int, reach: int) -> tuple[int, int, int, int]:
    """The tiles within a Chebyshev distance: the range of their rows, and of their columns."""
    height, width = state.tiles.shape
    y, x = wide(y), wide(x)
    return max(y - reach, 0), min(y + reach + 1, height), max(x - reach, 0), min(x + reach + 1, width)


@inline
def sees(tile: Record, seat: int) -> bool:
    return (wide(tile.seen) >> seat) & 1 == 1


@inline
def belongs(tile: Record, seat: int, row: int) -> bool:
    """Whether the tile is in that city's territory."""
    return tile.owner == seat and tile.claim == row


@inline
def has_built(city: Record, project: int) -> bool:
    return (city.built >> project) & 1 == 1


@kernel
def free_row(pieces: Array) -> int:
    for row in range(len(pieces)):
        if pieces[row].health == 0:
            return row
    return NONE


@kernel
def free_neighbour(state: State, city: Record) -> tuple[int, int]:
    """The first free tile around a city, in row order, or (NONE, NONE)."""
    top, bottom, left, right = square(state, city.y, city.x, 1)
    for y in range(top, bottom):
        for x in range(left, right):
            if state.tiles[y, x].piece == Piece.NONE:
                return y, x
    return NONE, NONE


@inline
def has_room(state: State, seat: int, city: Record) -> bool:
    """Whether the city can bring out a unit."""
    return state.players[seat].unit_count < state.units.shape[1] and free_neighbour(state, city)[0] != NONE


@inline
def occupy(tile: Record, piece: int, seat: int, row: int) -> None:
    tile.piece, tile.side, tile.row = piece, seat, row


@inline
def row_of_blows(state: State, tile: Record) -> int:
    """That of the piece on the tile, among its side's `blows`."""
    return wide(tile.row) + (state.units.shape[1] if tile.piece == Piece.CITY else 0)


@inline
def vacate(tile: Record) -> None:
    occupy(tile, Piece.NONE.value, 0, 0)


@kernel
def add_unit(state: State, rules: Rules, seat: int, piece: int, y: int, x: int) -> None:
    player, row = state.players[seat], free_row(state.units[seat])
    unit = state.units[seat, row]
    unit.y, unit.x, unit.health, unit.piece = y, x, HEALTH, piece
    occupy(state.tiles[y, x], piece, seat, row)
    fill(state.blows[seat, row], 0)
    player.unit_count += 1
    player.unit_rows = max(player.unit_rows, row + 1)
    look_around(state, rules, seat, y, x)


@kernel
def remove_unit(state: State, seat: int, unit: Record) -> None:
    vacate(state.tiles[unit.y, unit.x])
    unit.health = 0
    state.players[seat].unit_count -= 1


@kernel
def add_city(state: State, rules: Rules, seat: int, y: int, x: int, built: int, giver: int, given: int) -> None:
    """A city with the territory of city `given` of seat `giver`. From NOBODY, that is the unclaimed tiles in range."""
    player, row = state.players[seat], free_row(state.cities[seat])
    city = state.cities[seat, row]
    city.y, city.x, city.health, city.built, city.project, city.turns_left = y, x, HEALTH, built, NONE, 0
    city.energy = city.material = city.water = 0
    occupy(state.tiles[y, x], Piece.CITY.value, seat, row)
    fill(state.blows[seat, row_of_blows(state, state.tiles[y, x])], 0)
    player.city_count += 1
    player.city_rows = max(player.city_rows, row + 1)
    top, bottom, left, right = square(state, y, x, CLAIM_RANGE)
    for tile_y in range(top, bottom):
        for tile_x in range(left, right):
            tile = state.tiles[tile_y, tile_x]
            if belongs(tile, giver, given):
                tile.owner, tile.claim = seat, row
                count_resource(city, tile.resource, 1)
                reveal(state, rules, seat, tile)
    look_around(state, rules, seat, y, x)
    book_city(state, rules, seat, city, 1)


@kernel
def free_territory(state: State, seat: int, row: int) -> None:
    city = state.cities[seat, row]
    top, bottom, left, right = square(state, city.y, city.x, CLAIM_RANGE)
    for y in range(top, bottom):
        for x in range(left, right):
            tile = state.tiles[y, x]
            if belongs(tile, seat, row):
                tile.owner, tile.claim = NOBODY, NONE


@inline
def count_resource(city: Record, resource: int, change: int) -> None:
    if resource == Resource.ENERGY:
        city.energy += change
    elif resource == Resource.MATERIAL:
        city.material += change
    elif resource == Resource.WATER:
        city.water += change


@kernel
def city_gdp(rules: Rules, city: Record) -> int:
    gdp = CITY_GDP + wide(city.energy) + wide(city.material) + wide(city.water)
    for project in range(len(rules.projects)):
        if has_built(city, project):
            gdp += rules.projects[project].gdp
    return gdp


@kernel
def book_city(state: State, rules: Rules, seat: int, city: Record, sign: int) -> None:
    """Enter (1) or strike (-1) all that a city is worth. One function does both, so a loss mirrors a gain."""
    gdp = sign * city_gdp(rules, city)
    state.players[seat].gdp += gdp
    pay(state, rules, seat, Term.GDP, gdp)
    pay(state, rules, seat, Term.ENERGY, sign * wide(city.energy))
    pay(state, rules, seat, Term.MATERIAL_AND_WATER, sign * (wide(city.material) + wide(city.water)))


@inline
def look_around(state: State, rules: Rules, seat: int, y: int, x: int) -> None:
    top, bottom, left, right = square(state, y, x, rules.params.visibility_range)
    for tile_y in range(top, bottom):
        for tile_x in range(left, right):
            reveal(state, rules, seat, state.tiles[tile_y, tile_x])


@inline
def reveal(state: State, rules: Rules, seat: int, tile: Record) -> None:
    if sees(tile, seat):
        return
    tile.seen = wide(tile.seen) | (1 << seat)
    player, cohorts = state.players[seat], state.cohorts[seat]
    if player.cohort_count == 0 or cohorts[player.cohort_count - 1].since != player.turns:
        cohorts[player.cohort_count].since, cohorts[player.cohort_count].tiles = player.turns, 0
        player.cohort_count += 1
    cohorts[player.cohort_count - 1].tiles += 1
    pay(state, rules, seat, Term.REVEALED, 1)


@inline
def entropy(state: State, rules: Rules, seat: int) -> float:
    """Of the tile counts c, with their sum S: ln S - (sum of c ln c) / S."""
    player, total, spread = state.players[seat], 0, 0.0
    for i in range(player.cohort_count):
        cohort = state.cohorts[seat, i]
        count, tiles = player.turns - wide(cohort.since), wide(cohort.tiles)
        total += tiles * count
        spread += tiles * (rules.x_log_x[count] if count < len(rules.x_log_x) else count * math.log(count))
    return math.log(total) - spread / total
