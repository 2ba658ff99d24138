"""From views into the states to the `info` that the caller gets."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from playfield._engine.game import Game
from playfield._engine.layout import Array
from playfield._engine.loop import COLUMN, NO_REPORT


class Infos:
    """Copies `info` out of the views that `Game.info` names."""

    def __init__(self, views: dict[str, Any], size: int) -> None:
        self._size, self._views = size, views
        self._readers = [(key, _first_row_reader(view, size)) for key, view in views.items()]
        self._leaves = [(view, _batch_dtype(view)) for view in _leaves_in(views)]
        self.report = NO_REPORT  # what the last step has copied already; see `columns_in`
        self._arrange([])

    def single(self) -> dict[str, Any]:
        """The first game's `info`, with scalars as plain Python values."""
        info = {}
        for key, read in self._readers:  # Before Python 3.12 a comprehension would cost a call.
            info[key] = read()
        return info

    def batch(self, present: Array | None = None) -> dict[str, Any]:
        """Gymnasium's vector form: under `_key`, which games have a value; the other games' values are zero."""
        if present is None and self.report is not NO_REPORT:
            parts, left, self.report = [*self.report.view(self._report_dtype).item(0)], self._left, NO_REPORT
        else:
            parts, left = [], self._leaves
        for view, dtype in left:
            parts.append(view.astype(dtype, "C"))
        for part in () if present is None else parts:
            part[~present] = 0  # type: ignore[operator]
        parts += [*(self._all_marked.copy() if present is None else self._all_marked & present)]
        for keys, take in self._dicts:
            parts.append(dict(zip(keys, take(parts))))  # noqa: B905 - it costs time
        return parts[-1]

    def columns_in(self, words: Array) -> Array:
        """Let the step's loop copy what it can from these words of the states, while they are in its core's cache.

        Returns the table that it follows. It fills a `new_report`.
        """
        places = {id(view): place for view, dtype in self._leaves if (place := _place_in(words, view, dtype))}
        copied = [(view, dtype) for view, dtype in self._leaves if id(view) in places]
        self._arrange(copied)
        starts = (self._report_dtype.fields[name][1] // 8 for name in self._report_dtype.names)
        return np.array([(*places[id(view)], at) for (view, _), at in zip(copied, starts, strict=True)], COLUMN)

    def new_report(self) -> Array:
        if self._report_dtype.itemsize:
            self.report = np.empty(self._report_dtype.itemsize // 8, np.int64)
        return self.report

    def _arrange(self, copied: list[tuple[Array, Any]]) -> None:
        """Plan how `batch` builds its dicts from one list: the leaves, the `copied` first; the marks; inner dicts."""
        taken = {id(view) for view, _ in copied}
        self._left = [leaf for leaf in self._leaves if id(leaf[0]) not in taken]
        self._leaves = copied + self._left
        formats = [np.dtype((dtype, view.shape)) for view, dtype in copied]
        offsets = np.cumsum([0, *(-(-each.itemsize // 8) * 8 for each in formats)]).tolist()
        names = [str(place) for place in range(len(formats))]
        self._report_dtype: Any = np.dtype(
            {"names": names, "formats": formats, "offsets": offsets[:-1], "itemsize": offsets[-1]}
        )
        unused = [id(view) for view, _ in self._leaves]
        self._all_marked = np.ones((_key_count(self._views), self._size), np.bool_)
        marks = iter(range(len(unused), len(unused) + len(self._all_marked)))
        self._dicts: list[tuple[list[str], Callable[[list[Any]], Any]]] = []

        def place_of(view: Any) -> int:
            if not isinstance(view, dict):
                unused[place := unused.index(id(view))] = 0
                return place
            places = [place for inner in view.values() for place in (place_of(inner), next(marks))]
            keys = [name for key in view for name in (key, f"_{key}")]
            self._dicts.append((keys, itemgetter(*places) if places else tuple))
            return len(unused) + len(self._all_marked) + len(self._dicts) - 1

        place_of(self._views)


class InfosWithMasks(Infos):
    """Adds `action_mask` to each seat's `info`. `write(rows)` fills in the masks."""

    def __init__(self, views: dict[str, Any], game: Game, size: int, write: Callable[[Array], None]) -> None:
        layout = game.mask_layout()
        rows = np.zeros((size, layout.width), np.int8)
        masks, self._refresh = layout.split(rows), partial(write, rows)
        by_seat = {agent: {**views.get(agent, {}), "action_mask": masks[agent]} for agent in game.agents}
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


def _place_in(words: Array, view: Array, dtype: np.dtype[Any]) -> tuple[int, ...] | None:
    """The view's row of a table of `COLUMN`s, but for its `start`. None if the loop cannot copy it."""
    word, byte = divmod(view.ctypes.data - words.ctypes.data, 8)
    bits, count = 8 * view.itemsize, math.prod(view.shape[1:])
    if not (0 <= word < words.shape[1] and view.strides[0] == words.strides[0] and view[:1].flags.c_contiguous):
        return None
    if bits == 64 and view.dtype == dtype and not byte:
        return word, count, 0, -1, 0, False
    if view.ndim == 1 and view.dtype.kind in "biu" and 8 * byte + bits <= 64 > bits:
        sign = (view.dtype.kind == "i") << (bits - 1)
        return word, 1, 8 * byte, (1 << bits) - 1, sign, view.dtype.kind == "b"
    return None
