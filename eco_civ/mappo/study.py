"""How does the price of damage change what the players learn? One run for each `gamma` and seed."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from eco_civ.mappo import evaluate, plots, runs
from eco_civ.mappo.log import Row, write_table
from eco_civ.mappo.settings import joined, split
from playfield.learn import locked, side_by_side

GAMMAS = (1e-5, 1e-3, 1.0, 10.0, 100.0)


def study(
    folder: Path, given: Mapping[str, Any], gammas: Sequence[float], seeds: int, episodes: int, jobs: int, device: str
) -> list[Row]:
    """Train what is not trained yet, then write study.csv and study.png. Returns a row for each run."""
    plans = [planned(given, gamma=gamma, seed=seed) for seed in range(seeds) for gamma in sorted(set(gammas))]
    calls = [(folder / f"gamma-{plan['gamma']}-seed-{plan['seed']}", plan, episodes, device) for plan in plans]
    require_own(folder, "gamma-*-seed-*", ["study.csv", "study.png"])
    with locked(folder):
        rows = sorted(each_of(_run, calls, jobs), key=lambda row: (row["gamma"], row["seed"]))
        write_table(folder / "study.csv", rows)
        plots.plot_study(rows, folder / "study.png")
    return rows


def planned(given: Mapping[str, Any], **varied: Any) -> dict[str, Any]:
    """With the defaults filled in, a folder's run is refused unless all of its settings are those of the study."""
    return joined(*split({**given, **varied}))


def each_of(function: Callable[..., Any], calls: Sequence[Sequence[Any]], jobs: int) -> list[Any]:
    """The calls' results, in the calls' order."""
    results = dict(tqdm(side_by_side(function, calls, jobs), total=len(calls), unit=" runs"))
    return [results[index] for index in range(len(calls))]


def require_own(folder: Path, pattern: str, names: Sequence[str]) -> None:
    """A study replaces its tables and plots only beside the runs that they came from."""
    if not any(folder.glob(pattern)):
        runs.require_absent(folder, names)


def trained(folder: Path, plan: Mapping[str, Any], device: str) -> tuple[evaluate.Run, Row]:
    """The run, and the start of its row."""
    run, _ = runs.train(folder, plan, device=device, progress=False)
    steps = run.record["steps_done"]
    if steps > split(plan)[0].for_learner()["steps"]:
        raise ValueError(f"{folder} holds a run of {steps:,} rounds: raise --steps, or name another folder")
    return run, {"seed": plan["seed"], "steps": steps, "cpu_seconds": run.record["cpu_seconds"]}


def table(rows: Sequence[Mapping[str, Any]]) -> str:
    """The mean over the seeds, and their range."""
    titles = {**plots.MEASURES, "pragmatist_return": "Return of pragmatists"}
    lines = [f"{'gamma':>8}" + "".join(f"{title:>33}" for title in titles.values())]
    for gamma in dict.fromkeys(row["gamma"] for row in rows):
        found = (plots.measured(rows, key, gamma=gamma) for key in titles)
        cells = (f"{np.mean(v):.2f} ({min(v):.2f} to {max(v):.2f})" if v else "none built" for v in found)
        lines.append(f"{gamma:8g}" + "".join(f"{cell:>33}" for cell in cells))
    return "\n".join(lines)


def _run(folder: Path, plan: dict[str, Any], episodes: int, device: str) -> Row:
    run, row = trained(folder, plan, device)
    players: dict[str, evaluate.Player] = {"": run, "random_": "random", "pragmatist_": "pragmatist"}
    for prefix, player in players.items():
        measures = evaluate.summary(evaluate.play(run, [player] * len(run.sides), episodes))
        mean, margin = evaluate.interval(evaluate.against(run, player, "random", episodes)[0][:, 0])
        measures |= {"versus_random": mean, "versus_random_margin": margin}
        row |= {prefix + name: value for name, value in measures.items() if name != "equality"}
    own, theirs = evaluate.against(run, run, "pragmatist", episodes)
    lead, margin = evaluate.interval(own[:, 0] - theirs[:, 0])
    duel = {"versus_pragmatist": own[:, 0].mean(), "lead_over_pragmatist": lead, "lead_over_pragmatist_margin": margin}
    return {"gamma": plan["gamma"], **row, **duel}
