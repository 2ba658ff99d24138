"""Observations, masks, and the unfogged world for a central critic. With n players, a tile's channels are

owner (n) | city, warrior, settler of each player (3n) | energy, material, water (3)
"""

from typing import NamedTuple

import numpy as np

from eco_civ.board import has_built, sees
from eco_civ.config import HEALTH, TERRITORY, World
from eco_civ.moves import write_mask
from eco_civ.state import LONGEST_PROJECT, NOBODY, NONE, Pace, Piece, Resource, Rules, State
from playfield.kernels import Array, Record, fill, inline, kernel, viewed, wide

# Money and impact have no natural top, so the flat form shows x / (x + half).
_HALF_MONEY, _HALF_IMPACT = 100, 50


class Observation(NamedTuple):
    map: Array
    units: Array
    cities: Array
    money: Array


class FlatObservation(NamedTuple):
    map: Array
    units: Array
    cities: Array
    projects: Array
    money: Array
    impact: Array


def holdings_sizes(config: World) -> dict[str, int]:
    """The length of each part of the flat observation but the map."""
    units, cities, projects = config.max_units_per_agent, config.max_cities, config.max_projects
    return {"units": 4 * units, "cities": 6 * cities, "projects": (2 * projects + 1) * cities, "money": 1, "impact": 1}


def world_size(config: World) -> int:
    n, (height, width) = config.num_agents, config.map_size
    return height * width * (5 * n + 3) + n * sum(holdings_sizes(config).values()) + n + 1


@inline
def viewer(state: State, rules: Rules, seat: int) -> int:
    if state.viewer.chosen:
        return state.viewer.seat
    return state.game.turn if rules.params.pace == Pace.TURN else seat


@kernel
def observe(state: State, rules: Rules, seat: int, out: Observation) -> None:
    seat = viewer(state, rules, seat)
    draw_map(state, seat, viewed(out.map, np.float32))
    list_pieces(state, seat, viewed(out.units, np.float32), viewed(out.cities, np.float32), False)
    out.money[0] = state.players[seat].money


@kernel
def observe_flat(state: State, rules: Rules, seat: int, out: FlatObservation) -> None:
    seat = viewer(state, rules, seat)
    draw_map(state, seat, out.map)
    list_pieces(state, seat, out.units, out.cities, True)
    list_projects(state, rules, seat, out.projects)
    out.money[0], out.impact[0] = scaled_accounts(state.players[seat])


@kernel
def mask(state: State, rules: Rules, out: Array) -> None:
    seats = len(state.players) if rules.params.pace == Pace.ROUND else 1
    width = len(out) // seats
    for seat in range(seats):
        write_mask(state, rules, viewer(state, rules, seat), out[seat * width : (seat + 1) * width])


@kernel
def world(state: State, rules: Rules, out: Array) -> None:
    """The map, with a channel more for what each player has revealed; their holdings; the turn; the time."""
    n, (height, width) = len(state.players), state.tiles.shape
    fill(out, 0)
    at = 0
    for y in range(height):
        for x in range(width):
            draw_tile(state.tiles[y, x], n, out, at)
            for seat in range(n):
                out[at + 4 * n + 3 + seat] = sees(state.tiles[y, x], seat)
            at += 5 * n + 3
    for seat in range(n):
        at = list_holdings(state, rules, seat, out, at)
    out[at + state.game.turn] = 1
    out[at + n] = state.clock.steps / rules.params.max_steps


@kernel
def list_holdings(state: State, rules: Rules, seat: int, out: Array, at: int) -> int:
    """Write the parts of `holdings_sizes` from `at` on. Returns where they end."""
    cities = at + 4 * state.units.shape[1]
    projects = cities + 6 * state.cities.shape[1]
    accounts = projects + (2 * len(rules.projects) + 1) * state.cities.shape[1]
    list_pieces(state, seat, out[at:cities], out[cities:projects], True)
    list_projects(state, rules, seat, out[projects:accounts])
    out[accounts], out[accounts + 1] = scaled_accounts(state.players[seat])
    return accounts + 2


@kernel
def draw_map(state: State, seat: int, out: Array) -> None:
    n, tiles = len(state.players), state.tiles.flat
    fill(out, 0)
    for at in range(state.tiles.size):
        if sees(tiles[at], seat):
            draw_tile(tiles[at], n, out, at * (4 * n + 3))


@inline
def draw_tile(tile: Record, n: int, out: Array, at: int) -> None:
    """Where there is nothing to show, a 0 goes to the first place of its group: a branch would cost more."""
    owner, piece, resource = wide(tile.owner), wide(tile.piece), wide(tile.resource)
    out[np.uint64(at + max(owner, 0))] = owner != NOBODY
    out[np.uint64(at + n + (3 * wide(tile.side) + piece - 1) * (piece != Piece.NONE))] = piece != Piece.NONE
    out[np.uint64(at + 4 * n + max(resource - 1, 0))] = resource != Resource.NONE


@kernel
def list_pieces(state: State, seat: int, units: Array, cities: Array, scaled: bool) -> None:
    height, width = state.tiles.shape
    right, bottom, full, land = (width - 1, height - 1, HEALTH, TERRITORY) if scaled else (1, 1, 1, 1)
    fill(units, 0)
    fill(cities, 0)
    for row in range(state.players[seat].unit_rows):
        unit, at = state.units[seat, row], 4 * row
        if unit.health > 0:
            units[at], units[at + 1], units[at + 2] = unit.x / right, unit.y / bottom, unit.health / full
            units[at + 3] = unit.piece == Piece.SETTLER
    for row in range(state.players[seat].city_rows):
        city, at = state.cities[seat, row], 6 * row
        if city.health > 0:
            cities[at], cities[at + 1], cities[at + 2] = city.x / right, city.y / bottom, city.health / full
            cities[at + 3], cities[at + 4], cities[at + 5] = city.energy / land, city.material / land, city.water / land


@kernel
def list_projects(state: State, rules: Rules, seat: int, out: Array) -> None:
    """For each city: which projects are finished, which is under way, and its turns left."""
    count = len(rules.projects)
    fill(out, 0)
    for row in range(state.players[seat].city_rows):
        city, at = state.cities[seat, row], (2 * count + 1) * row
        if city.health > 0:
            for project in range(count):
                out[at + project] = has_built(city, project)
            if city.project != NONE:
                out[at + count + wide(city.project)] = 1
                out[at + 2 * count] = city.turns_left / LONGEST_PROJECT


@inline
def scaled_accounts(player: Record) -> tuple[float, float]:
    return player.money / (player.money + _HALF_MONEY), player.impact / (player.impact + _HALF_IMPACT)
