"""Stable-Baselines3's `VecEnv` over a native batch. It returns just what `DummyVecEnv` would."""

from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from playfield._engine.actions import row_of
from playfield._engine.layout import Array
from playfield.envs.vector import GameVectorEnv

# Stable-Baselines3 stores an observation after the next step, so a reused buffer would shift them all.
BATCH_OPTIONS: dict[str, Any] = {"autoreset_mode": AutoresetMode.DISABLED, "copy": True}


class NativeVecEnv(VecEnv):
    def __init__(self, envs: Any, interval: int = 1) -> None:
        """`envs` is a batch that was made with `BATCH_OPTIONS`. Each step plays `interval` of its, and waits in all
        but the first.
        """
        self.envs: GameVectorEnv = envs
        self._interval, self._waiting = interval, np.array(envs.call("empty_action") if interval > 1 else ())
        super().__init__(self.envs.num_envs, self.envs.single_observation_space, self.envs.single_action_space)
        self.metadata = self.envs.metadata

    def reset(self) -> Any:
        alike = all(options == self._options[0] for options in self._options)
        observations, infos = self.envs.reset(seed=self._seeds, options=dict(self._options[0]) if alike else None)
        self.reset_infos = _by_game(infos, self.num_envs)
        for game, options in enumerate(self._options):
            if options and not alike:
                observations = self._restart(np.arange(self.num_envs) == game, self._seeds, options)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, columns = self.envs.step(self._actions)
        for _ in range(self._interval - 1):  # A game that has ended stays as it is, and pays nothing.
            observations, later, terminated, truncated, columns = self.envs.step(self._waiting)
            rewards = rewards + later
        over = terminated | truncated
        infos = _by_game({**columns, "TimeLimit.truncated": truncated & ~terminated}, self.num_envs)
        if over.any():
            for game in np.flatnonzero(over):
                infos[game]["terminal_observation"] = deepcopy(row_of(observations, game))
            observations = self._restart(over, None, {})
        return observations, rewards.astype(np.float32), over, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[Array | None]:
        return [self.envs.draw("rgb_array", game) for game in range(self.num_envs)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name == "action_masks" and self.envs.game.kernels.mask is None:
            raise AttributeError(f"{self.envs.game.name} has no action masks: every action is legal")
        if callable(getattr(self.envs, attr_name, None)):
            return [partial(self._answer, attr_name, game) for game in self._get_indices(indices)]
        values = self.envs.get_attr(attr_name)
        return [values[game] for game in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """A parameter changes at each game's next reset. Any other attribute is the whole batch's."""
        if attr_name in self.envs.game.arguments():
            self.envs.set_params(dict.fromkeys(self._get_indices(indices), {attr_name: value}))  # noqa: RUF024
        else:
            self._require_all(attr_name, indices)
            setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        """Each game's own answer. A `set_` method that changes the whole batch is called once, for all its games."""
        games = list(self._get_indices(indices))
        if method_name == "set_state":
            self._restore(games, *args, **kwargs)
            return [None] * len(games)
        if method_name.startswith("set_"):
            self._require_all(method_name, indices)
        answers = self.envs.call(method_name, *args, **kwargs)
        return [answers[game] for game in games]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _answer(self, method_name: str, game: int, /, *args: Any, **kwargs: Any) -> Any:
        return self.env_method(method_name, *args, indices=game, **kwargs)[0]

    def _restore(self, games: list[int], state: Any, seed: int | None = None) -> None:
        """One snapshot goes to the chosen games, and a list of them to the whole batch."""
        if isinstance(state, list | tuple):
            self._require_all("set_state", games)
            return self.envs.set_state(state, seed)
        snapshots = [state if game in games else own for game, own in enumerate(self.envs.get_state())]
        self.envs.set_state(snapshots, [seed if game in games else None for game in range(self.num_envs)])

    def _restart(self, chosen: Array, seeds: Any, options: dict[str, Any]) -> Any:
        observations, columns = self.envs.reset(seed=seeds, options={**options, "reset_mask": chosen})
        infos = _by_game(columns, self.num_envs)
        for game in np.flatnonzero(chosen):
            self.reset_infos[game] = infos[game]
        return observations

    def _require_all(self, name: str, indices: VecEnvIndices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise ValueError(f"the games of a batch share {name}, so indices cannot choose among them")


def _by_game(columns: dict[str, Any], size: int) -> list[dict[str, Any]]:
    """Gymnasium's dict of arrays as a list of dicts."""
    infos: list[dict[str, Any]] = [{} for _ in range(size)]
    for key, column in columns.items():
        if not key.startswith("_"):
            nested = isinstance(column, dict)
            values = _by_game(column, size) if nested else column.tolist() if column.ndim == 1 else column
            for info, value in zip(infos, values, strict=True):
                info[key] = value
    return infos
