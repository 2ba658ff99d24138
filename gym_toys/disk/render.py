"""State to picture."""

from gym_toys.disk.rules import COSTS, LIFTS, MAX_BUDGET, TOP, State
from playfield.kernels import Array
from playfield.render import BLUE, GREEN, GREY, INK, LIGHT, ORANGE, RED, WHITE, Canvas

_FLOOR, _CEILING, _POLE = 326, 34, 120
_PANEL, _PANEL_WIDTH = 240, 216


def picture(state: State, max_steps: int) -> Array:
    canvas = Canvas(480, 360)
    draw_shaft(canvas, _POLE, int(state.disk.height))
    canvas.text(_PANEL, 34, f"Step {state.clock.steps:,} of {max_steps:,}", 16)
    canvas.text(_PANEL, 76, f"Budget {state.disk.budget} of {MAX_BUDGET}", 14)
    for coin in range(MAX_BUDGET):
        color = ORANGE if coin < state.disk.budget else LIGHT
        canvas.circle(_PANEL + 9 + coin % 10 * 22, 102 + coin // 10 * 22, 9, color)
    canvas.text(_PANEL, 166, "Last action", 14)
    for action, (cost, lift) in enumerate(zip(COSTS, LIFTS, strict=True)):
        y, taken = 182 + action * 37, state.clock.steps > 0 and action == state.disk.action
        color = WHITE if taken else INK if cost <= state.disk.budget else GREY
        canvas.rect(_PANEL, y, _PANEL_WIDTH, 32, BLUE if taken else WHITE, 6)
        for x, words in ((12, f"{action}"), (56, f"costs {cost}"), (140, f"lifts {lift}")):
            canvas.text(_PANEL + x, y + 17, words, 14, color)
    return canvas.pixels()


def draw_shaft(canvas: Canvas, pole: int, height: int) -> None:
    def level(height: int) -> float:
        return _FLOOR + (_CEILING - _FLOOR) * min(height, TOP) / TOP

    for mark in range(0, TOP + 1, 20):
        color = {0: RED, TOP: GREEN}.get(mark)
        canvas.line((pole - 64, level(mark)), (pole + 64, level(mark)), color or LIGHT, 3 if color else 1)
        canvas.text(pole - 74, level(mark), str(mark), 13, GREY, "right")
    canvas.text(pole, _CEILING - 20, "goal +1", 13, GREEN, "center")
    canvas.text(pole, _FLOOR + 21, "floor -1", 13, RED, "center")
    canvas.rect(pole - 2, _CEILING, 4, _FLOOR - _CEILING, GREY)
    canvas.rect(pole - 48, level(height) - 9, 96, 18, BLUE, 9)
    canvas.text(pole, level(height) + 1, f"height {height}", 13, WHITE, "center")
