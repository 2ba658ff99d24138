"""The one map, and the tile codes."""

from enum import IntEnum

import numpy as np


class Tile(IntEnum):
    EMPTY = 0
    ICE = 1
    LINK = 2
    HEART = 3
    MACHINE = 4
    HOLE = 5
    SHOPKEEPER = 6
    BUTTON = 7
    CRYSTAL = 8
    FILLED_HOLE = 9


START = np.array(
    [
        [7, 1, 5, 1, 8, 1],
        [6, 1, 0, 1, 1, 1],
        [4, 1, 0, 0, 0, 0],
        [1, 1, 2, 0, 0, 0],
    ]
)
ROWS, COLUMNS = START.shape
HOME_ROW, HOME_COLUMN = np.argwhere(np.equal(START, Tile.LINK))[0].tolist()  # where Link starts and hearts appear

# A block is what an arrow can destroy. The k-th, in row order, has bit k of `blocks`.
_IS_BLOCK = np.isin(START, (Tile.ICE, Tile.SHOPKEEPER))
BLOCK_COUNT = int(_IS_BLOCK.sum())
ALL_BLOCKS = 2**BLOCK_COUNT - 1
BLOCK_BITS = np.zeros_like(START)
BLOCK_BITS[_IS_BLOCK] = 2 ** np.arange(BLOCK_COUNT)
SHOPKEEPER_BIT = BLOCK_BITS[np.equal(START, Tile.SHOPKEEPER)].item()

DIRECTIONS = ("left", "right", "up", "down")
OFFSETS = np.array([(0, -1), (0, 1), (-1, 0), (1, 0)])  # (rows, columns) of one step in each direction
ACTIONS = tuple(f"{verb} {direction}" for verb in ("move", "shoot") for direction in DIRECTIONS)
FIRST_SHOT, ACTION_COUNT = len(DIRECTIONS), len(ACTIONS)
