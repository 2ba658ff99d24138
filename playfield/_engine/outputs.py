"""From what the kernels wrote to what the caller gets: observations and `info`."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from itertools import starmap
from operator import getitem
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from playfield._engine.actions import bounds, leaves
from playfield._engine.game import Game
from playfield._engine.layout import Array


class ObservationBuffers:
    """Buffers for `count` observations of one space: an array, or a named tuple of arrays for a `Dict`."""

    def __init__(self, space: Space[Any], container: Any, count: int, vector: bool = False) -> None:
        """With `vector`, `select` gives each observation as one float32 vector within [-1, 1]."""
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
        if vector:
            scale = np.concatenate([_scale(leaf) for leaf in by_name.values()])
            places = [names.index(name) for name in by_name]
            self.select = partial(_select_vector, places, scale if scale.max() > 1 else None)
            self.nbytes += count * scale.nbytes


def vector_space(space: Space[Any]) -> spaces.Box:
    """The space of `flat="vector"`: the elements of each leaf of a flat space, one after another."""
    found = [(leaf, _scale(leaf)) for _, leaf in leaves(space)]
    low, high = (np.concatenate([bounds(leaf)[side].ravel() / scale for leaf, scale in found]) for side in (0, 1))
    return spaces.Box(low.astype(np.float32), high.astype(np.float32))


class JointView:
    """PettingZoo's `state()` for any game with `agents`: the seats' observations as vectors, one after another."""

    def __init__(self, game: Game) -> None:
        self._game = game

    @cached_property
    def space(self) -> spaces.Box:
        seat, count = vector_space(self._seat_space), len(self._game.agents)
        return spaces.Box(np.tile(seat.low, count), np.tile(seat.high, count))

    def rows(self, buffers: Any) -> Array:
        """A new row for each game. In the buffers, each seat's rows follow the last seat's."""
        return np.hstack(np.split(self._vectors.select(buffers, slice(None)), len(self._game.agents)))

    @cached_property
    def _vectors(self) -> ObservationBuffers:
        return ObservationBuffers(self._seat_space, self._game.observation_class, 0, vector=True)

    @property
    def _seat_space(self) -> Space[Any]:
        if not (self._game.agents and isinstance(self._game.observation_space, spaces.Dict)):
            raise AttributeError("there is a state() only where the caller plays every seat")
        return self._game.observation_space[self._game.agents[0]]


def _scale(leaf: Any) -> Any:
    """What each element is divided by: its bound, where that is finite and beyond 1."""
    scale = np.maximum(np.maximum(*(np.abs(side, dtype=np.float64) for side in bounds(leaf))), 1).ravel()
    return np.where(np.isfinite(scale), scale, 1).astype(np.float32)


def _select_vector(places: list[int], scale: Array | None, buffers: Any, index: Any) -> Array:
    parts = [buffers[place][index] for place in places] if isinstance(buffers, tuple) else [buffers[index]]
    shape = (len(parts[0]), -1) if type(index) is slice else (-1,)
    if len(parts) == 1:
        vector = parts[0].reshape(shape).astype(np.float32, copy=scale is not None)
    else:
        vector = np.concatenate([part.reshape(shape) for part in parts], -1, dtype=np.float32)
    return vector if scale is None else np.divide(vector, scale, vector)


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
