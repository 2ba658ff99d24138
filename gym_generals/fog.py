"""What each player knows. Observations, bots and a player's picture are made from this and the totals alone."""

from typing import Any

from gym_generals.state import (
    ENEMY,
    EXPLORED,
    NEUTRAL,
    OWN,
    OWNED,
    STRUCTURE,
    TERRAIN,
    VISIBLE,
    Rules,
    State,
    is_mountain,
)
from playfield.kernels import inline, kernel, row, wide


@inline
def watch(state: Any, rules: Any, seat: int, cell: int, change: int) -> None:
    """Count a cell's owner in (1) or out (-1) among those who see the nine cells around it."""
    watchers, neighbours = row(state.watchers, seat), rules.neighbours
    for middle in (wide(neighbours[cell, 0]), cell, wide(neighbours[cell, 1])):
        for near in (wide(neighbours[middle, 2]), middle, wide(neighbours[middle, 3])):
            watchers[near] = (wide(watchers[near]) + change) & 0xFF
    watchers[rules.params.cells] = 0


@kernel
def survey(state: State) -> None:
    """Both players start out knowing where the structures are."""
    for cell in range(len(state.board)):
        state.known[0, cell] = state.known[1, cell] = state.board[cell] & STRUCTURE


@inline
def faded(bits: int) -> int:
    """What is known of a cell that is out of sight. If it was the player's own, the enemy must have taken it."""
    return (bits & (TERRAIN | EXPLORED | ENEMY)) | ((bits & OWN) << 1)


@inline
def look(state: State, cell: int) -> None:
    """Bring both players' knowledge of a cell up to date. A tick ends with this, for each cell that it affected."""
    bits = wide(state.board[cell])
    seen = (bits & TERRAIN) | VISIBLE | EXPLORED | (0 if bits & OWNED or is_mountain(bits) else NEUTRAL)
    for seat in range(2):
        if state.watchers[seat, cell]:
            owner = OWN * ((bits >> seat) & 1) + ENEMY * ((bits >> (1 - seat)) & 1)
            state.known[seat, cell] = seen | owner
            state.known_army[seat, cell] = state.army[cell]
        else:
            state.known[seat, cell] = faded(wide(state.known[seat, cell]))


@kernel
def look_around(state: State, rules: Rules, cell: int) -> None:
    neighbours = rules.neighbours
    for middle in (wide(neighbours[cell, 0]), cell, wide(neighbours[cell, 1])):
        for near in (wide(neighbours[middle, 2]), middle, wide(neighbours[middle, 3])):
            look(state, near)


@kernel
def look_everywhere(state: State) -> None:
    for cell in range(len(state.board)):
        look(state, cell)
