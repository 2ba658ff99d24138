"""Every use of Numba's and llvmlite's private APIs. `pyproject.toml` caps both at the versions that were tested.

Each operation here has a plain Python form, which runs under `NUMBA_DISABLE_JIT=1`, and a compiled form.
"""

import contextlib
import functools
import gc
import hashlib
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
    from llvmlite import binding, ir
    from numba.core.caching import FunctionCache
    from numba.core.cgutils import (
        for_range,
        get_item_pointer,
        get_or_insert_function,
        loop_nest,
        make_anonymous_struct,
        pointer_add,
        unpack_tuple,
        voidptr_t,
    )
    from numba.core.codegen import JITCodeLibrary
    from numba.core.compiler import Compiler
    from numba.core.cpu import CPUTargetOptions
    from numba.core.event import Listener, install_listener
    from numba.core.serialize import dumps
    from numba.core.typing.templates import AttributeTemplate, infer_getattr
    from numba.extending import (
        NativeValue,
        lower_builtin,
        lower_getattr_generic,
        models,
        register_model,
        type_callable,
        unbox,
    )
    from numba.np.arrayobj import store_item
    from numba.np.numpy_support import as_dtype

    # Without Numba's runtime a kernel cannot allocate, and in return arrays carry no reference counts: passing a
    # state around costs nothing, and threads do not contend.
    OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    for _option in OPTIONS:
        getattr(CPUTargetOptions, _option)
    for _step in ("_optimize_functions", "_optimize_final_module", "_get_module_for_linking"):
        getattr(JITCodeLibrary, _step)

T = TypeVar("T")
_WORD = ir.IntType(64)


# Compiling, and the cache


def machine_code(
    function: Callable[..., Any], signature: tuple[Any, ...], nogil: bool, on_compile: Callable[[], None]
) -> Callable[..., Any]:
    """The bare entry point, which looks at none of its arguments. The function's name must stand for all its inputs."""
    dispatcher = numba.njit(function, nogil=nogil, pipeline_class=_EntryCompiler, **OPTIONS)
    with _private_api(), contextlib.suppress(RuntimeError):  # With no writable folder, each process compiles.
        dispatcher._cache = _Cache(function)
    with install_listener("numba:compile", _CompileListener(on_compile)), _without_collection():
        dispatcher.compile(signature)
    with _private_api():
        (result,) = dispatcher.overloads.values()  # A class of the main script comes back from the cache as a copy.
        return result.entry_point


@contextlib.contextmanager
def _without_collection() -> Iterator[None]:
    """The compiler makes millions of objects that live on, and the cycle collector would walk them again and again."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


class _Library(JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        """A `Packed` can be read at any time, so reads of it can move out of loops."""
        for argument in (argument for function in module.functions for argument in function.args):
            words = getattr(argument.type, "pointee", None)
            if isinstance(words, ir.ArrayType) and words.element == _WORD:
                argument.attributes.dereferenceable = 8 * words.count
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """The whole loop is optimised once, with all its kernels."""
        module.data_layout = self._codegen._data_layout


class _EntryLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Numba would optimise it twice, to remove reference counts that we do not have."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _KernelLibrary(_Library):
    """Code that only its callers run. Numba would link, optimise and translate it, and again in each caller."""

    _shared_module: Any

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """With all that it calls."""
        if self._shared_module is None:
            module, reached = self._final_module.clone(), list(dict.fromkeys(self._linking_libraries))
            for library in reached:
                if isinstance(library, _KernelLibrary):
                    module.link_in(library._final_module, preserve=True)
                    reached += [each for each in dict.fromkeys(library._linking_libraries) if each not in reached]
            for library in reached:
                if not isinstance(library, _KernelLibrary):
                    module.link_in(library._get_module_for_linking(), preserve=True)
            for function in module.functions:
                if not function.is_declaration and function.linkage == binding.Linkage.external:
                    function.linkage = "linkonce_odr"
            self._shared_module = module
        return self._shared_module

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda name, environment: None) if self._finalized else self._codegen


class KernelCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _EntryCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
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
    if isinstance(batch, PackedType):
        return PackedType(batch.inner, is_row=True)
    if isinstance(batch, types.BaseNamedTuple):
        return types.BaseTuple.from_types([_row_type(array) for array in batch], batch.instance_class)
    if batch.ndim > 1:
        return types.Array(batch.dtype, batch.ndim - 1, "C", readonly=not batch.mutable)
    if isinstance(batch.dtype, types.Record):
        return batch.dtype
    raise TypeError("a row of plain numbers cannot be written to: use a record, or the shape (1,)")


def _emit_row(context: Any, builder: Any, batch: Any, value: Any, index: Any) -> Any:
    result = _row_type(batch)
    if isinstance(batch, PackedType):
        return builder.insert_value(value, index, 1)
    if isinstance(batch, types.BaseNamedTuple):
        arrays = zip(batch, unpack_tuple(builder, value), strict=True)
        return context.make_tuple(builder, result, [_emit_row(context, builder, *array, index) for array in arrays])
    source = context.make_array(batch)(context, builder, value)
    shape, strides = unpack_tuple(builder, source.shape), unpack_tuple(builder, source.strides)
    data = pointer_add(builder, source.data, builder.mul(index, strides[0]))
    if batch.ndim == 1:
        return builder.bitcast(data, context.get_value_type(result))
    return _emit_array(context, builder, result, data, shape[1:], strides[1:])


def _emit_array(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any], strides: list[Any]) -> Any:
    """In far fewer instructions than Numba's `populate_array`."""
    model, array = context.data_model_manager[kind], ir.Constant(context.get_value_type(kind), None)
    members = {
        "nitems": functools.reduce(builder.mul, shape),
        "itemsize": _WORD(kind.dtype.size if isinstance(kind.dtype, types.Record) else as_dtype(kind.dtype).itemsize),
        "data": builder.bitcast(data, context.get_data_type(kind.dtype).as_pointer()),
    }
    for name, value in members.items():
        array = builder.insert_value(array, value, model.get_field_position(name))
    for name, values in ("shape", shape), ("strides", strides):
        for axis, value in enumerate(values):
            array = builder.insert_value(array, value, [model.get_field_position(name), axis])
    return array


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


