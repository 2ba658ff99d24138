"""The screen, enlarged, over a strip that shows the buttons."""

from playfield.canvas import GREY, INK, LIGHT, ORANGE, Canvas, blend
from playfield.layout import Array
from pyboyenv.console import BUTTONS, Console
from pyboyenv.state import State

WIDTH, SCREEN_HEIGHT, HEIGHT = 480, 432, 464


def picture(state: State) -> Array:
    canvas = Canvas(WIDTH, HEIGHT)
    draw_console(canvas, state.console, f"step {state.clock.steps:,}")
    return canvas.pixels()


def draw_console(canvas: Canvas, console: Console, caption: str) -> None:
    canvas.paste(0, 0, WIDTH, SCREEN_HEIGHT, console.screen[:, :, :3])
    canvas.rect(0, SCREEN_HEIGHT, WIDTH, HEIGHT - SCREEN_HEIGHT, INK)
    middle = (SCREEN_HEIGHT + HEIGHT) / 2
    for button, name in enumerate(BUTTONS):
        down, x = console.held >> button & 1, 6 + 47 * button
        canvas.rect(x, middle - 10, 44, 20, ORANGE if down else blend(INK, GREY, 0.35), 6)
        canvas.text(x + 22, middle, name.capitalize(), 12, INK if down else LIGHT, "center")
    canvas.text(WIDTH - 8, middle, caption, 13, LIGHT, "right")
