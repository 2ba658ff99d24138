"""A map as text: a drawing, or its roads as JSON.

S # # . .        [[[0, 0], [0, 1], [0, 2], [1, 2], [2, 2], [2, 3], [2, 4]]]
. . # . .
. . # # @
"""

import json
from typing import Any

Cell = tuple[int, int]
START, ROAD, BASE, GROUND = "S#@."


def roads_in(text: str, size: int) -> Any:
    """The roads, each from its start to the base, as `maps.parse_roads` checks them."""
    if len(text) > 64 * size * size:
        raise ValueError(f"the text is too long for a map of {size} cells a side")
    text = text.removeprefix("\ufeff").strip()
    if not text.startswith("["):
        return _traced(_cells(text, size))
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the roads are not JSON: {error}") from None


def _cells(text: str, size: int) -> dict[Cell, str]:
    """The symbol in each cell that is no ground, in reading order."""
    rows = [row for line in text.upper().splitlines() if (row := "".join(line.split()))]
    for number, row in enumerate(rows):
        if strange := row.lstrip(START + ROAD + BASE + GROUND):
            raise ValueError(f"row {number} has {strange[0]!r}: draw S for a start, # for road, @ for the base, or .")
        if len(row) != size:
            raise ValueError(f"row {number} has {len(row)} cells, but map_size is {size}")
    if len(rows) != size:
        raise ValueError(f"the drawing has {len(rows)} rows, but map_size is {size}")
    return {(i, j): symbol for i, row in enumerate(rows) for j, symbol in enumerate(row) if symbol != GROUND}


def _traced(cells: dict[Cell, str]) -> list[list[Cell]]:
    bases = [cell for cell, symbol in cells.items() if symbol == BASE]
    roads = [[cell] for cell, symbol in cells.items() if symbol == START]
    if len(bases) != 1 or not 1 <= len(roads) <= 3:
        raise ValueError(f"a map needs one base and 1 to 3 starts, and this has {len(bases)} and {len(roads)}")
    following, queue = {bases[0]: bases[0]}, [bases[0]]
    for row, col in queue:
        for near in ((row - 1, col), (row, col + 1), (row + 1, col), (row, col - 1)):
            if near in cells and near != following[row, col]:
                if near in following:
                    raise ValueError(f"two ways lead from {list(near)} to the base: keep roads a cell apart")
                following[near] = row, col
                queue.append(near)
    for road in roads:
        if road[0] not in following:
            raise ValueError(f"no road leads from the start at {list(road[0])} to the base: cells must share a side")
        while road[-1] != bases[0]:
            road.append(following[road[-1]])
    if unused := cells.keys() - {cell for road in roads for cell in road}:
        raise ValueError(f"the road at {list(min(unused))} is not on the way from any start to the base")
    return roads
