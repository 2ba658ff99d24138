"""Arguments that never change, converted to their machine form once. Numba would convert each array on every call."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import NativeValue, intrinsic, lower_builtin, models, register_model, type_callable, unbox

from playfield.kernels.jit import JIT_IS_OFF, compiled, type_of
from playfield.layout import Array

_ROOM = 8192  # bytes; an array takes about 70


class Packed(bytes):
    """The machine form of `value`: a tuple of numbers and arrays, which it keeps alive. A kernel calls `unpacked`."""

    value: Any
    numba_type: types.Type


def packed(value: Any) -> Packed:
    memory = np.zeros(_ROOM, np.uint8)
    if not JIT_IS_OFF:
        compiled(_pack, memory, value)(memory, value)
    result = Packed(memory)
    result.value, result.numba_type = value, _PackedType(type_of(value))
    return result


def unpacked(argument: Packed) -> Any:
    return argument.value


def _pack(memory: Array, value: Any) -> None:
    _write(memory, value)


class _PackedType(types.Opaque):
    def __init__(self, inner: Any) -> None:
        self.inner = inner
        super().__init__(f"Packed({inner})")


register_model(_PackedType)(models.OpaqueModel)


@unbox(_PackedType)
def _address_of(kind: Any, argument: Any, c: Any) -> Any:
    return NativeValue(c.pyapi.bytes_as_string(argument))


@intrinsic
def _write(typing: Any, memory: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if context.get_abi_sizeof(arguments[1].type) > _ROOM:
            raise TypeError(f"the state and the rules have too many arrays for {_ROOM} bytes")
        data = context.make_array(memory)(context, builder, arguments[0]).data
        builder.store(arguments[1], builder.bitcast(data, arguments[1].type.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(memory, value), emit


@type_callable(unpacked)
def _type_unpacked(context: Any) -> Any:
    return lambda argument: argument.inner


@lower_builtin(unpacked, _PackedType)
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = context.get_value_type(signature.return_type)
    return builder.load(builder.bitcast(arguments[0], kind.as_pointer()), align=1)
