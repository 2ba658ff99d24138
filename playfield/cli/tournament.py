"""Play a round robin of a two-player game from both seats, and rate the players.

Every pair plays the same seeds, once from each seat. Ratings are on the Elo scale, with mean 0 and 95% intervals.
"""

import argparse
from typing import Any

from playfield._engine.registry import IDS, offer_for
from playfield.cli import options, reports


def add_arguments(parser: argparse.ArgumentParser) -> None:
    agent_help = f"{options.AGENT_HELP}, or A+B for A in the first seat and B in the second"
    reports.add_arguments(parser, agent_help, "for each pair from each seat")


def run(arguments: argparse.Namespace) -> None:
    from playfield.evaluate.tournament import hold

    env_id = options.known_id(arguments.env_id)
    if offer_for("CONTESTS", env_id) is None:
        having = dict.fromkeys(package for each, package in IDS.items() if offer_for("CONTESTS", each))
        raise ValueError(f"{env_id} has no two-player form; the installed games that do: {', '.join(having) or 'none'}")
    with reports.planned(arguments, env_id, dict(arguments.settings)) as plan:
        reports.show(hold(plan, arguments.agent), arguments, _print_tables)


def _print_tables(report: dict[str, Any]) -> None:
    standings = [
        (row["label"], reports.interval(row["rating"], ".0f"), *reports.outcomes(row)) for row in report["agents"]
    ]
    reports.print_table([("agent", "rating", *reports.OUTCOMES), *standings])
    print()
    labels = {row["agent"]: row["label"] for row in report["agents"]}
    matches = [
        (labels[row["first"]], labels[row["second"]], *(str(row[key]["count"]) for key in reports.RATES))
        for row in report["matches"]
    ]
    reports.print_table([("first seat", "second seat", *reports.RATES), *matches])
