"""The two studies. Each trains what is not trained yet, writes its tables and plots, and returns a summary."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from eco_civ.mappo import evaluate, plots, runs
from eco_civ.mappo.log import Row, write_table
from eco_civ.mappo.settings import joined, split
from playfield.learn import checkpoints, locked, side_by_side

GAMMAS = (1e-5, 1e-3, 1.0, 10.0, 100.0)
TAXES = (0.0, 2.0, 4.0, 8.0, 16.0)
Flags = Mapping[str, Any]
Measure = Callable[[evaluate.Run, int], Row]  # (run, episodes) -> its figures


class Study(NamedTuple):
    folder: Path
    given: Flags
    seeds: int
    episodes: int
    jobs: int
    device: str


def price_of_damage(study: Study, gammas: Sequence[float]) -> str:
    """How does the price of damage change what the players learn? The summary has the seeds' means and ranges."""
    groups = {f"gamma-{gamma}": {"gamma": gamma} for gamma in sorted(set(gammas))}
    with _trained(study, groups, _scores, "gamma-*", ["study.csv", "study.png"]) as rows:
        write_table(study.folder / "study.csv", rows)
        plots.plot_study(rows, study.folder / "study.png")
    titles = {**plots.MEASURES, "pragmatist_return": "Return of pragmatists"}
    lines = [f"{'gamma':>8}" + "".join(f"{title:>33}" for title in titles.values())]
    for group in groups.values():
        found = (plots.measured(rows, key, **group) for key in titles)
        cells = (f"{np.mean(v):.2f} ({min(v):.2f} to {max(v):.2f})" if v else "none built" for v in found)
        lines.append(f"{group['gamma']:8g}" + "".join(f"{cell:>33}" for cell in cells))
    return "\n".join([*lines, f"Wrote study.csv and study.png in {study.folder}."])


def commons(study: Study, taxes: Sequence[float]) -> str:
    """Do independent learners fall into the tragedy of the commons, and which tax gets them out?

    A team learns at the lowest tax. The summary has the seeds' means, with their 95% intervals.
    """
    study = study._replace(given={"actor": "options", **study.given, "game": "commons"})
    folder, lowest = study.folder, min(taxes)
    groups = {f"tax-{tax}": {"team": False, "tax": tax} for tax in sorted(set(taxes))}
    groups["team"] = {"team": True, "tax": lowest}
    pairs = [(folder / f"tax-{lowest}-seed-{s}", folder / f"team-seed-{s}", study.episodes) for s in range(study.seeds)]
    files = ["commons.csv", "commons.png", "schelling.csv", "schelling.png"]
    with _trained(study, groups, _incomes, "tax-*", files) as rows:
        mixes = [row for found in _each_of(_schelling, pairs, study.jobs) for row in found]
        write_table(folder / "commons.csv", rows)
        write_table(folder / "schelling.csv", mixes)
        plots.plot_commons(rows, folder / "commons.png")
        plots.plot_schelling(mixes, folder / "schelling.png")
    titles = {**plots.COMMONS_MEASURES, "pragmatist_income": "Income of pragmatists"}
    lines = [f"{'learners':12}{'tax':>5}" + "".join(f"{title:>23}" for title in titles.values())]
    for group in groups.values():
        line = f"{'a team' if group['team'] else 'independent':12}{group['tax']:5g}"
        for key in titles:
            found = plots.measured(rows, key, **group)
            cell = "{:.2f} +/- {:.2f}".format(*evaluate.interval(found)) if found else "none built"
            line += f"{cell.removesuffix(' +/- nan'):>23}"
        lines.append(line)
    return "\n".join([*lines, f"Wrote commons.csv, commons.png, schelling.csv and schelling.png in {folder}."])


