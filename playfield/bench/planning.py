"""The calls that a planner makes, timed in the middle of a game between scripted players."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from playfield._engine.fork_loops import imagining
from playfield._engine.offers import Benchmark
from playfield.bench.real_play import Timer
from playfield.envs.making import make
from playfield.players.names import agent_for

_OPENING, _DEPTH = 100, 100  # in steps


def planned(row: Benchmark) -> list[Timer]:
    """A copy counts as a step. The fork before a playout is not timed.

    The floor of a fair fork is the compiled loop that redraws what is hidden. That of a copy is a plain copy.
    """
    env = make(row.env_id, **row.params)
    observation, info = env.reset(seed=0)
    agent = agent_for(env, row.player, 0)
    for _ in range(row.steps or _OPENING):
        observation, *_, info = env.step(agent(observation, info))
    if env.outcome():
        raise ValueError(f"{row.name}: the game is over before it is forked")
    futures = env.fork(row.num_envs, seed=0)
    games, steps = np.arange(futures.num_envs), futures.batch.states.clock["steps"]
    batch = futures.batch
    plain = np.ones((len(games) + 1, batch.game.layout.saved.stop), np.uint8)

    def call(seed: int) -> None:
        if row.planning == "playout":
            futures.playout(row.player, _DEPTH)
        elif row.planning == "copy_games":
            futures.copy_games(0, games)
        else:
            env.fork(out=futures, seed=seed, reveal=row.planning == "reveal")

    def floor(seed: int) -> None:
        if row.planning == "fork" and batch.game.kernels.imagine:
            batch.fill_for_seat(imagining(batch.game.kernels.imagine), 0, batch.io.payouts)
        else:
            plain[1:] = plain[0]

    def timed(work: Callable[[int], None], calls: int) -> tuple[int, float]:
        count, seconds = 0, 0.0
        for seed in range(calls):
            if row.planning == "playout":
                env.fork(out=futures, seed=seed)
            before, began = steps.sum(), time.perf_counter()
            work(seed)
            seconds += time.perf_counter() - began
            count += int(steps.sum() - before) if row.planning == "playout" else len(games)
        return count, seconds

    timed(call, 1)
    return [partial(timed, work) for work in ([call] if row.planning == "playout" else [call, floor])]
