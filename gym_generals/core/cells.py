"""Cells and moves as numbers, and the bits in which a player knows a cell.

Cells are numbered row by row. One more, the last, stands for everything off the board: it is a mountain to all.
A move is `cell * 8 + direction * 2 + split`. The pass is `cells * 8`, and a build is `cells * 8 + 1 + cell`.
"""

import functools

import numpy as np

from playfield.kernels import Array, inline

Shape = tuple[int, int]

OWN, ENEMY, GENERAL, CITY, STRUCTURE, VISIBLE, EXPLORED, NEUTRAL = (1 << bit for bit in range(8))
OWNED = OWN | ENEMY  # NEUTRAL is a cell in sight that has no owner and is no mountain
TERRAIN = GENERAL | CITY | STRUCTURE

SURRENDER, OFF_THE_BOARD, NOT_GIVEN = -1, -2, -3  # in place of a move
ROUND = 50  # all land grows once in this many ticks

# The rows of a state's working space. A search lists cells in the first, and has their distances in the second.
WORK_ROWS = 6
ORDER, STEPS = 0, 1
FAR = 1 << 20  # the distance of a cell that was not reached


@functools.lru_cache(maxsize=16)
def neighbours(height: int, width: int) -> Array:
    """For each cell, the one above, below, to the left and to the right."""
    outside = height * width
    padded = np.pad(np.arange(outside).reshape(height, width), 1, constant_values=outside)
    sides = np.stack([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]], axis=-1)
    return np.vstack([sides.reshape(-1, 4), np.full(4, outside)]).astype(np.uint16)


def pass_move(shape: Shape) -> int:
    return shape[0] * shape[1] * 8


@inline
def move_of(cell: int, direction: int, split: int) -> int:
    return cell * 8 + direction * 2 + split


@inline
def apart(a: int, b: int, width: int) -> int:
    """The rows plus the columns between two cells."""
    return abs(a // width - b // width) + abs(a % width - b % width)


@inline
def is_mountain(bits: int) -> bool:
    """In the fog, a city passes for a mountain too."""
    return bits & (STRUCTURE | CITY) == STRUCTURE
