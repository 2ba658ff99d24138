"""The picture of a game: the map, its legend and each player's accounts."""

import numpy as np

from eco_civ.config import HEALTH, CommonsConfig, World
from eco_civ.state import NOBODY, NONE, Piece, Resource, State, Work, works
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

WIDTH, TALLEST, MARGIN, TOP, CARD = 900, 640, 16, 62, 92
COLORS = (BLUE, ORANGE, GREEN, PURPLE, RED, SKY)
FOG = blend(GREY, INK, 0.45)
RESOURCE_COLORS = {Resource.ENERGY: YELLOW, Resource.MATERIAL: blend(GREY, WHITE, 0.3), Resource.WATER: SKY}
WORK_COLORS = {Work.WARRIOR: WHITE, Work.SETTLER: WHITE, Work.ECO: blend(GREEN, WHITE, 0.45), Work.DESTRUCTIVE: INK}
# Outlines, in radii from the centre of a tile.
BOLT = ((0.35, -1), (-0.65, 0.2), (-0.05, 0.2), (-0.35, 1), (0.65, -0.2), (0.05, -0.2))
ROCK = ((-0.85, 0.65), (-0.55, -0.35), (0.15, -0.7), (0.7, -0.15), (0.85, 0.65))
DROP = ((0, -0.95), (0.55, 0), (0.62, 0.38), (0.4, 0.75), (0, 0.88), (-0.4, 0.75), (-0.62, 0.38), (-0.55, 0))
SHIELD = ((-0.75, -0.75), (0, -0.95), (0.75, -0.75), (0.7, 0.25), (0, 1), (-0.7, 0.25))
HOUSE = ((-0.85, 0.9), (-0.85, -0.2), (-1, -0.2), (0, -1), (1, -0.2), (0.85, -0.2), (0.85, 0.9))
RESOURCE_SHAPES = {Resource.ENERGY: BOLT, Resource.MATERIAL: ROCK, Resource.WATER: DROP}


def picture(state: State, config: World, viewer: int | None) -> Array:
    """Without a `viewer` all is drawn, and the tiles that nobody has revealed are shaded."""
    height, (left, _, cell, _) = config.map_size[0], tile_box(config, 0, 0)
    canvas = Canvas(WIDTH + 2 * MARGIN, TOP + cell * height + CARD + 2 * MARGIN)
    commons = isinstance(config, CommonsConfig)
    title = (
        f"Eco commons, harm {config.harm:g} and tax {config.tax:g}"
        if isinstance(config, CommonsConfig)
        else "Eco civilization"
    )
    canvas.text(MARGIN, 20, title if viewer is None else f"{title}, as player {viewer} sees it", 17)
    canvas.text(MARGIN + WIDTH, 20, f"round {state.clock.steps} of {config.max_steps}", 14, INK, "right")
    _legend(canvas, viewer)
    _map(canvas, state, config, viewer, left, cell)
    for seat in range(config.num_agents):
        _card(canvas, state, seat, viewer in (None, seat), commons, TOP + cell * height + MARGIN)
    return canvas.pixels()


