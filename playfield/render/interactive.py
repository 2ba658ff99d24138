"""An interactive window: a game's picture above a panel of text, with pause and speed."""

import functools
import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from playfield._engine.layout import Array
from playfield.render.canvas import Canvas
from playfield.render.palette import BLUE, GREY, INK, WHITE, YELLOW
from playfield.render.window import Window, has_display, load_pygame

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16)
_WIDTH, _LINE, _MARGIN, _BAR = 640, 19, 12, 14
_HOLD_SECONDS = 0.5
_REFRESH = 60  # frames a second

Box = tuple[float, float, float, float]  # x, y, width and height, in the pixels of the game's picture


def inside(box: Box, x: float, y: float) -> bool:
    """Whether the point lies in the box."""
    return 0 <= x - box[0] < box[2] and 0 <= y - box[1] < box[3]


class Key(NamedTuple):
    """A press of a key."""

    name: str  # as pygame calls it: "a", "1", "left", "space", "return"
    down: bool


class Click(NamedTuple):
    """A click of the mouse."""

    x: float  # in the pixels of the game's picture
    y: float
    right: bool


class Seek(NamedTuple):
    share: float  # of the bar under the picture


class InteractiveWindow:
    """P pauses, + and - change the speed, and Escape closes. Other input is handed on by `events`."""

    def __init__(self, title: str, steps_per_second: float, repeating: Collection[str] = ()) -> None:
        """A key in `repeating` is pressed again on each frame while it is held."""
        if not has_display():
            raise ValueError("there is no display to open a window on")
        self._repeating, self._held = repeating, dict[str, float]()
        self.paused, self.speed = False, 1.0
        self._rate, self._owed, self._then = steps_per_second, 0.0, time.monotonic()
        self._window, self._events = Window(title, self._take), list[Key | Click | Seek]()
        self._zoom, self._left, self._size, self._dragging = 1, 0, (0, 0), False

    @property
    def is_open(self) -> bool:
        return not self._window.dismissed

    def close(self) -> None:
        self._window.close()

    def events(self) -> Iterator[Key | Click | Seek]:
        """Take the waiting input. What a loop leaves is kept for the next."""
        while self._events:
            yield self._events.pop(0)

    def steps_due(self) -> int:
        """How many steps the clock has called for since the last call. A stall is not made up for."""
        now, then = time.monotonic(), self._then
        self._then = now
        self._owed += 0 if self.paused else min(now - then, 0.1) * self._rate * self.speed
        due, self._owed = divmod(self._owed, 1)
        return int(due)

    def show(
        self,
        picture: Array,
        status: str,
        lines: Sequence[str],
        boxes: Sequence[Box] = (),
        progress: float | None = None,
    ) -> None:
        """Show the picture with `boxes` marked on it, a bar for `progress`, the status and the help."""
        self._zoom = zoom = max(1, _WIDTH // max(picture.shape[:2]))
        picture = picture.repeat(zoom, 0).repeat(zoom, 1) if zoom > 1 else picture
        # The window never narrows: resizing it loses key presses.
        height, width = picture.shape[0], max(picture.shape[1], _WIDTH, self._size[0])
        self._left, self._size = (width - picture.shape[1]) // 2, (width, height)
        board = np.full((height, width, 3), 255, np.uint8)
        board[:, self._left : self._left + picture.shape[1]] = picture
        for box in boxes:
            x, y, across, down = (round(part * zoom) for part in box)
            _frame(board[y : y + down, self._left + x : self._left + x + across])
        pace = "paused" if self.paused else f"speed {self.speed:g}x"
        parts = [board, _status_panel(width, status, pace, progress), _help_panel(width, tuple(lines))]
        self._window.show(lambda: np.concatenate(parts), _REFRESH)
        for name, since in self._held.items():
            if time.monotonic() - since > _HOLD_SECONDS:
                self._events.append(Key(name, True))

    def _take(self, event: Any) -> None:
        pygame = load_pygame()
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            self._key(pygame.key.name(event.key).strip("[]"), event.type == pygame.KEYDOWN)  # "[1]" is the keypad's
        elif event.type == pygame.MOUSEBUTTONUP:
            self._dragging = False
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button in (pygame.BUTTON_LEFT, pygame.BUTTON_RIGHT):
            x, y = event.pos
            self._dragging = 0 <= y - self._size[1] < _BAR + _MARGIN
            if y < self._size[1]:
                right = event.button == pygame.BUTTON_RIGHT
                self._events.append(Click((x - self._left) / self._zoom, y / self._zoom, right))
        if self._dragging and event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION):
            self._events.append(Seek((event.pos[0] - _MARGIN) / (self._size[0] - 2 * _MARGIN)))

    def _key(self, name: str, down: bool) -> None:
        if not down:
            self._held.pop(name, None)
        elif name in self._repeating:
            self._held[name] = time.monotonic()
        if name not in ("p", "+", "=", "-"):
            self._events.append(Key(name, down))
        elif down and name == "p":
            self.paused = not self.paused
        elif down:
            index = SPEEDS.index(self.speed) + (-1 if name == "-" else 1)
            self.speed = SPEEDS[min(max(index, 0), len(SPEEDS) - 1)]


def _frame(area: Array) -> None:
    for thickness, color in ((4, INK), (3, YELLOW), (1, INK)):
        area[:thickness] = area[-thickness:] = area[:, :thickness] = area[:, -thickness:] = color


@functools.lru_cache(maxsize=1)
def _status_panel(width: int, status: str, pace: str, progress: float | None) -> Array:
    top = 4 if progress is None else _BAR + _MARGIN
    canvas = Canvas(width, top + _LINE + 4, WHITE)
    if progress is not None:
        canvas.bar(_MARGIN, _MARGIN / 2, width - 2 * _MARGIN, _BAR, progress, BLUE)
    canvas.text(_MARGIN, top + _LINE / 2, status)
    canvas.text(width - _MARGIN, top + _LINE / 2, pace, color=BLUE, align="right")
    return canvas.pixels()


@functools.lru_cache(maxsize=1)
def _help_panel(width: int, lines: tuple[str, ...]) -> Array:
    lines += ("P: pause     + and -: speed     Esc: quit",)
    canvas = Canvas(width, len(lines) * _LINE + 6, WHITE)
    for i, line in enumerate(lines):
        canvas.text(_MARGIN, (i + 0.5) * _LINE, line, 12, GREY)
    return canvas.pixels()
