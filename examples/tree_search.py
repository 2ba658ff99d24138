"""Monte Carlo tree search on snapshots: a planner that needs no model of its own. It plays DiskRaising.

Each simulation restores the position with a new seed, so in a game of chance the search cannot see the real future.
"""

import argparse
import dataclasses
import math
from typing import Any

import gymnasium
import numpy as np

DEPTH = 24


@dataclasses.dataclass
class Node:
    """A sequence of actions from the root."""

    visits: int = 0
    total: float = 0.0
    children: list["Node"] = dataclasses.field(default_factory=list)

    def promise(self, parent_visits: int) -> float:
        if not self.visits:
            return math.inf
        return self.total / self.visits + 0.1 * math.sqrt(math.log(parent_visits) / self.visits)


def simulate(model: Any, root: Node) -> None:
    """Go down the tree by the UCB rule, add one node, and go on repeating its action."""
    path, total, height = [root], 0.0, float(model.observe()[0])
    for _ in range(DEPTH):
        node = path[-1]
        if node is root or node.visits:
            node.children = node.children or [Node() for _ in range(model.action_space.n)]
            action = int(np.argmax([child.promise(max(node.visits, 1)) for child in node.children]))
            path.append(node.children[action])
        observation, reward, terminated, truncated, _ = model.step(action)
        total += reward
        if terminated or truncated:
            total += 4 * (reward > 0)  # Reaching the top beats any climb.
            break
    else:
        total += 4 * (float(observation[0]) - height)  # The climb stands in for the rest of the game.
    for node in path:
        node.visits, node.total = node.visits + 1, node.total + total


def choose(model: Any, snapshot: bytes, simulations: int, rng: np.random.Generator) -> int:
    root = Node()
    for _ in range(simulations):
        model.set_state(snapshot, seed=int(rng.integers(2**63)))
        simulate(model, root)
    return int(np.argmax([child.visits for child in root.children]))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--episodes", type=int, default=5)
parser.add_argument("--simulations", type=int, default=100)
arguments = parser.parse_args()

env: Any = gymnasium.make("gym_toys:DiskRaising-v0")
model = gymnasium.make("gym_toys:DiskRaising-v0")
for seed in range(arguments.episodes):
    env.reset(seed=seed)
    rng, score, over = np.random.default_rng(seed), 0.0, False
    while not over:
        _, reward, terminated, truncated, _ = env.step(choose(model, env.get_state(), arguments.simulations, rng))
        score, over = score + reward, terminated or truncated
    print(f"seed {seed}: return {score:.3f}")
