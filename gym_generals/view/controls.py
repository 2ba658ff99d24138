"""Generals by hand: moves are queued, and one is played on each tick."""

import itertools
from collections import deque
from typing import Any

from gym_generals.core.cells import EXPLORED, is_mountain, pass_move
from gym_generals.core.game import GeneralsGame
from gym_generals.core.state import State
from gym_generals.view.render import cell_box
from playfield.render import Box, Controls, inside

_STEPS = ((-1, 0), (1, 0), (0, -1), (0, 1))
_DIRECTIONS = {"up": 0, "down": 1, "left": 2, "right": 3, "w": 0, "s": 1, "a": 2, "d": 3}


class ArmyControls(Controls):
    steps_per_second = 2
    player = 0

    def __init__(self, game: GeneralsGame, state: State) -> None:
        super().__init__(game, state)
        self._width = game.shape[1]
        self._pass = pass_move(game.shape)
        self._shown = int(state.map.height), int(state.map.width)  # the rows and columns that the picture has
        self._cell = divmod(int(state.players[0].general), self._width)
        self._half = False
        self._queue: deque[int] = deque()

    def help(self) -> list[str]:
        share = "half" if self._half else "all but one"
        building = "     B: build a castle on the selected cell" * self.game.builds
        return [
            "Click: select a cell     Arrows or W, A, S, D: move its army     Right click on a neighbour: move there",
            f"Z: the next move takes {share}     Q: drop the {len(self._queue)} waiting moves" + building,
        ]

    def press(self, key: str) -> None:
        if key in _DIRECTIONS:
            self._move(_DIRECTIONS[key])
        elif key == "z":
            self._half = not self._half
        elif key == "q":
            self._drop_queue()
        elif key == "b" and self.game.builds:
            self._queue.append(self._pass + 1 + self._cell[0] * self._width + self._cell[1])

    def click(self, x: float, y: float, right: bool) -> None:
        for cell in itertools.product(range(self._shown[0]), range(self._shown[1])):
            if inside(cell_box(self._shown, *cell), x, y):
                step = cell[0] - self._cell[0], cell[1] - self._cell[1]
                if not right:
                    self._cell = cell
                elif step in _STEPS:
                    self._move(_STEPS.index(step))

    def action(self) -> Any:
        return self.game.action_of(self._queue.popleft() if self._queue else self._pass)

    def marks(self) -> list[Box]:
        return [cell_box(self._shown, *self._cell)]

    def _move(self, direction: int) -> None:
        (row, col), (down, across) = self._cell, _STEPS[direction]
        if not (0 <= row + down < self._shown[0] and 0 <= col + across < self._shown[1]):
            return
        known = int(self.state.known[0, (row + down) * self._width + col + across])
        if not (known & EXPLORED and is_mountain(known)):
            self._queue.append((row * self._width + col) * 8 + direction * 2 + self._half)
            self._cell, self._half = (row + down, col + across), False

    def _drop_queue(self) -> None:
        """The selection goes back to where the first move starts."""
        if marches := [move for move in self._queue if move < self._pass]:
            self._cell = divmod(marches[0] // 8, self._width)
        self._queue.clear()
