"""Maps: random ones, and roads that the caller gives.

The roads form a tree with the base at its root. Each is laid from where it joins the tree out to its start.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from gym_td.state import BASE, State
from playfield.kernels import Array, below, fill, inline, kernel, wide
from playfield.plugin import integer, sequence

MAP_TRIES, ROAD_TRIES = 200, 40
_ROW_STEP, _COL_STEP = (-1, 0, 1, 0), (0, 1, 0, -1)  # clockwise from up


def parse_roads(roads: Any, size: int, most: int) -> Array:
    """Check roads, each listed from start to base. Encodes each as its length, then its cells from the base out."""
    cell = sequence(integer(0, size - 1), 2, 2)
    checked = sequence(sequence(cell, 2, size * size), 1, most)("roads", roads)
    base, following = checked[0][-1], {}  # type: ignore[var-annotated]
    for index, road in enumerate(checked):
        name = f"roads[{index}]"
        if road[-1] != base:
            raise ValueError(f"{name} ends at {list(road[-1])}, but the base is at {list(base)}, where roads[0] ends")
        if len(set(road)) < len(road):
            raise ValueError(f"{name} visits a cell twice")
        if any(road[0] == earlier[0] for earlier in checked[:index]):
            raise ValueError(f"{name} starts at {list(road[0])}, as an earlier road does")
        for here, there in pairwise(road):
            if abs(here[0] - there[0]) + abs(here[1] - there[1]) != 1:
                raise ValueError(f"{name} jumps from {list(here)} to {list(there)}: cells must share a side")
            if following.setdefault(here, there) != there:
                raise ValueError(f"{name} leaves another road at {list(here)}: roads that meet must go on together")
    return np.concatenate([[len(road), *np.ravel(road[::-1])] for road in checked])


@kernel
def lay_roads(state: State, setup: Array) -> None:
    """Build the map that `parse_roads` encoded."""
    begin_map(state, setup[1], setup[2])
    at = 0
    while at < len(setup):
        tip = BASE
        for i in range(1, setup[at]):
            row, col = setup[at + 1 + 2 * i], setup[at + 2 + 2 * i]
            tip = extend(state, tip, row, col) if state.spot_at[row, col] < 0 else wide(state.spot_at[row, col])
        open_road(state, tip)
        at += 1 + 2 * setup[at]


@kernel
def generate(state: State, size: int, most_roads: int) -> None:
    """The number of roads is drawn once, so that failed tries do not favour maps with fewer."""
    wanted = 1 + below(state.rng, most_roads)
    for _ in range(MAP_TRIES):
        along, side = 1 + below(state.rng, size - 2), below(state.rng, 4)
        edge = (size - 1) * (side % 2)
        begin_map(state, edge if side < 2 else along, along if side < 2 else edge)
        for _ in range(ROAD_TRIES):
            if wander(state, size) and state.game.road_count == wanted:
                return
    plain_map(state, size, wanted)


@kernel
def wander(state: State, size: int) -> bool:
    """Try to lay one more road: straight runs and turns, from the base or a road, until it meets the border."""
    game, rng, laid = state.game, state.rng, state.game.track_count
    tip = BASE if game.road_count == 0 else 1 + below(rng, laid - 1)
    if game.road_count > 0 and on_border(state.track[tip].row, state.track[tip].col, size):
        return False
    heading, run = below(rng, 4), 1 + below(rng, size // 4 + 1)
    longest = min(5 * size // 4 + below(rng, size), 2 * size - 1)  # in cells; it keeps the median near 1.25 n
    blocked = 0
    while blocked < 6 and state.track[tip].left + 1 < longest:
        row = wide(state.track[tip].row) + _ROW_STEP[heading]
        col = wide(state.track[tip].col) + _COL_STEP[heading]
        if run > 0 and may_enter(state, size, row, col):
            tip, run, blocked = extend(state, tip, row, col), run - 1, 0
            if on_border(row, col, size):
                open_road(state, tip)
                return True
        else:
            heading, run, blocked = (heading + 1 + 2 * below(rng, 2)) % 4, 2 + below(rng, size // 4 + 1), blocked + 1
    for i in range(laid, game.track_count):
        state.spot_at[state.track[i].row, state.track[i].col] = -1
    game.track_count = laid
    return False


@kernel
def may_enter(state: State, size: int, row: int, col: int) -> bool:
    """A road touches no other road cell than the one it comes from, and the border only far from the base."""
    if not (0 <= row < size and 0 <= col < size) or state.spot_at[row, col] >= 0:
        return False
    base = state.track[BASE]
    if on_border(row, col, size) and abs(row - wide(base.row)) + abs(col - wide(base.col)) < 3 * size // 4:
        return False
    touching = 0
    for heading in range(4):
        near_row, near_col = row + _ROW_STEP[heading], col + _COL_STEP[heading]
        if 0 <= near_row < size and 0 <= near_col < size and state.spot_at[near_row, near_col] >= 0:
            touching += 1
    return touching == 1


@kernel
def plain_map(state: State, size: int, roads: int) -> None:
    """A cross of straight roads, which bounds the time that generation can take."""
    middle = size // 2
    begin_map(state, size - 1, middle)
    tip = BASE
    for row in range(size - 2, -1, -1):
        tip = extend(state, tip, row, middle)
    open_road(state, tip)
    for road in range(1, roads):
        tip, step = wide(state.spot_at[1, middle]), 2 * road - 3
        for col in range(middle + step, -1 if step < 0 else size, step):
            tip = extend(state, tip, 1, col)
        open_road(state, tip)


@inline
def on_border(row: int, col: int, size: int) -> bool:
    return row == 0 or col == 0 or row == size - 1 or col == size - 1


@kernel
def begin_map(state: State, row: int, col: int) -> None:
    fill(state.spot_at, -1)
    base = state.track[BASE]
    base.row, base.col, base.roads, base.next, base.left = row, col, 0, BASE, 0
    state.spot_at[row, col] = BASE
    state.game.track_count, state.game.road_count = 1, 0


@kernel
def extend(state: State, tip: int, row: int, col: int) -> int:
    """Add a road cell that leads to `tip`, and return its place in the track."""
    index = state.game.track_count
    spot = state.track[index]
    spot.row, spot.col, spot.roads, spot.next, spot.left = row, col, 0, tip, state.track[tip].left + 1
    state.spot_at[row, col] = index
    state.game.track_count += 1
    return index


@kernel
def open_road(state: State, start: int) -> None:
    road, spot = state.game.road_count, state.track[start]
    state.starts[road] = start
    state.game.road_count += 1
    for _ in range(spot.left + 1):
        spot.roads |= 1 << road
        spot = state.track[spot.next]
