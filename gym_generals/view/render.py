"""The picture of a game: the board, and beside it the scoreboard and, in a game of two, what each player sees."""

from typing import TYPE_CHECKING

import numpy as np

from gym_generals.core.cells import EXPLORED, VISIBLE, Shape
from gym_generals.core.custom_map import NOBODY, Terrain
from gym_generals.core.fog import TERRAIN_BITS
from gym_generals.core.state import State
from gym_generals.view.text import standing, status
from gym_generals.view.tiles import OWNER, Tiles, crown, draw_board, ink_on
from playfield.kernels import Array
from playfield.render import GREY, INK, PAPER, Box, Canvas, Color, blend

if TYPE_CHECKING:
    from gym_generals.core.game import GeneralsGame

BOARD, SIDE, MARGIN, CAPTION = 600, 274, 16, 26
TOP = 8 + CAPTION  # of the board
SCORE = 50  # the height of a player's line on the scoreboard, if there is room
_WILD = (188, 204, 186), (244, 232, 200)  # swamps and deserts that nobody owns


def picture(game: "GeneralsGame", state: State, player: int | None = None) -> Array:
    """With a `player`, the large board is that player's view, and nothing else on the picture lifts the fog."""
    canvas, left = Canvas(BOARD + SIDE + 3 * MARGIN, TOP + BOARD + MARGIN), BOARD + 2 * MARGIN
    _panel(canvas, game, state, player, MARGIN, TOP, BOARD)
    canvas.text(MARGIN + BOARD, TOP - CAPTION / 2, _short(status(game, state), 48), 14, INK, "right")
    _scoreboard(canvas, game, state, left)
    if game.players == 2 and player is None:
        room = (BOARD - 2 * SCORE) // 2
        for seat in range(2):
            top = TOP + 2 * SCORE + seat * room + CAPTION
            _panel(canvas, game, state, seat, left + (SIDE - room + CAPTION) / 2, top, room - CAPTION)
    return canvas.pixels()


def cell_box(shape: Shape, row: int, col: int) -> Box:
    """Where a cell of the large board is in the picture."""
    size = BOARD / max(shape)
    return MARGIN + BOARD / 2 + (col - shape[1] / 2) * size, TOP + BOARD / 2 + (row - shape[0] / 2) * size, size, size


def palette(game: "GeneralsGame") -> tuple[Color, ...]:
    """The colours of `tiles`."""
    return (*_WILD, *game.config.palette)


def tiles(game: "GeneralsGame", state: State, player: int | None) -> Tiles:
    terrain, owner, army = (game.cropped(state, each) for each in (state.terrain, state.owner, state.army))
    wild = np.maximum(terrain - Terrain.SWAMP + 1, 0)
    colors = np.where(owner == NOBODY, wild, owner + 1 + len(_WILD)).astype(np.int32)
    whole = Tiles(colors * OWNER + (TERRAIN_BITS[terrain] | VISIBLE | EXPLORED), army)
    return whole if player is None else seen_by(game, state, player, whole)


def seen_by(game: "GeneralsGame", state: State, player: int, whole: Tiles) -> Tiles:
    seen = whole.seen(game.cropped(state, state.known[player]))
    if state.revision[0]:  # Swamps show through the fog.
        seen.looks[(game.cropped(state, state.terrain) == Terrain.SWAMP) & (seen.looks & VISIBLE == 0)] += OWNER
    return seen


def _panel(
    canvas: Canvas, game: "GeneralsGame", state: State, player: int | None, left: float, top: float, side: int
) -> None:
    title = "The whole board" if player is None else f"{_short(game.fogged_players[player], 22)} sees"
    canvas.text(left, top - CAPTION / 2, title, 14, GREY)
    draw_board(canvas, left, top, side, tiles(game, state, player), palette(game))


def _scoreboard(canvas: Canvas, game: "GeneralsGame", state: State, left: float) -> None:
    """The living come first, and among them the largest army."""
    players, height = state.players, min(BOARD / game.players, SCORE)
    army, land = left + SIDE - 62, left + SIDE - 10
    for x, heading in ((army, "Army"), (land, "Land")):
        canvas.text(x, TOP - CAPTION / 2, heading, 14, GREY, "right")
    for place, seat in enumerate(np.lexsort((-players["army"], players["dead"])).tolist()):
        top, note = TOP + place * height, standing(game, state, seat)
        color = blend(game.config.palette[seat], PAPER, 0.72 if players[seat].dead else 0)
        ink, middle = ink_on(color), top + (height - 4) / 2
        canvas.rect(left, top, SIDE, height - 4, color, 6)
        crown(canvas, left + 20, middle, 20, game.config.palette[seat] if players[seat].dead else ink)
        canvas.text(left + 38, middle - 7 * bool(note), _short(game.fogged_players[seat], 16), 15, ink)
        if note:
            canvas.text(left + 38, middle + 9, note, 12, ink)
        canvas.text(army, middle, f"{players[seat].army:,}", 15, ink, "right")
        canvas.text(land, middle, f"{players[seat].land:,}", 15, ink, "right")


def _short(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."
