"""Steps a second: actions chosen beforehand, resets included, fresh arrays, wall clock, interleaved rounds."""

import contextlib
import itertools
import operator
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium

from playfield._engine.offers import Benchmark, Run
from playfield.bench.planning import planned
from playfield.bench.real_play import Timer, replayed, step_through
from playfield.text import make_text

YARDSTICK = Benchmark("CartPole-v1 (yardstick)", "CartPole-v1")
FLOOR = ", its floor"
_SINGLE_ACTIONS, _BATCH_ACTIONS = 997, 61  # primes, so that episodes of a round length do not repeat each other


class Speed(NamedTuple):
    steps_per_second: float
    multiple: float  # of the yardstick


def measure(rows: Sequence[Benchmark], rounds: int, seconds: float) -> dict[str, Speed]:
    """The medians over `rounds`, for the rows and for `YARDSTICK`. In a round, each row runs for about `seconds`.

    A shared machine changes its pace within seconds, so the yardstick is timed before and after each run of a row.
    A row's floor is the speed of the one part that it cannot do without. That is under its name with `FLOOR` added.
    """
    with contextlib.ExitStack() as stack:
        timers: dict[str, Timer] = {}
        for row in rows:
            timers |= zip([row.name, row.name + FLOOR], stack.enter_context(_timers(row)), strict=False)
        yardstick = _sampler(stack.enter_context(_timers(YARDSTICK))[0], seconds / 2)
        samplers = {name: _sampler(timer, seconds) for name, timer in timers.items()}
        paces, found = [yardstick()], {name: list[Speed]() for name in timers}
        for name in [*timers] * rounds:
            speed = samplers[name]()
            paces.append(yardstick())
            found[name].append(Speed(speed, speed / statistics.fmean(paces[-2:])))
    medians = {name: Speed(*map(statistics.median, zip(*each, strict=True))) for name, each in found.items()}
    return {YARDSTICK.name: Speed(statistics.median(paces), 1.0), **medians}


@contextlib.contextmanager
def _timers(row: Benchmark) -> Iterator[list[Timer]]:
    if row.planning:
        yield planned(row)
        return
    if row.player or row.learner is not None:
        with replayed(make(row), row) if row.player else _training(row) as timers:
            yield timers
        return
    with contextlib.ExitStack() as stack:
        runs = [row.workload() if row.workload else workload(row)]
        runs += [workload(row, loop_alone=True)] if row.target and row.num_envs and not row.workload else []
        timers = [partial(_timed, stack.enter_context(run)) for run in runs]
        timers[0](2)  # compiles what the first steps need
        yield timers


def _timed(run: Run, calls: int) -> tuple[int, float]:
    began = time.perf_counter()
    return run(calls), time.perf_counter() - began


def _sampler(timer: Timer, seconds: float) -> Callable[[], float]:
    """A function that runs for about `seconds`, and returns the steps a second."""
    calls = 1
    while (taken := timer(calls)[1]) < seconds / 4:
        calls *= 4
    calls = max(1, round(calls * seconds / taken))
    return lambda: operator.truediv(*timer(calls))


def make(row: Benchmark) -> Any:
    if row.make:
        return row.make()
    if row.text:
        return make_text(row.env_id, **row.params)
    if row.num_envs:
        return gymnasium.make_vec(row.env_id, row.num_envs, **row.params)
    return gymnasium.make(row.env_id, **row.params)


@contextlib.contextmanager
def workload(row: Benchmark, loop_alone: bool = False) -> Iterator[Run]:
    """Actions drawn blindly from the space. A batch's loop alone plays the first of them again and again."""
    env = make(row)
    env.reset(seed=0)
    env.action_space.seed(0)
    count = _BATCH_ACTIONS if row.num_envs else _SINGLE_ACTIONS
    actions = itertools.cycle([env.action_space.sample() for _ in range(count)])
    play = step_through(env, row.masks)

    if loop_alone:
        env.step(next(actions))

    def run(calls: int) -> int:
        if loop_alone:
            for _ in range(calls):
                env.batch.step()
        else:
            play(itertools.islice(actions, calls))
        return calls * (row.num_envs or 1)

    try:
        yield run
    finally:
        env.close()


@contextlib.contextmanager
def _training(row: Benchmark) -> Iterator[list[Timer]]:
    """A call is a rollout with its update, and a step is a choice that the learner makes and learns from.

    The floor counts the time of the updates alone.
    """
    from playfield.learn.runs import plans
    from playfield.learn.runs.run import Machine, opened

    with tempfile.TemporaryDirectory() as unused:
        plan = plans.plan(plans.Request(row.env_id, row.params, row.learner or {}), 0, Path(unused))
    with opened(plan, Machine()) as training:
        trainer = training.trainer

        def timed(clock: Callable[[], float], calls: int) -> tuple[int, float]:
            steps, began = 0, clock()
            for _ in range(calls):
                trainer.advance()
                steps += sum(int(learner.rollout.playing.sum()) for learner in trainer.learners.values())
            return steps, clock() - began

        trainer.advance()  # compiles
        yield [partial(timed, time.perf_counter), partial(timed, lambda: trainer.seconds["update"])]
