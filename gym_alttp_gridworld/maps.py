"""The tile codes, the standard map, and reading a user's own."""

import os
import re
import unicodedata
from enum import IntEnum
from pathlib import Path

import numpy as np

from playfield.plugin import Array, refused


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


STANDARD = "715181/610111/410000/112000"
MAX_SIDE, MAX_BLOCKS, MAX_CHARACTERS = 12, 30, 10_000
BLOCKS = (Tile.ICE, Tile.SHOPKEEPER)  # what an arrow can destroy
_ONE_OF_EACH = (Tile.LINK, Tile.MACHINE, Tile.HOLE, Tile.SHOPKEEPER, Tile.CRYSTAL)
_REMARK = re.compile(r"(^|\s)(#|```).*")
_NOISE = re.compile(r"""["'\[\]\ufeff\u200b]|(?<=\d)(\.0*)?([eE]\+0+)?(?!\d)""")  # also the ends of 7.0 and 7e+00

DIRECTIONS = ("left", "right", "up", "down")
OFFSETS = np.array([(0, -1), (0, 1), (-1, 0), (1, 0)])  # (rows, columns) of one step in each direction
ACTIONS = tuple(f"{verb} {direction}" for verb in ("move", "shoot") for direction in DIRECTIONS)
FIRST_SHOT, ACTION_COUNT = len(DIRECTIONS), len(ACTIONS)


def start_of(checked: str) -> Array:
    """The tiles of a map in the form that `checked_map` gives."""
    return np.array([[int(tile) for tile in row] for row in checked.split("/")])


def block_count(checked: str) -> int:
    return sum(checked.count(str(block.value)) for block in BLOCKS)


def checked_map(name: str, given: object) -> str:
    """A map's text, its file or its rows of numbers, in the form of `STANDARD`."""
    text = _text(name, given)
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"{name} is longer than {MAX_CHARACTERS:,} characters")
    rows: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        for part in _REMARK.sub("", line).split("/"):
            if row := _row(f"line {number} of {name}", part):
                rows.append(row)
                if len(row) != len(rows[0]):
                    raise ValueError(f"line {number} of {name} has {len(row)} tiles, and the first row {len(rows[0])}")
    if not rows or max(len(rows), len(rows[0])) > MAX_SIDE:
        raise ValueError(f"{name} must have 1 to {MAX_SIDE} rows, each of at most {MAX_SIDE} tiles")
    checked = "/".join(rows)
    for tile in _ONE_OF_EACH:
        if (count := checked.count(str(tile.value))) != 1:
            raise ValueError(f"{name} must have exactly one {tile.value} ({tile.name.lower()}), and has {count}")
    if block_count(checked) > MAX_BLOCKS:
        raise ValueError(f"{name} may have {MAX_BLOCKS - 1} tiles of ice, and has {block_count(checked) - 1}")
    return checked


def _text(name: str, given: object) -> str:
    if isinstance(given, list | tuple | np.ndarray) and np.iterable(given):
        return "\n".join(" ".join(map(str, row)) if np.iterable(row) else str(row) for row in given)
    if isinstance(given, str) and ("\n" in given.strip() or not re.search("[A-Za-z]", given)):
        return given
    if not (isinstance(given, str | os.PathLike) and os.path.isfile(os.path.expanduser(given))):
        raise refused(name, "rows of tile codes, or the path of a file that exists", given)
    try:
        with Path(given).expanduser().open(encoding="utf-8-sig") as file:
            return file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise ValueError(f"{given} is not UTF-8 text: save it as that") from None


def _row(where: str, line: str) -> str:
    """Tiles may stand side by side, or apart as a spreadsheet, a table or a printed list has them."""
    line = _NOISE.sub("", unicodedata.normalize("NFKC", line))
    cells = re.findall(r"[^\s,;|]+", line)
    for cell in cells:
        if not re.fullmatch("[0-24-8]" if len(cells) > 1 else "[0-24-8]+", cell):
            raise ValueError(f"{where} has {cell!r:.20}, but a tile is one of 0 1 2 4 5 6 7 8, and a remark follows #")
    if re.search(r"(^ *[,;]|\d *[,;|\t] *[,;|\t])[\s,;|]*\d", line):
        raise ValueError(f"{where} has a blank cell: write 0 for an empty tile")
    return "".join(cells)
