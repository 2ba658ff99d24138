"""The two studies. Each trains what is not trained yet, writes its tables and plots, and prints a summary."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from tqdm import tqdm

from eco_civ.mappo import runs
from eco_civ.mappo.evaluate import Arena, Player, interval, with_interval
from eco_civ.mappo.log import Row, write_table
from eco_civ.mappo.plots import curve, draw
from eco_civ.mappo.settings import Flags, completed, learner_settings
from playfield.cli import print_table
from playfield.learn import checkpoints, locked, side_by_side

GAMMAS = (1e-5, 1e-3, 1.0, 10.0, 100.0)
TAXES = (0.0, 2.0, 4.0, 8.0, 16.0)
_FOR_ONE = "For one player, with 95% intervals"
_GROWTH = ("return", "gdp", "impact", "resources_destroyed", "destructive_share")
_WELFARE = ("income", "gdp", "impact", "eco_projects", "destructive_projects", "equality")
R = TypeVar("R")


class Study(NamedTuple):
    folder: Path
    given: Flags
    seeds: int
    episodes: int
    jobs: int
    device: str


def price_of_damage(study: Study, gammas: Sequence[float]) -> None:
    """How does the price of damage change what the players learn?"""
    gammas = sorted(set(gammas))
    groups = {f"gamma-{gamma}": {"gamma": gamma} for gamma in gammas}
    with _trained(study, groups, _scores, "gamma-*", ["study.csv", "study.png"]) as rows:
        write_table(study.folder / "study.csv", rows)
        panels = {
            key: {"MAPPO": curve(rows, "gamma", key), "pragmatist": curve(rows, "gamma", f"pragmatist_{key}")}
            for key in _GROWTH
        }
        panels["lead_over_pragmatist"] = {"MAPPO": curve(rows, "gamma", "lead_over_pragmatist")}
        draw(study.folder / "study.png", panels, "gamma, the price of damage", _FOR_ONE, gammas)
        _summarise(rows, groups, [*_GROWTH, "pragmatist_return"])


def commons(study: Study, taxes: Sequence[float]) -> None:
    """Do independent learners fall into the tragedy, and which tax gets them out? A team learns at the lowest tax."""
    study = study._replace(given={"actor": "options", **study.given, "game": "commons"})
    folder, taxes = study.folder, sorted(set(taxes))
    groups = {f"tax-{tax}": {"team": False, "tax": tax} for tax in taxes}
    groups["team"] = {"team": True, "tax": taxes[0]}
    files = ["commons.csv", "commons.png", "schelling.csv", "schelling.png"]
    with _trained(study, groups, _incomes, "tax-*", files) as rows:
        write_table(folder / "commons.csv", rows)
        panels = {
            key: {
                "independent learners": curve(rows, "tax", key, team=False),
                "pragmatist": curve(rows, "tax", f"pragmatist_{key}"),
                "a team that shares one reward": curve(rows, "tax", key, team=True),
            }
            for key in _WELFARE
        }
        draw(folder / "commons.png", panels, "Tax", _FOR_ONE, taxes)
        _schelling_diagram(study, taxes[0])
        _summarise(rows, groups, [*_WELFARE, "pragmatist_income"])


def _schelling_diagram(study: Study, tax: float) -> None:
    calls = [(study, tax, seed) for seed in range(study.seeds)]
    rows = [row for found in _each_of(_mixes, calls, study.jobs) for row in found]
    write_table(study.folder / "schelling.csv", rows)
    kinds = {"Scripts: green, polluter": "scripted", "Learners: trained as a team, independently": "learnt"}
    panels = {
        title: {role: curve(rows, "other_cooperators", role, players=kind) for role in ("cooperator", "defector")}
        for title, kind in kinds.items()
    }
    counts = sorted({row["other_cooperators"] for row in rows})
    draw(study.folder / "schelling.png", panels, "Cooperators among the other players", "Income a round", counts)


def _summarise(rows: Sequence[Row], groups: Mapping[str, Flags], keys: Sequence[str]) -> None:
    """The means of the seeds, with their 95% intervals."""
    table = [["runs", *keys]]
    for name, group in groups.items():
        found = ([value for (value,) in curve(rows, "seed", key, **group).values()] for key in keys)
        table.append([name, *(with_interval(values, ".2f") if values else "none built" for values in found)])
    print_table(table)


@contextlib.contextmanager
def _trained(
    study: Study, groups: Mapping[str, Flags], measure: Callable[[Arena], Row], pattern: str, files: Sequence[str]
) -> Iterator[list[Row]]:
    """Holds the folder, and gives a row for each group and seed. `pattern` matches the groups of any such study."""
    # With the defaults filled in, a folder's run is refused unless all of its settings are those of the study.
    plans = {
        (name, seed): completed({**study.given, **varied, "seed": seed})
        for seed in range(study.seeds)
        for name, varied in groups.items()
    }
    if not any(study.folder.glob(f"{pattern}-seed-*")):  # Tables and plots are replaced only beside their runs.
        runs.require_absent(study.folder, files)
    with locked(study.folder):
        calls = [(study, study.folder / f"{name}-seed-{seed}", plan, measure) for (name, seed), plan in plans.items()]
        found = dict(zip(plans, _each_of(_row, calls, study.jobs), strict=True))
        yield [{**groups[name], **found[name, seed]} for name in groups for seed in range(study.seeds)]
    print(f"Wrote {', '.join(files)} in {study.folder}.")


def _each_of(function: Callable[..., R], calls: Sequence[Sequence[object]], jobs: int) -> list[R]:
    """The calls' results, in the calls' order."""
    results = dict(tqdm(side_by_side(function, calls, jobs), total=len(calls), unit=" runs", disable=None))
    return [results[index] for index in range(len(calls))]


def _row(study: Study, folder: Path, plan: Flags, measure: Callable[[Arena], Row]) -> Row:
    run, _ = runs.train(folder, plan, device=study.device, progress=False)
    steps = run.record["steps_done"]
    if steps > learner_settings(plan)["steps"]:
        raise ValueError(f"{folder} holds a run of {steps:,} rounds: raise --steps, or name another folder")
    row = {"seed": plan["seed"], "steps": steps, "cpu_seconds": run.record["cpu_seconds"]}
    return row | measure(Arena(run, study.episodes))


def _scores(arena: Arena) -> Row:
    row: Row = {}
    for prefix, player in ("", arena.run), ("random_", "random"), ("pragmatist_", "pragmatist"):
        mean, margin = interval(arena.against(player, "random")[0][:, 0])
        measures = arena.among_themselves(player) | {"versus_random": mean, "versus_random_margin": margin}
        row |= {prefix + name: value for name, value in measures.items() if name != "equality"}
    own, theirs = arena.against(arena.run, "pragmatist")
    lead, margin = interval(own[:, 0] - theirs[:, 0])
    duel = {"versus_pragmatist": own[:, 0].mean(), "lead_over_pragmatist": lead, "lead_over_pragmatist_margin": margin}
    return row | duel


def _incomes(arena: Arena) -> Row:
    row: Row = {}
    for prefix, player in ("", arena.run), ("pragmatist_", "pragmatist"):
        measures = arena.among_themselves(player)
        measures["income"] = measures.pop("return") / arena.run.record["all_params"]["max_steps"]
        row |= {prefix + name: value for name, value in measures.items()}
    return row


def _mixes(study: Study, tax: float, seed: int) -> list[Row]:
    """What a cooperator and a defector get a round, by the number of cooperators among the other players."""
    selfish, team = (checkpoints.load(study.folder / f"{name}-seed-{seed}") for name in (f"tax-{tax}", "team"))
    arena, rounds = Arena(selfish, study.episodes), selfish.record["all_params"]["max_steps"]
    kinds: dict[str, tuple[Player, Player]] = {"scripted": ("green", "polluter"), "learnt": (team, selfish)}
    n, rows = len(selfish.sides), []
    for kind, (cooperator, defector) in kinds.items():
        incomes = [arena.play([cooperator] * k + [defector] * (n - k))[..., 0] / rounds for k in range(n + 1)]
        for others in range(n):
            row: Row = {"players": kind, "seed": seed, "other_cooperators": others}
            row["cooperator"] = incomes[others + 1][:, : others + 1].mean()
            row["defector"] = incomes[others][:, others:].mean()
            rows.append(row)
    return rows
