"""Time whichever generals package is installed, ours or one from PyPI, on the same blind actions."""

import itertools
import statistics
import time
import warnings
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from typing import Any

import gymnasium

ROUNDS, SECONDS = 7, 0.5
Step = Callable[[], None]


def drawn(space: Any) -> Any:
    space.seed(0)
    return itertools.cycle([space.sample() for _ in range(997)])


def single(env: Any) -> Step:
    env.reset(seed=0)
    actions = drawn(env.action_space)

    def step() -> None:
        if any(env.step(next(actions))[2:4]):
            env.reset()

    return step


def both_seats(env: Any, opponent: Any = None) -> Step:
    """With an `opponent`, it chooses for the second seat."""
    seen, _ = env.reset(seed=0)
    first, second = env.agents
    actions = drawn(env.action_space(first))

    def step() -> None:
        nonlocal seen
        moves = {first: next(actions), second: opponent.act(seen[second]) if opponent else next(actions)}
        seen, _, *ends, _ = env.step(moves)
        if any(any(end.values()) if isinstance(end, dict) else end for end in ends):
            seen, _ = env.reset()

    return step


def workloads() -> dict[str, Step]:
    generals, agents, envs = (import_module(name) for name in ("generals", "generals.agents", "generals.envs"))
    expander, random = agents.ExpanderAgent, agents.RandomAgent
    if find_spec("gym_generals") or packages_distributions()["generals"] == ["generals"]:
        return {
            "against Expander": single(gymnasium.make("gym-generals-v0", agent=random(), npc=expander())),
            "both seats": both_seats(envs.PettingZooGenerals(agents={"A": random("A"), "B": random("B")})),
        }

    def make() -> Any:
        maps = generals.GridFactory(min_grid_dims=(10, 10), max_grid_dims=(10, 10))
        maps.padding = False  # Its spaces read this, and 2.5.0 does not set it.
        return envs.PettingZooGenerals(agents=["A", "B"], grid_factory=maps, truncation=500)

    return {"against Expander": both_seats(make(), expander()), "both seats": both_seats(make())}


def speed(step: Step) -> float:
    began, count = time.perf_counter(), 0
    while (taken := time.perf_counter() - began) < SECONDS:
        for _ in range(100):
            step()
        count += 100
    return count / taken


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # of illegal moves
    rows = {"CartPole-v1": single(gymnasium.make("CartPole-v1")), **workloads()}
    rounds = [[speed(step) for step in rows.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    for name, median in zip(rows, medians, strict=True):
        print(f"{name:18}{median:10,.0f}{median / medians[0]:8.3f}")
