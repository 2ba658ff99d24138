"""The picture of a game: the scoreboard, the board, and beside it what each player sees."""

from typing import NamedTuple

import numpy as np

from gym_generals.config import Config
from gym_generals.state import CITY, EXPLORED, GENERAL, OWNED, STRUCTURE, VISIBLE, State, is_mountain
from gym_generals.text import status
from playfield.kernels import Array
from playfield.render import GREY, INK, LIGHT, WHITE, Canvas, Color, blend

BOARD, SIDE, MARGIN, TOP, CAPTION = 600, 274, 16, 72, 26
FOG, ROCK, STONE = (52, 56, 64), (140, 144, 150), (104, 108, 116)
_SMALLEST_NUMBERED = 13  # pixels a cell


class Sight(NamedTuple):
    """A board to draw. The owner bits are those of A and B, and a cell without VISIBLE is under fog."""

    bits: Array
    army: Array


def picture(state: State, config: Config, player: int | None = None) -> Array:
    """With a `player`, the large board is that player's view, and nothing else on the picture lifts the fog."""
    width = BOARD + 2 * MARGIN + (SIDE + MARGIN if player is None else 0)
    canvas = Canvas(width, TOP + CAPTION + BOARD + MARGIN)
    _scoreboard(canvas, state, config)
    title = "The whole board" if player is None else f"{_short(config.ids[player])} sees"
    canvas.text(MARGIN, TOP + CAPTION / 2, title, 14, GREY)
    canvas.text(MARGIN + BOARD, TOP + CAPTION / 2, _short(status(state, config), 44), 14, INK, "right")
    whole = Sight(state.board[:-1] | VISIBLE | EXPLORED, state.army[:-1])
    _board(canvas, MARGIN, TOP + CAPTION, BOARD, whole if player is None else _sight(state, player), config)
    for seat in range(2) if player is None else ():
        left, top = BOARD + 2 * MARGIN, TOP + seat * (BOARD - SIDE)
        canvas.text(left, top + CAPTION / 2, f"{_short(config.ids[seat])} sees", 14, GREY)
        _board(canvas, left, top + CAPTION, SIDE, _sight(state, seat), config)
    return canvas.pixels()


def cell_box(shape: tuple[int, int], row: int, col: int) -> tuple[float, float, float, float]:
    """Where a cell of the large board is in the picture."""
    size = BOARD / max(shape)
    return (
        MARGIN + BOARD / 2 + (col - shape[1] / 2) * size,
        TOP + CAPTION + BOARD / 2 + (row - shape[0] / 2) * size,
        size,
        size,
    )


def _sight(state: State, seat: int) -> Sight:
    known = state.known[seat, :-1]
    visible = known & VISIBLE != 0
    bits = np.where(visible, state.board[:-1] | VISIBLE | EXPLORED, known & (EXPLORED | STRUCTURE | CITY | GENERAL))
    return Sight(bits, np.where(visible, state.army[:-1], 0))


def _short(text: str, longest: int = 22) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def _ink_on(color: Color) -> Color:
    return INK if 0.3 * color[0] + 0.59 * color[1] + 0.11 * color[2] > 150 else WHITE


def _scoreboard(canvas: Canvas, state: State, config: Config) -> None:
    width = (canvas.width - 3 * MARGIN) / 2
    for seat, (name, color, player) in enumerate(zip(config.ids, config.colors, state.players, strict=True)):
        left, ink = MARGIN + seat * (width + MARGIN), _ink_on(color)
        canvas.rect(left, MARGIN, width, TOP - MARGIN - 4, color, 6)
        _crown(canvas, left + 28, MARGIN + 26, 30, ink)
        canvas.text(left + 56, MARGIN + 17, _short(name), 17, ink)
        canvas.text(left + 56, MARGIN + 38, f"army {player.army:,}     land {player.land:,}", 14, ink)


def _board(canvas: Canvas, left: float, top: float, side: int, sight: Sight, config: Config) -> None:
    (rows, cols), bits = config.shape, sight.bits
    size = side / max(rows, cols)
    left, top = left + (side - cols * size) / 2, top + (side - rows * size) / 2
    visible, owner = bits & VISIBLE != 0, bits & OWNED
    tiles = np.array([WHITE, *config.colors], np.uint8)[owner]
    tiles[(bits & STRUCTURE != 0) & (owner == 0)] = LIGHT
    tiles[(bits & CITY != 0) & (owner == 0)] = STONE
    tiles[~visible] = FOG
    tiles[~visible & (bits & EXPLORED != 0)] = blend(FOG, WHITE, 0.12)
    canvas.paste(left, top, cols * size, rows * size, tiles.reshape(rows, cols, 3))
    if size >= 8:
        for row in range(1, rows):
            canvas.line((left, top + row * size), (left + cols * size, top + row * size), ROCK, 0.5)
        for col in range(1, cols):
            canvas.line((left + col * size, top), (left + col * size, top + rows * size), ROCK, 0.5)
    canvas.rect(left - 1, top - 1, cols * size + 2, rows * size + 2, GREY, outline=1)
    for cell in np.flatnonzero((bits & (STRUCTURE | GENERAL) != 0) | (sight.army > 0)).tolist():
        x, y = left + (cell % cols + 0.5) * size, top + (cell // cols + 0.5) * size
        _cell(canvas, x, y, size, int(bits[cell]), int(sight.army[cell]), tuple(tiles[cell].tolist()))


def _cell(canvas: Canvas, x: float, y: float, size: float, bits: int, army: int, ground: Color) -> None:
    ink, numbered = _ink_on(ground), bool(bits & VISIBLE) and size >= _SMALLEST_NUMBERED
    if is_mountain(bits):
        _mountain(canvas, x, y, size * 0.74, ROCK if bits & VISIBLE else blend(ground, WHITE, 0.22))
        return
    if bits & (GENERAL | CITY):
        symbol, color = _crown if bits & GENERAL else _city, ink if bits & VISIBLE else ROCK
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


def _crown(canvas: Canvas, x: float, y: float, size: float, color: Color) -> None:
    _shape(canvas, x, y, size, color, (-4, 3.5), (-5, -3), (-2.2, 0), (0, -4.2), (2.2, 0), (5, -3), (4, 3.5))


def _city(canvas: Canvas, x: float, y: float, size: float, color: Color) -> None:
    wall = [(-4.5, 3.5), (-4.5, -3.8), (-2.5, -3.8), (-2.5, -1.6), (-1, -1.6), (-1, -3.8)]
    gate = [(1.2, 3.5), (1.2, 0.8), (-1.2, 0.8), (-1.2, 3.5)]
    _shape(canvas, x, y, size, color, *wall, *((-dx, dy) for dx, dy in reversed(wall)), *gate)
