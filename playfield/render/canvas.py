"""Smooth shapes and text on an off-screen picture."""

import functools
import math
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from playfield._engine.layout import Array
from playfield.render.palette import INK, LIGHT, PAPER, Color
from playfield.render.window import load_pygame

Point = tuple[float, float]

_FINE = 2  # Everything is drawn at this multiple of its size and scaled down, which smooths the edges.


class Canvas:
    """Draws smooth shapes and text. Coordinates are in pixels, x to the right and y down, and may be fractions."""

    def __init__(self, width: int, height: int, background: Color = PAPER) -> None:
        self.width, self.height = width, height
        self._pygame = load_pygame()
        self._surface = self._pygame.Surface((width * _FINE, height * _FINE), depth=32)
        self._surface.fill(background)

    def rect(
        self, x: float, y: float, width: float, height: float, color: Color, radius: float = 0, outline: float = 0
    ) -> None:
        """A rectangle: filled, or only an `outline` of that thickness."""
        (left, top), (right, bottom) = _fine((x, y)), _fine((x + width, y + height))
        if right > left and bottom > top:
            area = (left, top, right - left, bottom - top)
            self._pygame.draw.rect(self._surface, color, area, math.ceil(outline * _FINE), round(radius * _FINE))

    def circle(self, x: float, y: float, radius: float, color: Color, outline: float = 0) -> None:
        self._pygame.draw.circle(self._surface, color, _fine((x, y)), radius * _FINE, math.ceil(outline * _FINE))

    def polygon(self, points: Iterable[Point], color: Color) -> None:
        self._pygame.draw.polygon(self._surface, color, [_fine(point) for point in points])

    def regular(self, x: float, y: float, radius: float, corners: int, color: Color, dent: float = 0) -> None:
        """A regular polygon with a corner on top. With a `dent` from 0 to 1 it is a star."""
        count = corners * 2 if dent else corners
        reaches = ((radius * (1 - dent * (i % 2)), math.tau * i / count) for i in range(count))
        self.polygon([(x + r * math.sin(angle), y - r * math.cos(angle)) for r, angle in reaches], color)

    def line(self, start: Point, end: Point, color: Color, thickness: float = 1) -> None:
        self._pygame.draw.line(self._surface, color, _fine(start), _fine(end), max(1, round(thickness * _FINE)))

    def bar(
        self, x: float, y: float, width: float, height: float, share: float, color: Color, back: Color = LIGHT
    ) -> None:
        """A gauge, filled from the left to `share`."""
        self.rect(x, y, width, height, back, height / 4)
        self.rect(x, y, width * min(max(share, 0), 1), height, color, height / 4)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 13,
        color: Color = INK,
        align: Literal["left", "center", "right"] = "left",
    ) -> float:
        """One line, centred on `y`. Returns its width."""
        image = _lettering(text, max(1, round(size * _FINE)), color)
        anchor = {"left": "midleft", "center": "center", "right": "midright"}[align]
        self._surface.blit(image, image.get_rect(**{anchor: _fine((x, y))}))
        return image.get_width() / _FINE

    def paste(self, x: float, y: float, width: float, height: float, pixels: Array) -> None:
        """Stretch RGB pixels over a rectangle, with hard edges: a whole board of tiles in one call."""
        image = self._pygame.surfarray.make_surface(pixels.swapaxes(0, 1))
        self._surface.blit(self._pygame.transform.scale(image, _fine((width, height))), _fine((x, y)))

    def pixels(self) -> Array:
        """The finished picture, as (height, width, 3) bytes."""
        small = self._pygame.transform.smoothscale(self._surface, (self.width, self.height))
        data = bytearray(self._pygame.image.tobytes(small, "RGB"))
        return np.frombuffer(data, np.uint8).reshape(self.height, self.width, 3)


def _fine(point: Point) -> tuple[int, int]:
    return round(point[0] * _FINE), round(point[1] * _FINE)


@functools.lru_cache(maxsize=1024)
def _lettering(text: str, size: int, color: Color) -> Any:
    # The font is not kept: any other library's `pygame.quit()` would leave it dangling.
    pygame = load_pygame()
    pygame.font.init()
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return pygame.font.Font(None, round(size * 1.4)).render(printable, True, color)
