"""The window of the `human` render mode. pygame is imported when the first picture is shown, and no sooner."""

import os
import sys
import time
import warnings
import weakref
from collections.abc import Callable
from typing import Any

from playfield._engine.layout import Array

# pygame has one window for a process. Environments that draw share it, and the last of them closes it.
_users: "weakref.WeakSet[Window]" = weakref.WeakSet()


def load_pygame() -> Any:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # SDL would take SIGTERM for a click on the close button.
    import pygame

    return pygame


def has_display() -> bool:
    """Whether a window would appear on a screen."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))):
        return False
    pygame = load_pygame()
    was_running = pygame.display.get_init()
    try:
        pygame.display.init()
        return pygame.display.get_driver() not in ("dummy", "offscreen")
    except pygame.error:
        return False
    finally:
        if not was_running:
            pygame.display.quit()


class Window:
    """Shows pictures at a steady rate. Once a person has closed it, it stays `dismissed` and costs nothing."""

    def __init__(self, title: str, on_event: Callable[[Any], None] | None = None) -> None:
        self.title = title
        self._on_event = on_event
        self.dismissed = False
        self._due = 0.0
        self._shrink = 1.0  # below 1 where the picture would not fit on the desktop

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.title,)

    def show(self, picture: Callable[[], Array], fps: float) -> None:
        """Put `picture()` on the screen, no sooner than a frame after the last one."""
        if self not in _users and not self.dismissed:
            self._open()
        if self.dismissed:
            return
        pixels = picture()
        while (wait := self._due - time.monotonic()) > 0 and not self.dismissed:
            time.sleep(min(wait, 0.02))
            self.poll()
        self._due = time.monotonic() + 1 / fps
        if not self.dismissed:
            self._paint(pixels)
            self.poll()

    def poll(self) -> None:
        """Answer the desktop, and close if the person asked for that."""
        if self not in _users:
            return
        pygame = load_pygame()
        for event in pygame.event.get():
            if event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE):
                for window in list(_users):
                    window.dismissed = True
                    window.close()
                return
            if self._on_event:
                if hasattr(event, "pos"):
                    event.pos = (event.pos[0] / self._shrink, event.pos[1] / self._shrink)
                self._on_event(event)

    def close(self) -> None:
        if self in _users:
            _users.remove(self)
            if not _users:
                load_pygame().display.quit()

    def _open(self) -> None:
        if has_display():
            load_pygame().display.init()
            _users.add(self)
        else:
            warnings.warn("there is no display, so the 'human' render mode shows nothing", stacklevel=2)
            self.dismissed = True

    def _paint(self, pixels: Array) -> None:
        pygame = load_pygame()
        image = pygame.image.frombuffer(pixels.tobytes(), pixels.shape[1::-1], "RGB")
        room = pygame.display.get_desktop_sizes()[0]
        self._shrink = min(1.0, 0.95 * room[0] / image.get_width(), 0.88 * room[1] / image.get_height())
        if self._shrink < 1:
            image = pygame.transform.smoothscale_by(image, self._shrink)
        size = image.get_size()
        screen = pygame.display.get_surface()
        if screen is None or screen.get_size() != size:
            screen = pygame.display.set_mode(size)
            pygame.display.set_caption(self.title)
        screen.blit(image, (0, 0))
        pygame.display.flip()
