"""Every use of Numba's and llvmlite's private APIs. `pyproject.toml` caps both at the versions that were tested.

Each operation here has a plain Python form, which runs under `NUMBA_DISABLE_JIT=1`, and a compiled form.
"""

import contextlib
import platform
import threading
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import numba
import numpy as np
from numba import types

from playfield._engine.cache_file import CacheFile
from playfield._engine.layout import Array
from playfield._util.extras import UnsupportedVersion

SUPPORTED = "numba>=0.62,<0.69", "llvmlite>=0.45,<0.51"


@contextlib.contextmanager
def _private_api() -> Iterator[None]:
    try:
        yield
    except (ImportError, AttributeError) as error:
        installed = f"Numba {version('numba')} with llvmlite {version('llvmlite')}"
        wanted = " ".join(f'"{each}"' for each in SUPPORTED)
        raise UnsupportedVersion(
            f"{installed} lacks a part that Playfield needs ({error}): pip install {wanted}"
        ) from error


with _private_api():
    from llvmlite import ir
    from numba.core.caching import FunctionCache
    from numba.core.cgutils import (
        for_range,
        get_item_pointer,
        get_or_insert_function,
        loop_nest,
        pointer_add,
        unpack_tuple,
        voidptr_t,
    )
    from numba.core.codegen import JITCodeLibrary
    from numba.core.compiler import Compiler
    from numba.core.cpu import CPUTargetOptions
    from numba.core.event import Listener, install_listener
    from numba.core.serialize import dumps
    from numba.extending import NativeValue, intrinsic, lower_builtin, models, register_model, type_callable, unbox
    from numba.np.arrayobj import populate_array, store_item

    # Without Numba's runtime a kernel cannot allocate, and in return arrays carry no reference counts: passing a
    # state around costs nothing, and threads do not contend.
    OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    for _option in OPTIONS:
        getattr(CPUTargetOptions, _option)
    for _step in ("_optimize_functions", "_optimize_final_module", "_finalize_final_module"):
        getattr(JITCodeLibrary, _step)

T = TypeVar("T")


# Compiling, and the cache


def machine_code(
    function: Callable[..., Any], signature: tuple[Any, ...], nogil: bool, on_compile: Callable[[], None]
) -> Callable[..., Any]:
    """The bare entry point, which looks at none of its arguments. The function's name must stand for all its inputs."""
    dispatcher = numba.njit(function, nogil=nogil, **OPTIONS)
    with _private_api(), contextlib.suppress(RuntimeError):  # With no writable folder, each process compiles.
        dispatcher._cache = _Cache(function)
    with install_listener("numba:compile", _CompileListener(on_compile)):
        dispatcher.compile(signature)
    with _private_api():
        (result,) = dispatcher.overloads.values()  # A class of the main script comes back from the cache as a copy.
        return result.entry_point


class _LinkedLibrary(JITCodeLibrary):
    """Code that only its callers run. Numba would optimise it and make machine code of it, and again in each caller."""

    def _optimize_functions(self, module: Any) -> None:
        """Numba would set up its passes for each declaration too."""
        defined = SimpleNamespace(functions=[each for each in module.functions if not each.is_declaration])
        module.data_layout = self._codegen._data_layout
        super()._optimize_functions(defined)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda name, environment: None) if self._finalized else self._codegen


class KernelCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkedLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _Cache(FunctionCache):
    """Numba would run a damaged file's machine code, and fail on a full disk."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = CacheFile(Path(self.cache_path, self._impl.filename_base), dumps)

    def _index_key(self, signature: Any, codegen: Any) -> str:
        return repr((numba.__version__, codegen.magic_tuple()))

    def save_overload(self, signature: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, data)


class _CompileListener(Listener):
    def __init__(self, callback: Callable[[], None]) -> None:
        self._callback = callback

    def on_start(self, event: Any) -> None:
        self._callback()

    def on_end(self, event: Any) -> None:
        pass


# One game out of a batch


def row(batch: T, index: int) -> T:
    """Row `index` of an array, or of every array in a named tuple, as a view: one game out of a batch."""
    rows: Any = batch
    return rows[index] if isinstance(rows, np.ndarray) else rows._make([array[index] for array in rows])


@type_callable(row)
def _type_row(context: Any) -> Any:
    return lambda batch, index: _row_type(batch)


@lower_builtin(row, types.Any, types.Integer)
def _compiled_row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return _emit_row(context, builder, signature.args[0], arguments[0], index)


def _row_type(batch: Any) -> Any:
    if isinstance(batch, types.BaseNamedTuple):
        return types.BaseTuple.from_types([_row_type(array) for array in batch], batch.instance_class)
    if batch.ndim > 1:
        return types.Array(batch.dtype, batch.ndim - 1, "C", readonly=not batch.mutable)
    if isinstance(batch.dtype, types.Record):
        return batch.dtype
    raise TypeError("a row of plain numbers cannot be written to: use a record, or the shape (1,)")


def _emit_row(context: Any, builder: Any, batch: Any, value: Any, index: Any) -> Any:
    result = _row_type(batch)
    if isinstance(batch, types.BaseNamedTuple):
        arrays = zip(batch, unpack_tuple(builder, value), strict=True)
        return context.make_tuple(builder, result, [_emit_row(context, builder, *array, index) for array in arrays])
    source = context.make_array(batch)(context, builder, value)
    shape, strides = unpack_tuple(builder, source.shape), unpack_tuple(builder, source.strides)
    data = pointer_add(builder, source.data, builder.mul(index, strides[0]))
    if batch.ndim == 1:
        return builder.bitcast(data, context.get_value_type(result))
    view = context.make_array(result)(context, builder)
    populate_array(view, data=data, shape=shape[1:], strides=strides[1:], itemsize=source.itemsize, meminfo=None)
    return view._getvalue()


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


# Arguments that never change, converted to their machine form once. Numba would convert each array on every call.

PACKED_BYTES = 8192  # An array takes about 70.


class Packed(bytes):
    """The machine form of `value`: a tuple of numbers and arrays, which it keeps alive. A kernel calls `unpacked`."""

    value: Any
    numba_type: types.Type


class PackedType(types.Opaque):
    def __init__(self, inner: Any) -> None:
        self.inner = inner
        super().__init__(f"Packed({inner})")


register_model(PackedType)(models.OpaqueModel)


def unpacked(argument: Packed) -> Any:
    return argument.value


def pack_into(memory: Array, value: Any) -> None:
    _write(memory, value)


@unbox(PackedType)
def _address_of(kind: Any, argument: Any, c: Any) -> Any:
    return NativeValue(c.pyapi.bytes_as_string(argument))


@intrinsic
def _write(typing: Any, memory: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if context.get_abi_sizeof(arguments[1].type) > PACKED_BYTES:
            raise TypeError(f"the state and the rules have too many arrays for {PACKED_BYTES} bytes")
        data = context.make_array(memory)(context, builder, arguments[0]).data
        builder.store(arguments[1], builder.bitcast(data, arguments[1].type.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(memory, value), emit


@type_callable(unpacked)
def _type_unpacked(context: Any) -> Any:
    return lambda argument: argument.inner


@lower_builtin(unpacked, PackedType)
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = context.get_value_type(signature.return_type)
    return builder.load(builder.bitcast(arguments[0], kind.as_pointer()), align=1)


# Processor instructions. The atomic ones take a C-contiguous int64 array, and all threads see them in one order.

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