@contextlib.contextmanager
def _trained(
    study: Study, groups: Mapping[str, Flags], measure: Measure, pattern: str, files: Sequence[str]
) -> Iterator[list[Row]]:
    """Holds the folder, and gives a row for each group and seed. `pattern` matches the groups of any such study."""
    # With the defaults filled in, a folder's run is refused unless all of its settings are those of the study.
    plans = {
        (name, seed): joined(*split({**study.given, **varied, "seed": seed}))
        for seed in range(study.seeds)
        for name, varied in groups.items()
    }
    if not any(study.folder.glob(f"{pattern}-seed-*")):  # Tables and plots are replaced only beside their runs.
        runs.require_absent(study.folder, files)
    with locked(study.folder):
        calls = [(study, study.folder / f"{name}-seed-{seed}", plan, measure) for (name, seed), plan in plans.items()]
        found = dict(zip(plans, _each_of(_row, calls, study.jobs), strict=True))
        yield [{**groups[name], **found[name, seed]} for name in groups for seed in range(study.seeds)]


def _each_of(function: Callable[..., Any], calls: Sequence[Sequence[Any]], jobs: int) -> list[Any]:
    """The calls' results, in the calls' order."""
    results = dict(tqdm(side_by_side(function, calls, jobs), total=len(calls), unit=" runs"))
    return [results[index] for index in range(len(calls))]


def _row(study: Study, folder: Path, plan: Flags, measure: Measure) -> Row:
    run, _ = runs.train(folder, plan, device=study.device, progress=False)
    steps = run.record["steps_done"]
    if steps > split(plan)[0].for_learner()["steps"]:
        raise ValueError(f"{folder} holds a run of {steps:,} rounds: raise --steps, or name another folder")
    row = {"seed": plan["seed"], "steps": steps, "cpu_seconds": run.record["cpu_seconds"]}
    return row | measure(run, study.episodes)


def _scores(run: evaluate.Run, episodes: int) -> Row:
    row: Row = {}
    for prefix, player in ("", run), ("random_", "random"), ("pragmatist_", "pragmatist"):
        measures = evaluate.among_themselves(run, player, episodes)
        mean, margin = evaluate.interval(evaluate.against(run, player, "random", episodes)[0][:, 0])
        measures |= {"versus_random": mean, "versus_random_margin": margin}
        row |= {prefix + name: value for name, value in measures.items() if name != "equality"}
    own, theirs = evaluate.against(run, run, "pragmatist", episodes)
    lead, margin = evaluate.interval(own[:, 0] - theirs[:, 0])
    duel = {"versus_pragmatist": own[:, 0].mean(), "lead_over_pragmatist": lead, "lead_over_pragmatist_margin": margin}
    return row | duel


def _incomes(run: evaluate.Run, episodes: int) -> Row:
    row: Row = {}
    for prefix, player in ("", run), ("pragmatist_", "pragmatist"):
        measures = evaluate.among_themselves(run, player, episodes)
        measures["income"] = measures.pop("return") / run.record["all_params"]["max_steps"]
        row |= {prefix + name: value for name, value in measures.items()}
    return row


def _schelling(selfish: Path, team: Path, episodes: int) -> list[Row]:
    """What a cooperator and a defector get a round, by the number of cooperators among the other players."""
    run, other = checkpoints.load(selfish), checkpoints.load(team)
    rounds = run.record["all_params"]["max_steps"]
    kinds: dict[str, tuple[evaluate.Player, ...]] = {"scripted": ("green", "polluter"), "learnt": (other, run)}
    n, rows = len(run.sides), []
    for kind, (cooperator, defector) in kinds.items():
        incomes = [
            evaluate.play(run, [cooperator] * count + [defector] * (n - count), episodes)[..., 0] / rounds
            for count in range(n + 1)
        ]
        rows += [
            {"players": kind, "seed": run.record["seed"], "other_cooperators": others}
            | {
                "cooperator": incomes[others + 1][:, : others + 1].mean(),
                "defector": incomes[others][:, others:].mean(),
            }
            for others in range(n)
        ]
    return rows
