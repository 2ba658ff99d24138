"""Operations for kernels, which cannot allocate. Each has a NumPy form and a compiled form."""

from typing import Any

import numpy as np
from numba.extending import overload

from playfield._engine.layout import Array
from playfield._engine.numba_internals import OPTIONS


def fill(array: Array, value: Any) -> None:
    """Set every element of a contiguous array. Compiled, this is several times faster than `array[:] = value`."""
    array.fill(value)


def wide(number: Any) -> int:
    """A small stored integer as a full one. Arithmetic on it then neither wraps nor turns unsigned."""
    return int(number)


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
