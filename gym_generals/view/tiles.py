"""How a board is drawn, for any number of players.

A cell's *look* is its bits from GENERAL up, plus `OWNER` times the place of its colour, counted from 1.
A cell without VISIBLE is under fog.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gym_generals.core.cells import CITY, EXPLORED, GENERAL, STRUCTURE, TERRAIN, VISIBLE, is_mountain
from playfield.kernels import Array
from playfield.render import GREY, INK, LIGHT, WHITE, YELLOW, Canvas, Color, Grid, blend

OWNER = 256
FOG, ROCK, STONE = (52, 56, 64), (140, 144, 150), (104, 108, 116)
_SMALLEST_NUMBERED = 13  # pixels a cell


class Tiles(NamedTuple):
    """A board to draw, as two arrays of its shape."""

    looks: Array
    army: Array

    def seen(self, known: Array) -> "Tiles":
        """The board as a player knows it."""
        visible = known & VISIBLE != 0
        return Tiles(np.where(visible, self.looks, known & (EXPLORED | TERRAIN)), np.where(visible, self.army, 0))

    def as_grid(self) -> Grid:
        numbered = (self.looks & VISIBLE != 0) & ((self.army > 0) | (self.looks & (GENERAL | CITY) != 0))
        return Grid(self.looks, np.where(numbered, self.army, -1))


def draw_board(canvas: Canvas, left: float, top: float, side: int, tiles: Tiles, colors: Sequence[Color]) -> None:
    """In the middle of a square."""
    (rows, cols), looks, army = tiles.looks.shape, tiles.looks.ravel(), tiles.army.ravel()
    size = side / max(rows, cols)
    left, top = left + (side - cols * size) / 2, top + (side - rows * size) / 2
    distinct, places = np.unique(looks, return_inverse=True)
    grounds = np.array([_ground(look, colors) for look in distinct.tolist()], np.uint8)[places]
    canvas.paste(left, top, cols * size, rows * size, grounds.reshape(rows, cols, 3))
    if size >= 8:
        for row in range(1, rows):
            canvas.line((left, top + row * size), (left + cols * size, top + row * size), ROCK, 0.5)
        for col in range(1, cols):
            canvas.line((left + col * size, top), (left + col * size, top + rows * size), ROCK, 0.5)
    canvas.rect(left - 1, top - 1, cols * size + 2, rows * size + 2, GREY, outline=1)
    for cell in np.flatnonzero((looks & (STRUCTURE | GENERAL) != 0) | (army > 0)).tolist():
        x, y = left + (cell % cols + 0.5) * size, top + (cell // cols + 0.5) * size
        _cell(canvas, x, y, size, int(looks[cell]), int(army[cell]), tuple(grounds[cell].tolist()))


def draw_look(canvas: Canvas, look: int, colors: Sequence[Color]) -> tuple[Color, float]:
    """One cell without its number, as `Story.draw_cell` wants it."""
    size, ground = canvas.width, _ground(look, colors)
    canvas.rect(0, 0, size, size, ground)
    canvas.rect(0, 0, size, size, blend(ground, ROCK, 0.6), outline=size / 64)
    ink = ink_on(ground)
    if look & GENERAL:
        canvas.rect(0, 0, size, size, YELLOW, outline=size / 10)
    if look & VISIBLE and look & (GENERAL | CITY):
        (crown if look & GENERAL else _city)(canvas, size / 2, size * 0.27, size * 0.46, ink)
        return ink, 0.74
    if is_mountain(look) or not look & VISIBLE:
        _cell(canvas, size / 2, size / 2, size, look, 0, ground)
    return ink, 0.5


def ink_on(color: Color) -> Color:
    return INK if 0.3 * color[0] + 0.59 * color[1] + 0.11 * color[2] > 150 else WHITE


def _ground(look: int, colors: Sequence[Color]) -> Color:
    if not look & VISIBLE:
        fog = blend(FOG, WHITE, 0.12 if look & EXPLORED else 0)
        return blend(fog, colors[look // OWNER - 1], 0.35) if look >= OWNER else fog
    if look >= OWNER:
        return colors[look // OWNER - 1]
    return STONE if look & CITY else LIGHT if look & STRUCTURE else WHITE


def _cell(canvas: Canvas, x: float, y: float, size: float, bits: int, army: int, ground: Color) -> None:
    ink, numbered = ink_on(ground), bool(bits & VISIBLE) and size >= _SMALLEST_NUMBERED
    if is_mountain(bits):
        _mountain(canvas, x, y, size * 0.74, ROCK if bits & VISIBLE else blend(ground, WHITE, 0.22))
        return
    if bits & (GENERAL | CITY):
        symbol, color = crown if bits & GENERAL else _city, ink if bits & VISIBLE else ROCK
        if numbered:
            symbol(canvas, x, y - size * 0.22, size * 0.46, color)
            y += size * 0.23
        else:
            symbol(canvas, x, y, size * 0.72, color)
    if numbered:
        label = str(army) if army < 10**4 else f"{army // 10**3}k" if army < 10**6 else f"{army // 10**6}M"
        share = min(0.38 if size > 32 else 0.5, 1.45 / len(label))
        canvas.text(x, y + size * 0.02, label, min(size * share, 30), ink, "center")


def _shape(canvas: Canvas, x: float, y: float, size: float, color: Color, *outline: tuple[float, float]) -> None:
    canvas.polygon([(x + dx * size / 10, y + dy * size / 10) for dx, dy in outline], color)


def _mountain(canvas: Canvas, x: float, y: float, size: float, color: Color) -> None:
    _shape(canvas, x, y, size, color, (-5, 3.5), (-1.2, -4), (1, 0.2), (2.4, -1.6), (5, 3.5))


def crown(canvas: Canvas, x: float, y: float, size: float, color: Color) -> None:
    _shape(canvas, x, y, size, color, (-4, 3.5), (-5, -3), (-2.2, 0), (0, -4.2), (2.2, 0), (5, -3), (4, 3.5))


def _city(canvas: Canvas, x: float, y: float, size: float, color: Color) -> None:
    wall = [(-4.5, 3.5), (-4.5, -3.8), (-2.5, -3.8), (-2.5, -1.6), (-1, -1.6), (-1, -3.8)]
    gate = [(1.2, 3.5), (1.2, 0.8), (-1.2, 0.8), (-1.2, 3.5)]
    _shape(canvas, x, y, size, color, *wall, *((-dx, dy) for dx, dy in reversed(wall)), *gate)
