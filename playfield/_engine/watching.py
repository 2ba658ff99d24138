"""A game that a person watches need not wait for the compiler: a step of plain Python is quicker than its picture."""

import contextlib
import contextvars
import time
from collections.abc import Iterator
from typing import Any

from playfield._engine.compiler import Kernel, compiled_loop, is_compiled
from playfield._engine.sharing import ThreadShare

_PATIENCE_SECONDS = 0.5  # how far plain Python may fall behind before the loop is compiled after all

_spare_seconds = contextvars.ContextVar("spare seconds of a step", default=0.0)


@contextlib.contextmanager
def watched(steps_per_second: float) -> Iterator[None]:
    """For a command whose window sets this pace. Half of each step's time is left for its picture."""
    token = _spare_seconds.set(0.5 / steps_per_second)
    try:
        yield
    finally:
        _spare_seconds.reset(token)


def batch_loop(loop: Kernel, share: ThreadShare, *examples: Any) -> Kernel:
    """`compiled_loop`, unless that would keep a person waiting for a single game."""
    spare = _spare_seconds.get()
    if not spare or share.size > 1 or is_compiled(loop, share, *examples):
        return compiled_loop(loop, share, *examples)
    run, behind = loop, 0.0

    def plain_while_quick(*arguments: Any) -> None:
        nonlocal run, behind
        if behind > _PATIENCE_SECONDS and run is loop:
            run = compiled_loop(loop, share, *examples)
        began = time.process_time()
        run(*arguments)
        behind = max(0.0, behind + time.process_time() - began - spare)

    return plain_while_quick
