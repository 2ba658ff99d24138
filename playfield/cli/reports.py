"""The arguments and the tables that `eval` and `tournament` share."""

import argparse
import contextlib
import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playfield._util.command import at_least, user_path
from playfield.cli import options

if TYPE_CHECKING:
    from playfield.evaluate.plan import EvaluationPlan

RATES = ("wins", "losses", "draws")
_COUNTS = ("faults", "forfeits", "opponent_faults", "opponent_forfeits")
OUTCOMES = (*RATES, *(key.replace("_", " ") for key in _COUNTS))
UNFINISHED = Path("playfield-unfinished")


def add_arguments(parser: argparse.ArgumentParser, agent_help: str, episodes_help: str) -> None:
    parser.add_argument("env_id", metavar="ID", help="the game to play")
    parser.add_argument("--agent", action="append", required=True, help=f"{agent_help}; may be repeated")
    parser.add_argument("--episodes", type=at_least(1), default=100, help=f"{episodes_help} (default: 100)")
    options.add_settings(parser)
    parser.add_argument("--jobs", type=at_least(1), default=8, help="episodes at once, of chat: players (default: 8)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    parser.add_argument("--replays", type=user_path, metavar="FOLDER", help="save a replay of each episode there")
    parser.add_argument(
        "--ray", nargs="?", const="local", metavar="ADDRESS", help="play on a Ray cluster (default: start a local one)"
    )


@contextlib.contextmanager
def planned(arguments: argparse.Namespace, env_id: str, params: dict[str, Any]) -> Iterator["EvaluationPlan"]:
    """Show the report within this: until it ends well, the episodes of language models are kept."""
    from playfield.evaluate.paid import Ledger
    from playfield.evaluate.plan import EvaluationPlan

    with Ledger(UNFINISHED, arguments.jobs) as ledger:
        yield EvaluationPlan(env_id, params, arguments.episodes, arguments.ray, arguments.replays, ledger=ledger)


def show(report: dict[str, Any], arguments: argparse.Namespace, print_tables: Callable[[dict[str, Any]], None]) -> None:
    """The report comes first, so that an index which cannot be written loses nothing."""
    for note in report["notes"]:
        print(f"note: {note}", file=sys.stderr)
    if arguments.json:
        print(json.dumps(report, indent=2, default=repr))
    else:
        _print_heading(report)
        print_tables(report)
        for name, counts in report.get("usage", {}).items():
            print(f"\n{name}:", ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in counts.items()))
    if arguments.replays:
        from playfield.replay import write_index

        print(f"index: {write_index(arguments.replays)}", file=sys.stderr)


def _print_heading(report: dict[str, Any]) -> None:
    first, opponents = report["first_seed"], ", ".join(report.get("opponents", ()))
    seeds = f"seeds {first} to {first + report['episodes'] - 1}, with 95% intervals"
    print(options.game_line(report["env_id"], report["params"]))
    if implied := report.get("implied_params"):
        print(f"(playfield train's choice of {', '.join(implied)}, which --set changes)")
    print(f"against {opponents}, on {seeds}\n" if opponents else f"{seeds}\n")


def interval(estimate: Mapping[str, Any], form: str) -> str:
    """An end that is left open is a question mark."""
    ends = ["?" if estimate[end] is None else format(estimate[end], form) for end in ("low", "high")]
    return format(estimate["value"], form) + ("" if ends == ["?", "?"] else f" [{', '.join(ends)}]")


def outcomes(row: Mapping[str, Any]) -> list[str]:
    """The cells under `OUTCOMES`, of which a row may have only some."""
    rates = [interval(row[key], ".0%") if key in row else "" for key in RATES]
    return rates + [str(row[key]["count"]) if key in row else "" for key in _COUNTS]


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print text in aligned columns. The first row is the header, and a column with nothing under it is left out."""
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        print("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip())
