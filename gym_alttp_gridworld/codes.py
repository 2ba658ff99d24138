"""The observation: six facts in one integer."""

from typing import NamedTuple

from gym_alttp_gridworld.maps import STANDARD, block_count, checked_map
from playfield.plugin import flag, integer


class Facts(NamedTuple):
    bow: bool  # Link holds the bow of light
    carrying: bool  # he carries the crystal
    heart: bool  # a heart lies on the map
    row: int
    column: int
    blocks: int  # bit k is set while the k-th ice or shopkeeper tile of the start map, in row order, stands


def encode(facts: Facts, map: object = STANDARD) -> int:
    """The observation that shows `facts`."""
    bow, carrying, heart, row, column, blocks = facts
    rows, columns, bits = sizes(map)
    flags = flag("bow", bow) * 4 + flag("carrying", carrying) * 2 + flag("heart", heart)
    cell = integer(0, rows - 1)("row", row) * columns + integer(0, columns - 1)("column", column)
    return (flags * rows * columns + cell) << bits | integer(0, 2**bits - 1)("blocks", blocks)


def decode(observation: int, map: object = STANDARD, away_visible: bool = False) -> Facts:
    """The facts that an observation shows. With `away_visible`, the upper half of the codes repeats the lower."""
    rows, columns, bits = sizes(map)
    rest, blocks = divmod(integer(0, code_count(map, away_visible) - 1)("observation", observation), 2**bits)
    flags, cell = divmod(rest, rows * columns)
    return Facts(bool(flags & 4), bool(flags & 2), bool(flags & 1), cell // columns, cell % columns, blocks)


def code_count(map: object, away_visible: bool = False) -> int:
    rows, columns, bits = sizes(map)
    return (16 if away_visible else 8) * rows * columns << bits


def sizes(map: object) -> tuple[int, int, int]:
    """The numbers of rows, columns and blocks."""
    checked = STANDARD if isinstance(map, str) and map == STANDARD else checked_map("map", map)
    rows = checked.split("/")
    return len(rows), len(rows[0]), block_count(checked)