# Arguments that never change, as a table of their addresses and shapes. Numba would convert each array on every call
# from Python, and copy all the arrays of a state on every call of a kernel: most of the time that compiling takes.


class Packed(bytes):
    """The machine form of `value`: nested tuples of integers and arrays, which it keeps alive. See `unpacked`."""

    value: Any
    numba_type: types.Type


def words_of(value: Any) -> list[int]:
    """For an array its address, shape and strides."""
    if isinstance(value, np.ndarray):
        return [value.ctypes.data, *value.shape, *value.strides]
    return [word for item in value for word in words_of(item)] if isinstance(value, tuple) else [int(value)]


def unpacked(argument: Packed) -> Any:
    """Compiled, each named tuple in it is a reference: its fields can be read by name, and `row` takes one game's."""
    return argument.value


def _word_count(kind: Any) -> int:
    if isinstance(kind, types.BaseTuple):
        return sum(map(_word_count, kind))
    return 1 + 2 * kind.ndim if isinstance(kind, types.Array) else 1


class PackedType(types.Type):
    """A tuple in a `Packed`. With `is_row`, one row of each of its arrays."""

    def __init__(self, inner: Any, is_row: bool = False) -> None:
        self.inner, self.is_row = inner, is_row
        origin = getattr(inner, "instance_class", tuple)
        digest = hashlib.sha256(f"{origin.__module__}{getattr(inner, 'fields', '')}{inner}".encode()).hexdigest()
        super().__init__(f"{origin.__name__}{'Row' * is_row}_{digest[:16]}")

    @property
    def key(self) -> Any:
        return self.inner, self.is_row

    def type_at(self, place: int) -> Any:
        kind = self.inner[place]
        if isinstance(kind, types.BaseTuple):
            return PackedType(kind, self.is_row)
        return _row_type(kind) if self.is_row else kind


@register_model(PackedType)
class _PackedModel(models.PrimitiveModel):
    """The address of the words, and the row."""

    def __init__(self, manager: Any, kind: PackedType) -> None:
        self.address = ir.ArrayType(_WORD, _word_count(kind.inner)).as_pointer()
        super().__init__(manager, kind, ir.LiteralStructType([self.address, _WORD]))

    def get_argument_type(self) -> Any:
        return self.address, _WORD

    def as_argument(self, builder: Any, value: Any) -> Any:
        return builder.extract_value(value, 0), builder.extract_value(value, 1)

    def from_argument(self, builder: Any, value: Any) -> Any:
        return make_anonymous_struct(builder, value)


def _reference(context: Any, builder: Any, kind: PackedType, address: Any, index: Any) -> Any:
    return make_anonymous_struct(builder, [builder.bitcast(address, context.data_model_manager[kind].address), index])


@unbox(PackedType)
def _address_of(kind: PackedType, argument: Any, c: Any) -> Any:
    return NativeValue(_reference(c.context, c.builder, kind, c.pyapi.bytes_as_string(argument), _WORD(0)))


@type_callable(unpacked)
def _type_unpacked(context: Any) -> Any:
    return lambda argument: types.BaseTuple.from_types([*map(argument.type_at, range(len(argument.inner)))])


@lower_builtin(unpacked, PackedType)
def _compiled_unpacked(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    items = [_emit_item(context, builder, kind, arguments[0], place) for place in range(len(kind.inner))]
    return context.make_tuple(builder, signature.return_type, items)


@infer_getattr
class _PackedFields(AttributeTemplate):
    key = PackedType

    def generic_resolve(self, kind: PackedType, name: str) -> Any:
        return kind.type_at(kind.inner.fields.index(name)) if name in kind.inner.fields else None


@lower_getattr_generic(PackedType)
def _compiled_field(context: Any, builder: Any, kind: PackedType, value: Any, name: str) -> Any:
    return _emit_item(context, builder, kind, value, kind.inner.fields.index(name))


def _emit_item(context: Any, builder: Any, packed: PackedType, value: Any, place: int) -> Any:
    kind, result, first = packed.inner[place], packed.type_at(place), sum(map(_word_count, packed.inner.types[:place]))
    words, index = builder.extract_value(value, 0), builder.extract_value(value, 1)

    def address(offset: int) -> Any:
        return builder.gep(words, [_WORD(0), _WORD(first + offset)], inbounds=True)

    def word(pointer: Any) -> Any:
        loaded = builder.load(pointer, align=1)
        loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
        return loaded

    if isinstance(result, PackedType):
        return _reference(context, builder, result, address(0), index)
    if not isinstance(kind, types.Array):
        return context.cast(builder, word(address(0)), types.int64, kind)
    data = word(builder.bitcast(address(0), voidptr_t.as_pointer()))
    if packed.is_row:
        data = builder.gep(data, [builder.mul(index, word(address(1 + kind.ndim)))])
    if isinstance(result, types.Record):
        return builder.bitcast(data, context.get_value_type(result))
    axes = range(kind.ndim - result.ndim, kind.ndim)
    shape, strides = ([word(address(start + axis)) for axis in axes] for start in (1, 1 + kind.ndim))
    return _emit_array(context, builder, result, data, shape, strides)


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
