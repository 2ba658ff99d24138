"""An episode of each toy in words, figures and key events, for the replay page."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gym_toys.disk.render import draw_shaft
from gym_toys.disk.rules import COSTS, LIFTS
from gym_toys.distribution.render import draw_charts
from playfield.render import Canvas, Figures, Grid, Mark, Move, Story


class DiskStory(Story):
    cell_size = 360

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        (wanted,), done = action, self.state.disk.action
        words = self.describe(0, action).words
        yield Move(0, words if done == wanted else f"{words}: the budget is too small", bool(done != wanted))
        if self.state.clock.terminated:
            yield Mark(self.outcome(0).reason)

    def figures(self, info: Mapping[str, Any]) -> Figures:
        return {"Height": self.state.disk.height, "Budget": self.state.disk.budget}

    def describe(self, player: int, move: list[Any]) -> Move:
        return Move(0, f"push by {LIFTS[move[0]]} at a cost of {COSTS[move[0]]}" if move[0] else "wait")

    def grid(self, player: int | None) -> Grid:
        return Grid(np.array([[self.state.disk.height]]))

    def draw_cell(self, canvas: Canvas, look: int) -> None:
        draw_shaft(canvas, self.cell_size // 2, look)


class DistributionStory(Story):
    cell_size = 480

    def __init__(self, game: Any, state: Any) -> None:
        super().__init__(game, state)
        self._q = state.classes["q"].copy()  # before the step

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        p, q = self.state.classes["p"], self._q
        top, rank = p.argmax(), np.count_nonzero(q < q[p.argmax()])
        rarity = f"{rank:,} of {len(q):,} are rarer" if rank else "the rarest"
        yield Move(0, f"put {p[top]:.0%} on class {top}, where Q was {q[top]:.3g} ({rarity})")
        q[:] = self.state.classes["q"]

    def figures(self, info: Mapping[str, Any]) -> Figures:
        q = self.state.classes["q"]
        return {"Q": {"highest": q.max(), "lowest": q.min()}}

    def grid(self, player: int | None) -> Grid:
        """One cell, which looks different on each step."""
        return Grid(np.array([[self.state.clock.steps]]))

    def draw_cell(self, canvas: Canvas, look: int) -> None:
        draw_charts(canvas, 110, self.state)
