"""PyBoy runs Python at the end of a frame, in code that cannot raise, and so drops a Ctrl-C that arrives there."""

import sys
import threading
from typing import Any

dropped: list[BaseException] = []
_earlier_hook = sys.unraisablehook


def _keep(unraisable: Any) -> None:
    if unraisable.exc_type is KeyboardInterrupt and str(unraisable.object).startswith("pyboy."):
        dropped.append(unraisable.exc_value)
    else:
        _earlier_hook(unraisable)


sys.unraisablehook = _keep


def raise_dropped() -> None:
    """Call this when `dropped` is not empty. Signals belong to the main thread."""
    if threading.current_thread() is threading.main_thread():
        dropped.clear()
        raise KeyboardInterrupt
