"""`playfield suite report`, and its statistics."""

import csv
import dataclasses
import json

import numpy as np
import pytest
from learning import command, needs
from support import ROOT

from playfield.suite import aggregates, comparison
from playfield.suite.results import Run
from playfield.suite.task import definition_of

pytestmark = needs("loky")

# Five runs on each of four tasks.
FIRST = np.array(
    [[0.1, 0.4, 0.35, 0.8, 0.2], [1.2, 0.9, 1.1, 1.5, 0.7], [0, 0, 0.05, 0.6, -0.2], [0.5, 0.55, 0.7, 0.3, 2]]
)
SECOND = np.array(
    [[0.3, 0.1, 0.2, 0.25, 0], [1, 0.6, 0.9, 0.4, 1.3], [0, 0.1, 0.3, 0, 0.45], [0.2, 0.5, 0.1, 0.6, 0.4]]
)


@pytest.mark.parametrize(
    ("statistic", "expected"),
    [
        (lambda: aggregates.iqm(FIRST), (0.51, 0.37, 0.67)),
        (lambda: aggregates.improvement(FIRST, SECOND), (0.65, 0.47, 0.81)),
        (lambda: aggregates.share_above(FIRST, 0.5), (0.5, 0.35, 0.65)),
    ],
)
def test_the_statistics_are_those_of_rliable(statistic, expected):
    """The expected figures are from rliable 1.2.0. The ends of an interval vary with the resamples."""
    found = statistic()
    assert found["value"] == pytest.approx(expected[0])
    assert (found["low"], found["high"]) == pytest.approx(expected[1:], abs=0.02)


def test_one_run_of_a_task_gives_no_interval():
    assert aggregates.iqm([np.array([1.0]), np.array([2.0, 3, 10])]) == {"value": 2.5, "low": None, "high": None}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Writes a method's runs on two tasks. Each seed has one of the `scores`, or None if it failed on the disk."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(comparison, "BASELINES", tmp_path / "shipped")

    def write(name, scores, **fields):
        (tmp_path / name).mkdir(parents=True)
        for task in (definition_of(each, "quick") for each in ("disk", "treachery")):
            for seed, score in enumerate(scores):
                total = task.random_return + (score or 0) * (task.script_return - task.random_return)
                curve = [(0, task.random_return), (task.steps, total)]
                run = Run(1, "quick", "mine:train", task, seed, "done", "", returns=[total], curve=curve)
                if score is None and task.name == "disk":
                    run = Run(1, "quick", "mine:train", task, seed, "raised", "Traceback\nKeyError: '<b>'\n")
                dataclasses.replace(run, **fields).save(tmp_path / name)
        return name

    return write


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("playfield.suite.figures.draw", lambda *_: ())


def report(*arguments):
    return json.loads(command("suite", "report", *arguments, "--json"))


def test_methods_and_stored_baselines_are_compared_within_their_forms(folder, no_figures):
    folder("shipped/quick/ppo", [0.1, 0.5])
    folder("shipped/full/ppo", [0.1, 0.5], budget="full")
    found = report(folder("narrow", [1, 2], form="candidates"), folder("mine", [0.2, 0.6]))
    rows = [(row["method"], row["form"], round(row["iqm"]["value"], 6)) for row in found["methods"]]
    assert rows == [("mine", "raw", 0.4), ("baseline ppo", "raw", 0.3), ("narrow", "candidates", 1.5)]
    assert [(row["method"], row["over"], row["value"]) for row in found["improvements"]] == [
        ("mine", "baseline ppo", 0.75)
    ]
    assert len(report("mine", "--no-baselines")["methods"]) == 1


def test_the_manuals_leaderboard_is_that_of_the_stored_baselines():
    found = comparison.report(comparison.methods_in([], [], baselines=True))
    page = (ROOT / "docs/suite.md").read_text("utf-8")
    rows = {f"`{task}`": [row["tasks"][task]["mean"] for row in found["methods"]] for task in found["tasks"]}
    rows["Interquartile mean"] = [row["iqm"] for row in found["methods"]]
    for name, estimates in rows.items():
        assert " | ".join([name, *(format(each["value"], "z.2f") for each in estimates)]) in page
    assert len(rows) == 8 and not found["failures"]


def test_a_failed_run_is_shown_and_its_method_has_no_figure_over_all_tasks(folder, no_figures, tmp_path):
    text = command("suite", "report", folder("=ab", [0.5, None]), folder("good", [0.2, 0.6]))
    assert "0.50, 1 of 2 failed" in text and "incomplete" in text and "Probability" not in text
    assert r"- =ab, disk, seed 1, raised: KeyError: '\<b>'" in text
    with (tmp_path / "suite-report/scores.csv").open() as file:
        assert list(csv.reader(file))[2][:6] == ["'=ab", "raw", "disk", "1", "raised", ""]
    found = report("=ab", "--task=treachery")
    assert found["methods"][0]["iqm"]["value"] == pytest.approx(0.25) and len(found["failures"]) == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"budget": "full"}, "unlike budgets, quick and full"), ({"suite": 2}, "unlike suite versions, 1 and 2")],
)
def test_unlike_results_are_not_pooled(folder, fields, message):
    assert message in command("suite", "report", folder("a", [1]), folder("b", [1], **fields), status=2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda stored: stored | {"version": 2}, "upgrade Playfield"),
        (lambda stored: stored | {"returns": []}, "damaged"),
        (lambda stored: stored | {"curve": [["a", 1]]}, "damaged"),
        (lambda stored: [stored], "damaged"),
        (lambda stored: stored | {"seed": 1}, "holds a run twice"),
        (lambda stored: stored | {"form": "candidates"}, "unlike forms"),
        (lambda stored: stored | {"task": stored["task"] | {"steps": 5}}, "unlike definitions of the task disk"),
    ],
)
def test_a_file_that_does_not_fit_is_named(folder, change, message, tmp_path):
    path = tmp_path / folder("a", [1, 2]) / "disk-seed0.json"
    path.write_text(json.dumps(change(json.loads(path.read_text()))))
    assert message in command("suite", "report", "a", status=2)


@pytest.mark.slow
def test_the_figures_are_saved_and_those_of_an_earlier_report_are_not_left(folder, tmp_path):
    def figures():
        return sorted(path.name for path in (tmp_path / "suite-report").glob("*.p??"))

    report(folder("a", [0.2, 0.6]), folder("b", [0.5, None]))
    assert figures() == [f"{name}.{kind}" for name in ("aggregates", "curves", "profiles") for kind in ("pdf", "png")]
    report(folder("c", [None]), "--task=disk")
    assert figures() == []
