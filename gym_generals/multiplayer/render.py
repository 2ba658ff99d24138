"""The picture of a game: the board, and beside it the scoreboard."""

from typing import Any

import numpy as np

from gym_generals.multiplayer.custom_map import MAX_PLAYERS, NOBODY, Terrain
from gym_generals.multiplayer.fog import TERRAIN_BITS
from gym_generals.multiplayer.state import State
from gym_generals.multiplayer.text import standing, status
from gym_generals.render import BOARD, CAPTION, MARGIN, SIDE, short
from gym_generals.state import VISIBLE
from gym_generals.tiles import OWNER, Tiles, crown, draw_board, ink_on
from playfield.kernels import Array
from playfield.render import BLUE, GREEN, GREY, INK, ORANGE, PAPER, PURPLE, RED, SKY, WHITE, YELLOW, Canvas, blend

TOP = 8
_HUES = RED, BLUE, GREEN, ORANGE, PURPLE, SKY, YELLOW
# Past the palette's seven, darker and then paler ones. The last two are for swamps and deserts that nobody owns.
COLORS = (
    *_HUES,
    *(blend(hue, INK, 0.55) for hue in _HUES),
    *(blend(hue, WHITE, 0.6) for hue in _HUES[:2]),
    (188, 204, 186),
    (244, 232, 200),
)


def picture(game: Any, state: State, player: int | None = None) -> Array:
    """With a `player`, the board is that player's view."""
    canvas = Canvas(BOARD + SIDE + 3 * MARGIN, TOP + CAPTION + BOARD + MARGIN)
    title = "The whole board" if player is None else f"{short(game.fogged_players[player])} sees"
    canvas.text(MARGIN, TOP + CAPTION / 2, title, 14, GREY)
    canvas.text(MARGIN + BOARD, TOP + CAPTION / 2, short(status(game, state), 48), 14, INK, "right")
    draw_board(canvas, MARGIN, TOP + CAPTION, BOARD, tiles(game, state, player), COLORS)
    _scoreboard(canvas, game, state, BOARD + 2 * MARGIN)
    return canvas.pixels()


def tiles(game: Any, state: State, player: int | None) -> Tiles:
    terrain, owner, army = (game.cropped(state, each) for each in (state.terrain, state.owner, state.army))
    wild = np.where(terrain >= Terrain.SWAMP, terrain + (MAX_PLAYERS + 1 - Terrain.SWAMP), 0)
    whole = Tiles.of(np.array(TERRAIN_BITS, np.uint8)[terrain], np.where(owner == NOBODY, wild, owner + 1), army)
    if player is None:
        return whole
    seen = whole.seen(game.cropped(state, state.known[player]))
    if state.revision[0]:
        fogged_swamps = (terrain == Terrain.SWAMP) & (seen.looks & VISIBLE == 0)
        seen.looks[fogged_swamps] += wild[fogged_swamps].astype(np.int32) * OWNER
    return seen


def _scoreboard(canvas: Canvas, game: Any, state: State, left: float) -> None:
    """The living come first, and among them the largest army."""
    players, height = state.players, min(BOARD / game.players, 50)
    army, land = left + SIDE - 62, left + SIDE - 10
    for x, heading in ((army, "Army"), (land, "Land")):
        canvas.text(x, TOP + CAPTION / 2, heading, 14, GREY, "right")
    for place, seat in enumerate(np.lexsort((-players["army"], players["dead"])).tolist()):
        top, note = TOP + CAPTION + place * height, standing(game, state, seat)
        color = blend(COLORS[seat], PAPER, 0.72 if players[seat].dead else 0)
        ink, middle = ink_on(color), top + (height - 4) / 2
        canvas.rect(left, top, SIDE, height - 4, color, 6)
        crown(canvas, left + 20, middle, 20, COLORS[seat] if players[seat].dead else ink)
        canvas.text(left + 38, middle - 7 * bool(note), short(game.fogged_players[seat], 16), 15, ink)
        if note:
            canvas.text(left + 38, middle + 9, note, 12, ink)
        canvas.text(army, middle, f"{players[seat].army:,}", 15, ink, "right")
        canvas.text(land, middle, f"{players[seat].land:,}", 15, ink, "right")
