"""Processor instructions that Numba does not offer. Each has a plain Python form and a compiled form.

The atomic ones take a C-contiguous int64 array and an index, and all threads see them in one order.
"""

import platform
import threading
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from playfield.layout import Array

_lock = threading.Lock()


def load(cells: Array, index: int) -> int:
    return cells.item(index)


def store(cells: Array, index: int, value: int) -> None:
    cells[index] = value


def raise_to(cells: Array, index: int, value: int) -> int:
    """Make the cell at least `value`, and return what it held."""
    with _lock:
        before = cells.item(index)
        cells[index] = max(before, value)
    return before


def relax() -> None:
    """Tell the processor that this loop only waits."""


def prefetch(array: Array, index: int) -> None:
    """Start to bring an element into the cache, to be written."""


def _compiles(function: Callable[..., Any], typer: Callable[..., Any]) -> Any:
    """Register `emit(builder, address of the element, *values)` as the compiled form of `function`."""

    def register(emit: Callable[..., Any]) -> None:
        @lower_builtin(function, types.VarArg(types.Any))
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            given = zip(arguments[1:], signature.args[1:], strict=True)
            values = [context.cast(builder, value, kind, types.int64) for value, kind in given]
            if values:
                data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
                values[0] = builder.gep(data, values[:1])
            result = emit(builder, *values)
            return context.get_dummy_value() if result is None else result

        type_callable(function)(lambda context: typer)

    return register


def _call(builder: Any, name: str, *arguments: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@_compiles(load, lambda cells, index: types.int64)
def _load(builder: Any, address: Any) -> Any:
    return builder.load_atomic(address, "seq_cst", 8)


@_compiles(store, lambda cells, index, value: types.none)
def _store(builder: Any, address: Any, value: Any) -> None:
    builder.store_atomic(value, address, "seq_cst", 8)


@_compiles(raise_to, lambda cells, index, value: types.int64)
def _raise_to(builder: Any, address: Any, value: Any) -> Any:
    return builder.atomic_rmw("max", address, value, "seq_cst")


@_compiles(relax, lambda: types.none)
def _relax(builder: Any) -> None:
    if platform.machine().lower() in ("x86_64", "amd64"):
        _call(builder, "llvm.x86.sse2.pause")


@_compiles(prefetch, lambda array, index: types.none)
def _prefetch(builder: Any, address: Any) -> None:
    to_write, keep_near, data = map(ir.IntType(32), (1, 3, 1))
    _call(builder, "llvm.prefetch.p0", builder.bitcast(address, cgutils.voidptr_t), to_write, keep_near, data)
