"""The memory and the C functions of a Cython library, for compiled and for plain Python alike."""

import ctypes
import functools
import gc
import math
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from playfield.kernels import Array, Record, record

_NUMBERS = {"bint": "i4", "int": "i4", "char": "i1", "double": "f8", "cython.double": "f8"}
_NUMBERS |= {f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
_ADDRESS = np.dtype(np.intp)
_AXES = (_ADDRESS, (8,))
_VIEW = record(owner=_ADDRESS, address=_ADDRESS, lengths=_AXES, steps=_AXES, suboffsets=_AXES)  # a typed memoryview
_ATTRIBUTES = re.compile(r" {4}cdef (?:readonly |public )?([\w.]+)((?:\[.*?\])*) +([\w, ]+)")
_METHOD = re.compile(r" {4}cp?def .*?(\w+)\(self")


class CythonClass(NamedTuple):
    dtype: np.dtype[Any]  # An object is there as its address, and a memoryview as the address of its data.
    objects: list[str]  # the attributes that are objects, text aside
    runs: list[tuple[int, int]]  # where the bytes that hold only numbers start and end
    methods: list[str]  # in the order of the table at `vtable`


@functools.cache
def cython_class(kind: Any, folder: Path) -> CythonClass:
    """The layout of a `cdef class`, from its `.pxd` file under `folder`, as `cimport` would read it."""
    text = folder.joinpath(*kind.__module__.split(".")).with_suffix(".pxd").read_text("utf-8")
    body = re.findall(rf"^cdef class {kind.__name__}\b.*((?:\n(?: .*)?)*)", re.sub("#.*", "", text), re.MULTILINE)[0]
    methods, objects, runs = _METHOD.findall(body), [], []
    fields: dict[str, Any] = {"vtable": (_ADDRESS, object.__basicsize__)} if methods else {}
    end = object.__basicsize__ + _ADDRESS.itemsize * len(fields)
    if kind.__base__ is not object:
        base = cython_class(kind.__base__, folder)
        fields, objects, runs, end = dict(base.dtype.fields or {}), [*base.objects], [*base.runs], base.dtype.itemsize
    for found in filter(None, (_ATTRIBUTES.fullmatch(line.rstrip()) for line in body.splitlines())):
        is_view = ":" in found[2]
        dtype: np.dtype[Any] = _ADDRESS
        if is_number := found[1] in _NUMBERS and not is_view:
            lengths = [int(each, 0) for each in re.findall(r"\w+", found[2])]
            dtype = np.dtype((_NUMBERS[found[1]], (math.prod(lengths),) if lengths else ()))
        for name in re.findall(r"\w+", found[3]):
            before, start = end, _rounded_up(end, dtype.alignment)
            fields[name] = dtype, start + _ADDRESS.itemsize * is_view
            end = start + (_VIEW.itemsize if is_view else dtype.itemsize)
            if is_number:
                runs.append((runs.pop()[0] if runs and runs[-1][1] == before else start, end))
            elif not is_view and found[1] != "str":
                objects.append(name)
    if _rounded_up(end, _ADDRESS.itemsize) != kind.__basicsize__:
        raise ImportError(f"{kind.__module__}.{kind.__name__} is not laid out as its .pxd file says")
    formats, offsets = zip(*fields.values(), strict=True)
    plan = {"names": [*fields], "formats": formats, "offsets": offsets, "itemsize": kind.__basicsize__}
    return CythonClass(np.dtype((np.record, plan)), objects, runs, methods)


def point_view(owner: Any, dtype: Any, name: str, data: Array) -> None:
    """Let a memoryview of bytes, which its object has not set, stand for `data`. The caller keeps `data` alive."""
    view = struct_at(id(owner) + dtype.fields[name][1] - _ADDRESS.itemsize, _VIEW)
    view.address, view.lengths[0], view.steps[0] = data.ctypes.data, len(data), 1


def _rounded_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def objects_in(owner: Any, layout: CythonClass) -> dict[str, Any]:
    """The values of `layout.objects`. The garbage collector must find each where the layout puts it."""
    fields, known = struct_at(id(owner), layout.dtype), {id(each): each for each in gc.get_referents(owner)}
    if not all(int(fields[name]) in known for name in layout.objects):
        raise ImportError(f"{type(owner).__name__} is not laid out as its .pxd file says")
    return {name: known[int(fields[name])] for name in layout.objects}


def struct_at(address: int, dtype: np.dtype[Any]) -> Record:
    """The record that lies at this address. Nothing keeps it alive."""
    return np.frombuffer(memoryview((ctypes.c_char * dtype.itemsize).from_address(int(address))), dtype)[0]


def call(function: int, target: int, number: int) -> int:
    """Call the C function `uint8_t (void *, uint32_t)` without the GIL. It may also take a shorter number, or none."""
    return _c_function(int(function))(int(target), int(number))


_c_function = functools.cache(ctypes.CFUNCTYPE(ctypes.c_uint8, ctypes.c_void_p, ctypes.c_uint32))
type_callable(struct_at)(lambda context: lambda address, dtype: dtype.dtype)
type_callable(call)(lambda context: lambda function, target, number: types.int64)


@lower_builtin(struct_at, types.Integer, types.DType)
def _compiled_struct_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))


@lower_builtin(call, types.Integer, types.Integer, types.Integer)
def _compiled_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    byte = ir.IntType(8)
    kind = ir.FunctionType(byte, [byte.as_pointer(), ir.IntType(32)])
    target = builder.inttoptr(arguments[1], byte.as_pointer())
    number = context.cast(builder, arguments[2], signature.args[2], types.uint32)
    result = builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), [target, number])
    return builder.zext(result, ir.IntType(64))
