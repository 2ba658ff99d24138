"""What a built-in player remembers when it plays from observations, outside the game's own state.

It needs NumPy alone, since exported bots carry it.
"""

from collections.abc import Callable

import numpy as np

from gym_generals.bots import TACTICS_MODEL
from gym_generals.bots.candidates import ROW_SIZE, Sheet, blank_sheet, read_off, unpacked
from gym_generals.bots.features import describe
from gym_generals.bots.tactics import survey
from gym_generals.bots.view import Sight, Table, View
from gym_generals.competition.maps import FAIR, LEAST_WALK, ROOM_REACH
from gym_generals.core.cells import ENEMY, GENERAL, OWN, STRUCTURE, WORK_ROWS, Shape, is_mountain, neighbours
from gym_generals.core.state import LIKELY, PLAN, RULED_OUT
from playfield.kernels import Array, Kernel, Record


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
        self._found = False  # whether the enemy has seen the general
        self._doubt: Array | None = None
        self._plan = np.zeros(1, PLAN)
        self._moves = np.zeros(cells * 4 + 1, np.int32)

    def for_script(self, words: Array, split_prob: float, idle_prob: float) -> tuple[View, Record]:
        """A script's arguments. `words` are the state of its random numbers."""
        known, around = self.known, neighbours(*self.shape)
        public = *self.totals[1:], self.shape[1], self.builds
        view = View(known, self.army, around, self.tick, words, self.work, self._moves, split_prob, idle_prob, *public)
        return view, self._plan[0]

    def encoded(self, model: str, prepared: Callable[[Kernel], Kernel] = lambda plain: plain) -> dict[str, Array]:
        """What a network of this model reads, as a batch of one. Call it on every tick. `prepared` may compile."""
        cells, around = len(self.known) - 1, neighbours(*self.shape)
        marched = min(self.last_move, cells * 8)  # A build counts as a pass.
        sight = Sight(self.known, self.army, around, self.tick, *self.totals, marched, self.work)
        if model != TACTICS_MODEL:
            rows = np.empty((1, ROW_SIZE), np.float32)
            prepared(describe)(sight, rows[0])
            return unpacked(rows)
        home = int(np.argmax(self.known & (OWN | GENERAL) == OWN | GENERAL))
        column = np.append(around[home, :2], home)
        self._found |= bool((self.known[np.append(around[column, 2:], column)] & ENEMY).any())
        if self._doubt is None:
            self._doubt = self._spawn_rule(home) if self.builds else np.zeros(cells + 1, np.uint8)
        table = Table(self.builds, self.shape[1], 1, self.totals[3], self._found, self._doubt)
        sheet = blank_sheet(1, cells)
        prepared(survey)(sight, table, Sheet(*(part[0] for part in sheet)))
        return read_off(sheet)

    def _spawn_rule(self, home: int) -> Array:
        """`state.doubt` in the competition, where two generals are far apart and have about as much room."""
        is_open = np.array([not is_mountain(bits) for bits in self.known.tolist()])
        within = [np.diag(is_open)]  # for each number of steps, the pairs of cells that are no further apart
        while len(within) <= LEAST_WALK or (within[-1][home] != within[-2][home]).any():
            within.append(within[-1] | (within[-1][neighbours(*self.shape)].any(1) & is_open[:, None]))
        room = within[ROOM_REACH].sum(1)
        is_fair = within[-1][home] & ~within[LEAST_WALK - 1][home] & (abs(room - room[home]) <= FAIR)
        return np.where(is_fair, LIKELY, RULED_OUT).astype(np.uint8)
