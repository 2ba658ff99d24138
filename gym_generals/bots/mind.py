"""What a built-in player remembers when it plays from observations, outside the game's own state.

It needs NumPy alone, since exported bots carry it.
"""

import numpy as np

from gym_generals.bots.view import Sight, View
from gym_generals.core.cells import STRUCTURE, WORK_ROWS, Shape, neighbours
from gym_generals.core.state import PLAN
from playfield.kernels import Array, Record


class Mind:
    def __init__(self, shape: Shape, builds: bool = False) -> None:
        cells = shape[0] * shape[1]
        self.shape = shape
        self.builds = builds  # whether it plays by the competition's rules
        self.tick = 0
        self.last_move = cells * 8
        self.totals: tuple[int, int, int, int] = (1, 1, 1, 1)  # the player's land and army, and the enemy's
        self.known = np.full(cells + 1, STRUCTURE, np.uint8)
        self.army = np.zeros(cells + 1, np.int32)
        self.work = np.zeros((WORK_ROWS, cells + 1), np.int32)
        self._plan = np.zeros(1, PLAN)
        self._moves = np.zeros(cells * 4 + 1, np.int32)

    def for_script(self, words: Array, split_prob: float, idle_prob: float) -> tuple[View, Record]:
        """A script's arguments. `words` are the state of its random numbers."""
        memory = self.known, self.army, neighbours(*self.shape), self.tick
        public = *self.totals[1:], self.shape[1], self.builds
        return View(*memory, words, self.work, self._moves, split_prob, idle_prob, *public), self._plan[0]

    def sight(self) -> Sight:
        return Sight(self.known, self.army, neighbours(*self.shape), self.tick, *self.totals, self.last_move, self.work)
