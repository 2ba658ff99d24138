"""DistributionLearning by hand: each step puts all of P on one class."""

from typing import Any

import numpy as np

from gym_toys.distribution.render import class_at
from gym_toys.distribution.rules import LOWEST_LOG
from playfield.controls import Controls


class ClassControls(Controls):
    _chosen: int | None = None

    def help(self) -> list[str]:
        return ["Click a class, or press its digit: put all of P on it. The lowest bar of Q pays most."]

    def press(self, key: str) -> None:
        if key.isdecimal() and int(key) < self.game.config.nclass:
            self._chosen = int(key)

    def click(self, x: float, y: float, right: bool) -> None:
        self._chosen = class_at(x, self.game.config.nclass)

    def action(self) -> Any:
        config, chosen, self._chosen = self.game.config, self._chosen, None
        if chosen is None:
            return None
        if config.discrete:
            return np.full(config.nsample, chosen)
        return np.where(np.arange(config.nclass) == chosen, 0, LOWEST_LOG)
