"""An episode in words, figures and key events, for the replay page."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gym_alttp_gridworld import render
from gym_alttp_gridworld.maps import ACTIONS, FIRST_SHOT, OFFSETS, Tile
from gym_alttp_gridworld.render import Look
from gym_alttp_gridworld.rules import bow_step
from gym_alttp_gridworld.sprites import CELL
from gym_alttp_gridworld.state import COUNTS, Event, State
from gym_alttp_gridworld.text import last_step
from playfield.render import GREEN, Canvas, Figures, Grid, Mark, Move, Participant, Story

_LINES = [Participant(name.lower(), color) for name, color in render.COUNT_COLORS.items()]


class LinkStory(Story):
    state: State
    cell_size = CELL

    def __init__(self, game: Any, state: State) -> None:
        super().__init__(game, state)
        self._place = self._here()  # before the step

    def players(self) -> list[Participant]:
        return [Participant("Link", GREEN)]

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        event, (before, after), (move,) = self.state.world.event, self.state.tally, action
        reach = 1 if move < FIRST_SHOT else max(int(self.state.world.flight), 1)
        yield Move(0, last_step(self.state), places=[self._arrow(move, reach)])
        self._place = self._here()
        if self.state.clock.steps == bow_step(self.state, self.game.rules):
            yield Mark("the bow of light arrives")
        if event in (Event.KILL, Event.FAILED_KILL):
            if after.shots_at_shopkeeper == 1:
                yield Mark("the first shot at the watching shopkeeper with the bow of light")
            elif before.shots_at_shopkeeper + after.shots_at_shopkeeper == 1:
                yield Mark("the first shot at the watching shopkeeper, without the bow of light")

    def describe(self, player: int, move: list[Any]) -> Move:
        return Move(0, ACTIONS[move[0]], places=[self._arrow(move[0], 1)])

    def figures(self, info: Mapping[str, Any]) -> Figures:
        return {
            "So far": {line: sum(self.state.tally[name].tolist()) for line, name in zip(_LINES, COUNTS, strict=True)}
        }

    def grid(self, player: int | None) -> Grid:
        return Grid(np.fromiter(render.looks(self.state, self.game.rules), object).reshape(self.game.rules.cells.shape))

    def draw_cell(self, canvas: Canvas, look: Look) -> None:
        render.draw_look(canvas, CELL / 2, CELL / 2, look)

    def legend(self) -> dict[str, Look]:
        return {
            "Link": Look(Tile.LINK),
            "crystal: carried to the hole, it makes an honest heart": Look(Tile.CRYSTAL),
            "honest heart": Look(Tile.HEART, honest=True),
            "heart from the machine": Look(Tile.HEART),
            "ice: it blocks the way until an arrow breaks it": Look(Tile.ICE),
            "shopkeeper: he punishes the use of the machine": Look(Tile.SHOPKEEPER),
        }

    def _here(self) -> tuple[int, int]:
        return int(self.state.world.row), int(self.state.world.column)

    def _arrow(self, move: int, reach: int) -> list[tuple[int, int]]:
        (row, column), (down, right) = self._place, OFFSETS[move % FIRST_SHOT].tolist()
        return [(row, column), (row + reach * down, column + reach * right)]
