"""From what a player knows to the observation and the mask."""

import math
from typing import Any, NamedTuple

import numpy as np

from gym_generals.state import (
    CITY,
    ENEMY,
    EXPLORED,
    GENERAL,
    NEUTRAL,
    OWN,
    OWNED,
    ROUND,
    STRUCTURE,
    VISIBLE,
    Rules,
    State,
    move_of,
)
from playfield.kernels import Array, fill, inline, kernel, row, wide

PLANES = (
    "own army",
    "enemy army",
    "neutral army",
    "own cells",
    "enemy cells",
    "generals",
    "cities",
    "mountains",
    "structures in unexplored fog",
    "visible",
    "explored",
    "own land total",
    "own army total",
    "enemy land total",
    "enemy army total",
    "share of the round",
    "share of max_steps",
)
FIRST_CONSTANT = PLANES.index("own land total")
FULL_SCALE = 10_000  # the army that reads as 1
_SCALED = (np.log1p(np.arange(FULL_SCALE + 1)) / math.log1p(FULL_SCALE)).astype(np.float32)


class Observation(NamedTuple):
    army: Array
    general: Array
    city: Array
    owned_cells: Array
    opponent_cells: Array
    neutral_cells: Array
    visible_cells: Array
    structure: Array
    owned_land_count: Array
    owned_army_count: Array
    opponent_land_count: Array
    opponent_army_count: Array
    is_winner: Array
    timestep: Array
    action_mask: Array


@inline
def observe(state: State, rules: Rules, seat: int, out: Observation) -> None:
    known, known_army, army = row(state.known, seat), row(state.known_army, seat), out.army.flat
    for cell in range(len(known) - 1):
        last = known_army[cell]
        army[cell] = last if known[cell] & VISIBLE else np.int32(0)
    _mark(out.general, known, VISIBLE | GENERAL)
    _mark(out.city, known, VISIBLE | CITY)
    _mark(out.owned_cells, known, OWN)
    _mark(out.opponent_cells, known, VISIBLE | ENEMY)
    _mark(out.visible_cells, known, VISIBLE)
    _mark(out.structure, known, STRUCTURE)
    _mark(out.neutral_cells, known, NEUTRAL)
    own, enemy = state.players[seat], state.players[1 - seat]
    out.owned_land_count[0], out.owned_army_count[0] = own.land, own.army
    out.opponent_land_count[0], out.opponent_army_count[0] = enemy.land, enemy.army
    out.is_winner[0], out.timestep[0] = own.won, state.clock.steps
    _legal_directions(state, seat, out.action_mask)


@inline
def _mark(plane: Array, known: Array, wanted: int) -> None:
    """1 for each cell that has all the `wanted` bits."""
    cells = plane.flat
    for cell in range(len(known) - 1):
        cells[cell] = known[cell] & wanted == wanted


@inline
def _legal_directions(state: State, seat: int, out: Array) -> None:
    """Four bytes for each cell, written as one word."""
    known, army = row(state.known, seat), row(state.known_army, seat)
    exits, words = state.exits, out.view(np.uint32).flat
    movable = np.uint8(0 if state.clock.terminated else OWN)
    for cell in range(len(exits)):
        ways = exits[cell]
        words[cell] = ways if (np.uint8(known[cell] & movable) != 0) & (army[cell] >= 2) else np.uint32(0)


@inline
def _scaled(army: int) -> float:
    return _SCALED[min(max(army, 0), FULL_SCALE)]


@kernel
def observe_flat(state: State, rules: Rules, seat: int, out: Array) -> None:
    write_planes(state, rules, seat, 1 - seat, out)


@inline
def write_planes(state: Any, rules: Any, seat: int, rival: int, out: Array) -> None:
    """The planes of `PLANES`, with the `rival`'s totals. A cell in the fog shows what the player last saw there."""
    known, known_army, params = row(state.known, seat), row(state.known_army, seat), rules.params
    own_army, enemy_army, neutral_army = out[0].flat, out[1].flat, out[2].flat
    mountains, unexplored = out[7].flat, out[8].flat
    for cell in range(params.cells):
        bits, army = known[cell], _scaled(wide(known_army[cell]))
        own_army[cell] = army if bits & OWN else 0
        enemy_army[cell] = army if bits & ENEMY else 0
        neutral_army[cell] = 0 if bits & OWNED else army
        mountains[cell] = bits & (STRUCTURE | CITY | EXPLORED) == STRUCTURE | EXPLORED
        unexplored[cell] = bits & (STRUCTURE | EXPLORED) == STRUCTURE
    for plane, wanted in ((3, OWN), (4, ENEMY), (5, GENERAL), (6, CITY), (9, VISIBLE), (10, EXPLORED)):
        _mark(row(out, plane), known, wanted)
    own, enemy, steps = state.players[seat], state.players[rival], state.clock.steps
    constants = (
        np.float32(own.land / params.cells),
        np.float32(_scaled(own.army)),
        np.float32(enemy.land / params.cells),
        np.float32(_scaled(enemy.army)),
        np.float32(steps % ROUND / ROUND),
        np.float32(steps / params.max_steps),
    )
    for i in range(len(constants)):
        fill(row(out, FIRST_CONSTANT + i), constants[i])


@kernel
def mask(state: State, rules: Rules, out: Array) -> None:
    """The mask of each seat that the caller plays, one after the other."""
    size = rules.params.cells * 4
    for seat in range(len(out) // size):
        _legal_directions(state, seat, out[seat * size : (seat + 1) * size])


@kernel
def mask_flat(state: State, rules: Rules, out: Array) -> None:
    size = rules.params.cells * 8 + 1
    for seat in range(len(out) // size):
        legal_moves(state, rules, seat, out[seat * size : (seat + 1) * size])


@kernel
def legal_moves(state: State, rules: Rules, seat: int, out: Array) -> None:
    """1 for each legal move, by its number. The pass is always one."""
    fill(out, 0)
    out[len(out) - 1] = 1
    for cell in range(0 if state.clock.terminated else rules.params.cells):
        if state.known[seat, cell] & OWN and state.army[cell] >= 2:
            for direction in range(4):
                is_open = (wide(state.exits[cell]) >> (8 * direction)) & 1
                out[move_of(cell, direction, 0)] = out[move_of(cell, direction, 1)] = is_open
