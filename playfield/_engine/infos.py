"""From views into the states to the `info` that the caller gets."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from playfield._engine.layout import Array
from playfield._engine.masks import MaskLayout


class Infos:
    """Copies `info` out of the views that `Game.info` names."""

    def __init__(self, views: dict[str, Any], size: int) -> None:
        self._readers = [(key, _first_row_reader(view, size)) for key, view in views.items()]
        self._leaves = [(view, _batch_dtype(view)) for view in _leaves_in(views)]
        self._all_marked = np.ones((_key_count(views), size), np.bool_)
        # `batch` builds its dicts from one list, which has the leaves, then the marks, and then the inner dicts.
        self._dicts: list[tuple[list[str], Callable[[list[Any]], Any]]] = []
        self._plan(views, itertools.count(), itertools.count(len(self._leaves)))

    def single(self) -> dict[str, Any]:
        """The first game's `info`, with scalars as plain Python values."""
        info = {}
        for key, read in self._readers:  # Before Python 3.12 a comprehension would cost a call.
            info[key] = read()
        return info

    def batch(self, present: Array | None = None) -> dict[str, Any]:
        """Gymnasium's vector form: under `_key`, which games have a value; the other games' values are zero."""
        parts: list[Any] = [view.astype(dtype, "C") for view, dtype in self._leaves]
        for part in () if present is None else parts:
            part[~present] = 0  # type: ignore[operator]
        parts += [*(self._all_marked.copy() if present is None else self._all_marked & present)]
        for keys, take in self._dicts:
            parts.append(dict(zip(keys, take(parts))))  # noqa: B905 - it costs time
        return parts[-1]

    def _plan(self, view: Any, leaves: Iterator[int], marks: Iterator[int]) -> int:
        """Returns the place of the view's value in that list."""
        if not isinstance(view, dict):
            return next(leaves)
        places = [place for inner in view.values() for place in (self._plan(inner, leaves, marks), next(marks))]
        keys = [name for key in view for name in (key, f"_{key}")]
        self._dicts.append((keys, itemgetter(*places) if places else tuple))
        return len(self._leaves) + len(self._all_marked) + len(self._dicts) - 1


class InfosWithMasks(Infos):
    """Adds `action_mask` to each seat's `info`. `write(rows)` fills in the masks."""

    def __init__(
        self,
        views: dict[str, Any],
        layout: MaskLayout,
        agents: Sequence[str],
        size: int,
        write: Callable[[Array], None],
    ) -> None:
        rows = np.zeros((size, layout.width), np.int8)
        masks, self._refresh = layout.split(rows), partial(write, rows)
        by_seat = {agent: {**views.get(agent, {}), "action_mask": masks[agent]} for agent in agents}
        super().__init__(views | (by_seat or {"action_mask": masks}), size)

    def single(self) -> dict[str, Any]:
        self._refresh()
        return super().single()

    def batch(self, present: Array | None = None) -> dict[str, Any]:
        self._refresh()
        return super().batch(present)


def _leaves_in(views: dict[str, Any]) -> Iterator[Array]:
    for view in views.values():
        yield from _leaves_in(view) if isinstance(view, dict) else [view]


def _key_count(views: dict[str, Any]) -> int:
    return len(views) + sum(_key_count(view) for view in views.values() if isinstance(view, dict))


def _first_row_reader(view: Any, size: int) -> Callable[[], Any]:
    if isinstance(view, dict):
        return Infos(view, size).single
    return partial(view.item, 0) if view.ndim == 1 else view[0].copy


def _batch_dtype(view: Array) -> np.dtype[Any]:
    """The dtype that `SyncVectorEnv` gives to the values of `single`."""
    return np.dtype(type(view.item(0))) if view.ndim == 1 else view.dtype
