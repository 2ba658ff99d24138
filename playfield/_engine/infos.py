"""From views into the states to the `info` that the caller gets."""

import itertools
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from playfield._engine.displays import display, mapped
from playfield._engine.layout import Array
from playfield._engine.loop import COLUMN, Columns, Report
from playfield._engine.masks import MaskLayout


class Infos:
    """Copies `info` out of the views that `Game.info` names."""

    def __init__(self, views: dict[str, Any], size: int) -> None:
        self._views, self._size = views, size
        self._numbers: list[Array] = []  # the views that have a row in a `Report`
        self._flags: list[Array] = []
        self._report: Report | None = None
        self._single = display("", mapped(views, _first_of))

    def columns_in(self, words: Array) -> Columns:
        """Leave to the compiled step those views that lie in `words`, the memory of the states."""

        def take(view: Array) -> None:
            if _is_plain(view) and np.may_share_memory(view, words):
                (self._flags if view.dtype == np.bool_ else self._numbers).append(view)

        def column(view: Array) -> tuple[int, ...]:
            word, byte = divmod(view.ctypes.data - words.ctypes.data, 8)
            mask = 256**view.itemsize - 1 if view.itemsize < 8 else -1
            return word, 8 * byte, mask, (mask + 1) // 2 * (view.dtype.kind == "i")

        mapped(self._views, take)
        return Columns(words, *(np.array([*map(column, views)], COLUMN) for views in (self._numbers, self._flags)))

    def new_report(self) -> Report:
        """Arrays for the compiled step to fill. The next `batch` hands them on."""
        self._report = Report(np.empty((len(self._numbers), self._size), np.int64), self._all_true.copy())
        return self._report

    def single(self) -> dict[str, Any]:
        """The first game's `info`, with scalars as plain Python values."""
        return self._single()

    def batch(self, present: Array | None = None) -> dict[str, Any]:
        """Gymnasium's vector form: under `_key`, which games have a value; the other games' values are zero."""
        report, self._report = self._report, None
        if report is None:
            info = self._from_views(self._all_true.copy())
        else:
            info = self._from_report(report.flags, report.numbers, report.numbers.view(np.float64))
        if present is not None:
            mapped(info, lambda values: values.__setitem__(~present, 0))
        return info

    @cached_property
    def _all_true(self) -> Array:
        """The flags of a report, and after them a mark for each key."""
        return np.ones((len(self._flags) + _key_count(self._views), self._size), np.bool_)

    @cached_property
    def _from_views(self) -> Callable[[Array], dict[str, Any]]:
        return display("flags", self._batch_display(set()))

    @cached_property
    def _from_report(self) -> Callable[[Array, Array, Array], dict[str, Any]]:
        return display("flags, integers, floats", self._batch_display({*map(id, self._numbers + self._flags)}))

    def _batch_display(self, reported: set[int]) -> Any:
        numbers, flags, marks = itertools.count(), itertools.count(), itertools.count(len(self._flags))

        def marked(view: Any) -> Any:
            if isinstance(view, dict):
                entries = [(key, marked(inner), ("flags[{}]", next(marks))) for key, inner in view.items()]
                return {name: each for key, value, mark in entries for name, each in [(key, value), (f"_{key}", mark)]}
            if id(view) not in reported:
                return "{}.astype({}, 'C')", view, _batch_dtype(view)
            if view.dtype == np.bool_:
                return "flags[{}]", next(flags)
            return "floats[{}]" if view.dtype.kind == "f" else "integers[{}]", next(numbers)

        return marked(self._views)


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
        return self._single()

    def batch(self, present: Array | None = None) -> dict[str, Any]:
        self._refresh()
        return super().batch(present)


def _key_count(views: dict[str, Any]) -> int:
    return len(views) + sum(_key_count(view) for view in views.values() if isinstance(view, dict))


def _first_of(view: Array) -> tuple[str, Any]:
    if view.ndim > 1:
        return "{}.copy()", view[0]
    return ("{}[0]", view.data) if _is_plain(view) else ("{}.item(0)", view)


def _is_plain(view: Array) -> bool:
    """Whether each game has one integer, flag or float64 in it."""
    return view.ndim == 1 and view.flags.aligned and (view.dtype.kind in "biu" or view.dtype == np.float64)


def _batch_dtype(view: Array) -> np.dtype[Any]:
    """The dtype that `SyncVectorEnv` gives to the values of `single`."""
    return np.dtype(type(view.item(0))) if view.ndim == 1 else view.dtype
