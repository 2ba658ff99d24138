"""The picture of a game: the map, its legend and each player's accounts."""

from typing import NamedTuple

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
GROUNDS = (*(blend(color, WHITE, 0.72) for color in COLORS), FOG, LIGHT, WHITE)  # by owner, and then:
HIDDEN, UNREVEALED = -3, -2  # from the viewer, and to everyone; -1 is NOBODY
SIDES = ((-1, 0), (1, 0), (0, -1), (0, 1))


class Look(NamedTuple):
    """How a tile is drawn. Each field is a byte of one integer."""

    ground: int = NOBODY
    borders: int = 0  # a bit for each of SIDES
    piece: int = Piece.NONE
    side: int = 0
    health: int = HEALTH
    work: int = NONE
    resource: int = Resource.NONE
    scar: int = Resource.NONE

    @classmethod
    def of(cls, number: int) -> "Look":
        return cls(*np.array([number], np.int64).view(np.int8).tolist())

    def number(self) -> int:
        return np.array(self, np.int8).view(np.int64).item()


_LOOK = np.dtype([(name, np.int8) for name in Look._fields])
LEGEND = {
    **{piece.name.lower(): Look(piece=piece) for piece in (Piece.CITY, Piece.WARRIOR, Piece.SETTLER)},
    **{resource.name.lower(): Look(resource=resource) for resource in RESOURCE_SHAPES},
    "destroyed": Look(scar=Resource.WATER),
    "eco project": Look(piece=Piece.CITY, work=Work.ECO),
    "destructive": Look(piece=Piece.CITY, work=Work.DESTRUCTIVE),
}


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


def looks(state: State, config: World) -> Array:
    """The number of each tile's `Look`: a map for each viewer, and last the whole one."""
    tiles, n, (height, width) = state.tiles, config.num_agents, config.map_size
    found = np.full((n + 1, height, width), Look().number()).view(_LOOK)
    known = np.zeros((n + 1, height + 2, width + 2), np.bool_)  # These two have a margin of one tile.
    owners = np.full((height + 2, width + 2), NOBODY, np.int8)
    shown, owners[1:-1, 1:-1] = known[:, 1:-1, 1:-1], tiles["owner"]
    shown[:n], shown[n] = tiles["seen"] & 1 << np.arange(n, dtype=np.uint8)[:, None, None], True
    for name in ("piece", "resource", "scar"):
        found[name] = tiles[name]
    found["side"], found["ground"] = tiles["side"] * (tiles["piece"] > 0), tiles["owner"]
    found["ground"][n][tiles["seen"] == 0] = UNREVEALED

    # A border is drawn only towards a tile that is shown, or it would tell who owns that tile.
    for bit, (dy, dx) in enumerate(SIDES):
        rows, columns = slice(1 + dy, 1 + dy + height), slice(1 + dx, 1 + dx + width)
        differs = (tiles["owner"] != NOBODY) & (tiles["owner"] != owners[rows, columns])
        found["borders"] |= (known[:, rows, columns] & differs).view(np.int8) << bit

    # An observation holds no health or project of another player.
    project_works = np.array([*works(config), NONE])
    for things in (state.units, state.cities):
        sides, places = np.nonzero(things["health"] > 0)
        living = things[sides, places]
        for viewer in (sides, n):
            found["health"][viewer, living["y"], living["x"]] = living["health"]
            if things is state.cities:
                found["work"][viewer, living["y"], living["x"]] = project_works[living["project"]]
    return np.where(shown, found.view(np.int64), Look(HIDDEN).number())


def draw_look(canvas: Canvas, left: float, top: float, cell: float, look: Look) -> None:
    """All but the ground."""
    edge, x, y = max(cell / 16, 0.5), left + cell / 2, top + cell / 2
    for bit, (dy, dx) in enumerate(SIDES):
        if look.borders >> bit & 1:
            corner = left + (dx > 0) * (cell - edge), top + (dy > 0) * (cell - edge)
            canvas.rect(*corner, edge if dx else cell, edge if dy else cell, COLORS[look.ground])
    if look.piece != Piece.NONE:
        _piece(canvas, x, y, cell * (0.42 if look.piece == Piece.CITY else 0.33), look.piece, COLORS[look.side])
    if look.health < HEALTH:
        canvas.bar(x - cell * 0.4, y + cell * 0.34, cell * 0.8, cell * 0.14, look.health / HEALTH, RED, INK)
    if look.work != NONE:
        _work(canvas, x, y + cell * 0.06, cell * 0.15, Work(look.work))
    # Under a piece, a resource moves to the corner.
    x, y, radius = (x + cell * 0.32, y - cell * 0.3, cell * 0.15) if look.piece else (x, y, cell * 0.27)
    if resource := Resource(look.resource):
        _shape(canvas, x, y, radius, RESOURCE_SHAPES[resource], RESOURCE_COLORS[resource])
    elif look.scar != Resource.NONE:
        _scar(canvas, x, y, radius)


def _legend(canvas: Canvas, viewer: int | None) -> None:
    x, y = float(MARGIN), 45
    for words, look in LEGEND.items():
        draw_look(canvas, x, y - 12, 24, look)
        x += canvas.text(x + 25, y, words) + 36
    canvas.rect(x + 4, y - 8, 16, 16, LIGHT if viewer is None else FOG, 2)
    canvas.text(x + 25, y, "fog")


def _map(canvas: Canvas, state: State, config: World, viewer: int | None, left: int, cell: int) -> None:
    shown, (height, width) = looks(state, config)[-1 if viewer is None else viewer], config.map_size
    canvas.paste(left, TOP, cell * width, cell * height, np.array(GROUNDS, np.uint8)[shown.view(_LOOK)["ground"]])
    canvas.rect(left - 1, TOP - 1, cell * width + 2, cell * height + 2, GREY, outline=1)
    bare = [Look(ground).number() for ground in range(HIDDEN, len(COLORS))]
    for row, column in np.argwhere(~np.isin(shown, bare)).tolist():
        draw_look(canvas, left + column * cell, TOP + row * cell, cell, Look.of(shown[row, column]))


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
