"""Score agents on a fixed range of seeds that training never draws.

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
    offer = training_for(env_id)
    report = evaluate(reports.plan(arguments, env_id, {**offer.params, **offer.eval_params}), arguments.agent)
    reports.show(report, arguments, _print_table)


def _print_table(report: dict[str, Any]) -> None:
    from playfield.evaluate.evaluation import RESULTS

    rows = [("agent", "return", *RESULTS, "length")]
    for score in report["agents"] + report["over_runs"]:
        name = f"mean of {score['runs']} in {score['agent']}" if "runs" in score else score["agent"]
        rates = (reports.interval(score.get(key), ".0%") for key in RESULTS)
        rows.append((name, reports.interval(score["return"], ".3f"), *rates, f"{score['length']['value']:.0f}"))
    reports.print_table(rows)
