"""A checkpoint of `playfield train` as an `Agent`."""

import os
from typing import Any

from gym_generals.agents import Agent, Color
from gym_generals.config import Config, GridFactory
from gym_generals.game import Generals
from playfield.learn import checkpoints


class TrainedAgent(Agent):
    """Plays the checkpoint at `path`, on a board of any size."""

    id, flat = "Trained", True

    def __init__(self, path: str | os.PathLike[str], id: str | None = None, color: Color | None = None) -> None:
        super().__init__(id, color)
        self._checkpoint, self._steps = checkpoints.load(path), 0
        self._fit(GridFactory().grid_dims)

    def reset(self) -> None:
        self._steps = 0

    def act(self, observation: Any) -> Any:
        planes, mask = observation["observation"], observation["action_mask"]
        if planes.shape[1:] != self._shape:
            self._fit(planes.shape[1:])
        self._steps += 1
        return self._policy.act(self._steps - 1, planes, lambda: mask, self.rng)

    def _fit(self, shape: tuple[int, int]) -> None:
        from playfield.learn.trained import TrainedPolicy

        game, self._shape = Generals(Config(GridFactory(shape), flat=True)), shape
        spaces = game.observation_space, game.action_space
        self._policy = TrainedPolicy(self._checkpoint, game, *spaces, game.empty_action)
