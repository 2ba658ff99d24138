"""The screen, enlarged, over a strip that shows the buttons; and the address finder's list."""

import functools

import numpy as np

from playfield.kernels import Array
from playfield.render import BLUE, GREY, INK, LIGHT, ORANGE, SKY, WHITE, Canvas, blend
from pyboyenv.buttons import BUTTONS
from pyboyenv.search import Candidate
from pyboyenv.state import LiveGame

WIDTH, HEIGHT = 480, 464
ROWS = 15  # of the finder's list
_ZOOM, _STRIP = 3, 32
_LIST_WIDTH, _LIST_TOP, _ROW = 320, 62, 24


def picture(state: LiveGame) -> Array:
    strip = Canvas(WIDTH, _STRIP, INK)
    for button, name in enumerate(BUTTONS):
        down, x = state.console.held >> button & 1, 6 + 47 * button
        strip.rect(x, 6, 44, _STRIP - 12, ORANGE if down else blend(INK, GREY, 0.35), 6)
        strip.text(x + 22, _STRIP / 2, name.capitalize(), 12, INK if down else LIGHT, "center")
    strip.text(WIDTH - 8, _STRIP / 2, f"step {state.clock.steps:,}", 13, LIGHT, "right")
    return np.vstack([state.console.screen[:, :, :3].repeat(_ZOOM, 1).repeat(_ZOOM, 0), strip.pixels()])


@functools.lru_cache(maxsize=1)
def candidates(shown: tuple[Candidate, ...], count: int, chosen: int, typed: str) -> Array:
    canvas, right = Canvas(_LIST_WIDTH, HEIGHT), _LIST_WIDTH - 14
    canvas.text(14, 20, f"{count:,} candidate{'s' * (count > 1)}", 17)
    lines = [("address", "read as", "now")]
    for each in shown:
        bank = "" if each.bank is None else f", bank {each.bank}"
        form = "1 byte" if each.size == 1 else f"{each.size} bytes, {each.order}"
        lines.append((f"0x{each.address:04X}{bank}", form + ", BCD" * each.bcd, str(each.now)))
    canvas.rect(6, _LIST_TOP + chosen * _ROW, _LIST_WIDTH - 12, _ROW, blend(WHITE, SKY, 0.5), 5)
    for row, (address, form, now) in enumerate(lines, -1):
        y, color = _LIST_TOP + (row + 0.5) * _ROW, GREY if row < 0 else INK
        canvas.text(14, y, address, 13, color)
        canvas.text(124, y, form, 13, color)
        canvas.text(right, y, now, 13, color, "right")
    if typed:
        canvas.text(14, HEIGHT - 20, f"typed: {typed}", 17, BLUE)
    return canvas.pixels()


def row_at(y: float) -> int:
    return int((y - _LIST_TOP) // _ROW)
