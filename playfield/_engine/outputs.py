"""From what the kernels wrote to what the caller gets: observations and `info`."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import repeat, starmap
from operator import getitem
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from playfield._engine.actions import bounds, leaves
from playfield._engine.displays import display
from playfield._engine.game import Game
from playfield._engine.layout import Array


class ObservationBuffers:
    """Buffers for observations of one space: an array, or a named tuple of arrays for a `Dict`.

    They have `count` rows, or that many for each of the `agents`, one seat's after another's.
    """

    select: Callable[[Any, Any], Any]  # (buffers, index or slice) -> one observation, or a batch

    def __init__(
        self, space: Space[Any], container: Any, count: int, vector: bool = False, agents: Sequence[str] = ()
    ) -> None:
        """With `vector`, `select` gives each observation as one float32 vector within [-1, 1]."""
        by_name = {path[-1] if path else "": leaf for path, leaf in leaves(space)}
        self._space, self._count, self._agents, self._shown = space, count, agents, False
        self._names = container._fields if container else ()
        self._rows = rows = count * (len(agents) or 1)
        names = self._names or [""]
        # A scalar gets an axis of length 1, so that a kernel can write to it.
        arrays = [((rows, *(by_name[name].shape or (1,))), by_name[name].dtype) for name in names]
        self.nbytes = sum(math.prod(shape) * dtype.itemsize for shape, dtype in arrays)
        self.allocate: Callable[[], Any] = partial(np.empty, *arrays[0])
        if container:
            self.allocate = lambda: tuple.__new__(container, starmap(np.empty, arrays))
            self.select = display("buffers, rows", self._display("[rows{}]"))
        else:
            self.select = _select_scalar if space.shape == () else getitem
        if vector:
            scale = np.concatenate([_scale(leaf) for leaf in by_name.values()])
            places = [names.index(name) for name in by_name]
            self.show(partial(_select_vector, places, scale if scale.max() > 1 else None))
            self.nbytes += rows * scale.nbytes

    def show(self, select: Callable[[Any, Any], Any]) -> None:
        """Let `select` make the observations, in new arrays and in another form than that of the buffers."""
        self.select, self._shown = select, True

    def reuse(self) -> None:
        self.allocate = repeat(self.allocate()).__next__

    def copy_if_quicker(self) -> None:
        """To copy small arrays out of buffers that stay is quicker than to make and cut new ones."""
        if not self._shown and self.nbytes < 8192 * (len(self._names) or 1) * self._rows:
            self.reuse()
            kept, general = self.allocate(), display("buffers, rows", self._display("[rows{}].copy()"))
            copiers = [display("", self._copies(self._space, kept, row)) for row in range(self._rows)]

            def select(buffers: Any, rows: Any) -> Any:
                return copiers[rows]() if buffers is kept and type(rows) is int else general(buffers, rows)

            self.show(select)

    @cached_property
    def of_all(self) -> Callable[[Any], Any]:
        """From the buffers to a batch's observations: by agent, if there are several seats."""
        seats = []
        for first in range(0, self._rows, self._count):
            if not self._shown:
                seats.append(self._display(f"[{first}:{first + self._count}{{}}]", whole=not self._agents))
            else:
                seats.append(("{}(buffers, {})", self.select, slice(first, first + self._count)))
        return display("buffers", dict(zip(self._agents, seats, strict=False)) or seats[0])

    def _display(self, rows: str, whole: bool = False, space: Any = None, key: str = "") -> Any:
        """The `display` that cuts these `rows` out of each buffer. With `whole` they are all of it."""
        space = self._space if space is None else space
        if isinstance(space, spaces.Dict):
            return {key: self._display(rows, whole, inner, key) for key, inner in space.spaces.items()}
        within = "" if space.shape else ", 0" if isinstance(space, spaces.Discrete) else ", 0, ..."
        buffer = f"buffers[{self._names.index(key)}]" if self._names else "buffers"
        return (buffer if whole and not within else buffer + rows.format(within),)

    def _copies(self, space: Any, kept: Any, row: int, key: str = "") -> Any:
        if isinstance(space, spaces.Dict):
            return {key: self._copies(inner, kept, row, key) for key, inner in space.spaces.items()}
        view = (getattr(kept, key) if self._names else kept)[row]
        if not (space.shape or self._names):
            return "{}[0]", view.data
        return ("{}[0]", view) if isinstance(space, spaces.Discrete) else ("{}.copy()", view.reshape(space.shape))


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


def _select_scalar(buffer: Array, index: Any) -> Any:
    return buffer[index, 0] if type(index) is slice else buffer.item(index)
