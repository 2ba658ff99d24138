"""The picture of a game: the scoreboard, the board, and beside it what each player sees."""

from gym_generals.config import Config
from gym_generals.state import OWNED, State
from gym_generals.text import status
from gym_generals.tiles import Tiles, crown, draw_board, ink_on
from playfield.kernels import Array
from playfield.render import GREY, INK, Canvas

BOARD, SIDE, MARGIN, TOP, CAPTION = 600, 274, 16, 72, 26


def picture(state: State, config: Config, player: int | None = None) -> Array:
    """With a `player`, the large board is that player's view, and nothing else on the picture lifts the fog."""
    width = BOARD + 2 * MARGIN + (SIDE + MARGIN if player is None else 0)
    canvas = Canvas(width, TOP + CAPTION + BOARD + MARGIN)
    _scoreboard(canvas, state, config)
    title = "The whole board" if player is None else f"{short(config.ids[player])} sees"
    canvas.text(MARGIN, TOP + CAPTION / 2, title, 14, GREY)
    canvas.text(MARGIN + BOARD, TOP + CAPTION / 2, short(status(state, config), 44), 14, INK, "right")
    draw_board(canvas, MARGIN, TOP + CAPTION, BOARD, tiles(state, config.shape, player), config.colors)
    for seat in range(2) if player is None else ():
        left, top = BOARD + 2 * MARGIN, TOP + seat * (BOARD - SIDE)
        canvas.text(left, top + CAPTION / 2, f"{short(config.ids[seat])} sees", 14, GREY)
        draw_board(canvas, left, top + CAPTION, SIDE, tiles(state, config.shape, seat), config.colors)
    return canvas.pixels()


def cell_box(shape: tuple[int, int], row: int, col: int, top: int = TOP) -> tuple[float, float, float, float]:
    """Where a cell of the large board is in the picture."""
    size = BOARD / max(shape)
    return (
        MARGIN + BOARD / 2 + (col - shape[1] / 2) * size,
        top + CAPTION + BOARD / 2 + (row - shape[0] / 2) * size,
        size,
        size,
    )


def tiles(state: State, shape: tuple[int, int], player: int | None) -> Tiles:
    board = state.board[:-1].reshape(shape)
    whole = Tiles.of(board, board & OWNED, state.army[:-1].reshape(shape))
    return whole if player is None else whole.seen(state.known[player, :-1].reshape(shape))


def short(text: str, longest: int = 22) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def _scoreboard(canvas: Canvas, state: State, config: Config) -> None:
    width = (canvas.width - 3 * MARGIN) / 2
    for seat, (name, color, player) in enumerate(zip(config.ids, config.colors, state.players, strict=True)):
        left, ink = MARGIN + seat * (width + MARGIN), ink_on(color)
        canvas.rect(left, MARGIN, width, TOP - MARGIN - 4, color, 6)
        crown(canvas, left + 28, MARGIN + 26, 30, ink)
        canvas.text(left + 56, MARGIN + 17, short(name), 17, ink)
        canvas.text(left + 56, MARGIN + 38, f"army {player.army:,}     land {player.land:,}", 14, ink)
