"""The observation: six facts in one integer."""

from typing import NamedTuple

from gym_alttp_gridworld.maps import ALL_BLOCKS, BLOCK_COUNT, COLUMNS, ROWS
from playfield.plugin import flag, integer

CODE_COUNT = (8 * ROWS * COLUMNS) << BLOCK_COUNT


class Facts(NamedTuple):
    bow: bool  # Link holds the bow of light
    carrying: bool  # he carries the crystal
    heart: bool  # a heart lies on the map
    row: int
    column: int
    blocks: int  # bit k is set while the k-th ice or shopkeeper tile of the start map, in row order, stands


def encode(facts: Facts) -> int:
    """The observation that shows `facts`."""
    bow, carrying, heart, row, column, blocks = facts
    return pack(
        flag("bow", bow),
        flag("carrying", carrying),
        flag("heart", heart),
        integer(0, ROWS - 1)("row", row),
        integer(0, COLUMNS - 1)("column", column),
        integer(0, ALL_BLOCKS)("blocks", blocks),
    )


def decode(observation: int) -> Facts:
    """The facts that an observation shows."""
    rest, blocks = divmod(integer(0, CODE_COUNT - 1)("observation", observation), ALL_BLOCKS + 1)
    flags, cell = divmod(rest, ROWS * COLUMNS)
    return Facts(bool(flags & 4), bool(flags & 2), bool(flags & 1), cell // COLUMNS, cell % COLUMNS, blocks)


def pack(bow: bool, carrying: bool, heart: bool, row: int, column: int, blocks: int) -> int:
    """`encode` without its checks. The observation kernel compiles this."""
    return (((bow * 4 + carrying * 2 + heart) * ROWS + row) * COLUMNS + column) * (ALL_BLOCKS + 1) + blocks
