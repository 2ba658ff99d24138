"""The duel's observation."""

from typing import NamedTuple

import numpy as np

from gym_generals.core.cells import CITY, ENEMY, GENERAL, NEUTRAL, OWN, STRUCTURE, VISIBLE
from gym_generals.core.observe import mark_cells, write_exits
from gym_generals.core.state import Rules, State
from playfield.kernels import Array, inline, row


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
        army[cell] = known_army[cell] & -np.int32(known[cell] // VISIBLE & 1)  # quicker than an `if`
    mark_cells(out.general, known, VISIBLE | GENERAL)
    mark_cells(out.city, known, VISIBLE | CITY)
    mark_cells(out.owned_cells, known, OWN)
    mark_cells(out.opponent_cells, known, VISIBLE | ENEMY)
    mark_cells(out.visible_cells, known, VISIBLE)
    mark_cells(out.structure, known, STRUCTURE)
    mark_cells(out.neutral_cells, known, NEUTRAL)
    own, enemy = state.players[seat], state.players[1 - seat]
    out.owned_land_count[0] = own.land
    out.owned_army_count[0] = own.army
    out.opponent_land_count[0] = enemy.land
    out.opponent_army_count[0] = enemy.army
    out.is_winner[0] = own.won
    out.timestep[0] = state.clock.steps
    write_exits(state, seat, out.action_mask)
