"""State to picture: Q above, and the last action's P below."""

import math

import numpy as np

from gym_toys.distribution.rules import State
from playfield.kernels import Array
from playfield.render import BLUE, GREY, LIGHT, ORANGE, WHITE, Canvas, Color

_LEFT, _WIDTH, _HEIGHT = 56, 400, 110
_MOST_BARS = 200


def picture(state: State, max_steps: int) -> Array:
    canvas = Canvas(480, 360)
    canvas.text(_LEFT, 22, f"Step {state.clock.steps:,} of {max_steps:,}", 16)
    draw_charts(canvas, 64, state)
    return canvas.pixels()


def draw_charts(canvas: Canvas, top: int, state: State) -> None:
    _chart(canvas, top, "Q, as it is now", state.classes["q"], BLUE)
    _chart(canvas, top + 158, "P, the last action", state.classes["p"], ORANGE)


def class_at(x: float, count: int) -> int | None:
    """The class whose bars are at this x of the picture."""
    return int((x - _LEFT) * count // _WIDTH) if 0 <= x - _LEFT < _WIDTH else None


def _chart(canvas: Canvas, top: int, title: str, shares: Array, color: Color) -> None:
    """With more classes than there is room for, a bar shows the greatest of several."""
    count, bottom = len(shares), top + _HEIGHT
    bars = np.maximum.reduceat(shares, np.arange(0, count, math.ceil(count / _MOST_BARS)))
    full = 1.0 if count <= 32 else 10.0 ** math.ceil(math.log10(bars.max() or 1))
    canvas.text(_LEFT, top - 12, title, 14)
    canvas.rect(_LEFT, top, _WIDTH, _HEIGHT, WHITE)
    for share in (0, 0.5, 1):
        y = bottom - share * _HEIGHT
        canvas.line((_LEFT, y), (_LEFT + _WIDTH, y), LIGHT)
        canvas.text(_LEFT - 6, y, f"{share * full:g}", 12, GREY, "right")
    pitch = _WIDTH / len(bars)
    for i, height in enumerate((bars / full * _HEIGHT).tolist()):
        canvas.rect(_LEFT + (i + 0.12) * pitch, bottom - height, pitch * 0.76, height, color)
    for i in range(0, count, math.ceil(count / 10)):
        canvas.text(_LEFT + (i + 0.5) * _WIDTH / count, bottom + 11, str(i), 12, GREY, "center")
