"""How a game's state lies in memory: named arrays, packed into one block of bytes for each game.

Shapes are not part of a kernel's type, so one compilation serves every map size.
"""

from operator import itemgetter
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]  # any NumPy array, for annotations
Record = Any  # one element of a `record` dtype; its fields are attributes
NO_LIMIT = 2**62  # a `max_steps` that is never reached
MAP = "map choice"  # a field that the engine adds for itself, and kernels do not see


class _Fields(np.void):  # type: ignore[misc]
    """`record` gives it a property for each name. An `np.record` takes six times as long to find a field."""

    __setattr__ = np.void.__setitem__  # type: ignore[assignment]


def record(**fields: DTypeLike) -> np.dtype[Any]:
    """A dtype with named fields, read as `tower.cooldown` in compiled and in plain Python alike."""
    for name in fields:
        if hasattr(np.void, name):
            raise ValueError(f"a field cannot be called {name!r}: plain Python would read NumPy's attribute instead")
        setattr(_Fields, name, property(itemgetter(name)))
    return np.dtype((_Fields, np.dtype(list(fields.items()), align=True)))


def filled(dtype: np.dtype[Any], **values: Any) -> Record:
    """One record of `dtype`, taking each of its fields from `values`."""
    return np.array([tuple(values[name] for name in dtype.names or ())], dtype)[0]


CLOCK = record(steps=np.int64, terminated=np.bool_, truncated=np.bool_)


class Field(NamedTuple):
    """One array of a state. With the shape () it must be a record."""

    dtype: Any
    shape: tuple[int, ...] = ()
    scratch: bool = False  # working space, or a report on the last step: neither zeroed by a reset nor saved
    since: int = 1  # the `state_version` that added it; it is zero in a state of an earlier one, until `Game.migrate`
    capacity: bool = False  # it is filled from the start, and a larger shape would do as well


class Layout:
    """The arrays of `state_class`, a named tuple that also has the engine's own `rng` and `clock`."""

    def __init__(self, state_class: Any, **fields: Field) -> None:
        self.fields = fields = {"rng": Field(np.uint32, (4,)), "clock": Field(CLOCK), **fields}
        formats, offsets, end = [], {}, 0
        for name, field in sorted(fields.items(), key=lambda item: item[1].scratch):
            formats.append(np.dtype((field.dtype, field.shape)))
            offsets[name] = end
            end += -(-formats[-1].itemsize // 8) * 8  # NumPy would not align a record by itself.
        self.state_class = state_class
        self.dtype = np.dtype(
            {"names": [*offsets], "formats": formats, "offsets": [*offsets.values()], "itemsize": end}
        )
        saved = min((offsets[name] for name in fields if fields[name].scratch), default=end)
        self.saved = slice(0, saved)
        self.episode = slice(offsets["clock"], saved)

    def allocate(self, size: int) -> tuple[Array, Any]:
        """Zeroed memory for `size` games: as rows of bytes, and as a state whose arrays have a row for each."""
        memory = np.zeros(size, self.dtype).view(np.uint8).reshape(size, -1)
        return memory, self.state_class(**self._views(memory))

    def first_state(self, memory: Array) -> Any:
        return self.state_class(**{name: view[0] for name, view in self._views(memory).items()})

    def view(self, memory: Array, name: str) -> Array:
        return memory.view(self.dtype)[:, 0][name].view(self.fields[name].dtype)

    def at_version(self, version: int) -> "Layout":
        """The layout before the fields of later versions were added."""
        return Layout(SimpleNamespace, **{name: field for name, field in self.fields.items() if field.since <= version})

    def with_room_for(self, other: "Layout") -> "Layout | None":
        """A layout that can hold the states of both; this one if it does already. None if there is none."""
        fields = dict(self.fields)
        for name, field in fields.items():
            theirs = other.fields.get(name)
            if theirs != field:
                if not (theirs and field.capacity and theirs._replace(shape=field.shape) == field):
                    return None
                fields[name] = field._replace(shape=tuple(map(max, field.shape, theirs.shape)))
        return self if fields == self.fields else Layout(self.state_class, **fields)

    def _views(self, memory: Array) -> dict[str, Array]:
        return {name: self.view(memory, name) for name in self.fields if name != MAP}


def copy_by_name(source: Array, target: Array) -> None:
    """Copy the fields, and the records' members, that both have. Of unlike shapes, the part that both have."""
    if source.dtype != target.dtype and source.dtype.names and target.dtype.names:
        for name in set(source.dtype.names) & set(target.dtype.names):
            copy_by_name(source[name], target[name])
    elif source.ndim == target.ndim:
        common = tuple(slice(min(pair)) for pair in zip(source.shape, target.shape, strict=True))
        target[common] = source[common]
