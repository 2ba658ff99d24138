"""Small operations that are emitted as processor instructions, in place."""

import platform
import threading
from collections.abc import Callable
from typing import Any

from numba import types

from playfield._engine.layout import Array
from playfield._engine.numba_internals import private_api

with private_api():
    from llvmlite import ir
    from numba.core.cgutils import (
        for_range,
        get_item_pointer,
        get_or_insert_function,
        loop_nest,
        unpack_tuple,
        voidptr_t,
    )
    from numba.extending import lower_builtin, type_callable
    from numba.np.arrayobj import store_item


# Two operations that nearly every kernel uses. As Python functions they would be compiled anew for each type.


def fill(array: Array, value: Any) -> None:
    """Set every element of a contiguous array. Compiled, this is several times faster than `array[:] = value`."""
    array.fill(value)


def wide(number: Any) -> int:
    """A small stored integer as a full one. Arithmetic on it then neither wraps nor turns unsigned."""
    return int(number)


@type_callable(fill)
def _type_fill(context: Any) -> Any:
    return lambda array, value: types.none if array.mutable and context.can_convert(value, array.dtype) else None


@lower_builtin(fill, types.Array, types.Any)
def _compiled_fill(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, arguments[0])
    value = context.cast(builder, arguments[1], signature.args[1], kind.dtype)
    if kind.is_contig:
        with for_range(builder, array.nitems) as loop:
            store_item(context, builder, kind, value, builder.gep(array.data, [loop.index], inbounds=True))
    else:
        with loop_nest(builder, unpack_tuple(builder, array.shape), array.nitems.type) as indices:
            store_item(context, builder, kind, value, get_item_pointer(context, builder, kind, array, indices))
    return context.get_dummy_value()


@type_callable(wide)
def _type_wide(context: Any) -> Any:
    return lambda number: types.int64


@lower_builtin(wide, types.Any)
def _compiled_wide(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.cast(builder, arguments[0], signature.args[0], types.int64)


# For threads. The atomic operations take a C-contiguous int64 array, and all threads see them in one order.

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
    builder.call(get_or_insert_function(builder.module, kind, name), arguments)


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
    _call(builder, "llvm.prefetch.p0", builder.bitcast(address, voidptr_t), to_write, keep_near, data)
