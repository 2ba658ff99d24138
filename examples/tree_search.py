"""Beam search on forks: a planner that needs no model of its own. It plays DiskRaising.

Each game of the batch is one line of play. After every step the best lines are copied over the others.
"""

import argparse
from typing import Any

import numpy as np

import playfield

DEPTH = 24


def choose(env: Any, lines: Any, seed: int) -> int:
    """The first action of the line that gets highest."""
    env.fork(out=lines, seed=seed)
    games, choices = np.arange(lines.num_envs), env.action_space.n
    actions = first = games % choices
    totals = np.zeros(lines.num_envs)
    for _ in range(DEPTH):
        observations, rewards, over, *_ = lines.step(actions)
        totals += rewards
        height, budget = observations.T
        promise = totals + height + 0.4 * budget * ~over  # What is saved can lift the disk later.
        _, distinct = np.unique(-promise, return_index=True)  # the best first, and of equal lines only one
        parents = distinct[games // choices % len(distinct)]
        lines.copy_games(parents, games)
        first, totals = first[parents], totals[parents]
    return int(first[0])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--episodes", type=int, default=5)
parser.add_argument("--lines", type=int, default=64)
arguments = parser.parse_args()

env = playfield.make("gym_toys:DiskRaising-v0")
for seed in range(arguments.episodes):
    env.reset(seed=seed)
    lines, score, steps = env.fork(arguments.lines), 0.0, 0
    while not env.outcome():
        score += env.step(choose(env, lines, steps))[1]
        steps += 1
    print(f"seed {seed}: return {score:.3f}")
