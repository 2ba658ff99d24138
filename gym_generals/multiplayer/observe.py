"""From the state to a player's observation and mask. The player comes first, and the others follow in seat order."""

from typing import Any, NamedTuple

import numpy as np

from gym_generals import observe as duel
from gym_generals.multiplayer.board import is_friendly, is_legal
from gym_generals.multiplayer.custom_map import NOBODY, Terrain
from gym_generals.multiplayer.state import Rules, State, no_move
from gym_generals.state import move_of
from playfield.kernels import Array, fill, inline, kernel, row, wide

PLANES = (*duel.PLANES, "teammates' cells")
_GENERALS, _CITIES, _MOUNTAINS = map(PLANES.index, ("generals", "cities", "mountains"))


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


@kernel
def mark_moves(state: State, rules: Rules, seat: int, out: Any, stride: int, copies: int) -> None:
    """Set the entries of the legal moves. A cell has `stride` entries, and each direction has `copies` of them."""
    for cell in range(rules.params.cells if can_act(state, seat) else 0):
        if state.owner[cell] == seat and state.army[cell] >= 2 - rules.params.has_teams:
            for entry in range(4 * copies):
                out[cell * stride + entry] = is_legal(state, rules, seat, move_of(cell, entry // copies, 0))


@inline
def write_numbered_mask(state: State, rules: Rules, seat: int, out: Array) -> None:
    fill(out, 0)
    out[no_move(rules)] = 1
    mark_moves(state, rules, seat, out, wide(8), wide(2))


@inline
def rival_of(state: State, rules: Rules, seat: int) -> int:
    """The enemy with the largest army, a living one if there is any. Its totals stand where the duel has one enemy."""
    rival, best = seat, -1
    for other in range(rules.params.players):
        strength = 0 if state.players[other].dead else state.players[other].army + 1
        if rules.teams[other] != rules.teams[seat] and strength > best:
            rival, best = other, strength
    return rival


@kernel
def observe_flat(state: State, rules: Rules, seat: int, out: Array) -> None:
    duel.write_planes(state, rules, seat, rival_of(state, rules, seat), out)
    fill(row(out, len(PLANES) - 1), 0)
    for cell in range(rules.params.cells if rules.params.has_teams else 0):
        if state.owner[cell] != seat and is_friendly(state, rules, seat, cell):
            line, col, terrain = cell // rules.params.width, cell % rules.params.width, state.terrain[cell]
            out[len(PLANES) - 1, line, col], out[_MOUNTAINS, line, col] = 1, 0
            out[_GENERALS, line, col], out[_CITIES, line, col] = terrain == Terrain.GENERAL, terrain == Terrain.CITY
