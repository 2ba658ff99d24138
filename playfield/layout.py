"""How a game's state lies in memory: named arrays, packed into one block of bytes for each game.

Shapes are not part of a kernel's type, so one compilation serves every map size.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Record = Any  # one element of a `record` dtype; its fields are attributes
NO_LIMIT = 2**62


def record(**fields: DTypeLike) -> np.dtype[Any]:
    """A dtype with named fields, read as `tower.cooldown` in compiled and in plain Python alike."""
    for name in fields:
        if hasattr(np.record, name):
            raise ValueError(f"a field cannot be called {name!r}: plain Python would read NumPy's attribute instead")
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def filled(dtype: np.dtype[Any], **values: Any) -> Record:
    """One record of `dtype`, taking each of its fields from `values`."""
    return np.array([tuple(values[name] for name in dtype.names or ())], dtype)[0]


CLOCK = record(steps=np.int64, terminated=np.bool_, truncated=np.bool_)


class Field(NamedTuple):
    """One array of a state. With the shape () it must be a record."""

    dtype: Any
    shape: tuple[int, ...] = ()
    scratch: bool = False  # working space, or a report on the last step: neither zeroed by a reset nor saved


class Layout:
    """The arrays of `state_class`, a named tuple that also has the engine's own `rng` and `clock`."""

    def __init__(self, state_class: Any, **fields: Field) -> None:
        fields = {"rng": Field(np.uint32, (4,)), "clock": Field(CLOCK), **fields}
        formats, offsets, end = [], {}, 0
        for name, field in sorted(fields.items(), key=lambda item: item[1].scratch):
            formats.append(np.dtype((field.dtype, field.shape)))
            offsets[name] = end
            end += -(-formats[-1].itemsize // 8) * 8  # NumPy would not align an `np.record` by itself.
        self.state_class = state_class
        self.dtype = np.dtype(
            {"names": [*offsets], "formats": formats, "offsets": [*offsets.values()], "itemsize": end}
        )
        saved = min((offsets[name] for name in fields if fields[name].scratch), default=end)
        self._dtypes = {name: field.dtype for name, field in fields.items()}
        self.saved = slice(0, saved)
        self.episode = slice(offsets["clock"], saved)

    def allocate(self, size: int) -> tuple[Array, Any]:
        """Zeroed memory for `size` games: as rows of bytes, and as a state whose arrays have a row for each."""
        block = np.zeros(size, self.dtype)
        views = {name: block[name].view(dtype) for name, dtype in self._dtypes.items()}
        return block.view(np.uint8).reshape(size, -1), self.state_class(**views)
