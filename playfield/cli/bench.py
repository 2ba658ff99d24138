"""Measure steps a second, as multiples of Gymnasium's CartPole-v1 in the same run.

Each figure is the median of interleaved rounds through the public API, with the recorded actions of scripted players,
resets and fresh observation arrays. Its floor is the speed of its compiled part alone. Run it on an idle machine.
"""

import argparse
import json
import sys
from importlib.util import find_spec
from typing import Any

from playfield._engine.offers import Benchmark, Scaling
from playfield._engine.registry import IDS, offered
from playfield._util.command import at_least
from playfield._util.params import number, unknown
from playfield.bench import scaling
from playfield.bench.throughput import FLOOR, YARDSTICK, measure

_BATCH = 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="a package, or part of a row's name (default: all)")
    parser.add_argument("--rounds", type=at_least(1), default=7, help="default: 7")
    parser.add_argument("--seconds", type=float, default=0.25, help="for each row in each round (default: 0.25)")
    parser.add_argument(
        "--scaling", action="store_true", help="start-up, snapshots, threads, growth and memory instead"
    )
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")


def run(arguments: argparse.Namespace) -> None:
    number(0.001, 600)("--seconds", arguments.seconds)
    (_scaling if arguments.scaling else _throughput)(arguments)


def _scaling(arguments: argparse.Namespace) -> None:
    results = []
    for game in _chosen("SCALING", "env_id", arguments.names):
        for figure in scaling.measure(game, arguments.rounds, arguments.seconds):
            results.append({"env_id": game.env_id, **figure._asdict()})
            if not arguments.json:
                print(f"{game.env_id:24} {figure}", flush=True)
    if arguments.json:
        print(json.dumps(results, indent=2))


def _throughput(arguments: argparse.Namespace) -> None:
    wanted = {row.name for row in _chosen("BENCHMARKS", "name", arguments.names)}
    for row in reversed(_offers("BENCHMARKS")):  # A row comes after the one that it is measured against.
        wanted |= {row.against} if row.name in wanted else set()
    rows = [YARDSTICK, *(row for row in _offers("BENCHMARKS") if row.name in wanted)]
    if find_spec("torch") is None and any(row.learner is not None for row in rows):
        print('note: the training rows are left out; they need pip install ".[train]"', file=sys.stderr)
        rows = [row for row in rows if row.learner is None]
    speeds = measure(rows[1:], arguments.rounds, arguments.seconds)
    results: list[dict[str, Any]] = []
    for row in rows:
        of, floor = row.against or YARDSTICK.name, speeds.get(row.name + FLOOR)
        speed, unit = speeds[row.name], speeds[of].multiple
        figures = {"steps_per_second": speed.steps_per_second, "multiple": speed.multiple / unit, "of": of}
        results.append({"name": row.name, **figures, "target": row.target, "floor": floor and floor.multiple / unit})
    if arguments.json:
        print(json.dumps(results, indent=2))
        return
    width = max(len(row.name) for row in rows)
    print(f"{'':{width}} {'steps/s':>12} {'multiple':>9} {'floor':>9} {'target':>7}")
    for row, result in zip(rows, results, strict=True):
        multiple, shown = result["multiple"], f"{result['floor']:.2f}" if result["floor"] else ""
        verdict = f" {row.target:7g}  {'met' if multiple >= row.target else 'MISSED'}" if row.target else ""
        against = f" (of {row.against})" if row.against else ""
        figures_shown = f"{result['steps_per_second']:12,.0f} {multiple:9.3f} {shown:>9}"
        print(f"{row.name:{width}} {figures_shown}{verdict}{against}".rstrip())


def _chosen(kind: str, label: str, names: list[str]) -> list[Any]:
    """The offers of this kind that the names select: by package, or by a part of their attribute `label`."""
    offers = _offers(kind)
    wanted = [] if names else offers
    for name in names:
        matching = [offer for offer in offers if name.lower() in getattr(offer, label).lower()]
        found = _offers(kind, name) if name in IDS.values() else matching
        if not found:
            raise unknown("benchmark", name, [*IDS.values(), *(getattr(offer, label) for offer in offers)])
        wanted += found
    return wanted


def _offers(kind: str, package: str | None = None) -> list[Any]:
    """A package that offers no rows gets one for each of its IDs, alone and as a batch."""
    found = []
    for each in [package] if package else dict.fromkeys(IDS.values()):
        own = offered(kind, each)
        for env_id in () if own else [env_id for env_id, home in IDS.items() if home == each]:
            rows = [Benchmark(env_id, env_id), Benchmark(f"{env_id}, {_BATCH} games", env_id, num_envs=_BATCH)]
            own += [Scaling(env_id, _BATCH)] if kind == "SCALING" else rows
        found += own
    return found
