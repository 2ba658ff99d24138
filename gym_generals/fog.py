"""What each player knows. Observations, bots and a player's picture are made from this and the totals alone."""

import numpy as np

from gym_generals.state import ENEMY, EXPLORED, OF_A, OF_B, OWN, STRUCTURE, TERRAIN, VISIBLE, Rules, State
from playfield.kernels.arrays import row, wide
from playfield.kernels.jit import inline, kernel


@inline
def watch(state: State, rules: Rules, seat: int, cell: int, change: int) -> None:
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


@kernel
def look(state: State, seat: int) -> None:
    """Bring a player's knowledge up to date. These loops have no branches, so they run on many cells at once."""
    board, army, watchers = state.board, state.army, row(state.watchers, seat)
    known, known_army = row(state.known, seat), row(state.known_army, seat)
    own, enemy = np.uint8(OF_B if seat else OF_A), np.uint8(OF_A if seat else OF_B)
    for cell in range(len(board) - 1):
        bits, remembered = board[cell], np.uint8(faded(known[cell]))
        owner = (OWN if np.uint8(bits & own) else 0) | (ENEMY if np.uint8(bits & enemy) else 0)
        known[cell] = np.uint8((bits & TERRAIN) | owner | VISIBLE | EXPLORED) if watchers[cell] else remembered
    for cell in range(len(board) - 1):
        present, last = army[cell], known_army[cell]
        known_army[cell] = present if watchers[cell] else last
