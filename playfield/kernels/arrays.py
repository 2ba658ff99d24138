"""Operations for kernels, which cannot allocate. Each has a NumPy form and a compiled form."""

from typing import Any, TypeVar

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, overload, type_callable
from numba.np.arrayobj import populate_array

from playfield.kernels.jit import OPTIONS
from playfield.layout import Array

T = TypeVar("T")


def fill(array: Array, value: Any) -> None:
    """Set every element of a contiguous array. Compiled, this is several times faster than `array[:] = value`."""
    array.fill(value)


def wide(number: Any) -> int:
    """A small stored integer as a full one. Arithmetic on it then neither wraps nor turns unsigned."""
    return int(number)


def row(batch: T, index: int) -> T:
    """Row `index` of an array, or of every array in a named tuple, as a view: one game out of a batch."""
    rows: Any = batch
    return rows[index] if isinstance(rows, np.ndarray) else rows._make([array[index] for array in rows])


@overload(fill, jit_options={"forceinline": True, **OPTIONS}, strict=False)
def _compiled_fill(array: Any, value: Any) -> Any:
    def loop(array: Any, value: Any) -> None:
        flat = array.flat
        for i in range(array.size):
            flat[i] = value

    return loop


@overload(wide, jit_options={"forceinline": True, **OPTIONS}, strict=False)
def _compiled_wide(number: Any) -> Any:
    return lambda number: np.int64(number)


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
        return types.Array(batch.dtype, batch.ndim - 1, "C")
    if isinstance(batch.dtype, types.Record):
        return batch.dtype
    raise TypeError("a row of plain numbers cannot be written to: use a record, or the shape (1,)")


def _emit_row(context: Any, builder: Any, batch: Any, value: Any, index: Any) -> Any:
    result = _row_type(batch)
    if isinstance(batch, types.BaseNamedTuple):
        arrays = zip(batch, cgutils.unpack_tuple(builder, value), strict=True)
        return context.make_tuple(builder, result, [_emit_row(context, builder, *array, index) for array in arrays])
    source = context.make_array(batch)(context, builder, value)
    shape, strides = cgutils.unpack_tuple(builder, source.shape), cgutils.unpack_tuple(builder, source.strides)
    data = cgutils.pointer_add(builder, source.data, builder.mul(index, strides[0]))
    if batch.ndim == 1:
        return builder.bitcast(data, context.get_value_type(result))
    view = context.make_array(result)(context, builder)
    populate_array(view, data=data, shape=shape[1:], strides=strides[1:], itemsize=source.itemsize, meminfo=None)
    return view._getvalue()
