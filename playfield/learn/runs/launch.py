"""Carry out plans, here or on Ray. Whoever gave the command writes the folders and shows the progress."""

import contextlib
import importlib
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from playfield._engine.registry import IDS
from playfield.learn.libraries.ray_cluster import connected
from playfield.learn.libraries.workers import side_by_side
from playfield.learn.runs.folders import RunFolder
from playfield.learn.runs.plans import Plan, Request, plan
from playfield.learn.runs.records import Record
from playfield.learn.runs.run import Machine, Update, opened
from playfield.players import checkpoints
from playfield.players.checkpoints import Checkpoint


def train(
    env_id: str,
    folder: str | Path,
    params: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    init: str | Path | None = None,
    **machine: Any,
) -> Checkpoint:
    """Train one run in this folder, or go on with the one that it holds. Returns its last checkpoint.

    A new run begins from the weights of `init`. `machine` may give `threads`, `device`, `save_every` and `progress`.
    """
    chosen = plan(
        Request(env_id, params or {}, settings or {}, str(init) if init else None), seed, Path(folder), resume=True
    )
    list(train_all([chosen], Machine(**machine)))
    return checkpoints.load(chosen.folder / checkpoints.FILE_NAME)


def train_all(
    plans: Sequence[Plan], machine: Machine, jobs: int = 1, ray: str | None = None
) -> Iterator[tuple[Plan, Record]]:
    """Each plan and its run's record, as they end."""
    for done in plans:
        if done.resumed and done.is_done:
            with RunFolder(done.folder, done.resumed) as folder:  # Its last save may have been cut between two files.
                folder.save(done.resumed)
            yield done, done.resumed.record
    plans = [plan for plan in plans if not plan.is_done]
    if ray and plans:
        yield from _on_ray(plans, machine, ray)
        return
    calls = [(IDS.get(plan.env_id), plan, machine, index % jobs) for index, plan in enumerate(plans)]
    with contextlib.closing(side_by_side(_train, calls, jobs)) as results:  # type: ignore[type-var]
        yield from ((plans[index], record) for index, record in results)


def _train(package: str | None, plan: Plan, machine: Machine, line: int) -> Record:
    """An interrupted run is saved too."""
    importlib.import_module(package or "gymnasium")
    with opened(plan, machine) as run, _Follower(plan, line if machine.progress else None) as follower:
        try:
            for update in run.updates():
                follower.take(update)
        except KeyboardInterrupt:
            follower.take(Update(None, run.checkpoint()))
            raise
        return follower.record


def _on_ray(plans: Sequence[Plan], machine: Machine, address: str) -> Iterator[tuple[Plan, Record]]:
    """A worker may not share this disk, so it sends each update here. If one dies, `--resume` goes on."""
    with contextlib.ExitStack() as stack:
        followers = [stack.enter_context(_Follower(plan, line)) for line, plan in enumerate(plans)]
        ray = stack.enter_context(connected(address))
        task = ray.remote(num_cpus=machine.threads, num_gpus=int(machine.device == "cuda"), max_retries=0)(_updates)
        running = {task.remote(IDS.get(each.plan.env_id), each.plan, machine): each for each in followers}
        stack.callback(lambda: [ray.cancel(stream) for stream in running])
        while running:
            (stream,), _ = ray.wait(list(running))
            try:
                running[stream].take(ray.get(next(stream)))
            except StopIteration:
                follower = running.pop(stream)
                yield follower.plan, follower.record
            except ray.exceptions.WorkerCrashedError:
                raise ChildProcessError(f"the worker of {running[stream].plan.folder} died: add --resume") from None


def _updates(package: str | None, plan: Plan, machine: Machine) -> Iterator[Update]:
    importlib.import_module(package or "gymnasium")
    with opened(plan, machine) as run:
        yield from run.updates()


class _Follower(RunFolder):
    """A run's folder, and its progress bar on this `line` of the terminal, if any."""

    def __init__(self, plan: Plan, line: int | None) -> None:
        super().__init__(plan.folder, plan.resumed)
        self.plan, self._line, self._bar, self._score = plan, line, None, ""
        self.record: Record = {}
        self._recent: deque[float] = deque(maxlen=10)

    def take(self, update: Update) -> None:
        if update.save:
            self.save(update.save)
            self.record = update.save.record
            scores = list(self.record.get("scores", {}).items())
            self._score = "".join(f", {name} {value:.3g}" for name, value in scores[-1:])
        if update.row:
            self.note(update.row)
        if update.row and self._line is not None:
            self._show(update.row)

    def _show(self, row: dict[str, float]) -> None:
        settings = self.plan.settings
        total, done = (
            (settings.cpu_seconds, row["cpu_seconds"]) if settings.cpu_seconds else (settings.steps, row["steps"])
        )
        if self._bar is None:
            unit, name = " CPU s" if settings.cpu_seconds else " steps", f"seed {self.plan.seed}"
            options = {"unit": unit, "unit_scale": True, "disable": None, "position": self._line, "leave": False}
            self._bar = self._stack.enter_context(tqdm(desc=name, total=total, initial=min(done, total), **options))
        bar: Any = self._bar
        self._recent.extend([row["mean_return"]] if "mean_return" in row else [])
        if self._recent:
            bar.set_postfix_str(f"return {np.mean(self._recent):.4g}{self._score}", refresh=False)
        bar.update(min(done, total) - bar.n)
