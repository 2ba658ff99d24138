"""Both games by hand, with the duel's keys."""

from typing import Any

from gym_generals.controls import ArmyControls
from gym_generals.multiplayer.render import TOP
from gym_generals.render import cell_box
from gym_generals.spaces import pass_move
from playfield.render import Box


class MultiplayerControls(ArmyControls):
    def __init__(self, game: Any, state: Any) -> None:
        super().__init__(game, state)
        self._shown = int(state.map.height), int(state.map.width)

    def help(self) -> list[str]:
        moves, queue = super().help()
        return [moves, queue + "     B: build a castle on the selected cell" * self.game.builds]

    def press(self, key: str) -> None:
        if key == "b" and self.game.builds:
            self._queue.append(pass_move(self.game.shape) + 1 + self._cell[0] * self._width + self._cell[1])
        while key == "q" and self._queue and self._queue[0] > pass_move(self.game.shape):
            self._queue.popleft()  # The selection goes back to the first move, and a build is none.
        super().press(key)

    def _box(self, row: int, col: int) -> Box:
        return cell_box(self._shown, row, col, TOP)
