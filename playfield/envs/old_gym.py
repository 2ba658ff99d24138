"""Any of our Gymnasium environments, in the API of the installed version of `gym`."""

import copy
import copyreg
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import gym
import gymnasium
import numpy as np
from gymnasium.envs.registration import load_env_creator

from playfield._util.params import checked_seed, flag
from playfield.envs import settings

_VERSION = tuple(int(part) for part in gym.__version__.split(".")[:3])
_CLASSIC = _VERSION < (0, 26)

if _CLASSIC:
    # These releases seed their spaces with a subclass of `Generator` that NumPy 2 can neither copy nor pickle.
    copyreg.pickle(gym.utils.seeding.RandomNumberGenerator, lambda rng: (type(rng), (rng.bit_generator,)))


def _skip_wrapper(name: str) -> None:
    """Keep `gym.make` from putting this wrapper around our games, unless its caller asks for something of it."""
    wrapper = getattr(gym.envs.registration, name)

    def wrap(env: Any, *asked: Any) -> Any:
        return env if isinstance(env, OldGymEnv) and not any(asked) else wrapper(env, *asked)

    setattr(gym.envs.registration, name, wrap)


# In these releases an ID cannot be registered without the wrapper.
if _VERSION == (0, 24, 1):
    _skip_wrapper("PassiveEnvChecker")  # It fails on any `Dict` observation.
elif _VERSION[:2] == (0, 25):
    _skip_wrapper("StepAPICompatibility")  # It would keep assignments, and `record`, from the game.


class OldGymEnv(gym.Env):
    """Four values from `step` below gym 0.26 or with `four_value=True`, and five otherwise.

    The game's own methods, such as `empty_action` and `get_state`, are reached on this object too.
    """

    def __init__(self, env_id: str, four_value: bool = _CLASSIC, **params: Any) -> None:
        spec = gymnasium.spec(env_id)
        self.four_value = flag("four_value", four_value)
        self._env: Any = load_env_creator(str(spec.entry_point))(**{**spec.kwargs, **params})
        self._next_seed: int | None = None
        self.render_mode = self._env.render_mode
        self.metadata = self._env.metadata
        self.metadata["render.modes"] = self.metadata["render_modes"]
        self.metadata["video.frames_per_second"] = self.metadata["render_fps"]
        self._take_spaces()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._env, name)

    def __setattr__(self, name: str, value: Any) -> None:
        """A parameter, or a slip for one, goes to the game."""
        if not (name[0] != "_" and "_source_space" in vars(self) and settings.assign(self._env.batch, name, value)):
            super().__setattr__(name, value)

    def around(self, wrap: Callable[[Any], Any]) -> "OldGymEnv":
        """This environment, with a Gymnasium wrapper around its game."""
        wrapped = copy.copy(self)
        wrapped._env = wrap(self._env)
        return wrapped

    @property
    def np_random(self) -> Any:
        return self._env.np_random

    @np_random.setter
    def np_random(self, generator: Any) -> None:
        self._env.np_random = generator

    def seed(self, seed: int | None = None) -> list[int]:
        """Seed the next `reset`."""
        self._next_seed = checked_seed(np.random.SeedSequence().entropy if seed is None else seed)
        return [self._next_seed]

    def reset(self, *, seed: int | None = None, return_info: bool | None = None, options: Any = None) -> Any:
        observation, info = self._env.reset(seed=self._next_seed if seed is None else seed, options=options)
        self._next_seed = None
        if self._env.observation_space is not self._source_space:
            seed = int.from_bytes(self.action_space.np_random.bytes(3))
            self._take_spaces()
            self.action_space.seed(seed)
        with_info = not self.four_value if return_info is None else return_info
        return (observation, info) if with_info else observation

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self._env.step(action)
        if not self.four_value:
            return observation, reward, terminated, truncated, info
        if truncated:
            info["TimeLimit.truncated"] = not terminated
        if hasattr(self._env, "four_value_info"):
            info = self._env.four_value_info(info)
        return observation, reward, terminated or truncated, info

    def render(self, mode: str | None = None) -> Any:
        if mode is None and (self.render_mode is not None or not self.four_value):
            return self._env.render()
        mode = mode or "human"
        return self._env.render() if mode == self.render_mode else self._env.draw(mode)

    def close(self) -> None:
        self._env.close()

    def _take_spaces(self) -> None:
        self._source_space = self._env.observation_space
        self.observation_space = _old_space(self._env.observation_space)
        self.action_space = _old_space(self._env.action_space)


def _old_space(space: Any) -> Any:
    if isinstance(space, gymnasium.spaces.Dict):
        return gym.spaces.Dict(OrderedDict((key, _old_space(inner)) for key, inner in space.spaces.items()))
    if isinstance(space, gymnasium.spaces.Discrete):
        return gym.spaces.Discrete(int(space.n))
    if isinstance(space, gymnasium.spaces.MultiDiscrete):
        return gym.spaces.MultiDiscrete(space.nvec)
    if isinstance(space, gymnasium.spaces.MultiBinary):
        return gym.spaces.MultiBinary(space.n)
    return gym.spaces.Box(space.low, space.high, space.shape, space.dtype)
