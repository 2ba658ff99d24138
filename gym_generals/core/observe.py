"""From the state to a player's observation and mask. The player comes first, and the others follow in seat order."""

import math
from typing import Any, NamedTuple

import numpy as np

from gym_generals.core.board import is_teammates
from gym_generals.core.cells import CITY, ENEMY, EXPLORED, GENERAL, OWN, OWNED, ROUND, STRUCTURE, VISIBLE
from gym_generals.core.custom_map import NOBODY, Terrain
from gym_generals.core.state import Rules, State, no_move, rival_of
from playfield.kernels import Array, fill, inline, kernel, row, viewed, wide

# The planes of the flat observation. Those of the totals and the clocks have one value all over.
PLANES = 18
OWN_ARMY, ENEMY_ARMY, NEUTRAL_ARMY, OWN_CELLS, ENEMY_CELLS, GENERALS, CITIES, MOUNTAINS = range(8)
UNEXPLORED_STRUCTURES, IN_SIGHT, EVER_IN_SIGHT = range(8, 11)
OWN_LAND, OWN_TOTAL, ENEMY_LAND, ENEMY_TOTAL, SHARE_OF_ROUND, SHARE_OF_GAME = range(11, 17)
TEAMMATES = 17  # The duel goes without it.
FULL_SCALE = 10_000  # the army that reads as 1
_SCALED = (np.log1p(np.arange(FULL_SCALE + 1)) / math.log1p(FULL_SCALE)).astype(np.float32)


class Observation(NamedTuple):
    terrain: Array
    owner: Array
    army: Array
    land_counts: Array
    army_counts: Array
    dead: Array
    teammates: Array
    timestep: Array
    action_mask: Array


@inline
def observe(state: State, rules: Rules, seat: int, out: Observation) -> None:
    write_view(state, rules, seat, out)
    write_mask(state, rules, seat, out.action_mask)


@inline
def write_view(state: State, rules: Rules, seat: int, out: Observation) -> None:
    """All of the observation but its mask. Each loop is kept simple enough to be vectorised."""
    players, watchers = rules.params.players, row(state.watchers, rules.teams[seat])
    terrain, owner, army = out.terrain.flat, out.owner.flat, out.army.flat
    swamps_known = state.revision[0] > 0
    for cell in range(len(watchers) - 1):
        kind = state.terrain[cell]
        hidden = np.int8(Terrain.OBSTACLE.value if is_structure(kind) else Terrain.FOG.value)
        terrain[cell] = kind if (watchers[cell] != 0) | (swamps_known & (kind == Terrain.SWAMP)) else hidden
    first, after = np.int8(1 - seat), np.int8(1 - seat + players)
    for cell in range(len(watchers) - 1):
        holder = state.owner[cell]
        place = np.int8(holder + (after if holder < np.int8(seat) else first))
        owner[cell] = place if (watchers[cell] != 0) & (holder != NOBODY) else np.int8(0)
    for cell in range(len(watchers) - 1):
        standing = max(state.army[cell], np.int32(0))
        army[cell] = standing if watchers[cell] else np.int32(0)
    for i in range(players):
        other = seat + i - players * (seat + i >= players)
        player = state.players[other]
        out.land_counts[i], out.army_counts[i], out.dead[i] = player.land, player.army, player.dead
        out.teammates[i] = rules.teams[other] == rules.teams[seat]
    out.timestep[0] = state.clock.steps


@inline
def is_structure(terrain: int) -> bool:
    return (terrain == Terrain.MOUNTAIN) | (terrain == Terrain.CITY)


@inline
def can_act(state: State, seat: int) -> bool:
    return not (state.clock.terminated or state.players[seat].dead)


@inline
def write_mask(state: State, rules: Rules, seat: int, out: Array) -> None:
    write_exits(state, seat, out)
    if rules.params.has_teams:
        mark_moves(state, rules, seat, out.flat, 4, 1)


@inline
def write_exits(state: State, seat: int, out: Array) -> None:
    """The mask of a game without teams: four bytes for each cell, written as one word."""
    known, army = row(state.known, seat), row(state.known_army, seat)
    exits, words = state.exits, viewed(out, np.uint32)
    movable = np.uint8(OWN if can_act(state, seat) else 0)
    for cell in range(len(exits)):
        ways = exits[cell]
        words[cell] = ways if (np.uint8(known[cell] & movable) != 0) & (army[cell] >= 2) else np.uint32(0)


