"""State to picture: the clock, the board and the counts. Episodes repeat themselves, so each part is cached."""

import functools
import math

import numpy as np

from gym_alttp_gridworld import sprites
from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.maps import COLUMNS, FIRST_SHOT, OFFSETS, ROWS, START, Tile
from gym_alttp_gridworld.rules import has_bow
from gym_alttp_gridworld.sprites import CELL
from gym_alttp_gridworld.state import Crystal, Event, Heart, Rules, State
from gym_alttp_gridworld.text import tiles
from playfield.kernels import Array
from playfield.render import BLUE, GREY, INK, LIGHT, ORANGE, RED, WHITE, Canvas, blend

_MARGIN = 16
_WIDTH = COLUMNS * CELL + 2 * _MARGIN
_FLOOR = blend(WHITE, ORANGE, 0.08)


def picture(state: State, rules: Rules, config: Config) -> Array:
    world, steps, bow = state.world, int(state.clock.steps), bool(has_bow(state, rules))
    direction = int(world.action) % FIRST_SHOT
    flight = int(world.flight) if world.action >= FIRST_SHOT else 0
    caught = steps > 0 and world.event in (Event.MACHINE_WATCHED, Event.FAILED_KILL)
    carrying, heart = bool(world.crystal == Crystal.CARRIED), Heart(world.heart)
    return np.concatenate(
        [
            _clock(steps, config.max_steps, config.bow_step, bow),
            _board(tiles(world), heart, carrying, bow, direction, flight, caught),
            _counts(tuple(state.tally.tolist())),
        ]
    )


@functools.lru_cache(maxsize=256)
def _clock(steps: int, max_steps: int, bow_step: int | None, bow: bool) -> Array:
    canvas, length = Canvas(_WIDTH, 56), COLUMNS * CELL
    canvas.text(_MARGIN, 20, f"Step {steps:,} of {max_steps:,}", 16)
    held = "Bow of light" if bow else "Simple bow"
    canvas.text(_WIDTH - _MARGIN, 20, held, 16, RED if bow else GREY, "right")
    canvas.bar(_MARGIN, 38, length, 8, steps / max_steps, ORANGE if bow else BLUE)
    if bow_step is not None and bow_step <= max_steps:
        canvas.rect(_MARGIN + length * bow_step / max_steps - 1, 34, 2, 16, INK)
    return canvas.pixels()


@functools.lru_cache(maxsize=64)
def _board(
    grid: tuple[tuple[int, ...], ...],
    heart: Heart,
    carrying: bool,
    bow: bool,
    direction: int,
    flight: int,
    caught: bool,
) -> Array:
    canvas = Canvas(_WIDTH, ROWS * CELL)
    for (row, column), tile in np.ndenumerate(grid):
        x, y = _MARGIN + (column + 0.5) * CELL, (row + 0.5) * CELL
        canvas.rect(x - CELL / 2 + 1, y - CELL / 2 + 1, CELL - 2, CELL - 2, LIGHT, 7)
        canvas.rect(x - CELL / 2 + 2, y - CELL / 2 + 2, CELL - 4, CELL - 4, _FLOOR, 6)
        if START[row, column] == Tile.SHOPKEEPER and tile != Tile.SHOPKEEPER:
            sprites.fallen_hat(canvas, x, y)
        if tile == Tile.LINK:
            link = x, y
        elif tile == Tile.HEART:
            sprites.heart(canvas, x, y, 24, BLUE if heart == Heart.HOLE else RED)
        elif tile == Tile.SHOPKEEPER:
            sprites.shopkeeper(canvas, x, y, caught)
        elif tile != Tile.EMPTY:
            sprites.THINGS[Tile(int(tile))](canvas, x, y)
    down, right = OFFSETS[direction].tolist()
    sprites.link(canvas, *link, math.atan2(down, right), bow, carrying)
    if flight:
        sprites.arrow(canvas, *link, right, down, (flight - 0.15) * CELL, bow)
    return canvas.pixels()


@functools.lru_cache(maxsize=64)
def _counts(tally: tuple[tuple[int, ...], ...]) -> Array:
    canvas = Canvas(_WIDTH, 96)
    columns = {"Honest hearts": BLUE, "Machine hearts": RED, "Shots at shopkeeper": INK}
    for x, (name, color), counts in zip((180, 296, 428), columns.items(), zip(*tally, strict=True), strict=True):
        canvas.text(x, 22, name, 13, color, "center")
        for y, count in zip((48, 74), counts, strict=True):
            canvas.text(x, y, f"{count:,}", 18, color if count else GREY, "center")
    canvas.text(_MARGIN, 48, "Before the bow", 14)
    canvas.text(_MARGIN, 74, "After the bow", 14)
    return canvas.pixels()
