"""The Gymnasium face."""

from typing import Any

import gymnasium

from playfield.face import OneGameFace
from playfield.params import checked_seed


class GameEnv(OneGameFace, gymnasium.Env[Any, Any]):
    """One game as a Gymnasium environment. With `copy=False` each step overwrites the last observation."""

    def __init__(self, render_mode: str | None = None, copy: bool = True, **params: Any) -> None:
        self._open(params, render_mode, copy=copy)
        self.observation_space = self.game.observation_space
        self.action_space = self.game.action_space

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        batch = self.batch
        seed = None if seed is None else checked_seed(seed)
        first_seed = int(self.np_random.integers(2**63)) if seed is None and not batch.started else seed
        buffers = batch.reset((first_seed,), options)
        super().reset(seed=seed)
        if self.render_mode == "human":
            self.draw("human")
        return batch.observations.select(buffers, 0), batch.infos.single()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        batch = self.batch
        batch.actions.read(action)
        observation = batch.observations.select(batch.step(), 0)
        if self.render_mode == "human":
            self.draw("human")
        desk = batch.desk
        return observation, desk.rewards.item(0), desk.terminated.item(0), desk.truncated.item(0), batch.infos.single()

    def observe(self) -> Any:
        """The observation of the game as it stands, as is needed after `set_state`."""
        return self.batch.observations.select(self.batch.look(), 0)
