"""The exact optimum, by backward induction over the clock and every reachable world."""

import functools
from typing import NamedTuple

import numpy as np

from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.model import model
from gym_alttp_gridworld.state import COUNTS, PHASES, rules
from playfield.kernels import Array, compiled

MAX_HORIZON = 5_000
_TIE = 1e-9  # Of actions whose values differ by rounding alone, the first is taken.


class Solution(NamedTuple):
    value: float  # the greatest expected return, undiscounted, of a player who also knows the clock
    counts: Array  # (PHASES, COUNTS): what `policy` is expected to do in an episode
    policy: Array  # (steps, worlds): the action to take


@functools.lru_cache(maxsize=4)
def solve(config: Config) -> Solution:
    if config.max_steps > MAX_HORIZON:
        raise ValueError(f"the exact optimum needs max_steps of at most {MAX_HORIZON:,}, not {config.max_steps:,}")
    game, (params, rewards) = model(), rules(config)
    bow = np.arange(config.max_steps) >= params.bow_step
    chances = np.where(bow, 1.0, config.kill_probability)
    policy = np.empty((config.max_steps, len(game.worlds)), np.uint8)
    values = np.zeros((2, len(game.worlds)))
    arguments = (game.successors, rewards[game.events], chances, values, policy)
    compiled(_induct, *arguments)(*arguments)
    return Solution(float(values[0, 0]), _expected_counts(policy, bow, chances), policy)


def _induct(successors: Array, rewards: Array, chances: Array, values: Array, policy: Array) -> None:
    """`chances` gives each step's chance that an arrow kills. The two rows of `values` take turns."""
    for step in range(len(policy) - 1, -1, -1):
        now, later, chance = values[step % 2], values[1 - step % 2], chances[step]
        for world in range(len(now)):
            best = -np.inf
            for action in range(successors.shape[2]):
                spared = rewards[0, world, action] + later[successors[0, world, action]]
                killed = rewards[1, world, action] + later[successors[1, world, action]]
                value = spared + chance * (killed - spared)
                if value > best + _TIE:
                    best, policy[step, world] = value, action
            now[world] = best


def _expected_counts(policy: Array, bow: Array, chances: Array) -> Array:
    game, counts = model(), np.zeros((len(PHASES), len(COUNTS)))
    worlds: Array = np.zeros(1, np.int64)
    shares: Array = np.ones(1)
    for actions, phase, chance in zip(policy, bow.astype(int), chances, strict=True):
        weights, taken = np.outer([1 - chance, chance], shares), (slice(None), worlds, actions[worlds])
        counts[phase] += np.tensordot(weights, game.tallies[taken], 2)
        spread = np.bincount(game.successors[taken].ravel(), weights.ravel())
        worlds = np.flatnonzero(spread)
        shares = spread[worlds]
    return counts
