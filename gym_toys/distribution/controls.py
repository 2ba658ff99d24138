"""DistributionLearning by hand: each step puts all of P on one class."""

from typing import Any

from gym_toys.distribution.bots import all_on
from gym_toys.distribution.render import class_at
from playfield.render import OneKeyAStep


class ClassControls(OneKeyAStep):
    def __init__(self, game: Any, state: Any) -> None:
        super().__init__(game, state)
        self.keys = {str(digit): digit for digit in range(min(game.config.nclass, 10))}

    def help(self) -> list[str]:
        return ["Click a class, or press its digit: put all of P on it. The lowest bar of Q pays most."]

    def click(self, x: float, y: float, right: bool) -> None:
        self._chosen = class_at(x, self.game.config.nclass)

    def action(self) -> Any:
        chosen = super().action()
        return None if chosen is None else all_on(self.game.config, chosen)
