"""From what the kernels wrote to what the caller gets: observations and `info`."""

import math
from collections.abc import Callable
from functools import partial
from itertools import starmap
from operator import getitem
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from playfield.actions import leaves
from playfield.layout import Array


class Observations:
    """Buffers for `count` observations of one space: an array, or a named tuple of arrays for a `Dict`."""

    def __init__(self, space: Space[Any], container: Any, count: int) -> None:
        by_name = {path[-1] if path else "": leaf for path, leaf in leaves(space)}
        names = container._fields if container else [""]
        # A scalar gets an axis of length 1, so that a kernel can write to it.
        arrays = [((count, *(by_name[name].shape or (1,))), by_name[name].dtype) for name in names]
        self.nbytes = sum(math.prod(shape) * dtype.itemsize for shape, dtype in arrays)
        self.allocate: Callable[[], Any] = partial(np.empty, *arrays[0])
        self.select: Callable[[Any, Any], Any]  # (buffers, index or slice) -> one observation, or a batch
        if container:
            self.allocate = lambda: tuple.__new__(container, starmap(np.empty, arrays))
            self.select = partial(_select_dict, _plan(space, names))
        else:
            self.select = _select_scalar if space.shape == () else getitem


def _plan(space: Any, names: Any) -> list[tuple[str, Any, Any]]:
    """For each key: the plan of its `Dict`, or its place in the buffers and, for a scalar, its kind."""
    plan: list[tuple[str, Any, Any]] = []
    for key, inner in space.spaces.items():
        if isinstance(inner, spaces.Dict):
            plan.append((key, None, _plan(inner, names)))
        else:
            spare = None if inner.shape else "number" if isinstance(inner, spaces.Discrete) else "0-d array"
            plan.append((key, names.index(key), spare))
    return plan


def _select_dict(plan: list[tuple[str, Any, Any]], buffers: Any, index: Any) -> dict[str, Any]:
    result = {}
    for key, place, more in plan:
        if place is None:
            result[key] = _select_dict(more, buffers, index)
        elif more is None:
            result[key] = buffers[place][index]
        else:
            result[key] = buffers[place][index, 0] if more == "number" else buffers[place][index, 0, ...]
    return result


def _select_scalar(buffer: Array, index: Any) -> Any:
    return buffer[index, 0] if type(index) is slice else buffer.item(index)


class Infos:
    """Copies `info` out of the views that `Game.info` names."""

    def __init__(self, views: dict[str, Any], size: int) -> None:
        self._all_marked = np.ones((len(views), size), np.bool_)
        self._views: dict[str, Any] = {
            key: Infos(view, size) if isinstance(view, dict) else view for key, view in views.items()
        }
        self._readers = [(key, _first_row_reader(view)) for key, view in self._views.items()]
        self._columns = [(key, f"_{key}", view, _batch_dtype(view)) for key, view in self._views.items()]

    def single(self) -> dict[str, Any]:
        """The first game's `info`, with scalars as plain Python values."""
        info = {}
        for key, read in self._readers:  # Before Python 3.12 a comprehension would cost a call.
            info[key] = read()
        return info

    def batch(self, present: Array | None = None) -> dict[str, Any]:
        """Gymnasium's vector form: under `_key`, which games have a value; the other games' values are zero."""
        result: dict[str, Any] = {}
        marks = self._all_marked.copy() if present is None else self._all_marked & present
        for place, (key, mark_key, view, dtype) in enumerate(self._columns):
            result[key] = view.batch(present) if dtype is None else view.astype(dtype, "C")
            result[mark_key] = marks[place]
            if present is not None and dtype is not None:
                result[key][~present] = 0
        return result


def _first_row_reader(view: Any) -> Callable[[], Any]:
    if isinstance(view, Infos):
        return view.single
    return partial(view.item, 0) if view.ndim == 1 else view[0].copy


def _batch_dtype(view: Any) -> Any:
    """The dtype that `SyncVectorEnv` gives to the values of `single`."""
    if isinstance(view, Infos):
        return None
    return np.dtype(type(view.item(0))) if view.ndim == 1 else view.dtype
