"""The figures that a game adds to the learning curve."""

from collections import defaultdict
from collections.abc import Sequence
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
        self._sides = np.array(sides)
        self.sums = np.zeros((games, len(sides), len(self._summed)))  # of the episodes under way
        self._found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))  # by side and column

    def note_step(self, states: Any, playing: Array) -> None:
        """`playing` marks, by game and seat, where the learner has just taken part in a step."""
        seats = len(self._sides)
        for place, column in enumerate(self._summed):
            self.sums[..., place] += column.read(states)[:, :seats] * playing
        by_side = {side: playing & (self._sides == side) for side in dict.fromkeys(self._sides.tolist())}
        for column in self._averaged:
            figures = column.read(states)[:, :seats]
            for side, own in by_side.items():
                self._found[side][column.name] += figures[own].tolist()

    def note_episode(self, states: Any, game: int, seat: int) -> None:
        found = self._found[self._sides[seat].item()]
        for column, total in zip(self._summed, self.sums[game, seat], strict=True):
            found[column.name].append(total)
        for column in self._last:
            found[column.name].append(column.read(states)[game, seat])

    def take(self) -> dict[str, dict[str, float]]:
        """Each side's means since the last call. A column that had no figure is left out."""
        means = {
            side: {name: float(np.mean(figures)) for name, figures in found.items() if figures}
            for side, found in self._found.items()
        }
        self._found.clear()
        return means
