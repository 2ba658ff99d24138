"""A canvas that keeps its shapes for the browser to draw. `web/sketch.js` reads them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from playfield._engine.layout import Array
from playfield.render import INK, PAPER, Canvas, Color, as_hex
from playfield.render.canvas import Point

_LETTER = 0.5  # the width of an average letter, in units of its size


class Sketch(Canvas):
    """Each of `shapes` is its kind, its colour, and the arguments of that kind."""

    def __init__(self, side: int) -> None:
        self.width = self.height = side
        self.shapes: list[list[Any]] = []
        self.rect(0, 0, side, side, PAPER)

    def rect(
        self, x: float, y: float, width: float, height: float, color: Color, radius: float = 0, outline: float = 0
    ) -> None:
        if width > 0 and height > 0:
            self._add("rect", color, [x, y, width, height, radius, outline])

    def circle(self, x: float, y: float, radius: float, color: Color, outline: float = 0) -> None:
        self._add("circle", color, [x, y, radius, outline])

    def polygon(self, points: Iterable[Point], color: Color) -> None:
        self._add("polygon", color, [number for point in points for number in point])

    def line(self, start: Point, end: Point, color: Color, thickness: float = 1) -> None:
        self._add("line", color, [*start, *end, thickness])

    def text(self, x: float, y: float, text: str, size: float = 13, color: Color = INK, align: str = "left") -> float:
        self._add("text", color, [x, y, size], text, align)
        return len(text) * size * _LETTER

    def paste(self, x: float, y: float, width: float, height: float, pixels: Array) -> None:
        down, across = height / pixels.shape[0], width / pixels.shape[1]
        for row, column in np.ndindex(pixels.shape[:2]):
            self.rect(x + column * across, y + row * down, across, down, pixels[row, column].tolist())

    def _add(self, kind: str, color: Color, numbers: list[float], *words: str) -> None:
        self.shapes.append([kind, as_hex(color), *[round(number * 10) / 10 for number in numbers], *words])
