"""The types for which a function is compiled, and the check that a call's arguments have them."""

import numbers
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numba
import numpy as np

Fits = Callable[[Any], bool]


def type_of(value: Any, strided: bool = False) -> Any:
    """Numba's type for an example. Unless `strided`, every array is taken to be contiguous and writable."""
    if isinstance(value, np.ndarray):
        if strided and not _rows_are_contiguous(value):
            raise TypeError("each row of an array must be C-contiguous: pass np.ascontiguousarray(array)")
        order = "A" if strided and not value.flags.c_contiguous else "C"
        readonly = strided and not value.flags.writeable
        return numba.types.Array(numba.from_dtype(value.dtype), value.ndim, order, readonly)
    if isinstance(value, tuple):
        return numba.types.BaseTuple.from_types([type_of(item, strided) for item in value], type(value))
    if not (isinstance(value, numbers.Number | np.generic | None) or hasattr(value, "numba_type")):
        raise TypeError(f"compiled code takes numbers, records, arrays and tuples of them, not {_described(value)}")
    return getattr(value, "numba_type", None) or numba.typeof(value)


def classes_in(kinds: Iterable[Any]) -> Iterator[str]:
    """The named tuples among Numba's types, in full. A type's own name leaves out the module and the fields."""
    for kind in (getattr(each, "inner", each) for each in kinds):
        if isinstance(kind, numba.types.BaseNamedTuple):
            yield f"{kind.instance_class.__module__}.{kind.instance_class.__qualname__}{kind.fields}"
        if isinstance(kind, numba.types.BaseTuple):
            yield from classes_in(kind.types)


def argument_check(name: str, examples: tuple[Any, ...]) -> Callable[[tuple[Any, ...]], None]:
    tests, wanted = [_fits(example) for example in examples], [_described(example) for example in examples]

    def check(arguments: tuple[Any, ...]) -> None:
        if len(arguments) != len(tests):
            raise TypeError(f"{name} takes {len(tests)} arguments, not {len(arguments)}")
        for place, (fits, argument) in enumerate(zip(tests, arguments, strict=True)):
            if not fits(argument):
                raise TypeError(f"argument {place + 1} of {name} must be {wanted[place]}, not {_described(argument)}")

    return check


def _fits(example: Any) -> Fits:
    if isinstance(example, np.ndarray):
        dtype, ndim, whole, written = example.dtype, example.ndim, example.flags.c_contiguous, example.flags.writeable
        return lambda value: (
            isinstance(value, np.ndarray)
            and (value.dtype, value.ndim) == (dtype, ndim)
            and (value.flags.c_contiguous or (not whole and _rows_are_contiguous(value)))
            and (value.flags.writeable or not written)
        )
    if isinstance(example, tuple):
        kind, tests = type(example), [_fits(item) for item in example]
        return lambda value: (
            type(value) is kind and len(value) == len(tests) and all(f(v) for f, v in zip(tests, value, strict=True))
        )
    if isinstance(example, np.void):
        dtype = example.dtype
        return lambda value: isinstance(value, np.void) and value.dtype == dtype
    if isinstance(example, int | np.integer) and not isinstance(example, bool):
        limits = np.iinfo(example.dtype if isinstance(example, np.integer) else np.int64)
        return lambda value: isinstance(value, int | np.integer) and limits.min <= int(value) <= limits.max
    kinds = {"b": bool | np.bool_, "f": numbers.Real}.get(np.asarray(example).dtype.kind, type(example))
    return lambda value: isinstance(value, kinds)  # type: ignore[arg-type]


def _rows_are_contiguous(array: Any) -> bool:
    return bool(array.ndim < 2 or array[:1].flags.c_contiguous)


def _described(value: Any) -> str:
    if isinstance(value, np.ndarray):
        form = ("contiguous" if value.flags.c_contiguous else "strided") + ", read-only" * (not value.flags.writeable)
        return f"a {form} {value.ndim}-axis array of {'records' if value.dtype.names else value.dtype}"
    if isinstance(value, tuple):
        return f"{type(value).__name__}({', '.join(map(_described, value))})"
    return f"a value of type {type(value).__name__}"
