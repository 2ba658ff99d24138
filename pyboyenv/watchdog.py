"""A thread that looks at emulators while they play, since one that meets an illegal opcode cannot get out by itself."""

import functools
import os
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
_SECONDS_BETWEEN_LOOKS, _IDLE_LOOKS = 0.05, 10


class _Watchdog:
    """It starts when it is needed, and ends when nothing has been played for a while."""

    def __init__(self) -> None:
        self.playing: set[Any] = set()  # batches
        self.awake, self.idle_looks = False, 0

    def wake(self) -> None:
        threading.Thread(target=self._watch, name="pyboyenv watchdog", daemon=True).start()
        self.awake = True

    def _watch(self) -> None:
        while self.idle_looks < _IDLE_LOOKS or self._is_needed_after_all():
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            self.idle_looks += 1
            self._look()

    def _look(self) -> None:
        for batch in self.playing.copy():
            self.idle_looks = 0
            for console in batch.consoles:
                console.break_lock_up()

    def _is_needed_after_all(self) -> bool:
        """A step that began just now has either seen `awake` cleared, or is seen here."""
        self.awake = False
        return bool(self.playing)


_watchdog = _Watchdog()
if hasattr(os, "register_at_fork"):  # A fork keeps none of the threads.
    os.register_at_fork(after_in_child=lambda: _Watchdog.__init__(_watchdog))


def watched(method: F) -> F:
    """For a method of a batch that plays frames."""

    @functools.wraps(method)
    def call(batch: Any, *arguments: Any, **named: Any) -> Any:
        try:
            _watchdog.playing.add(batch)
            _watchdog.idle_looks = 0
            if not _watchdog.awake:
                _watchdog.wake()
            return method(batch, *arguments, **named)
        finally:
            _watchdog.playing.discard(batch)

    return call  # type: ignore[return-value]
