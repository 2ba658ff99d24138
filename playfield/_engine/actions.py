"""Check the caller's actions against the action space, and lay them out as one row of numbers for each game."""

import math
import struct
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space, spaces

from playfield._engine.compiler import compiled_loop
from playfield._engine.layout import Array
from playfield._engine.loop import first_outside
from playfield._util.params import refused


def leaves(space: Space[Any], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The spaces inside nested `Dict`s, in order, each with the keys that lead to it."""
    if isinstance(space, spaces.Dict):
        for key, inner in space.spaces.items():
            yield from leaves(inner, (*path, key))
    else:
        yield path, space


def row_of(values: Any, index: Any) -> Any:
    """One game's part of a batch's arrays, or of nested dicts of them."""
    return {key: row_of(inner, index) for key, inner in values.items()} if isinstance(values, dict) else values[index]


def actions_in(space: Space[Any], rows: Array) -> Any:
    """The batch of actions whose numbers begin these rows."""
    start = 0

    def take(part: Any) -> Any:
        nonlocal start
        if isinstance(part, spaces.Dict):
            return {key: take(inner) for key, inner in part.spaces.items()}
        first, start = start, start + math.prod(part.shape)
        return rows[:, first:start].reshape(len(rows), *part.shape).astype(part.dtype)

    return take(space)


def first_action(actions: Any) -> Any:
    """The first game's, with Python's own integers."""
    if isinstance(actions, dict):
        return {key: first_action(inner) for key, inner in actions.items()}
    return actions.item(0) if actions.ndim == 1 and actions.dtype.kind != "f" else actions[0]


def action_in(space: Space[Any], numbers: Array) -> Any:
    """The action of one game whose elements are these numbers."""
    return first_action(actions_in(space, np.asarray(numbers)[None]))


def bounds(space: Any) -> tuple[Array, Array]:
    """The least and the greatest value of each element of a space that is no `Dict`."""
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape, np.int64), np.ones(space.shape, np.int64)
    count = space.n if isinstance(space, spaces.Discrete) else space.nvec
    return np.asarray(space.start), np.asarray(space.start + count - 1)


class _Part(NamedTuple):
    name: str
    start: int
    whole: bool  # whether it takes integers alone
    views: tuple[Array, Array]  # its columns of `rows`: of the first game, and of all in the shape (games, *shape)
    exact: frozenset[np.dtype[Any]]  # the dtypes whose every value it can take


class ActionReader:
    """Fills `rows`, which the kernels read: the elements of each leaf of the space, one after another.

    The rows are int64, or float64 if any leaf takes floats. A refused action raises before any game is stepped.
    """

    def __init__(self, space: Space[Any], size: int, extra: Space[Any] | None = None) -> None:
        """`extra` adds columns after the caller's, for the game to fill: the move of an opponent in Python, say."""
        found = [*leaves(space), *(() if extra is None else leaves(extra))]
        dtype = np.float64 if any(leaf.dtype.kind == "f" for _, leaf in found) else np.int64
        self.low, self.high = (
            np.concatenate([bounds(leaf)[side].ravel() for _, leaf in found]).astype(dtype) for side in (0, 1)
        )
        self.rows = np.zeros((size, len(self.low)), dtype)
        self._cells: Any = self.rows.ravel().data  # quicker to index than the array
        self._parts: list[_Part] = []
        self._tree = self._plan(space, "action")
        if extra is not None:
            self._plan(extra, "the opponent's move")
        self._choices = range(self.low[0], self.high[0] + 1) if isinstance(space, spaces.Discrete) else range(0)

    def read(self, action: Any) -> None:
        """Take the action of a single game."""
        if (type(action) is int or type(action) is np.int64) and int(action) in self._choices:
            self._cells[0] = action
            return
        if not self._took_arrays(self._tree, action, False):
            self._store(self._tree, action, "action", False)
        self.check()

    def read_batch(self, actions: Any) -> None:
        """Take an action for each game, in the form of Gymnasium's batched space."""
        if not self._took_arrays(self._tree, actions, True):
            self._store(self._tree, actions, "action", True)
        self.check()

    def writer(self, count: int) -> Callable[..., None]:
        """A function that puts `count` integers at the start of the first row, unchecked and quicker than NumPy."""
        return partial(struct.Struct(f"{count}q").pack_into, self._cells, 0)

    def check(self) -> None:
        """Refuse rows with an element outside `low` and `high`."""
        found = self._first_outside()
        if found >= 0:
            game, column = divmod(found, len(self.low))
            part = next(part for part in reversed(self._parts) if part.start <= column)
            name = part.name + "".join(f"[{i}]" for i in np.unravel_index(column - part.start, part.views[0].shape))
            name += f" of game {game}" if len(self.rows) > 1 else ""
            raise refused(name, f"from {self.low[column]} to {self.high[column]}", self.rows[game, column].item())

    @cached_property
    def _first_outside(self) -> Callable[[], int]:
        games = min(len(self.rows), -(-256 // len(self.low)))  # whose bounds are laid side by side
        arguments = self.rows.ravel(), np.tile(self.low, games), np.tile(self.high, games)
        return partial(compiled_loop(first_outside, *arguments, brief=True), *arguments)

    def _plan(self, space: Any, name: str) -> Any:
        if isinstance(space, spaces.Dict):
            return {key: self._plan(inner, f"{name}[{key!r}]") for key, inner in space.spaces.items()}
        start = sum(part.views[0].size for part in self._parts)
        view = self.rows[:, start : start + math.prod(space.shape)].reshape(len(self.rows), *space.shape)
        whole = space.dtype.kind != "f"
        exact = frozenset(map(np.dtype, "bilq" if whole else "fd"))
        self._parts.append(_Part(name, start, whole, (view[0, ...], view), exact))
        return self._parts[-1]

    def _took_arrays(self, plan: Any, value: Any, many: bool) -> bool:
        """The quick way, for arrays of the very dtype and shape. Anything else gets the checks and their messages."""
        if type(plan) is dict:
            if type(value) is not dict or len(value) != len(plan):
                return False
            for key, inner in plan.items():  # noqa: SIM110 - a generator costs time
                if not self._took_arrays(inner, value.get(key), many):
                    return False
            return True
        view = plan.views[many]
        if type(value) is not np.ndarray or value.shape != view.shape or value.dtype not in plan.exact:
            return False
        view[...] = value
        return True

    def _store(self, plan: Any, value: Any, name: str, many: bool) -> None:
        if type(plan) is not dict:
            plan.views[many][...] = _numbers(value, plan.name, plan.views[many].shape, plan.whole)
        elif (type(value) is dict or isinstance(value, Mapping)) and value.keys() == plan.keys():
            for key, inner in plan.items():
                self._store(inner, value[key], f"{name}[{key!r}]" if type(inner) is dict else name, many)
        else:
            given = list(value) if isinstance(value, Mapping) else value
            raise refused(name, f"a dict with the keys {list(plan)}", given)


def _numbers(value: Any, name: str, shape: tuple[int, ...], whole: bool) -> Array:
    try:
        array = np.asarray(value)
    except (ValueError, TypeError):
        raise refused(name, f"numbers in the shape {shape}", value) from None
    kind = array.dtype.kind
    if kind not in "ibuf":
        raise refused(name, "made of integers" if whole else "made of numbers", value)
    if array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    if whole and kind == "f":
        exact = (np.abs(array, dtype=np.float64) < 2.0**53) & (array == np.floor(array))
        if not exact.all():
            raise refused(name, "made of integers", array[~exact][0].item())
    return array
