"""Turn plain Python rules into machine code, and keep that code on disk."""

import functools
import hashlib
import sys
import types
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numba
import numpy as np
from numba.extending import register_jitable

from playfield._engine.numba_internals.compiling import OPTIONS, KernelCompiler, machine_code
from playfield._engine.numba_internals.views import Packed, PackedType, words_of
from playfield._engine.signatures import argument_check, classes_in, type_of
from playfield._engine.sources import digest, packages_behind, parts_of

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R")
Kernel = Callable[..., Any]  # a function that is marked with `kernel` or `inline`

JIT_IS_OFF: bool = numba.config.DISABLE_JIT

_entry_points: dict[tuple[Any, ...], Kernel] = {}
_announced: set[str] = set()


def kernel(function: F) -> F:
    """Let compiled code call `function`. Called from Python, it stays plain Python."""
    register_jitable(pipeline_class=KernelCompiler, **OPTIONS)(_named_after_its_parts(function))
    return function


def inline(function: F) -> F:
    """Like `kernel`, for a small function on a hot path: it is always merged into its caller."""
    register_jitable(forceinline=True, pipeline_class=KernelCompiler, **OPTIONS)(_named_after_its_parts(function))
    return function


def _named_after_its_parts(function: Any) -> Any:
    """Machine code is linked by name, so closures of one function over other kernels need names of their own."""
    if parts := parts_of(function)[1:]:
        names = repr([(part.__module__, part.__qualname__) for part in parts])
        function.__qualname__ += "_" + hashlib.sha256(names.encode()).hexdigest()[:8]
    return function


class CompiledFunction(Generic[R]):
    """The machine code that `compiled` returns. It raises TypeError unless each argument is of its example's type.

    `unchecked` is the same code without that check, for a hot path whose arguments are always made in the same way.
    """

    def __init__(self, name: str, unchecked: Callable[..., R], examples: tuple[Any, ...]) -> None:
        self.unchecked = unchecked
        self._check = argument_check(name, examples)

    def __call__(self, *arguments: Any) -> R:
        self._check(arguments)
        return self.unchecked(*arguments)


def compiled(function: Callable[..., R], *examples: Any, brief: bool = False) -> CompiledFunction[R]:
    """Return `function` as machine code for arguments of the types of `examples`: numbers, records, arrays and tuples.

    It releases the GIL, unless it is `brief`: taking the GIL back from another thread costs tens of microseconds.
    """
    if not isinstance(function, types.FunctionType):
        raise TypeError(f"compiled() takes a plain Python function, not {function!r:.80}")
    if len(examples) != (count := function.__code__.co_argcount):
        raise TypeError(
            f"{function.__name__} takes {count} arguments, so it needs {count} examples, not {len(examples)}"
        )
    signature = tuple(type_of(example, strided=True) for example in examples)
    return CompiledFunction(function.__name__, _entry_point(function, signature, brief), examples)


def compiled_loop(function: Kernel, *examples: Any, brief: bool = False) -> Kernel:
    """For the engine's own loops: no checks, and an array with gaps between its rows is only ever given to `row`."""
    return _entry_point(function, tuple(map(type_of, examples)), brief)


def is_compiled(function: Kernel, *examples: Any) -> bool:
    """Whether `compiled_loop` would return at once."""
    try:
        _entry_point(function, tuple(map(type_of, examples)), False, on_compile=_refuse)
    except _NotCompiledError:
        return False
    return True


def packed(value: Any) -> Packed:
    result = Packed(np.array(words_of(value), np.int64))
    result.value, result.numba_type = value, PackedType(type_of(value))
    return result


def _announce(packages: list[str]) -> None:
    """Tell a person at a terminal why the first step is slow. The engine's own helpers compile in a moment."""
    if packages and packages[0] not in _announced and sys.stderr is not None and sys.stderr.isatty():
        _announced.add(packages[0])
        print(f"Compiling {packages[0]}; later runs start at once.", file=sys.stderr, flush=True)


class _NotCompiledError(Exception):
    pass


def _refuse(packages: list[str]) -> None:
    raise _NotCompiledError


def _entry_point(
    function: Any, signature: tuple[Any, ...], brief: bool, on_compile: Callable[[list[str]], None] = _announce
) -> Kernel:
    """Compile under a name that changes with everything that the machine code depends on.

    Numba names a cache file after the function and notices edits to that function's own file alone.
    """
    if JIT_IS_OFF:
        return function
    key = (function, signature, brief)
    if key not in _entry_points:
        packages = packages_behind(function)
        parts = [f"{part.__module__}.{part.__qualname__}" for part in parts_of(function)]
        kinds = [*map(str, signature), *classes_in(signature)]
        options = numba.config.BOUNDSCHECK, int(numba.config.OPT)
        inputs = (parts, kinds, brief, options, digest("playfield"), *map(digest, packages))
        twin = types.FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
        twin.__qualname__ = f"{function.__name__}_{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}"
        _entry_points[key] = machine_code(twin, signature, not brief, functools.partial(on_compile, packages))
    return _entry_points[key]
