"""Train your own algorithm on the suite's fixed tasks and budgets, and compare the results.

This needs the train extra.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from playfield._util.command import at_least, user_path
from playfield._util.extras import require
from playfield._util.files import write_csv, write_text
from playfield._util.params import unknown
from playfield.cli.reports import interval

_FAILED = 1  # the exit status if a run has
_HEADINGS = {"raw": "Raw observations", "candidates": "Candidate moves", "simulator": "With the game itself"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    train = actions.add_parser("run", help="train and score a method", description="Each run has its own process.")
    add = train.add_argument
    add("trainer", metavar="MODULE:FUNCTION", help="a function of (task, seed) that returns or yields a player")
    add("--seed", type=at_least(0), nargs="+", action="extend", default=[], help="a run for each (default: 0)")
    add("--out", type=user_path, required=True, metavar="FOLDER", help="where the results go; it names the method")
    add("--budget", type=str.lower, choices=("trial", "quick", "full"), help="default: quick")
    add("--resume", action="store_true", help="keep the folder's finished runs, and do the others")
    add(
        "--time-limit", type=at_least(1), metavar="SECONDS", help="for each run (default: 4 hours at quick, 24 at full)"
    )
    where = train.add_mutually_exclusive_group().add_argument
    where("--jobs", type=at_least(1), default=1, metavar="N", help="runs side by side (default: 1)")
    where("--ray", nargs="?", const="local", metavar="ADDRESS", help="run on a Ray cluster (default: a local one)")

    report = actions.add_parser("report", help="compare methods, in tables and figures")
    add = report.add_argument
    add("folders", type=user_path, nargs="*", metavar="FOLDER", help="the results of one method")
    add("--out", type=user_path, default=Path("suite-report"), metavar="FOLDER", help="default: suite-report")
    add("--no-baselines", dest="baselines", action="store_false", help="leave out Playfield's stored results")
    add("--json", action="store_true", help="print JSON in place of Markdown")
    for each in (train, report):
        each.add_argument("--task", type=str.lower, nargs="+", action="extend", default=[], help="these tasks alone")


def run(arguments: argparse.Namespace) -> int:
    require("train", "matplotlib", "filelock", "loky")
    from playfield.suite.task import NAMES

    for name in set(arguments.task) - set(NAMES):
        raise unknown("task", name, NAMES)
    return _train(arguments) if arguments.action == "run" else _report(arguments)


def _train(arguments: argparse.Namespace) -> int:
    from playfield.suite import launch
    from playfield.suite.results import DONE

    out, failures = arguments.out, 0
    runs = launch.plan(arguments.trainer, out, arguments.task, arguments.seed, arguments.budget, arguments.resume)
    for run in launch.run_all(runs, out, arguments.time_limit, arguments.jobs, arguments.ray):
        if run.status == DONE:
            news = f"{run.score:z.2f}, after {run.steps_used:,} steps in {run.cpu_seconds:.0f} CPU seconds"
        else:
            news = f"failed ({run.status}): {run.error.strip()}"
            failures += 1
        print(f"{run.task.name}, seed {run.seed}: {news}", flush=True)
    print(
        f"{out}: {len(runs) - failures} runs done" + f", {failures} failed; --resume tries those again" * bool(failures)
    )
    return _FAILED if failures else 0


def _report(arguments: argparse.Namespace) -> int:
    from playfield.suite import comparison, figures

    methods = comparison.methods_in(arguments.folders, arguments.task, arguments.baselines)
    report, out = comparison.report(methods), arguments.out
    out.mkdir(parents=True, exist_ok=True)
    text = "\n\n".join(_paragraphs(report)) + "\n"
    pictures = [f"\n![{name}]({name}.png)\n" for name in figures.draw(methods, report, out)]
    write_text(out / "report.md", text + "".join(pictures))
    rows: list[list[object]] = [["method", "form", "task", "seed", "status", "score", "steps", "cpu_seconds"]]
    for method in methods:
        for run in method.runs:
            cells = method.name, method.form, run.task.name, run.seed, run.status
            plain = [re.sub(r"^(?=[-=+@\s])", "'", str(cell)) for cell in cells]  # or a spreadsheet would run it
            rows.append([*plain, run.score if run.returns else "", run.steps_used, run.cpu_seconds])
    write_csv(out / "scores.csv", rows)
    print(json.dumps(report, indent=2) if arguments.json else text)
    print(f"saved the tables and figures in {out}", file=sys.stderr)
    return 0


def _paragraphs(report: Mapping[str, Any]) -> Iterator[str]:
    from playfield.suite.task import NAMES

    part = f", on {len(report['tasks'])} of its {len(NAMES)} tasks" * (len(report["tasks"]) < len(NAMES))
    yield f"# Playfield suite {report['suite']} at the budget {_escaped(report['budget'])}{part}"
    yield "A score of 0 is random play, and 1 is the task's best script. Intervals are 95%, and need two seeds or more."
    for form, heading in _HEADINGS.items():
        if rows := {row["method"]: row for row in report["methods"] if row["form"] == form}:
            yield f"## {heading}"
            lines = [[name, *(_cell(row["tasks"][name]) for row in rows.values())] for name in report["tasks"]]
            iqms = [interval(row["iqm"], "z.2f") if row["iqm"] else "incomplete" for row in rows.values()]
            yield _table([["Task", *rows], *lines, ["Interquartile mean", *iqms]])
        if pairs := [each for each in report["improvements"] if each["method"] in rows]:
            lines = [[f"{each['method']} over {each['over']}", interval(each, ".0%")] for each in pairs]
            yield _table([["Methods", "Probability of improvement"], *lines])
    if report["failures"]:
        yield "## Failed runs"
        for each in report["failures"]:
            cause = each["error"].strip().rpartition("\n")[2]
            yield "- " + _escaped(f"{each['method']}, {each['task']}, seed {each['seed']}, {each['status']}: {cause}")


def _cell(task: Mapping[str, Any]) -> str:
    runs = len(task["scores"]) + task["failed"]
    mean = [interval(task["mean"], "z.2f")] if task["mean"] else []
    return ", ".join(mean + [f"{task['failed']} of {runs} failed"] * bool(task["failed"])) or "not run"


def _table(rows: Sequence[Sequence[str]]) -> str:
    columns = [[_escaped(cell) for cell in column] for column in zip(*rows, strict=True)]
    padded = [[cell.ljust(max(3, *map(len, column))) for cell in column] for column in columns]
    ruled = [[column[0], "-" * len(column[0]), *column[1:]] for column in padded]
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*ruled, strict=True))


def _escaped(text: str) -> str:
    """A name or a message stays plain text in Markdown."""
    return re.sub(r"[\\|<*`$]|(?<!\w)_|(?<=\])\(", r"\\\g<0>", " ".join(text.split()))
