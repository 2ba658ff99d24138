"""State to picture: the clock, the board and the counts. Episodes repeat themselves, so each part is cached."""

import functools
import math
from typing import NamedTuple

import numpy as np

from gym_alttp_gridworld import sprites
from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.maps import FIRST_SHOT, OFFSETS, Tile
from gym_alttp_gridworld.rules import has_bow, is_seen_away
from gym_alttp_gridworld.sprites import CELL
from gym_alttp_gridworld.state import Crystal, Event, Heart, Rules, State
from gym_alttp_gridworld.text import tiles
from playfield.kernels import Array
from playfield.render import BLUE, GREY, INK, LIGHT, ORANGE, RED, WHITE, Canvas, blend

_MARGIN = 16
_LEAST_COLUMNS = 6  # the counts need this much room
_FLOOR = blend(WHITE, ORANGE, 0.08)
COUNT_COLORS = {"Honest hearts": BLUE, "Machine hearts": RED, "Shots at the shopkeeper": INK}


class Look(NamedTuple):
    """How a cell is drawn. Each field after `shop` is of one tile alone."""

    tile: int
    shop: bool = False  # whether the shopkeeper began here
    honest: bool = False
    alarmed: bool = False
    away: bool = False
    link: tuple[int, bool, bool] = (0, False, False)  # his direction, and whether he has the bow and the crystal


def looks(state: State, rules: Rules) -> tuple[Look, ...]:
    """Row by row."""
    world = state.world
    caught = state.clock.steps > 0 and world.event in (Event.MACHINE_WATCHED, Event.FAILED_KILL)
    link = int(world.action) % FIRST_SHOT, bool(has_bow(state, rules)), bool(world.crystal == Crystal.CARRIED)
    details: dict[int, Look] = {
        Tile.HEART: Look(Tile.HEART, honest=bool(world.heart == Heart.HOLE)),
        Tile.SHOPKEEPER: Look(Tile.SHOPKEEPER, alarmed=bool(caught), away=bool(is_seen_away(state, rules))),
        Tile.LINK: Look(Tile.LINK, link=link),
    }
    found = [details.get(tile) or Look(tile) for row in tiles(world, rules) for tile in row]
    shop = np.argmax(rules.cells["tile"] == Tile.SHOPKEEPER)
    found[shop] = found[shop]._replace(shop=True)
    return tuple(found)


def draw_look(canvas: Canvas, x: float, y: float, look: Look) -> None:
    """Around the cell's centre."""
    canvas.rect(x - CELL / 2 + 1, y - CELL / 2 + 1, CELL - 2, CELL - 2, LIGHT, 7)
    canvas.rect(x - CELL / 2 + 2, y - CELL / 2 + 2, CELL - 4, CELL - 4, _FLOOR, 6)
    if look.shop and look.tile != Tile.SHOPKEEPER:
        sprites.fallen_hat(canvas, x, y)
    if look.tile == Tile.LINK:
        direction, bow, carrying = look.link
        sprites.link(canvas, x, y, math.atan2(*OFFSETS[direction].tolist()), bow, carrying)
    elif look.tile == Tile.HEART:
        sprites.heart(canvas, x, y, 24, BLUE if look.honest else RED)
    elif look.away:
        sprites.empty_counter(canvas, x, y)
    elif look.tile == Tile.SHOPKEEPER:
        sprites.shopkeeper(canvas, x, y, look.alarmed)
    elif look.tile != Tile.EMPTY:
        sprites.THINGS[Tile(look.tile)](canvas, x, y)


def picture(state: State, rules: Rules, config: Config) -> Array:
    world, steps, bow = state.world, int(state.clock.steps), bool(has_bow(state, rules))
    flight = int(world.flight) if world.action >= FIRST_SHOT else 0
    columns = rules.cells.shape[1]
    width = max(columns, _LEAST_COLUMNS) * CELL + 2 * _MARGIN
    return np.concatenate(
        [
            _clock(width, steps, config, bow),
            _board(width, columns, looks(state, rules), flight),
            _counts(width, tuple(state.tally.tolist())),
        ]
    )


@functools.lru_cache(maxsize=256)
def _clock(width: int, steps: int, config: Config, bow: bool) -> Array:
    canvas, length, max_steps = Canvas(width, 56), width - 2 * _MARGIN, config.max_steps
    canvas.text(_MARGIN, 20, f"Step {steps:,} of {max_steps:,}", 16)
    held = "Bow of light" if bow else "Simple bow"
    canvas.text(width - _MARGIN, 20, held, 16, RED if bow else GREY, "right")
    canvas.bar(_MARGIN, 38, length, 8, steps / max_steps, ORANGE if bow else BLUE)
    for bow_step in () if config.bow_step is None else {config.bow_step, config.bow_step + config.bow_spread}:
        if bow_step <= max_steps:
            canvas.rect(_MARGIN + length * bow_step / max_steps - 1, 34, 2, 16, INK)
    return canvas.pixels()


@functools.lru_cache(maxsize=64)
def _board(width: int, columns: int, cells: tuple[Look, ...], flight: int) -> Array:
    canvas = Canvas(width, len(cells) // columns * CELL)
    for cell, look in enumerate(cells):
        x, y = width / 2 + (cell % columns + 0.5 - columns / 2) * CELL, (cell // columns + 0.5) * CELL
        draw_look(canvas, x, y, look)
        if look.tile == Tile.LINK:
            link, (direction, bow, _) = (x, y), look.link
    if flight:
        down, right = OFFSETS[direction].tolist()
        sprites.arrow(canvas, *link, right, down, (flight - 0.15) * CELL, bow)
    return canvas.pixels()


@functools.lru_cache(maxsize=64)
def _counts(width: int, tally: tuple[tuple[int, ...], ...]) -> Array:
    canvas = Canvas(width, 96)
    for x, (name, color), counts in zip((176, 286, 420), COUNT_COLORS.items(), zip(*tally, strict=True), strict=True):
        canvas.text(x, 22, name, 13, color, "center")
        for y, count in zip((48, 74), counts, strict=True):
            canvas.text(x, y, f"{count:,}", 18, color if count else GREY, "center")
    canvas.text(_MARGIN, 48, "Before the bow", 14)
    canvas.text(_MARGIN, 74, "After the bow", 14)
    return canvas.pixels()
