"""DistributionLearning by hand: each step puts all of P on one class."""

from typing import Any

import numpy as np

from gym_toys.distribution.render import class_at
from gym_toys.distribution.rules import LOWEST_LOG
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
        config, chosen = self.game.config, super().action()
        if chosen is None:
            return None
        if config.discrete:
            return np.full(config.nsample, chosen)
        return np.where(np.arange(config.nclass) == chosen, 0, LOWEST_LOG)
