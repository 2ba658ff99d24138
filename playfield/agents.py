"""Players for any Gymnasium environment, ours or not."""

from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np

from playfield.masks import sample_legal
from playfield.params import unknown

Agent = Callable[[Any, Mapping[str, Any]], Any]  # (observation, info) -> action


def agent_for(env: gymnasium.Env[Any, Any], name: str, seed: int) -> Agent:
    """The player called `name`: "random", or one of the game's scripted players."""
    if name == "random":
        return random_agent(env, seed)
    bare: Any = env.unwrapped
    bots = bare.game.bots if _is_ours(env) else ()
    if name not in bots:
        raise unknown("agent", name, ["random", *bots])
    policy = bare.game.bot(name, seed)
    return lambda observation, info: policy(observation, bare.batch.state())


def random_agent(env: gymnasium.Env[Any, Any], seed: int) -> Agent:
    """Draws among the legal actions where the environment has a mask, and among all actions otherwise."""
    rng, space = np.random.default_rng(seed), env.action_space
    space.seed(seed)
    bare: Any = env.unwrapped

    def act(observation: Any, info: Mapping[str, Any]) -> Any:
        if _is_ours(env):
            return bare.game.random_action(bare.action_masks(), rng) if bare.game.kernels.mask else space.sample()
        if hasattr(bare, "action_masks"):
            return sample_legal(space, bare.action_masks(), rng)
        for source in (observation, info):
            if isinstance(source, Mapping) and "action_mask" in source:
                return sample_legal(space, source["action_mask"], rng)
        return space.sample()

    return act


def _is_ours(env: gymnasium.Env[Any, Any]) -> bool:
    return hasattr(env.unwrapped, "game_class")
