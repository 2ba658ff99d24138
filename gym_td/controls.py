"""Tower defense by hand. In the two-player game the person has both sets of controls."""

from collections import deque
from typing import Any

import numpy as np

from gym_td.game import ATTACKER, DEFENDER
from gym_td.render import cell_at, cell_box
from gym_td.rules import move_index, no_move, tower_at
from gym_td.words import REFUSALS
from playfield.render import Box, Controls


class TowerControls(Controls):
    steps_per_second = 10

    def __init__(self, game: Any, state: Any) -> None:
        super().__init__(game, state)
        self._types = max(game.config.tower_types, game.config.enemy_types)
        self._chosen, self._message = 0, ""
        self._clicks: deque[tuple[int, int, bool, int, int]] = deque()

    def help(self) -> list[str]:
        config = self.game.config
        lines = [f"0 to {min(self._types - 1, 9)}, or Tab: choose a type.     {self._message}"]
        if DEFENDER in self.game.sides:
            tower = f"{self._tower}: {config.tower_kind[self._tower]}, for {config.tower_cost[self._tower][0]:g}"
            lines.append(f"Click a white cell: build ({tower})     Click a tower: upgrade     Right click: sell")
        if ATTACKER in self.game.sides:
            enemy = f"type {self._enemy}, for {config.enemy_cost[self._enemy][0]:g}"
            lines.append(f"Click a road: send one enemy ({enemy})     Right click: a full wave")
        return lines

    def press(self, key: str) -> None:
        if key == "tab":
            self._chosen = (self._chosen + 1) % self._types
        elif key.isdecimal() and int(key) < self._types:
            self._chosen = int(key)

    def click(self, x: float, y: float, right: bool) -> None:
        if cell := cell_at(self.game.config, x, y):
            self._clicks.append((*cell, right, self._tower, self._enemy))
            self._message = ""

    def action(self) -> Any:
        config, rules = self.game.config, self.game.rules
        wave, move = np.full((config.max_num_of_roads, config.max_cluster_length), config.enemy_types), no_move(rules)
        if self._clicks:
            row, col, right, tower, enemy = self._clicks.popleft()
            track = self.state.track[: self.state.game.track_count]
            roads = int(track["roads"][(track["row"] == row) & (track["col"] == col)].sum())
            if roads and ATTACKER in self.game.sides:
                wave[roads.bit_length() - 1, : None if right else 1] = enemy
            else:
                occupied = tower_at(self.state, row, col) >= 0
                operation = config.tower_types + right if right or occupied else tower
                move = move_index(rules, operation, row, col)
        return self.game.action_of(wave.ravel(), move)

    def marks(self) -> list[Box]:
        """The clicks that wait for their step, as they do during a pause."""
        return [cell_box(self.game.config, row, col) for row, col, *_ in self._clicks]

    def feedback(self, info: dict[str, Any]) -> None:
        codes = {ATTACKER: self.state.send_fails.max(), DEFENDER: self.state.report.defender_fail}
        if code := max(codes[side] for side in self.game.sides):
            self._message = f"{REFUSALS[code].capitalize()}."

    @property
    def _tower(self) -> int:
        return min(self._chosen, self.game.config.tower_types - 1)

    @property
    def _enemy(self) -> int:
        return min(self._chosen, self.game.config.enemy_types - 1)
