"""The calls that a planner makes, timed in the middle of a game between scripted players."""

import time

import numpy as np

from playfield._engine.offers import Benchmark
from playfield.bench.real_play import Timer
from playfield.envs.making import make
from playfield.players.names import agent_for

_OPENING, _DEPTH = 100, 100  # in steps


def planned(row: Benchmark) -> Timer:
    """A copy counts as a step. The fork before a playout is not timed."""
    env = make(row.env_id, **row.params)
    observation, info = env.reset(seed=0)
    agent = agent_for(env, row.player, 0)
    for _ in range(row.steps or _OPENING):
        observation, *_, info = env.step(agent(observation, info))
    if env.outcome():
        raise ValueError(f"{row.name}: the game is over before it is forked")
    futures = env.fork(row.num_envs, seed=0)
    games, steps = np.arange(futures.num_envs), futures.batch.states.clock["steps"]

    def once(seed: int) -> tuple[int, float]:
        if row.planning == "playout":
            env.fork(out=futures, seed=seed)
        before, began = steps.sum(), time.perf_counter()
        if row.planning == "playout":
            futures.playout(row.player, _DEPTH)
        elif row.planning == "copy_games":
            futures.copy_games(0, games)
        else:
            env.fork(out=futures, seed=seed, reveal=row.planning == "reveal")
        seconds = time.perf_counter() - began
        return steps.sum() - before if row.planning == "playout" else len(games), seconds

    def timed(calls: int) -> tuple[int, float]:
        counts, seconds = zip(*map(once, range(calls)), strict=True)
        return int(sum(counts)), sum(seconds)

    timed(1)
    return timed
