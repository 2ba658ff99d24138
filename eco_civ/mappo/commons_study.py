"""Do independent learners fall into the tragedy of the commons, and which tax gets them out?"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from eco_civ.mappo import evaluate, plots
from eco_civ.mappo.log import Row, write_table
from eco_civ.mappo.study import each_of, planned, require_own, trained
from playfield.learn import checkpoints, locked

TAXES = (0.0, 2.0, 4.0, 8.0, 16.0)


def study(
    folder: Path, given: Mapping[str, Any], taxes: Sequence[float], seeds: int, episodes: int, jobs: int, device: str
) -> list[Row]:
    """Train independent learners at each tax, and a team at the lowest. Returns a row for each run."""
    given, taxes = {"actor": "options", **given, "game": "commons"}, sorted(set(taxes))
    groups = {f"tax-{tax}": {"tax": tax} for tax in taxes} | {"team": {"tax": taxes[0], "team": True}}
    calls = [
        (folder / f"{name}-seed-{seed}", planned(given, **varied, seed=seed), episodes, device)
        for seed in range(seeds)
        for name, varied in groups.items()
    ]
    pairs = [(folder / f"tax-{taxes[0]}-seed-{s}", folder / f"team-seed-{s}", episodes) for s in range(seeds)]
    require_own(folder, "tax-*-seed-*", ["commons.csv", "commons.png", "schelling.csv", "schelling.png"])
    with locked(folder):
        rows = sorted(each_of(_run, calls, jobs), key=lambda row: (row["team"], row["tax"], row["seed"]))
        mixes = [row for found in each_of(_schelling, pairs, jobs) for row in found]
        write_table(folder / "commons.csv", rows)
        write_table(folder / "schelling.csv", mixes)
        plots.plot_commons(rows, folder / "commons.png")
        plots.plot_schelling(mixes, folder / "schelling.png")
    return rows


def table(rows: Sequence[Mapping[str, Any]]) -> str:
    """The mean over the seeds, with its 95% interval."""
    titles = {**plots.COMMONS_MEASURES, "pragmatist_income": "Income of pragmatists"}
    lines = [f"{'learners':12}{'tax':>5}" + "".join(f"{title:>23}" for title in titles.values())]
    for team, tax in dict.fromkeys((row["team"], row["tax"]) for row in rows):
        line = f"{'a team' if team else 'independent':12}{tax:5g}"
        for key in titles:
            found = plots.measured(rows, key, team=team, tax=tax)
            cell = "{:.2f} +/- {:.2f}".format(*evaluate.interval(found)) if found else "none built"
            line += f"{cell.removesuffix(' +/- nan'):>23}"
        lines.append(line)
    return "\n".join(lines)


def _run(folder: Path, plan: dict[str, Any], episodes: int, device: str) -> Row:
    run, row = trained(folder, plan, device)
    players: dict[str, evaluate.Player] = {"": run, "pragmatist_": "pragmatist"}
    for prefix, player in players.items():
        measures: Row = evaluate.summary(evaluate.play(run, [player] * len(run.sides), episodes))
        measures["income"] = measures.pop("return") / plan["max_steps"]
        row |= {prefix + name: value for name, value in measures.items()}
    return {"team": plan["team"], "tax": plan["tax"], **row}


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
