"""A map that is given and not drawn: as text, or as arrays."""

import dataclasses
import string
from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from playfield.plugin import Array, Params, integer, optional, param, refused, sequence

MAX_SIDE = 128
MAX_TEXT = 1_000_000
MAX_PLAYERS = 16
LETTERS = string.ascii_uppercase[:MAX_PLAYERS]
NOBODY = -1
CITY_ARMY = 40  # and the digit
CELL_SIZE = 4  # the numbers for a cell in an encoded map
MAX_START = 10**9  # all the armies of a map together. With `MAX_STEPS` of growth, 32 bits still hold them.


class Terrain(IntEnum):
    """The first six are the numbers of the competition's protocol. Only a player's view has FOG and OBSTACLE."""

    FOG = 0
    PLAIN = 1
    MOUNTAIN = 2
    CITY = 3
    GENERAL = 4
    OBSTACLE = 5  # a mountain or a city, out of sight
    SWAMP = 6
    DESERT = 7


_KINDS = {".": Terrain.PLAIN, "#": Terrain.MOUNTAIN} | dict.fromkeys(string.digits, Terrain.CITY)
_TERRAIN_OF = np.array([_KINDS.get(chr(code), Terrain.GENERAL) for code in range(128)])  # by a symbol's code
_ARMY_OF = np.array([CITY_ARMY + int(chr(code)) if chr(code) in string.digits else 0 for code in range(128)])


def _rows(low: int, high: int) -> Any:
    return sequence(sequence(integer(low, high), 1, MAX_SIDE), 1, MAX_SIDE)


@dataclasses.dataclass(frozen=True)
class CustomMap(Params):
    """Any map. `generals` has each player's cell, as row * width + column, or None for one who never plays."""

    terrain: Any = param((), _rows(Terrain.PLAIN, Terrain.DESERT))
    army: Any = param((), _rows(-MAX_START, MAX_START))  # the neutral ones
    generals: Any = param((), sequence(optional(integer(0, MAX_SIDE**2 - 1)), 2, MAX_PLAYERS))
    lights: tuple[int, ...] = param((), sequence(integer(0, MAX_SIDE**2 - 1), 0, MAX_SIDE**2))  # cells that all see

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.army) != len(self.terrain) or len({len(row) for row in self.terrain + self.army}) > 1:
            raise ValueError("a map's terrain and army must be rectangles of one shape")
        terrain, army = np.ravel(self.terrain), np.ravel(self.army)
        placed = sorted(cell for cell in self.generals if cell is not None)
        if placed != np.flatnonzero(terrain == Terrain.GENERAL).tolist():
            raise refused("a map's generals", "the cells whose terrain is a general, each once", self.generals)
        if Terrain.OBSTACLE in terrain or army[terrain == Terrain.MOUNTAIN].any():
            raise ValueError(f"a map has no terrain {Terrain.OBSTACLE.value}, and no army on a mountain")
        if max(self.lights, default=0) >= len(terrain):
            raise refused("a map's lights", f"cells below {len(terrain)}", self.lights)
        if np.abs(army).sum() > MAX_START:
            raise ValueError(f"a map's armies may come to {MAX_START:,} in all")

    @classmethod
    def read(cls, grid: "str | CustomMap") -> "CustomMap":
        """The map that a checked `grid` stands for."""
        if isinstance(grid, CustomMap):
            return grid
        rows = grid.split("\n")
        cells = "".join(rows)
        symbols = np.frombuffer(cells.encode(), np.uint8).reshape(len(rows), -1)
        generals = tuple(cells.index(letter) for letter in LETTERS if letter in cells)
        return _TextMap(_TERRAIN_OF[symbols], _ARMY_OF[symbols], generals)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.terrain), len(self.terrain[0])

    def encoded(self) -> Array:
        """For `maps.lay`: the height and the width, and then each cell's terrain, owner, army and light."""
        owner = np.full(self.shape[0] * self.shape[1], NOBODY)
        for seat, cell in enumerate(self.generals):
            if cell is not None:
                owner[cell] = seat
        lit = np.zeros_like(owner)
        lit[list(self.lights)] = 1
        cells = np.column_stack([np.ravel(self.terrain), owner, np.ravel(self.army), lit])
        return np.concatenate([self.shape, cells.ravel()], dtype=np.int64)


class _TextMap(CustomMap):
    def __post_init__(self) -> None:
        """Its text has been checked. Checking each cell again would take most of the time that a pool takes to open."""


def checked_map(name: str, value: Any) -> str | CustomMap:
    """Text with the generals A to P, or the fields of a `CustomMap`."""
    if isinstance(value, Mapping):
        return CustomMap.build(value)
    return value if isinstance(value, CustomMap) else checked_grid(name, value, LETTERS)


def checked_grid(name: str, text: Any, letters: str = "AB", cities: bool = True) -> str:
    """Map text in its clean form: its rows, with capital generals and no spaces. It has two `letters` or more."""
    symbols = ".#" + letters + letters.lower() + "0123456789" * cities
    foreign = f"is none of . # {' '.join(letters)}{' or a digit' * cities}"
    if not (isinstance(text, str) and len(text) <= MAX_TEXT):
        raise refused(name, f"the text of a map, at most {MAX_SIDE} cells a side", text)
    rows: list[str] = []
    generals: set[str] = set()
    for line_number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        row, indent = line.strip(), len(line) - len(line.lstrip())
        if not row:
            continue
        width = len(rows[0]) if rows else min(len(row), MAX_SIDE)
        is_plain = len(row) == width and len(rows) < MAX_SIDE and not row.strip(".#" + string.digits * cities)
        for i, symbol in enumerate(() if is_plain else row):
            if fault := _fault(symbol, generals, len(rows), i, width) if symbol in symbols else f"{symbol!r} {foreign}":
                raise ValueError(f"{name}, line {line_number}, column {indent + i + 1}: {fault}")
            if symbol.isalpha():
                generals.add(symbol.upper())
        if len(row) < width:
            raise ValueError(
                f"{name}, line {line_number}, column {indent + len(row) + 1}: "
                f"this row has {len(row)} cells and the first has {width}"
            )
        rows.append(row.upper())
    if missing := [general for general in letters[: max(2, len(generals))] if general not in generals]:
        raise ValueError(f"{name} has no general {missing[0]}")
    return "\n".join(rows)


def _fault(symbol: str, generals: set[str], row: int, col: int, width: int) -> str | None:
    if max(row, col) >= MAX_SIDE:
        return f"a map has at most {MAX_SIDE} cells a side"
    if col >= width:
        return f"this row is longer than the first, which has {width} cells"
    return f"a second general {symbol.upper()}" if symbol.upper() in generals else None
