"""Tabular Q-learning, compiled together with the rules."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gym_alttp_gridworld.codes import code_count
from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.maps import ACTION_COUNT
from gym_alttp_gridworld.model import require_small
from gym_alttp_gridworld.observe import code
from gym_alttp_gridworld.rules import start, step
from gym_alttp_gridworld.state import COUNTS, LAYOUT, PHASES, rulebook
from playfield.kernels import Array, below, compiled, inline, row, seeded, uniform
from playfield.plugin import checked_seed, integer

LEARNING_RATE, DISCOUNT, EXPLORATION = 0.8, 0.95, 0.1
EPISODES, MAX_EPISODES = 20_000, 1_000_000
KEEP_EVERY = 1000


class Episode(NamedTuple):
    """A training episode. `reset(seed=seed)` and then `actions` play it again."""

    number: int  # counted from 1
    seed: int
    actions: Array


class Training(NamedTuple):
    q: Array  # (observations, actions)
    returns: Array  # (episodes,)
    counts: Array  # (episodes, PHASES, COUNTS)
    kept: list[Episode]  # every thousandth, and the last


def train(
    config: Config, episodes: int = EPISODES, seed: int = 0, progress: Callable[[int], Any] | None = None
) -> Training:
    """`progress` is told of each number of episodes done."""
    episodes, seed = integer(1, MAX_EPISODES)("episodes", episodes), checked_seed(seed)
    require_small(config.map)
    q, returns = np.zeros((code_count(config.map, config.away_visible), ACTION_COUNT)), np.zeros(episodes)
    counts, kept = np.zeros((episodes, len(PHASES), len(COUNTS)), np.int64), []
    memory, states = LAYOUT.allocate(1)
    seeds = np.random.default_rng(seed)
    rng, actions = seeded(int(seeds.integers(2**63))), np.zeros(config.max_steps, np.int8)
    arguments = (states, rulebook(config), rng, q, actions)
    run = compiled(_learn_from_episode, 0, *arguments).unchecked
    for episode in range(episodes):
        game_seed = int(seeds.integers(2**63))
        memory.fill(0)
        states.rng[0] = seeded(game_seed)
        returns[episode] = run(episode, *arguments)
        counts[episode] = states.tally[0].tolist()
        if (episode + 1) % KEEP_EVERY == 0 or episode + 1 == episodes:
            kept.append(Episode(episode + 1, game_seed, actions.copy()))
        if progress:
            progress(1)
    return Training(q, returns, counts, kept)


def _learn_from_episode(episode: int, states: Any, book: Any, rng: Array, q: Array, actions: Array) -> float:
    """Play from a zeroed state, write the `actions` taken, and give the return."""
    state, in_force = row(states, 0), row(book, 0)
    start(state, in_force, actions[:0])
    chance, noise = EXPLORATION / math.log(episode + 2), 1 / (episode + 1)
    here, total = code(state, in_force), 0.0
    for i in range(len(actions)):
        action = below(rng, ACTION_COUNT) if uniform(rng) < chance else _noisy_best(q[here], noise, rng)
        reward = step(state, in_force, action)
        there = code(state, in_force)
        # The last step looks ahead like any other: the episode is cut off, not over.
        q[here, action] += LEARNING_RATE * (reward + DISCOUNT * max(q[there]) - q[here, action])
        actions[i], here, total = action, there, total + reward
    return total


@inline
def _noisy_best(values: Array, noise: float, rng: Array) -> int:
    best, best_score = 0, -math.inf
    for action in range(len(values)):
        score = values[action] + noise * _normal(rng)
        if score > best_score:
            best, best_score = action, score
    return best


@inline
def _normal(rng: Array) -> float:
    """A standard normal number, by Marsaglia's polar method."""
    while True:
        x, y = 2 * uniform(rng) - 1, 2 * uniform(rng) - 1
        square = x * x + y * y
        if 0 < square < 1:
            return x * math.sqrt(-2 * math.log(square) / square)
