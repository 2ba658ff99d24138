"""How a page stores what it shows. `web/board.js` reads it.

A view of an episode is a row of integers for each frame, and its track holds only the places that change. So a page
grows with the action, not with the number of frames. The integers are the numbers of a picture's small square tiles,
each of which the page holds once and exactly; or the looks of a board's cells, followed by any numbers on them.
"""

import base64
import io
import json
import zlib
from collections.abc import Hashable
from typing import Any

import numpy as np
from PIL import Image

from playfield._engine.layout import Array
from playfield.render import INK, Grid, Story, as_hex
from playfield.replay.sketch import Sketch

_TILE = 8  # pixels a side; a row of a tile is then a whole number of 64-bit words


class Atlas:
    """The distinct tiles and cells of a page, numbered in order of appearance."""

    def __init__(self) -> None:
        self._tiles: dict[bytes, int] = {}
        self._cells: list[dict[str, Any]] = []
        self._looks: dict[tuple[Story, Hashable], int] = {}

    def tile_numbers(self, tiles: Array) -> list[int]:
        numbers = self._tiles
        return [numbers.setdefault(tile.tobytes(), len(numbers)) for tile in tiles]

    def cell_number(self, story: Story, look: Hashable) -> int:
        number = self._looks.setdefault((story, look), len(self._cells))
        if number == len(self._cells):
            sketch = Sketch(story.cell_size)
            ink, middle = story.draw_cell(sketch, look) or (INK, 0.5)
            self._cells.append({"size": sketch.width, "shapes": sketch.shapes, "ink": as_hex(ink), "middle": middle})
        return number

    def packed(self) -> dict[str, Any]:
        packer = zlib.compressobj()
        tiles = b"".join([*map(packer.compress, self._tiles), packer.flush()])
        return {"tileSize": _TILE, "tiles": as_base64(tiles), "cells": packed_json(self._cells)}


class Track:
    """For each frame: a count, that many places, and their new integers; each as its difference from the one before."""

    def __init__(self, atlas: Atlas, label: str) -> None:
        self._atlas, self._label, self.count = atlas, label, 0
        self._size: tuple[int, ...] = ()
        self._last: Array | None = None
        self._is_grid = False
        self._packer, self._chunks = zlib.compressobj(), list[bytes]()

    def add_picture(self, picture: Any) -> None:
        pixels = _checked(picture, f"frame {self.count} of {self._label!r}")
        self._check_size(pixels.shape[:2])
        cut, last = _cut(pixels), self._last
        changed = np.ones(cut.shape[::2], np.bool_) if last is None else (cut != last).any(axis=1).any(axis=2)
        self._add(cut, np.flatnonzero(changed), self._atlas.tile_numbers(cut.swapaxes(1, 2)[changed]))

    def add_grid(self, grid: Grid, story: Story) -> None:
        self._check_size(grid.looks.shape)
        looks, self._is_grid = grid.looks.ravel(), True
        row = looks.copy() if grid.numbers is None else np.concatenate([looks, grid.numbers.ravel()])
        places = np.arange(len(row)) if self._last is None else (row != self._last).nonzero()[0]
        values, count = row[places].tolist(), places.searchsorted(len(looks))
        values[:count] = [self._atlas.cell_number(story, look) for look in values[:count]]
        self._add(row, places, values)

    def packed(self) -> dict[str, Any]:
        if not self.count:
            raise ValueError(f"the episode {self._label!r} has no frame")
        changes = as_base64(b"".join([*self._chunks, self._packer.flush()]))
        return {"height": self._size[0], "width": self._size[1], "isGrid": self._is_grid, "changes": changes}

    def _check_size(self, size: tuple[int, ...]) -> None:
        if self.count and size != self._size:
            raise ValueError(f"frame {self.count} of {self._label!r} has the size {size}, not {self._size}")
        self._size = size

    def _add(self, frame: Array, places: Array, values: list[int]) -> None:
        record = np.array([len(values), *places.tolist(), *values], "<i4")
        record[2:] -= record[1:-1]
        self._chunks.append(self._packer.compress(record.data))
        self._last, self.count = frame, self.count + 1


def png(picture: Any, name: str) -> str:
    file = io.BytesIO()
    Image.fromarray(_checked(picture, name)).save(file, "PNG")
    return as_base64(file.getvalue())


def packed_json(value: Any) -> str:
    return as_base64(zlib.compress(json.dumps(value, default=lambda number: number.item()).encode()))


def as_base64(data: bytes) -> str:
    return base64.b64encode(data).decode("ascii")


def _checked(picture: Any, name: str) -> Array:
    pixels = np.asarray(picture)
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3 or not pixels.size:
        raise ValueError(f"{name} must be uint8 in the shape (height, width, 3), not {pixels.dtype} {pixels.shape}")
    return pixels


def _cut(pixels: Array) -> Array:
    """A copy, padded to whole tiles, with the axes: tile row, line, tile column, words of that line."""
    height, width = pixels.shape[:2]
    rows, columns = -(-height // _TILE), -(-width // _TILE)
    padded = np.zeros((rows * _TILE, columns * _TILE, 3), np.uint8)
    padded[:height, :width] = pixels
    return padded.reshape(rows, _TILE, columns, -1).view(np.uint64)
