"""Scripted players. Both stake everything on one class: one looks at Q first, and the other does not."""

import numpy as np

from gym_toys.distribution.config import Config
from gym_toys.distribution.rules import LOWEST_LOG
from playfield.envs import Policy
from playfield.kernels import Array


def reference(config: Config, seed: int) -> Policy:
    """Picks the least likely class, which earns the most that this step can."""
    return lambda observation, state: all_on(config, int(state.classes["q"].argmin()))


def blind(config: Config, seed: int) -> Policy:
    """Picks a class at random."""
    rng = np.random.default_rng(seed)
    return lambda observation, state: all_on(config, int(rng.integers(config.nclass)))


BOTS = {"reference": reference, "blind": blind}


def all_on(config: Config, chosen: int) -> Array:
    if config.discrete:
        return np.full(config.nsample, chosen, np.int64)
    return np.where(np.arange(config.nclass) == chosen, 0, LOWEST_LOG).astype(np.float32)
