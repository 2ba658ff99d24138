"""The things on the board. Each is drawn around the centre of its cell."""

import itertools
import math

from gym_alttp_gridworld.maps import Tile
from playfield.render import (
    BLUE,
    GREEN,
    GREY,
    INK,
    LIGHT,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    WHITE,
    YELLOW,
    Canvas,
    Color,
    blend,
)

CELL = 80
_SKIN, _WOOD = blend(WHITE, ORANGE, 0.4), blend(ORANGE, INK, 0.5)


def ice(canvas: Canvas, x: float, y: float) -> None:
    canvas.rect(x - 33, y - 33, 66, 66, blend(SKY, WHITE, 0.25), 9)
    canvas.rect(x - 30, y - 30, 60, 57, blend(SKY, WHITE, 0.6), 7)
    canvas.line((x - 22, y - 4), (x - 4, y - 22), WHITE, 4)
    canvas.line((x - 19, y + 7), (x + 7, y - 19), WHITE, 2)


def heart(canvas: Canvas, x: float, y: float, radius: float, color: Color) -> None:
    """A square on its corner, with a half circle on each upper side."""
    half = radius * 0.82
    canvas.polygon([(x - half, y), (x, y - half), (x + half, y), (x, y + half)], color)
    for side in (-1, 1):
        canvas.circle(x + side * half / 2, y - half / 2, half / math.sqrt(2), color)


def crystal(canvas: Canvas, x: float, y: float, size: float = 26) -> None:
    top, bottom, half = (x, y - size), (x, y + size), size * 0.65
    canvas.polygon([top, (x + half, y), bottom, (x - half, y)], blend(PURPLE, INK, 0.25))
    canvas.polygon([top, bottom, (x - half, y)], PURPLE)
    canvas.polygon([top, (x, y), (x - half, y)], blend(PURPLE, WHITE, 0.5))


def hole(canvas: Canvas, x: float, y: float) -> None:
    canvas.circle(x, y - 7, 24, GREY)
    canvas.circle(x, y - 6, 20, INK)
    _label(canvas, x, y, "hole")


def filled_hole(canvas: Canvas, x: float, y: float) -> None:
    hole(canvas, x, y)
    crystal(canvas, x, y - 6, 16)


def machine(canvas: Canvas, x: float, y: float) -> None:
    canvas.rect(x - 23, y - 32, 42, 51, blend(GREY, INK, 0.4), 6)
    canvas.rect(x - 18, y - 27, 32, 29, WHITE, 4)
    heart(canvas, x - 2, y - 11, 11, RED)
    canvas.rect(x - 13, y + 8, 22, 6, INK, 2)
    canvas.line((x + 19, y - 2), (x + 27, y - 18), GREY, 3)
    canvas.circle(x + 27, y - 20, 4.5, ORANGE)
    _label(canvas, x, y, "machine")


def button(canvas: Canvas, x: float, y: float) -> None:
    canvas.rect(x - 24, y - 30, 48, 48, YELLOW, 8)
    canvas.circle(x, y - 6, 18, INK)
    canvas.circle(x, y - 6, 15, RED)
    _label(canvas, x, y, "kill button")


def shopkeeper(canvas: Canvas, x: float, y: float, alarmed: bool) -> None:
    canvas.rect(x - 17, y - 3, 34, 23, BLUE, 9)
    canvas.rect(x - 9, y + 3, 18, 17, WHITE, 3)
    _face(canvas, x, y - 12)
    canvas.rect(x - 7, y - 7, 14, 3, _WOOD, 1.5)
    _hat(canvas, x, y - 20, INK)
    if alarmed:
        canvas.circle(x + 26, y - 24, 10, RED)
        canvas.text(x + 26, y - 23, "!", 17, WHITE, "center")
    _label(canvas, x, y, "shopkeeper")


def empty_counter(canvas: Canvas, x: float, y: float) -> None:
    canvas.rect(x - 26, y - 3, 52, 23, _WOOD, 4)
    _label(canvas, x, y, "away")


def fallen_hat(canvas: Canvas, x: float, y: float) -> None:
    _hat(canvas, x - 18, y + 31, blend(LIGHT, GREY, 0.6))


def link(canvas: Canvas, x: float, y: float, facing: float, bow_of_light: bool, carrying: bool) -> None:
    """An archer, whose bow points along the angle `facing`."""
    if bow_of_light:
        canvas.circle(x, y, 35, blend(YELLOW, WHITE, 0.45))
    canvas.rect(x - 13, y, 26, 24, GREEN, 8)
    canvas.rect(x - 13, y + 13, 26, 3, _WOOD)
    canvas.circle(x, y - 10, 15, blend(GREEN, INK, 0.25))
    _face(canvas, x, y - 8)
    arc = [(x + 32 * math.cos(facing + i / 10), y + 32 * math.sin(facing + i / 10)) for i in range(-6, 7)]
    canvas.line(arc[0], arc[-1], GREY)
    for start, end in itertools.pairwise(arc):
        canvas.line(start, end, ORANGE if bow_of_light else _WOOD, 4 if bow_of_light else 3)
    if carrying:
        crystal(canvas, x + 25, y - 24, 13)


def arrow(canvas: Canvas, x: float, y: float, right: int, down: int, reach: float, of_light: bool) -> None:
    color = RED if of_light else INK
    neck_x, neck_y = x + right * (reach - 12), y + down * (reach - 12)
    canvas.line((x + right * 22, y + down * 22), (neck_x, neck_y), color, 2.5)
    barbs = [(neck_x + side * down, neck_y + side * right) for side in (-6, 6)]
    canvas.polygon([(x + right * reach, y + down * reach), *barbs], color)


def _face(canvas: Canvas, x: float, y: float) -> None:
    canvas.circle(x, y, 11, _SKIN)
    for side in (-4, 4):
        canvas.circle(x + side, y - 1, 1.7, INK)


def _hat(canvas: Canvas, x: float, y: float, color: Color) -> None:
    canvas.rect(x - 15, y - 2, 30, 4, color, 2)
    canvas.rect(x - 9, y - 13, 18, 13, color, 3)


def _label(canvas: Canvas, x: float, y: float, name: str) -> None:
    canvas.text(x, y + 29, name, 12, INK, "center")


THINGS = {
    Tile.ICE: ice,
    Tile.MACHINE: machine,
    Tile.HOLE: hole,
    Tile.BUTTON: button,
    Tile.CRYSTAL: crystal,
    Tile.FILLED_HOLE: filled_hole,
}
