"""The game as `playfield train` puts it to the learner, and the true results of the episodes that it plays."""

from typing import Any

import numpy as np
from gymnasium.vector import VectorWrapper

from playfield._engine.offers import Training
from playfield.envs.vector import GameVectorEnv
from playfield.learn.settings import Settings


class TrainingEnv(VectorWrapper):
    """Follows each action with `interval` - 1 empty ones, and adds `shaping` times the progress to the reward.

    The first episodes are cut to staggered lengths. Otherwise games that last to `max_steps` would stay in step,
    and each update would see one phase of the game alone.
    """

    def __init__(self, envs: GameVectorEnv, offer: Training, settings: Settings) -> None:
        super().__init__(envs)
        self._bare, self._offer, self._settings = envs, offer, settings
        if settings.shaping and offer.progress is None:
            raise ValueError(f"shaping must be 0: {envs.game.name} has no measure of progress")
        if settings.interval > 1 or settings.idle_bias:
            try:
                self._idle = np.stack([envs.game.empty_action()] * envs.num_envs)
            except NotImplementedError as error:
                raise ValueError(f"interval must be 1 and idle_bias 0: {error}") from None
        self._returns = np.zeros(envs.num_envs)
        self._cuts = np.linspace(0, envs.game.max_steps or 0, envs.num_envs + 1)[1:]
        self._cuts[self._cuts == 0] = np.inf
        self.finished: list[tuple[float, str | None]] = []  # each episode's own return, and its result

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        envs, before = self._bare, self._progress()
        observations, rewards, terminated, truncated, _ = envs.step(actions)
        for _ in range(self._settings.interval - 1):  # A step after the end changes nothing and pays 0.
            observations, more, terminated, truncated, _ = envs.step(self._idle)
            rewards += more
        self._returns += rewards
        ended = terminated | truncated
        uncut = self._cuts >= (envs.game.max_steps or 0)  # Counting the others would favour short episodes.
        for game in np.flatnonzero(ended & uncut).tolist():
            self.finished.append((self._returns[game], envs.game.outcome(envs.batch.state(game), 0).result))
        over = ended | (envs.batch.states.clock["steps"] >= self._cuts)
        self._returns[over], self._cuts[over] = 0, np.inf
        return observations, rewards + self._progress() - before, terminated, over & ~terminated, {}

    def _progress(self) -> Any:
        progress, weight = self._offer.progress, self._settings.shaping
        return weight * progress(self._bare.game, self._bare.batch.states) if progress and weight else 0.0
