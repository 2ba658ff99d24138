"""One game out of a batch, and the packed arguments that it is read from."""

import functools
import hashlib
from typing import Any, TypeVar

import numpy as np
from numba import types

from playfield._engine.numba_internals import WORD, private_api

with private_api():
    from llvmlite import ir
    from numba.core.cgutils import make_anonymous_struct, pointer_add, unpack_tuple, voidptr_t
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
    from numba.np.numpy_support import as_dtype

T = TypeVar("T")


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


def viewed(array: Any, dtype: Any) -> Any:
    """A contiguous array's memory as one row of `dtype`. NumPy's `view` and `reshape` are slow to compile."""
    return array.reshape(-1).view(dtype)


@type_callable(viewed)
def _type_viewed(context: Any) -> Any:
    return lambda array, dtype: array.copy(dtype=dtype.dtype, ndim=1) if array.is_c_contig else None


@lower_builtin(viewed, types.Array, types.Any)
def _compiled_view(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    old, new = signature.args[0], signature.return_type
    array, size = context.make_array(old)(context, builder, arguments[0]), _item_size(new)
    count = builder.udiv(builder.mul(array.nitems, _item_size(old)), size)
    return _emit_array(context, builder, new, array.data, [count], [size])


def _item_size(kind: Any) -> Any:
    return WORD(kind.dtype.size if isinstance(kind.dtype, types.Record) else as_dtype(kind.dtype).itemsize)


def _emit_array(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any], strides: list[Any]) -> Any:
    """In far fewer instructions than Numba's `populate_array`."""
    model, array = context.data_model_manager[kind], ir.Constant(context.get_value_type(kind), None)
    members = {
        "nitems": functools.reduce(builder.mul, shape),
        "itemsize": _item_size(kind),
        "data": builder.bitcast(data, context.get_data_type(kind.dtype).as_pointer()),
    }
    for name, value in members.items():
        array = builder.insert_value(array, value, model.get_field_position(name))
    for name, values in ("shape", shape), ("strides", strides):
        for axis, value in enumerate(values):
            array = builder.insert_value(array, value, [model.get_field_position(name), axis])
    return array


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
        self.address = ir.ArrayType(WORD, _word_count(kind.inner)).as_pointer()
        super().__init__(manager, kind, ir.LiteralStructType([self.address, WORD]))

    def get_argument_type(self) -> Any:
        return self.address, WORD

    def as_argument(self, builder: Any, value: Any) -> Any:
        return builder.extract_value(value, 0), builder.extract_value(value, 1)

    def from_argument(self, builder: Any, value: Any) -> Any:
        return make_anonymous_struct(builder, value)


def _reference(context: Any, builder: Any, kind: PackedType, address: Any, index: Any) -> Any:
    return make_anonymous_struct(builder, [builder.bitcast(address, context.data_model_manager[kind].address), index])


@unbox(PackedType)
def _address_of(kind: PackedType, argument: Any, c: Any) -> Any:
    return NativeValue(_reference(c.context, c.builder, kind, c.pyapi.bytes_as_string(argument), WORD(0)))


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
        return builder.gep(words, [WORD(0), WORD(first + offset)], inbounds=True)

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
