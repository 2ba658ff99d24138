"""Plan a folder's runs, and carry each out in a process of its own, so that none can take the others down."""

import contextlib
import dataclasses
import inspect
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import filelock

from playfield._engine.registry import IDS
from playfield._util.params import integer
from playfield.learn.libraries.ray_cluster import connected
from playfield.learn.libraries.workers import side_by_side
from playfield.players.importing import imported
from playfield.suite import attempt, results, task
from playfield.suite.results import Run

_STANDARD_ERROR = 2


def plan(
    trainer: str, out: Path, names: Sequence[str], seeds: Sequence[int], budget: str | None, resume: bool
) -> list[Run]:
    """The runs that are still to do. With `resume`, what is not given is as the folder has it."""
    _require_trainer(trainer)
    there = {run.file_name: run for run in results.runs_in(out)}
    if resume and not there:
        raise ValueError(f"{out} holds no run to resume: give the first command's --out, or no --resume")
    earlier = list(there.values()) if resume else []
    budget = budget or (earlier[0].budget if earlier else "quick")
    for run in there.values():
        if (run.trainer, run.budget, run.suite) != (trainer, budget, task.VERSION):
            held = f"runs of {run.trainer} at the budget {run.budget} of suite {run.suite}"
            raise ValueError(f"{out} holds {held}: choose another --out")
    names = names or [run.task.name for run in earlier] or task.NAMES
    seeds = [integer(0, 2**32 - 1)("seed", seed) for seed in seeds] or [run.seed for run in earlier] or [0]
    definitions = [task.definition_of(name, budget) for name in dict.fromkeys(names)]
    runs = [Run(task.VERSION, budget, trainer, each, seed) for seed in dict.fromkeys(seeds) for each in definitions]
    if not resume and (taken := [run.file_name for run in runs if run.file_name in there]):
        raise ValueError(f"{out / taken[0]} exists: add --resume to go on with that folder, or choose another --out")
    return [run for run in runs if there.get(run.file_name, run).status != results.DONE]


def _require_trainer(name: str) -> None:
    trainer: Any = imported(name, "trainer") if ":" in name else None
    try:
        inspect.signature(trainer).bind("task", "seed")
    except TypeError:
        raise ValueError(f"the trainer {name} must be a function of (task, seed), named as module:function") from None


def run_all(runs: Sequence[Run], out: Path, seconds: float | None, jobs: int, ray: str | None) -> Iterator[Run]:
    """Each run as it ends, once it is saved. Until then its file says that it is unfinished."""
    out.mkdir(parents=True, exist_ok=True)
    for run in runs:
        if not (out / run.file_name).exists():
            run.save(out)
    calls = [(run, IDS[run.task.env_id], seconds or task.BUDGETS[run.budget].seconds) for run in runs]
    ended = _on_ray(calls, ray) if ray else side_by_side(_apart, calls, jobs)
    with contextlib.closing(ended):  # type: ignore[type-var]
        for _, run in ended:
            run.save(out)
            yield run


def _on_ray(calls: Sequence[tuple[Run, str, float]], address: str) -> Iterator[tuple[int, Run]]:
    with connected(address) as ray:
        remote = ray.remote(num_cpus=1)(_apart)
        running = {remote.remote(*call): index for index, call in enumerate(calls)}
        while running:
            (ended,), _ = ray.wait(list(running))
            yield running.pop(ended), ray.get(ended)


def _apart(run: Run, package: str, seconds: float) -> Run:
    """What the trainer prints goes to standard error."""
    variables = {"OMP_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with tempfile.TemporaryDirectory() as folder, filelock.FileLock(Path(folder, attempt.LOCK)):
        run.save(Path(folder))
        path = Path(folder, run.file_name)
        command = [sys.executable, "-m", attempt.__name__, str(path), package]
        try:
            code = subprocess.run(command, env=variables, stdout=_STANDARD_ERROR, timeout=seconds).returncode
            ending = f"was killed by signal {-code}" if code < 0 else f"exited with the status {code}"
            failure = dataclasses.replace(run, status="crashed", error=f"its process {ending}")
        except subprocess.TimeoutExpired:
            error = f"it was stopped after {seconds:g} seconds: raise --time-limit if it needs more"
            failure = dataclasses.replace(run, status="timed out", error=error)
        found = results.load(path)
    return failure if found.status == results.UNFINISHED else found
