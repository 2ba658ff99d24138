"""From folders of runs to the figures of a report. A method is a folder."""

import dataclasses
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from playfield._engine.layout import Array
from playfield.evaluate import intervals
from playfield.evaluate.intervals import Estimate
from playfield.evaluate.scores import distinct
from playfield.suite import aggregates, task
from playfield.suite.results import DONE, FORMS, Run, runs_in

REPORT_VERSION = 1
BASELINES = Path(__file__).with_name("baselines")  # a folder for each budget, and in it one for each method
_CURVE_POINTS = 10


@dataclasses.dataclass(frozen=True)
class Method:
    """Its runs on all tasks, and the `tasks` that the report compares."""

    name: str
    runs: list[Run]
    tasks: Sequence[str]

    @property
    def form(self) -> str:
        return max((run.form for run in self.runs), key=FORMS.index)

    @property
    def is_complete(self) -> bool:
        """Figures over all tasks would flatter a method if they left out its failures, so it then has none."""
        return all({run.status for run in self.on(name)} == {DONE} for name in self.tasks)

    @property
    def scores(self) -> list[Array]:
        return [np.array([run.score for run in self.on(name) if run.status == DONE]) for name in self.tasks]

    def on(self, name: str) -> list[Run]:
        return [run for run in self.runs if run.task.name == name]

    def curves(self, tasks: Sequence[str]) -> tuple[Array, list[Array]] | None:
        """Shares of the budget, and for each task the scores by share and run. None unless all its runs have curves."""
        runs = [run for name in tasks for run in self.on(name)]
        if not (all(map(self.on, tasks)) and all(run.status == DONE and len(run.curve) > 1 for run in runs)):
            return None
        shares = np.linspace(max(run.curve[0][0] / run.task.steps for run in runs), 1, _CURVE_POINTS + 1)

        def at_shares(run: Run) -> Array:
            return run.task.score(np.interp(shares * run.task.steps, *np.transpose(run.curve)))

        return shares, [np.transpose([at_shares(run) for run in self.on(name)]) for name in tasks]


def methods_in(folders: Sequence[Path], chosen: Sequence[str], baselines: bool) -> list[Method]:
    """The tasks are the `chosen`, or else all that the folders have. Methods of one form stand together."""
    found = {folder.resolve(): runs_in(folder) for folder in folders}
    for folder in (folder for folder in folders if not found[folder.resolve()]):
        raise ValueError(f"{folder} holds no results: give the --out of playfield suite run")
    by_name = dict(zip(distinct({str(path): path.name for path in found}).values(), found.values(), strict=True))
    own = list(itertools.chain(*found.values()))
    suite, budget = (own[0].suite, own[0].budget) if own else (task.VERSION, "quick")
    for folder in sorted(BASELINES.glob(f"{budget}/*/")) if baselines and suite == task.VERSION else ():
        if folder.resolve() not in found:
            by_name[f"baseline {folder.name}"] = runs_in(folder)
    if not by_name:
        raise ValueError("this release has no stored baselines: name a folder of results")
    _require_alike(by_name)
    names = chosen or {run.task.name for run in own} or task.NAMES
    tasks = [name for name in dict.fromkeys([*task.NAMES, *sorted(names)]) if name in names]
    methods = [Method(name, runs, tasks) for name, runs in by_name.items()]
    return sorted(methods, key=lambda method: FORMS.index(method.form))


def _require_alike(by_name: dict[str, list[Run]]) -> None:
    seen: dict[object, tuple[str, object]] = {}
    for name, runs in by_name.items():
        for run in runs:
            facts: dict[Any, object] = {("suite versions",): run.suite, ("budgets",): run.budget}
            facts[f"definitions of the task {run.task.name}",] = run.task
            facts["trainers", name] = run.trainer
            facts |= {("forms", name, run.task.name): run.form} if run.status == DONE else {}
            for key, value in facts.items():
                first, expected = seen.setdefault(key, (f"{run.file_name} of {name}", value))
                if value != expected:
                    values = "" if value is run.task else f", {expected} and {value}"
                    raise ValueError(f"{first} and {run.file_name} of {name} have unlike {key[0]}{values}")


def report(methods: Sequence[Method]) -> dict[str, Any]:
    """What `--json` prints."""
    first, complete = methods[0].runs[0], [method for method in methods if method.is_complete]
    return {
        "version": REPORT_VERSION,
        "suite": first.suite,
        "budget": first.budget,
        "tasks": methods[0].tasks,
        "methods": [_row(method) for method in methods],
        "improvements": [
            {"method": one.name, "over": other.name, **aggregates.improvement(one.scores, other.scores)}
            for one, other in itertools.combinations(complete, 2)
            if one.form == other.form
        ],
        "failures": [
            {"method": method.name, "task": run.task.name, "seed": run.seed, "status": run.status, "error": run.error}
            for method in methods
            for run in method.runs
            if run.status != DONE
        ],
    }


def _row(method: Method) -> dict[str, Any]:
    tasks = {}
    for name, scores in zip(method.tasks, method.scores, strict=True):
        mean: Estimate | None = intervals.mean(scores.tolist()) if len(scores) else None
        tasks[name] = {"mean": mean, "scores": scores.tolist(), "failed": len(method.on(name)) - len(scores)}
    iqm = aggregates.iqm(method.scores) if method.is_complete else None
    return {"method": method.name, "form": method.form, "iqm": iqm, "tasks": tasks}