def tile_box(config: World, row: int, column: int) -> tuple[int, int, int, int]:
    """Where a tile is in the picture."""
    height, width = config.map_size
    cell = min(WIDTH // width, TALLEST // height, 56)
    return (WIDTH + 2 * MARGIN - cell * width) // 2 + column * cell, TOP + row * cell, cell, cell


def _legend(canvas: Canvas, viewer: int | None) -> None:
    x, y = MARGIN + 9.0, 45

    def label(words: str) -> float:
        return x + canvas.text(x + 13, y, words) + 36

    for piece in (Piece.CITY, Piece.WARRIOR, Piece.SETTLER):
        _piece(canvas, x, y, 8, piece, GREY)
        x = label(piece.name.lower())
    for resource in RESOURCE_SHAPES:
        _shape(canvas, x, y, 7, RESOURCE_SHAPES[resource], RESOURCE_COLORS[resource])
        x = label(resource.name.lower())
    _scar(canvas, x, y, 7)
    x = label("destroyed")
    for work, words in ((Work.ECO, "eco project"), (Work.DESTRUCTIVE, "destructive")):
        _work(canvas, x, y, 5, work)
        x = label(words)
    canvas.rect(x - 8, y - 8, 16, 16, LIGHT if viewer is None else FOG, 2)
    label("fog")


def _map(canvas: Canvas, state: State, config: World, viewer: int | None, left: int, cell: int) -> None:
    tiles, (height, width) = state.tiles, config.map_size
    revealed = (tiles["seen"] if viewer is None else tiles["seen"] >> viewer & 1) > 0
    shown = revealed | (viewer is None)
    ground = np.array([*(blend(color, WHITE, 0.72) for color in COLORS), WHITE], np.uint8)[tiles["owner"]]
    ground[~revealed] = LIGHT if viewer is None else FOG
    canvas.paste(left, TOP, cell * width, cell * height, ground)
    canvas.rect(left - 1, TOP - 1, cell * width + 2, cell * height + 2, GREY, outline=1)

    # A border is drawn only towards a tile that is shown, or it would tell who owns that tile.
    owners, known, edge = np.pad(tiles["owner"], 1, constant_values=NOBODY), np.pad(shown, 1), max(cell / 16, 0.5)
    for dy, dx in ((-1, 0), (1, 0), (0, -1), (0, 1)):
        beyond = np.s_[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]
        border = shown & known[beyond] & (tiles["owner"] != NOBODY) & (tiles["owner"] != owners[beyond])
        for row, column in np.argwhere(border).tolist():
            x, y = left + column * cell + (dx > 0) * (cell - edge), TOP + row * cell + (dy > 0) * (cell - edge)
            canvas.rect(x, y, edge if dx else cell, edge if dy else cell, COLORS[tiles[row, column].owner])

    project_works = works(config)
    for row, column in np.argwhere(shown & (tiles["piece"] | tiles["resource"] | tiles["scar"] > 0)).tolist():
        tile, x, y = tiles[row, column], left + (column + 0.5) * cell, TOP + (row + 0.5) * cell
        if tile.piece != Piece.NONE:
            thing = (state.cities if tile.piece == Piece.CITY else state.units)[tile.side, tile.row]
            _piece(canvas, x, y, cell * (0.42 if tile.piece == Piece.CITY else 0.33), tile.piece, COLORS[tile.side])
            if viewer in (None, tile.side):  # An observation holds no health or project of another player.
                if thing.health < HEALTH:
                    canvas.bar(
                        x - cell * 0.4, y + cell * 0.34, cell * 0.8, cell * 0.14, thing.health / HEALTH, RED, INK
                    )
                if tile.piece == Piece.CITY and thing.project != NONE:
                    _work(canvas, x, y + cell * 0.06, cell * 0.15, project_works[thing.project])
        # Under a piece, a resource moves to the corner.
        x, y, radius = (x + cell * 0.32, y - cell * 0.3, cell * 0.15) if tile.piece else (x, y, cell * 0.27)
        if tile.resource != Resource.NONE:
            _shape(canvas, x, y, radius, RESOURCE_SHAPES[tile.resource], RESOURCE_COLORS[tile.resource])
        elif tile.scar != Resource.NONE:
            _scar(canvas, x, y, radius)


def _card(canvas: Canvas, state: State, seat: int, known: bool, commons: bool, top: float) -> None:
    player, pitch = state.players[seat], (WIDTH + 8) / len(state.players)
    x, width, color = MARGIN + seat * pitch, pitch - 8, LIGHT if player.eliminated else COLORS[seat]
    canvas.rect(x, top, width, CARD, WHITE, 6)
    canvas.rect(x, top, width, CARD, color, 6, outline=2)
    _piece(canvas, x + 17, top + 16, 7, Piece.CITY, COLORS[seat])
    canvas.text(x + 30, top + 17, f"Player {seat}" + ", out" * bool(player.eliminated), 14)
    if commons and known and not player.eliminated and width > 200:
        canvas.text(x + width - 10, top + 17, f"income {state.ledgers[seat].income:,.0f}", 13, INK, "right")
    for line, (name, value) in enumerate({"money": player.money, "GDP": player.gdp, "impact": player.impact}.items()):
        shown = known or (commons and name == "impact")
        canvas.text(x + 10, top + 39 + 18 * line, name, 13, GREY)
        canvas.text(x + width - 10, top + 39 + 18 * line, f"{value:,}" if shown else "?", 14, INK, "right")


def _shape(
    canvas: Canvas, x: float, y: float, radius: float, outline: tuple[tuple[float, float], ...], color: Color
) -> None:
    points = [(x + radius * dx, y + radius * dy) for dx, dy in outline]
    canvas.polygon(points, color)
    if radius > 3:
        for start, end in zip(points, points[1:] + points[:1], strict=True):
            canvas.line(start, end, blend(color, INK, 0.7), 1)


def _piece(canvas: Canvas, x: float, y: float, radius: float, piece: int, color: Color) -> None:
    if piece == Piece.SETTLER:
        canvas.circle(x, y, radius * 0.9, blend(color, INK, 0.7))
        canvas.circle(x, y, radius * 0.8, color)
        canvas.circle(x, y, radius * 0.35, WHITE)
    else:
        _shape(canvas, x, y, radius, HOUSE if piece == Piece.CITY else SHIELD, color)


def _work(canvas: Canvas, x: float, y: float, radius: float, work: Work) -> None:
    canvas.circle(x, y, radius * 1.2, WHITE if work == Work.DESTRUCTIVE else INK)
    canvas.circle(x, y, radius, WORK_COLORS[work])


def _scar(canvas: Canvas, x: float, y: float, radius: float) -> None:
    canvas.regular(x, y, radius * 1.15, 7, INK, dent=0.45)
    canvas.circle(x, y, radius * 0.3, RED)
