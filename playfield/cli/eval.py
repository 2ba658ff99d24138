"""Score agents on the same seeds, from a range that training never draws.

It reports each agent's return, and its wins, losses and draws, with 95% intervals. The folder of several runs stands
for each of them, and adds a row for their mean.
"""

import argparse
from typing import Any

from playfield.cli import options, reports


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reports.add_arguments(parser, options.AGENT_HELP, "for each agent")


def run(arguments: argparse.Namespace) -> None:
    from playfield.evaluate.evaluation import evaluate
    from playfield.players.settings import training_for

    env_id = options.known_id(arguments.env_id)
    given = dict(arguments.settings)
    implied = {name: value for name, value in training_for(env_id).params.items() if name not in given}
    with reports.planned(arguments, env_id, implied | given) as plan:
        reports.show(evaluate(plan, arguments.agent) | {"implied_params": list(implied)}, arguments, _print_table)


def _print_table(report: dict[str, Any]) -> None:
    agents = report["agents"] + report["over_runs"]
    rows = [
        (row["label"], reports.interval(row["return"], ".3f"), *reports.outcomes(row), f"{row['length']['value']:.0f}")
        for row in agents
    ]
    reports.print_table([("agent", "return", *reports.OUTCOMES, "length"), *rows])
    measures = [row["measures"] for row in agents]
    lines = [
        [name, *(reports.interval(each[name], ".2f") if name in each else "" for each in measures)]
        for name in dict.fromkeys(name for each in measures for name in each)
    ]
    if lines:
        print()
        reports.print_table([["", *(row["label"] for row in agents)], *lines])
