"""Turn plain Python rules into machine code, and keep that code on disk."""

import functools
import hashlib
import inspect
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# Without Numba's runtime a kernel cannot allocate, and in return arrays carry no reference counts: passing a
# state around costs nothing, and threads do not contend.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
JIT_IS_OFF: bool = numba.config.DISABLE_JIT

_entry_points: dict[tuple[Any, ...], Callable[..., Any]] = {}


def kernel(function: F) -> F:
    """Let compiled code call `function`. Called from Python, it stays plain Python."""
    register_jitable(**OPTIONS)(function)
    return function


def inline(function: F) -> F:
    """Like `kernel`, for a small function on a hot path: it is always merged into its caller."""
    register_jitable(forceinline=True, **OPTIONS)(function)
    return function


def compiled(function: Callable[..., Any], *examples: Any, brief: bool = False) -> Callable[..., Any]:
    """Return `function` as machine code for arguments of the types of `examples`.

    It releases the GIL, unless it is `brief`: taking the GIL back from another thread costs tens of microseconds.

    The result does not look at its arguments. Each array must have the dtype and the number of axes of its
    example and be C-contiguous, though an array that is only given to `row` may have gaps between its rows.
    """
    if JIT_IS_OFF:
        return function
    signature = tuple(type_of(example) for example in examples)
    key = (function, signature, brief)
    if key not in _entry_points:
        with event.install_listener("numba:compile", _Announcer(_sources(function)[-1].name)):
            dispatcher = _dispatcher(function, signature, brief)
            dispatcher.compile(signature)
        _entry_points[key] = dispatcher.get_overload(signature)
    return _entry_points[key]


def type_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return numba.types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    if isinstance(value, tuple):
        return numba.types.BaseTuple.from_types([type_of(item) for item in value], type(value))
    return getattr(value, "numba_type", None) or numba.typeof(value)


def _dispatcher(function: Any, signature: tuple[Any, ...], brief: bool) -> Any:
    """Compile under a name that changes with everything that the machine code depends on.

    Numba names a cache file after the function and notices edits to that function's own file alone. One
    signature to a file also keeps processes that fill the cache together from mixing up their entries.
    """
    parts = [f"{part.__module__}.{part.__qualname__}" for part in _parts(function)]
    inputs = (parts, str(signature), brief, numba.config.BOUNDSCHECK, [_digest(f) for f in _sources(function)])
    twin = types.FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    twin.__qualname__ = f"{function.__name__}_{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}"
    jit = functools.partial(numba.njit, twin, nogil=not brief, **OPTIONS)
    try:
        return jit(cache=True)
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return jit(cache=False)


def _parts(function: Any) -> list[Any]:
    """The function, and the game's kernels that it closes over."""
    return [function, *(cell.cell_contents for cell in function.__closure__ or ())]


def _sources(function: Callable[..., Any]) -> list[Path]:
    """The folders whose code can end up in `function`: this one, then the game's."""
    folders = [Path(__file__).parent, *(Path(inspect.getfile(part)).parent for part in _parts(function))]
    return list(dict.fromkeys(folders))


@functools.cache
def _digest(folder: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).hexdigest()


class _Announcer(event.Listener):
    """Tells a person at a terminal why the first step is slow, once for each game."""

    announced: set[str] = {"kernels"}  # noqa: RUF012 - the engine's own helpers compile in a moment

    def __init__(self, package: str) -> None:
        self.package = package

    def on_start(self, event: Any) -> None:
        if self.package not in self.announced and sys.stderr is not None and sys.stderr.isatty():
            self.announced.add(self.package)
            print(f"Compiling {self.package}; later runs start at once.", file=sys.stderr, flush=True)

    def on_end(self, event: Any) -> None:
        pass
