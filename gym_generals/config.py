"""The parameters of a game and of its maps."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from playfield.plugin import (
    MapParams,
    Params,
    checked_seed,
    flag,
    integer,
    number,
    one_of,
    optional,
    param,
    refused,
    sequence,
)
from playfield.render import BLUE, RED

NAME = "Generals"
MAX_SIDE = 128
MAX_TEXT = 1_000_000
BOTS = ("random", "expander", "hunter")
CHAMPION = "champion"  # the trained player that ships. It plays from outside the compiled step, as an `Agent` does.
PLAYERS = (*BOTS, CHAMPION)
PYTHON = "python"  # as `npc`: an `Agent` of the user's, whose moves reach the rules beside the caller's
COLORS = (RED, BLUE)

checked_color = sequence(integer(0, 255), 3, 3)


@dataclasses.dataclass(frozen=True)
class GridFactory(Params):
    """Random maps. The densities are shares of all cells, and plain cells always join the two generals.

    With a `seed`, every reset that has none gives that seed's map.
    """

    grid_dims: tuple[int, int] = param((10, 10), sequence(integer(3, MAX_SIDE), 2, 2))
    mountain_density: float = param(0.2, number(0, 1))
    city_density: float = param(0.05, number(0, 1))
    general_positions: Any = param(None, optional(sequence(sequence(integer(0, MAX_SIDE - 1), 2, 2), 2, 2)))
    seed: int | None = param(None, optional(lambda name, value: checked_seed(value)))

    def __post_init__(self) -> None:
        super().__post_init__()
        height, width = self.grid_dims
        if self.general_positions:
            if any(row >= height or col >= width for row, col in self.general_positions):
                raise refused("general_positions", f"on the {height}x{width} board", self.general_positions)
            if self.general_positions[0] == self.general_positions[1]:
                raise refused("general_positions", "two different cells", self.general_positions)
        left, needed = height * width - sum(obstacle_counts(self)), least_distance(self) + 1
        if left < needed:
            raise ValueError(
                f"mountain_density={self.mountain_density:g} and city_density={self.city_density:g} leave "
                f"{max(left, 0)} free cells, and the generals with a path between them need {needed}"
            )


def obstacle_counts(factory: GridFactory) -> tuple[int, int]:
    """How many mountains and how many cities each map has."""
    cells = factory.grid_dims[0] * factory.grid_dims[1]
    return round(cells * factory.mountain_density), round(cells * factory.city_density)


def least_distance(factory: GridFactory) -> int:
    """The fewest rows plus columns between the generals."""
    if factory.general_positions:
        return sum(abs(a - b) for a, b in zip(*factory.general_positions, strict=True))
    return sum(factory.grid_dims) // 3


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
        for i, symbol in enumerate(row):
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


def checked_id(name: str, value: Any) -> str:
    if not (isinstance(value, str) and value):
        raise refused(name, "a non-empty string", value)
    return value


def _checked_factory(name: str, value: Any) -> GridFactory:
    if value is None or isinstance(value, Mapping):
        return GridFactory.build(value or {})
    if not isinstance(value, GridFactory):
        raise refused(name, "a GridFactory, or a dict of its parameters", value)
    return value


@dataclasses.dataclass(frozen=True)
class Config(MapParams):
    """What a game is made from. `Agent`s appear here by their ids, colours and settings alone."""

    grid_factory: GridFactory = param(GridFactory(), _checked_factory)
    grid: str | None = param(None, optional(checked_grid))
    max_steps: int | None = param(500, optional(integer(1, 10**9)))
    tie_break: str = param("first", one_of("first", "random"))
    flat: bool = param(False, flag)
    npc: str = param("random", one_of(*BOTS, PYTHON))
    npc_split_prob: float = param(0.25, number(0, 1))
    npc_idle_prob: float = param(0.05, number(0, 1))
    ids: tuple[str, str] = param(("A", "B"), sequence(checked_id, 2, 2))
    colors: Any = param(COLORS, sequence(checked_color, 2, 2))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.grid and self.map_numbers:
            raise ValueError("grid is the map of every episode, so it goes without num_maps, first_map and maps")

    @property
    def shape(self) -> tuple[int, int]:
        for name, text in (self.maps or {}).items():
            return shape_of(checked_grid(f"the map {name:.80}", text))
        return shape_of(self.grid) if self.grid else self.grid_factory.grid_dims


def shape_of(grid: str) -> tuple[int, int]:
    rows = grid.split("\n")
    return len(rows), len(rows[0])
