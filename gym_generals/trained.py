"""A checkpoint of `playfield train` as an `Agent`."""

import os
from functools import partial
from typing import Any

from gym_generals.agents import Agent, Color
from gym_generals.config import NAME, GridFactory
from gym_generals.spaces import action_space, board, observation_space, pass_move
from playfield.learn import checkpoints


class TrainedAgent(Agent):
    """Plays the checkpoint at `path`, on a board of any size."""

    id, flat = "Trained", True

    def __init__(self, path: str | os.PathLike[str], id: str | None = None, color: Color | None = None) -> None:
        super().__init__(id, color)
        self._checkpoint, self._steps = checkpoints.load(path), 0
        self._fit(GridFactory().grid_dims)

    def __getstate__(self) -> dict[str, Any]:
        plain = {name: value for name, value in vars(self).items() if name != "_policy"}
        return plain | {"_checkpoint": vars(self._checkpoint)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(stored := state["_checkpoint"], dict):
            self._checkpoint = checkpoints.Checkpoint(**stored)
        self._fit(self._shape)

    def reset(self) -> None:
        self._steps = 0

    def act(self, observation: Any) -> Any:
        planes, mask = observation["observation"], observation["action_mask"]
        if planes.shape[1:] != self._shape:
            self._fit(planes.shape[1:])
        self._steps += 1
        return self._policy.act(self._steps - 1, planes, lambda: mask, self.rng)

    def _fit(self, shape: tuple[int, int]) -> None:
        from playfield.learn import TrainedPolicy

        spaces, self._shape = (observation_space(shape, None, flat=True), action_space(shape, flat=True)), shape
        self._policy = TrainedPolicy(self._checkpoint, NAME, board(shape), *spaces, partial(pass_move, shape))