@inline
def write_flat_mask(state: State, rules: Rules, seat: int, out: Array) -> None:
    """1 for each legal move, by its number. The pass is always one."""
    fill(out, 0)
    out[no_move(rules)] = 1
    mark_moves(state, rules, seat, out, 8, 2)


@inline
def mark_moves(state: State, rules: Rules, seat: int, out: Any, stride: int, copies: int) -> None:
    """Set the entries of the legal moves. A cell has `stride` entries, and each direction has `copies` of them."""
    least = 2 - int(rules.params.has_teams)
    for cell in range(rules.params.cells if can_act(state, seat) else 0):
        if state.owner[cell] == seat and state.army[cell] >= least:
            for direction in range(4):
                legal = (wide(state.exits[cell]) >> (8 * direction)) & 1
                if state.army[cell] < 2:
                    legal = int(is_teammates(state, rules, seat, wide(rules.neighbours[cell, direction])))
                for copy in range(copies):
                    out[cell * stride + direction * copies + copy] = legal


@kernel
def observe_flat(state: State, rules: Rules, seat: int, out: Array) -> None:
    """A cell in the fog shows what the player last saw there."""
    known, known_army, params = row(state.known, seat), row(state.known_army, seat), rules.params
    own_army, enemy_army, neutral_army = out[OWN_ARMY].flat, out[ENEMY_ARMY].flat, out[NEUTRAL_ARMY].flat
    mountains, unexplored = out[MOUNTAINS].flat, out[UNEXPLORED_STRUCTURES].flat
    for cell in range(params.cells):
        bits, army = known[cell], _scaled(wide(known_army[cell]))
        own_army[cell] = army if bits & OWN else 0
        enemy_army[cell] = army if bits & ENEMY else 0
        neutral_army[cell] = 0 if bits & OWNED else army
        mountains[cell] = bits & (STRUCTURE | CITY | EXPLORED) == STRUCTURE | EXPLORED
        unexplored[cell] = bits & (STRUCTURE | EXPLORED) == STRUCTURE
    mark_cells(row(out, OWN_CELLS), known, OWN)
    mark_cells(row(out, ENEMY_CELLS), known, ENEMY)
    mark_cells(row(out, GENERALS), known, GENERAL)
    mark_cells(row(out, CITIES), known, CITY)
    mark_cells(row(out, IN_SIGHT), known, VISIBLE)
    mark_cells(row(out, EVER_IN_SIGHT), known, EXPLORED)
    own, enemy = state.players[seat], state.players[rival_of(state, rules, seat)]
    fill(row(out, OWN_LAND), own.land / params.cells)
    fill(row(out, OWN_TOTAL), _scaled(own.army))
    fill(row(out, ENEMY_LAND), enemy.land / params.cells)
    fill(row(out, ENEMY_TOTAL), _scaled(enemy.army))
    fill(row(out, SHARE_OF_ROUND), state.clock.steps % ROUND / ROUND)
    fill(row(out, SHARE_OF_GAME), state.clock.steps / params.max_steps)
    if len(out) > TEAMMATES:
        _add_teammates(state, rules, seat, out)


@inline
def _add_teammates(state: State, rules: Rules, seat: int, out: Array) -> None:
    """In `known`, a teammate's general and cities pass for mountains."""
    fill(row(out, TEAMMATES), 0)
    for cell in range(rules.params.cells if rules.params.has_teams else 0):
        if is_teammates(state, rules, seat, cell):
            line, col = divmod(cell, rules.params.width)
            out[TEAMMATES, line, col] = 1
            out[MOUNTAINS, line, col] = 0
            out[GENERALS, line, col] = state.terrain[cell] == Terrain.GENERAL
            out[CITIES, line, col] = state.terrain[cell] == Terrain.CITY


@inline
def mark_cells(plane: Array, known: Array, wanted: int) -> None:
    """1 for each cell that has all the `wanted` bits."""
    cells = plane.flat
    for cell in range(len(known) - 1):
        cells[cell] = known[cell] & wanted == wanted


@inline
def _scaled(army: int) -> float:
    return _SCALED[min(max(army, 0), FULL_SCALE)]
