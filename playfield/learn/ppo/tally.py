"""The figures that a game adds to the learning curve."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playfield._engine.layout import Array
from playfield._engine.offers import Column


class Tally:
    """Follows the `columns` through a rollout of `games` games. `sides` names the side of each seat."""

    def __init__(self, columns: Sequence[Column], games: int, sides: Sequence[str]) -> None:
        self._summed = [column for column in columns if column.kind == "sum"]
        self._last = [column for column in columns if column.kind == "last"]
        self._averaged = [column for column in columns if column.kind == "mean"]
        self._sides = sides
        self.sums = np.zeros((games, len(sides), len(self._summed)))  # of the episodes under way
        # By column and seat, since the last `take`.
        self._totals: dict[str, Array] = defaultdict(lambda: np.zeros(len(sides)))
        self._counts: dict[str, Array] = defaultdict(lambda: np.zeros(len(sides)))

    def note_step(self, states: Any, playing: Array) -> None:
        """`playing` marks, by game and seat, where the learner has just taken part in a step."""
        for place, column in enumerate(self._summed):
            self.sums[..., place] += column.read(states)[:, : len(self._sides)] * playing
        self._add({column.name: column.read(states) for column in self._averaged}, playing)

    def note_ends(self, states: Any, over: Array, counted: Array) -> None:
        """These games are `over`. Of their seats, the `counted` ones are the learner's in a whole episode."""
        self._add({column.name: self.sums[..., place] for place, column in enumerate(self._summed)}, counted)
        self._add({column.name: column.read(states) for column in self._last}, counted)
        self.sums[over] = 0

    def take(self) -> dict[str, dict[str, float]]:
        """Each side's means since the last call. A column that had no figure is left out."""
        means = {}
        for side in self._sides:
            own = np.array(self._sides) == side
            counts = {name: by_seat[own].sum() for name, by_seat in self._counts.items()}
            means[side] = {name: float(self._totals[name][own].sum() / n) for name, n in counts.items() if n}
        self._totals.clear()
        self._counts.clear()
        return means

    def _add(self, figures: Mapping[str, Array], chosen: Array) -> None:
        games, seats = chosen.nonzero()
        counts = np.bincount(seats, minlength=len(self._sides))
        for name, array in figures.items():
            self._totals[name] += np.bincount(seats, array[games, seats], len(self._sides))
            self._counts[name] += counts
