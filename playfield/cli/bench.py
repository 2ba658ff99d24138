"""Measure steps a second, as multiples of Gymnasium's CartPole-v1 in the same run.

Each figure is the median of interleaved rounds through the public API, with varied actions, resets and fresh
observation arrays. Run it on an idle machine.
"""

import argparse
import json

from playfield.bench.throughput import YARDSTICK, measure
from playfield.cli import options
from playfield.offers import Benchmark
from playfield.params import number, unknown
from playfield.registry import IDS, offered


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="a package, or part of a row's name (default: all)")
    parser.add_argument("--rounds", type=options.at_least(1), default=7, help="default: 7")
    parser.add_argument("--seconds", type=float, default=0.25, help="for each row in each round (default: 0.25)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")


def run(arguments: argparse.Namespace) -> None:
    rows = [YARDSTICK, *_chosen(arguments.names)]
    speeds = measure(rows, arguments.rounds, number(0.001, 600)("--seconds", arguments.seconds))
    results = [
        {
            "name": row.name,
            "steps_per_second": speeds[row.name],
            "multiple": speeds[row.name] / speeds[row.against or YARDSTICK.name],
            "of": row.against or YARDSTICK.name,
            "target": row.target,
        }
        for row in rows
    ]
    if arguments.json:
        print(json.dumps(results, indent=2))
        return
    width = max(map(len, speeds))
    print(f"{'':{width}} {'steps/s':>12} {'multiple':>9} {'target':>7}")
    for row, result in zip(rows, results, strict=True):
        multiple = speeds[row.name] / speeds[row.against or YARDSTICK.name]
        verdict = f" {row.target:7g}  {'met' if multiple >= row.target else 'MISSED'}" if row.target else ""
        against = f" (of {row.against})" if row.against else ""
        print(f"{row.name:{width}} {result['steps_per_second']:12,.0f} {multiple:9.2f}{verdict}{against}")


def _chosen(names: list[str]) -> list[Benchmark]:
    """The rows that the names select, and those that they are measured against."""
    rows: list[Benchmark] = offered("BENCHMARKS")
    wanted = [] if names else list(rows)
    for name in names:
        found = offered("BENCHMARKS", name) if name in IDS.values() else []
        found = found or [row for row in rows if name.lower() in row.name.lower()]
        if not found:
            raise unknown("benchmark", name, [*IDS.values(), *(row.name for row in rows)])
        wanted += found
    return [row for row in rows if any(row.name in (each.name, each.against) for each in wanted)]
