"""The Gymnasium face."""

from typing import Any

import gymnasium

from playfield.face import OneGameFace
from playfield.params import checked_seed


class GameEnv(OneGameFace, gymnasium.Env[Any, Any]):
    """One game as a Gymnasium environment. With `copy=False` each step overwrites the last observation."""

    _seeded_by: Any = None

    def __init__(self, render_mode: str | None = None, copy: bool = True, **params: Any) -> None:
        self._open(params, render_mode, copy=copy)
        self.observation_space = self.game.observation_space
        self.action_space = self.game.action_space

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        batch = self.batch
        seed = None if seed is None else checked_seed(seed)
        buffers = batch.reset((self._next_seed() if seed is None else seed,), options)
        super().reset(seed=seed)
        self._seeded_by = self._np_random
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

    def _next_seed(self) -> int | None:
        """For a reset without a seed: None while the game's own stream goes on, else a draw from `np_random`.

        So the first episode, and the one after `np_random` has been replaced, follow from that generator.
        """
        goes_on = self.batch.started and self._np_random is self._seeded_by
        return None if goes_on else int(self.np_random.integers(2**63))

    def _restored(self) -> None:
        self._seeded_by = self._np_random

    def observe(self) -> Any:
        """The observation of the game as it stands, as is needed after `set_state`."""
        return self.batch.observations.select(self.batch.look(), 0)
