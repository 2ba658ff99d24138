"""How does the price of damage change what the players learn? One run for each `gamma` and seed."""

import multiprocessing
import signal
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from eco_civ.mappo import evaluate, plots, runs
from eco_civ.mappo.settings import joined, split
from eco_civ.mappo.trainer import Trainer

GAMMAS = (1e-5, 1e-3, 1.0, 10.0, 100.0)


def study(
    folder: Path, given: Mapping[str, Any], gammas: Sequence[float], seeds: int, episodes: int, jobs: int, device: str
) -> list[dict[str, Any]]:
    """Train what is not trained yet, then write study.csv and study.png. Returns a row for each run."""
    # With the defaults filled in, a folder's run is refused unless all of its settings are those of the study.
    plans = [
        joined(*split({**given, "gamma": gamma, "seed": seed}))
        for seed in range(seeds)
        for gamma in sorted(set(gammas))
    ]
    with ProcessPoolExecutor(min(jobs, len(plans)), multiprocessing.get_context("spawn"), _start_worker) as pool:
        try:
            started = [pool.submit(_run, plan, folder, episodes, device) for plan in plans]
            rows = [run.result() for run in tqdm(as_completed(started), total=len(plans), unit=" runs")]
        except BrokenProcessPool:
            raise OSError("a run's process was killed: if memory ran out, lower --jobs") from None
        except BaseException:
            for worker in multiprocessing.active_children():  # Leaving the pool would wait for every run.
                worker.kill()
            raise
    rows.sort(key=lambda row: (row["gamma"], row["seed"]))
    runs.write_table(folder / "study.csv", rows)
    plots.plot_study(rows, folder / "study.png")
    return rows


def table(rows: Sequence[Mapping[str, Any]]) -> str:
    """The mean over the seeds, and their range."""
    lines = [f"{'gamma':>8}" + "".join(f"{title:>32}" for title in plots.MEASURES.values())]
    for gamma in dict.fromkeys(row["gamma"] for row in rows):
        found = (plots.measured(rows, key, gamma) for key in plots.MEASURES)
        cells = (f"{np.mean(v):.2f} ({min(v):.2f} to {max(v):.2f})" if v else "none built" for v in found)
        lines.append(f"{gamma:8g}" + "".join(f"{cell:>32}" for cell in cells))
    return "\n".join(lines)


def _start_worker() -> None:
    torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the parent ends the pool.


def _run(plan: dict[str, Any], folder: Path, episodes: int, device: str) -> dict[str, Any]:
    trainer, seconds = runs.train(folder / f"gamma-{plan['gamma']}-seed-{plan['seed']}", plan, device, progress=False)
    if trainer.updates > trainer.settings.updates:
        raise ValueError(f"{folder} holds a run of {trainer.steps:,} rounds: raise --steps, or name another folder")
    row = {"gamma": plan["gamma"], "seed": plan["seed"], "steps": trainer.steps, "cpu_seconds": seconds}
    for player, prefix in ((evaluate.LEARNER, ""), ("random", "random_")):
        mean, margin = evaluate.interval(evaluate.against_random(trainer, player, episodes)[:, 0])
        measures = _among_themselves(trainer, player, episodes) | {
            "versus_random": mean,
            "versus_random_margin": margin,
        }
        row |= {prefix + name: value for name, value in measures.items()}
    return row


def _among_themselves(trainer: Trainer, player: str, episodes: int) -> dict[str, float | None]:
    """The mean for one player at the end of a game."""
    results = evaluate.play(trainer, [player] * len(trainer.agents), episodes).mean((0, 1))
    means = dict(zip(evaluate.RESULTS, results.tolist(), strict=True))
    projects = means["eco_projects"] + means["destructive_projects"]
    return means | {"destructive_share": means["destructive_projects"] / projects if projects else None}
