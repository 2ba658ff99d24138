"""Which actions are legal, and how they are numbered.

In the kernels an action is a type, the row of its unit or city, and an option: a direction or a project. With U
unit rows, C city rows and P projects, the flat form numbers them by type, then row, then option:

    move (U·4) | attack (U·4) | found (U) | project (C·P) | no-op (1) | buy warrior (C) | buy settler (C)
"""

from enum import IntEnum

from eco_civ.board import beside, has_built, has_room, inside
from eco_civ.config import SETTLER_PRICE, WARRIOR_PRICE
from eco_civ.state import NOBODY, NONE, Piece, Rules, State
from playfield.kernels import Array, Record, fill, inline, kernel


class Act(IntEnum):
    MOVE_UNIT = 0
    ATTACK_UNIT = 1
    FOUND_CITY = 2
    ASSIGN_PROJECT = 3
    NO_OP = 4
    BUY_WARRIOR = 5
    BUY_SETTLER = 6


TYPES = len(Act)


@inline
def shape_of(kind: int, units: int, cities: int, projects: int) -> tuple[int, int]:
    """How many rows and options a type of action has."""
    if kind <= Act.FOUND_CITY:
        return units, 1 if kind == Act.FOUND_CITY else 4
    if kind == Act.NO_OP:
        return 1, 1
    return cities, projects if kind == Act.ASSIGN_PROJECT else 1


@inline
def decode(number: int, units: int, cities: int, projects: int) -> tuple[int, int, int]:
    for kind in range(TYPES):
        rows, options = shape_of(kind, units, cities, projects)
        if number < rows * options:
            return kind, number // options, number % options
        number -= rows * options
    return Act.NO_OP.value, 0, 0


@kernel
def encode(state: State, rules: Rules, kind: int, row: int, option: int) -> int:
    units, cities, projects = state.units.shape[1], state.cities.shape[1], len(rules.projects)
    number = row * shape_of(kind, units, cities, projects)[1] + option
    for earlier in range(kind):
        rows, options = shape_of(earlier, units, cities, projects)
        number += rows * options
    return number


@inline
def price(kind: int) -> int:
    return WARRIOR_PRICE if kind == Act.BUY_WARRIOR else SETTLER_PRICE


@inline
def may_enter(tile: Record, seat: int, piece: int) -> bool:
    return tile.piece == Piece.NONE and (piece == Piece.WARRIOR or tile.owner == NOBODY or tile.owner == seat)


@inline
def is_enemy(tile: Record, seat: int) -> bool:
    return tile.piece != Piece.NONE and tile.side != seat


@inline
def is_legal(state: State, rules: Rules, seat: int, kind: int, row: int, option: int) -> bool:
    if kind == Act.NO_OP:
        return True
    player = state.players[seat]
    if kind > Act.FOUND_CITY:
        city = state.cities[seat, row]
        if city.health == 0:
            return False
        if kind == Act.ASSIGN_PROJECT:
            return city.project == NONE and not has_built(city, option)
        return player.money >= price(kind) and has_room(state, seat, city)
    unit = state.units[seat, row]
    if unit.health == 0:
        return False
    if kind == Act.FOUND_CITY:
        unclaimed = state.tiles[unit.y, unit.x].owner == NOBODY
        return unit.piece == Piece.SETTLER and unclaimed and player.city_count < state.cities.shape[1]
    y, x = beside(unit.y, unit.x, option)
    if not inside(state, y, x):
        return False
    if kind == Act.MOVE_UNIT:
        return may_enter(state.tiles[y, x], seat, unit.piece)
    return unit.piece == Piece.WARRIOR and is_enemy(state.tiles[y, x], seat)


@kernel
def write_mask(state: State, rules: Rules, seat: int, out: Array) -> None:
    player = state.players[seat]
    fill(out, 0)
    for kind in range(TYPES):
        first = encode(state, rules, kind, 0, 0)
        rows, options = shape_of(kind, player.unit_rows, player.city_rows, len(rules.projects))
        for row in range(rows):
            for option in range(options):
                out[first + row * options + option] = is_legal(state, rules, seat, kind, row, option)
