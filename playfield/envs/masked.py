"""PettingZoo wrappers that give each observation the form of its classic games: the view, beside the action mask."""

from typing import Any

import numpy as np
from gymnasium import Space, spaces
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import BaseParallelWrapper, BaseWrapper

from playfield._util.params import refused
from playfield.envs.base import OneGameEnvBase
from playfield.envs.parallel import ByAgent


def mask_in_observation(env: Any) -> Any:
    """Wrap a Parallel or AEC game so that each observation is `{"observation": ..., "action_mask": ...}`.

    Some tools look for the mask there alone. The game may be wrapped, and an observation that has a mask is kept.
    """
    if not (isinstance(env, AECEnv | ParallelEnv) and isinstance(env.unwrapped, OneGameEnvBase)):
        raise refused("env", "a PettingZoo environment of Playfield's", env)
    if not env.unwrapped.game.kernels.mask:
        raise ValueError(f"{env.unwrapped.game.name} has no action masks: every action is legal")
    return _MaskedAEC(env) if isinstance(env, AECEnv) else _MaskedParallel(env)


class _MaskedSpaces:
    env: Any

    def __init__(self, env: Any) -> None:
        super().__init__(env)  # type: ignore[call-arg]
        self._spaces: dict[str, tuple[Space[Any], Space[Any]]] = {}  # the game's own, and ours around it

    @property
    def observation_spaces(self) -> dict[str, Space[Any]]:
        return {agent: self.observation_space(agent) for agent in self.env.possible_agents}

    def observation_space(self, agent: str) -> Space[Any]:
        inner = self.env.observation_space(agent)  # A map of another size changes it.
        if agent not in self._spaces or self._spaces[agent][0] is not inner:
            game = self.env.unwrapped.game
            layout = game.mask_layout()
            masks = layout.split(np.zeros(layout.width))
            mask = spaces.Box(0, 1, (masks[agent] if game.agents else masks).shape, np.int8)
            self._spaces[agent] = inner, inner if _has_mask(inner) else spaces.Dict(observation=inner, action_mask=mask)
        return self._spaces[agent][1]


class _MaskedParallel(_MaskedSpaces, BaseParallelWrapper):
    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        observations, infos = self.env.reset(seed=seed, options=options)
        return self._with_masks(observations), infos

    def step(self, actions: ByAgent) -> tuple[Any, ...]:
        observations, *rest = self.env.step(actions)
        return self._with_masks(observations), *rest

    def _with_masks(self, observations: ByAgent) -> ByAgent:
        masks = self.env.unwrapped.action_masks()
        return {agent: _masked(seen, masks[agent]) for agent, seen in observations.items()}


class _MaskedAEC(_MaskedSpaces, BaseWrapper):
    def observe(self, agent: str) -> ByAgent:
        bare = self.env.unwrapped  # Under `parallel_to_aec` it is a parallel environment.
        mask = bare.action_masks(agent) if isinstance(bare, AECEnv) else bare.action_masks()[agent]
        return _masked(self.env.observe(agent), mask)


def _has_mask(value: Any) -> bool:
    return isinstance(value, dict | spaces.Dict) and "action_mask" in list(value)


def _masked(observation: Any, mask: Any) -> ByAgent:
    return observation if _has_mask(observation) else {"observation": observation, "action_mask": mask}
