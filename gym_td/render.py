"""The picture of a game: both sides' money, the legend and the board."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from gym_td.config import ENEMY_NAMES, Config
from gym_td.state import BASE, State
from gym_td.text import status
from gym_td.words import enemy_names
from playfield.kernels import Array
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

BOARD, MARGIN, LINE, LEGEND_TOP, LEGEND_LEFT = 640, 16, 26, 58, 84
PER_LINE = 4
ENEMY_COLORS = (YELLOW, ORANGE, PURPLE, SKY)
TOWER_COLORS = {"arrow": GREEN, "magic": PURPLE, "bomb": ORANGE, "frost": SKY}
LIFE_COLORS = {"highest life": WHITE, "mean life": GREEN, "lowest life": RED}
GROUNDS = {"no room": LIGHT, "free": WHITE, "road": INK, "entrance": RED, "base": BLUE}
NO_ROOM, FREE, ROAD, ENTRANCE, HOME = range(len(GROUNDS))
_BAR_STEPS = 20  # With finer bars, a replay's page would hold a new cell for each shot.


class Contents(NamedTuple):
    """What stands on a cell."""

    base_life: float | None = None  # a share
    tower: tuple[int, int] | None = None  # its type and level
    crowds: tuple[tuple[int, int, tuple[float, ...]], ...] = ()  # an enemy type, its number, and its `LIFE_COLORS`


def picture(state: State, config: Config) -> Array:
    top = _board_top(config)
    canvas = Canvas(BOARD + 2 * MARGIN, top + BOARD + MARGIN)
    _header(canvas, state, config)
    _legend(canvas, config)
    _board(canvas, state, config, top)
    return canvas.pixels()


def cell_at(config: Config, x: float, y: float) -> tuple[int, int] | None:
    """The row and column under a point of the picture."""
    row, col = (int(offset * config.map_size // BOARD) for offset in (y - _board_top(config), x - MARGIN))
    return (row, col) if 0 <= row < config.map_size and 0 <= col < config.map_size else None


def cell_box(config: Config, row: int, col: int) -> tuple[float, float, float, float]:
    side = BOARD / config.map_size
    return MARGIN + int(col) * side, _board_top(config) + int(row) * side, side, side


def _board_top(config: Config) -> int:
    lines = math.ceil(config.enemy_types / PER_LINE) + 1 + math.ceil(config.tower_types / PER_LINE)
    return LEGEND_TOP + lines * LINE + 6


def _header(canvas: Canvas, state: State, config: Config) -> None:
    width, right = BOARD / 2 - 8, MARGIN + BOARD
    attacker, defender = state.game.attacker_money, state.game.defender_money
    canvas.text(MARGIN, 18, f"Attacker's money {attacker:.0f}", 14, RED)
    canvas.text(right, 18, f"Defender's money {defender:.0f}", 14, BLUE, "right")
    canvas.text(canvas.width / 2, 18, status(state, config), 14, INK, "center")
    canvas.bar(MARGIN, 32, width, 14, attacker / config.max_cost, RED)
    canvas.bar(right - width, 32, width, 14, defender / config.max_cost, BLUE)


def _legend(canvas: Canvas, config: Config) -> None:
    y = LEGEND_TOP + LINE / 2

    def section(title: str, labels: list[str]) -> list[tuple[float, float]]:
        """Write a section's words, and return where its symbols go."""
        nonlocal y
        canvas.text(MARGIN, y, title, 13, GREY)
        pitch = (BOARD + MARGIN - LEGEND_LEFT) / PER_LINE
        places = [(LEGEND_LEFT + 14 + i % PER_LINE * pitch, y + i // PER_LINE * LINE) for i in range(len(labels))]
        for (x, line), label in zip(places, labels, strict=True):
            canvas.text(x + 19, line, label)
        y += math.ceil(len(labels) / PER_LINE) * LINE
        return places

    names = [f"{i}: {name}" if name in ENEMY_NAMES else name for i, name in enumerate(enemy_names(config))]
    for enemy, (x, line) in enumerate(section("Enemies", names)):
        canvas.rect(x - 13, line - 11, 26, 22, INK, 4)
        _enemy(canvas, x, line, 8.5, enemy)
    places = section("In a cell", ["number", *LIFE_COLORS])
    for (x, line), color in zip(places, [None, *LIFE_COLORS.values()], strict=True):
        canvas.rect(x - 13, line - 11, 26, 22, INK, 4)
        if color is None:
            _enemy(canvas, x, line, 8.5, 0)
            canvas.text(x, line + 0.5, "3", 12, INK, "center")
        else:
            canvas.bar(x - 10, line - 2, 20, 4, 0.75, color, GREY)
    for tower, (x, line) in enumerate(section("Towers", [f"{i}: {kind}" for i, kind in enumerate(config.tower_kind)])):
        _tower(canvas, x, line, 11, config, tower)


def grounds(state: State) -> Array:
    """Each cell's place in `GROUNDS`."""
    game, found, rows, cols = state.game, state.free.copy(), state.track["row"], state.track["col"]
    for places, ground in ((slice(game.track_count), ROAD), (state.starts[: game.road_count], ENTRANCE), (BASE, HOME)):
        found[rows[places], cols[places]] = ground
    return found


def contents(state: State, config: Config) -> dict[tuple[int, int], Contents]:
    """By row and column."""
    game, places = state.game, state.track[["row", "col"]]
    life_left = int(game.base_life) / config.base_LP if config.base_LP else 1
    found: dict[Any, Contents] = {places.item(BASE): Contents(life_left)}
    for _, row, col, tower, level in state.towers[: game.tower_count].tolist():
        found[row, col] = Contents(tower=(tower, level))
    lives: dict[int, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for life, _, _, spot, enemy, level in state.enemies[: game.enemy_count].tolist():
        lives[spot][enemy].append(life / config.enemy_LP[enemy][level])
    for spot, by_type in lives.items():
        crowds = tuple((enemy, len(ratios), _bars(ratios)) for enemy, ratios in sorted(by_type.items()))
        found[places.item(spot)] = Contents(crowds=crowds)
    return found


def _bars(ratios: list[float]) -> tuple[float, ...]:
    shares = max(ratios), sum(ratios) / len(ratios), min(ratios)
    return tuple(math.ceil(share * _BAR_STEPS) / _BAR_STEPS for share in shares)


def _board(canvas: Canvas, state: State, config: Config, top: float) -> None:
    canvas.paste(MARGIN, top, BOARD, BOARD, np.array([*GROUNDS.values()], np.uint8)[grounds(state)])
    canvas.rect(MARGIN - 1, top - 1, BOARD + 2, BOARD + 2, GREY, outline=1)
    for (row, col), here in contents(state, config).items():
        draw_contents(canvas, *cell_box(config, row, col)[:3], config, here)


def draw_contents(canvas: Canvas, x: float, y: float, cell: float, config: Config, here: Contents) -> None:
    if here.base_life is not None:
        canvas.regular(x + cell / 2, y + cell * 0.4, cell * 0.3, 5, WHITE)
        canvas.bar(
            x + cell * 0.1, y + cell * 0.76, cell * 0.8, cell * 0.15, here.base_life, blend(SKY, WHITE, 0.4), INK
        )
    if here.tower:
        tower, level = here.tower
        _tower(canvas, x + cell / 2, y + cell * 0.41, cell * 0.39, config, tower)
        share = (level + 1) / (config.max_tower_lv + 1)
        canvas.bar(x + cell * 0.1, y + cell * 0.84, cell * 0.8, cell * 0.13, share, GREEN, WHITE)
    across = math.ceil(math.sqrt(len(here.crowds)))
    for i, crowd in enumerate(here.crowds):
        side = cell / across
        _crowd(canvas, x + i % across * side, y + i // across * side, side, *crowd)


def _crowd(canvas: Canvas, x: float, y: float, side: float, enemy: int, count: int, shares: tuple[float, ...]) -> None:
    canvas.rect(x + side * 0.05, y + side * 0.66, side * 0.9, side * 0.34, INK)  # The bars must show on a red start.
    _enemy(canvas, x + side / 2, y + side * 0.35, side * 0.31, enemy)
    canvas.text(x + side / 2, y + side * 0.37, str(count), side * 0.42, INK, "center")
    for i, (share, color) in enumerate(zip(shares, LIFE_COLORS.values(), strict=True)):
        canvas.bar(x + side * 0.1, y + side * (0.7 + 0.095 * i), side * 0.8, side * 0.075, share, color, GREY)


def _shade(color: Color, repeat: int) -> Color:
    """Added types reuse the four colours, each time paler."""
    return blend(color, WHITE, 1 - 0.6**repeat)


def _enemy(canvas: Canvas, x: float, y: float, radius: float, enemy: int) -> None:
    repeat, shape = divmod(enemy, len(ENEMY_COLORS))
    color, shape = _shade(ENEMY_COLORS[shape], repeat), (shape + repeat) % 4
    if shape == 0:
        canvas.circle(x, y, radius, color)
    elif shape == 2:
        canvas.rect(x - radius * 0.92, y - radius * 0.92, radius * 1.84, radius * 1.84, color, radius * 0.2)
    else:
        canvas.regular(x, y, radius * (1.2 if shape == 1 else 1.1), 4 if shape == 1 else 6, color)


def _tower(canvas: Canvas, x: float, y: float, radius: float, config: Config, tower: int) -> None:
    kind = config.tower_kind[tower]
    canvas.circle(x, y, radius, INK)
    canvas.circle(x, y, radius * 0.9, _shade(TOWER_COLORS[kind], config.tower_kind[:tower].count(kind)))
    if kind == "arrow":
        outline = ((0, -0.68), (0.5, 0.5), (0, 0.22), (-0.5, 0.5))
        canvas.polygon([(x + radius * dx, y + radius * dy) for dx, dy in outline], WHITE)
    elif kind == "magic":
        canvas.regular(x, y, radius * 0.72, 4, WHITE, dent=0.62)
    elif kind == "bomb":
        canvas.line((x, y), (x + radius * 0.45, y - radius * 0.5), INK, radius * 0.18)
        canvas.circle(x - radius * 0.06, y + radius * 0.08, radius * 0.44, INK)
    else:
        canvas.regular(x, y, radius * 0.74, 6, WHITE, dent=0.68)
