"""A seeded game between scripted players, recorded once and then timed. The script's own time is left out."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from gymnasium.vector import VectorEnv
from pettingzoo import AECEnv, ParallelEnv

from playfield._engine.actions import row_of
from playfield._engine.layout import Array
from playfield._engine.offers import Benchmark
from playfield._engine.scripts import expert_actions

Timer = Callable[[int], tuple[int, float]]  # make this many calls; returns the game steps that they were, and seconds
_SINGLE_STEPS, _BATCH_STEPS = 10_000, 1_250


@contextlib.contextmanager
def replayed(env: Any, row: Benchmark) -> Iterator[list[Timer]]:
    """Timers of the public API and, if the row has a target, of its floor: the compiled loop alone.

    A call plays the whole recording. The seeded reset that rewinds it is not timed; those between episodes are.
    """
    with contextlib.closing(env):
        play, actions, numbers = step_through(env, row.masks), list[Any](), list[Array]()
        batch, many = env.unwrapped.batch, isinstance(env, VectorEnv)
        env.reset(seed=0)
        for _ in range(row.steps or (_BATCH_STEPS if many else _SINGLE_STEPS)):
            chosen = expert_actions(batch, str(row.player))
            action = chosen if many else row_of(chosen, 0)
            actions.append(f"<action>{env.describe(action)}</action>" if row.text else action)
            play(actions[-1:])
            numbers.append(batch.actions.rows.copy())
        ending = env.unwrapped.get_state()

        def loop_alone() -> None:
            for rows in numbers:
                if row.masks:
                    batch.masks(slice(None))
                batch.actions.rows[:] = rows
                batch.step()
                if not many and (batch.terminated[0] or batch.truncated[0]):
                    env.reset()

        def timed(replay: Callable[[], None], calls: int) -> tuple[int, float]:
            seconds = 0.0
            for _ in range(calls):
                env.reset(seed=0)
                began = time.perf_counter()
                replay()
                seconds += time.perf_counter() - began
            return calls * len(actions) * batch.size, seconds

        timers: list[Timer] = [functools.partial(timed, functools.partial(play, actions))]
        if row.target and not batch.candidates:
            timers.append(functools.partial(timed, loop_alone))
        for timer in timers:
            timer(1)
            if env.unwrapped.get_state() != ending:
                raise ValueError(f"{row.name}: the recorded actions did not play the same game again")
        yield timers


def step_through(env: Any, fetch_masks: bool) -> Callable[[Iterable[Any]], None]:
    """The loop over some actions that a user of this API would write."""
    masks = env.unwrapped.action_masks if fetch_masks else None
    single, parallel = not isinstance(env, VectorEnv | ParallelEnv), isinstance(env, ParallelEnv)

    def steps(actions: Iterable[Any]) -> None:
        for action in actions:
            if masks:
                masks()
            result = env.step(action)
            if (result[2] or result[3]) if single else parallel and not env.agents:
                env.reset()

    def turns(actions: Iterable[Any]) -> None:
        for action in actions:
            env.step(action)
            while any(env.last()[2:4]):
                env.step(None)
                if not env.agents:
                    env.reset()

    return turns if isinstance(env, AECEnv) else steps
