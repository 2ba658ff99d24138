"""An environment serves one thread at a time. Compiled steps release the GIL, so nothing else would stop a second."""

import functools
from collections.abc import Callable
from threading import get_ident
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
IN_USE = "another thread is using this environment: give each thread its own, or use make_vec"


def one_caller(method: F) -> F:
    """Refuse a second thread. The first may come back in, as from an opponent in Python.

    Nothing between the test and the assignment can switch threads or raise KeyboardInterrupt, unlike a lock's calls.
    """

    @functools.wraps(method)
    def guarded(self: Any, *arguments: Any, **named: Any) -> Any:
        batch, me = getattr(self, "batch", self), get_ident()
        before = batch.caller
        if before and before != me:
            raise RuntimeError(IN_USE)
        batch.caller = me
        try:
            return method(self, *arguments, **named)
        finally:
            batch.caller = before

    return guarded  # type: ignore[return-value]
