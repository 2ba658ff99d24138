"""The competition's lines of text, in both directions. It needs NumPy alone, since exported bots carry it."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TextIO

import numpy as np

_INTEGER = re.compile(rb"[+-]?[0-9]+")
_FAR_OUT = 10**6  # Any larger integer means the same as this one.


class Frame(NamedTuple):
    clock: int
    land: int
    total: int  # of the player's army
    enemy_land: int
    enemy_total: int
    terrain: Any  # the three grids
    owner: Any
    army: Any


def greeting(player: int, shape: tuple[int, ...]) -> str:
    return f"{player} {shape[0]} {shape[1]}\n"


def frame(seen: Mapping[str, Any], shape: tuple[int, ...]) -> str:
    """What a bot is sent before a turn, from its observation. `shape` is the map's, without the padding."""
    land, army = seen["land_counts"], seen["army_counts"]
    grids = (seen[key][: shape[0], : shape[1]].tolist() for key in ("terrain", "owner", "army"))
    lines = [[seen["timestep"], land[0], army[0], land[1], army[1]], *(row for grid in grids for row in grid)]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


def read_frame(source: TextIO, height: int) -> Frame | None:
    """The next frame, or None at the end of the game."""
    lines = [source.readline().split() for _ in range(1 + 3 * height)]
    if not lines[-1]:
        return None
    return Frame(*map(int, lines[0]), *np.array(lines[1:], np.int64).reshape(3, height, -1))  # type: ignore[call-arg]


def read_action(line: bytes) -> list[int] | None:
    """The five integers of an answer, or None if it is malformed."""
    words = line.split()
    if len(words) != 5 or not all(map(_INTEGER.fullmatch, words)):
        return None
    return [min(max(int(word), -_FAR_OUT), _FAR_OUT) for word in words]
