"""`playfield suite run`. Most trainers are tried in this process, since starting one takes longer than their runs."""

import dataclasses
import json
import signal
import subprocess
import sys
import time

import psutil
import pytest
from learning import command, needs
from support import PLAYFIELD, ROOT, environment

from playfield.suite import attempt, results
from playfield.suite.results import Run
from playfield.suite.task import definition_of

pytestmark = needs("loky")

MINE = """
import os, pathlib, random, time

def steady(observation):
    return 0

def spend(task, steps):
    envs = task.make_vec(steps, flat="vector")
    envs.step(envs.random_action())

def returns(task, seed):
    spend(task, 8)
    return steady

def yields(task, seed):
    random.seed(1)
    expected = random.Random(1)
    for _ in range(32):
        spend(task, task.steps // 32)
        yield steady
        assert random.random() == expected.random()

def script(task, seed):
    return "reference"

def raises(task, seed):
    yield steady
    raise KeyError("mine")

def overspends(task, seed):
    spend(task, task.steps + 1)

def forgets(task, seed):
    spend(task, 8)

def bad_player(task, seed):
    return lambda observation: 99

def on_disk_alone(task, seed):
    return steady if task.name == "disk" or os.path.exists("fixed") else None

def crashes(task, seed):
    os._exit(7)

def hangs(task, seed):
    pathlib.Path("draft").write_text(str(os.getpid()))
    os.rename("draft", "pid")
    time.sleep(600)
"""
TRIAL = ("--budget=trial", "--out=out")


@pytest.fixture(autouse=True)
def mine(own_module):
    own_module(MINE)


@pytest.fixture
def in_this_process(monkeypatch):
    from playfield.suite import launch

    monkeypatch.setattr(launch, "_apart", lambda run, *_: attempted(run))


def attempted(run):
    attempt.Attempt(run).make()
    return run


def trial(trainer):
    return attempted(Run(1, "trial", trainer, dataclasses.replace(definition_of("disk", "trial"), episodes=2), 0))


def test_a_returned_player_is_scored():
    run = trial("mine:returns")
    assert (run.status, run.form, run.steps_used, len(run.returns), len(run.curve)) == ("done", "raw", 8, 2, 1)
    assert {"python", "playfield", "numpy", "gymnasium"} <= run.versions.keys()


def test_a_script_scores_about_1_and_is_kept_apart():
    run = trial("mine:script")
    assert run.form == "simulator" and run.score == pytest.approx(1, abs=0.05)


def test_yielded_players_give_a_point_in_each_tenth_and_leave_the_trainers_random_numbers_alone():
    run = trial("mine:yields")
    assert run.status == "done", run.error
    assert [steps * 10 // run.task.steps for steps, _ in run.curve] == list(range(11))


@pytest.mark.parametrize(
    ("trainer", "status", "message"),
    [
        ("raises", "raised", "KeyError: 'mine'"),
        ("overspends", "overspent", "more were asked for"),
        ("forgets", "no player", "must return or yield a player"),
        ("bad_player", "player raised", "action must be from 0"),
    ],
)
def test_a_failure_has_its_cause_and_no_score(trainer, status, message):
    run = trial(f"mine:{trainer}")
    assert run.status == status and message in run.error and not run.returns


def test_a_failure_keeps_the_other_tasks_and_resuming_does_only_what_is_left(in_this_process, tmp_path):
    command("suite", "run", "mine:on_disk_alone", "--task", "treachery", "Disk", *TRIAL, status=1)
    assert [run.status for run in results.runs_in(tmp_path / "out")] == ["done", "no player"]
    assert "add --resume" in command("suite", "run", "mine:on_disk_alone", *TRIAL, status=2)
    assert "holds runs of mine:on_disk_alone" in command("suite", "run", "mine:returns", *TRIAL, "--resume", status=2)
    (tmp_path / "fixed").touch()
    printed = command("suite", "run", "mine:on_disk_alone", "--out=out", "--resume")
    assert "treachery, seed 0" in printed and "disk" not in printed
    assert [(run.status, run.budget) for run in results.runs_in(tmp_path / "out")] == [("done", "trial")] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["mine:trian"], "cannot load the trainer"),
        (["mine:steady"], "a function of (task, seed)"),
        (["mine"], "module:function"),
        (["mine:returns", "--task=dsik"], "did you mean 'disk'"),
        (["mine:returns", "--resume"], "no run to resume"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, message, tmp_path):
    assert message in command("suite", "run", *arguments, *TRIAL, status=2)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("trainer", "more", "status", "message"),
    [("crashes", [], "crashed", "status 7"), ("hangs", ["--time-limit=1"], "timed out", "after 1 seconds")],
)
def test_a_process_that_dies_or_hangs_is_reported(trainer, more, status, message, tmp_path):
    command("suite", "run", f"mine:{trainer}", "--task=disk", *TRIAL, *more, status=1)
    (run,) = results.runs_in(tmp_path / "out")
    assert run.status == status and message in run.error


@pytest.mark.slow
@pytest.mark.parametrize("where", ["--jobs=2", pytest.param("--ray", marks=needs("ray"))])
def test_runs_in_other_processes_give_the_same_result(where, tmp_path):
    command("suite", "run", "mine:returns", "--task=disk", "--seed", 0, 1, where, *TRIAL)
    assert [run.returns[:2] for run in results.runs_in(tmp_path / "out")] == [trial("mine:returns").returns] * 2


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="it needs POSIX signals")
def test_a_killed_command_leaves_an_unfinished_run_and_no_process(tmp_path):
    from playfield.suite import launch

    arguments = [sys.executable, *PLAYFIELD, "suite", "run", "mine:hangs", "--task=disk", *TRIAL]
    with subprocess.Popen(arguments, env=environment()) as parent:
        while not (tmp_path / "pid").exists() and parent.poll() is None:
            time.sleep(0.1)
        child = psutil.Process(int((tmp_path / "pid").read_text()))
        parent.kill()
    child.wait(60)
    assert json.loads((tmp_path / "out/disk-seed0.json").read_text())["status"] == "unfinished"
    assert len(launch.plan("mine:hangs", tmp_path / "out", [], [], None, resume=True)) == 1


@pytest.mark.slow
@needs("sb3_contrib")
@pytest.mark.parametrize(
    ("trainer", "name", "form"),
    [
        ("ppo:raw", "disk", "raw"),
        ("ppo:candidates", "duel", "candidates"),
        ("maskable_ppo:raw", "disk", "raw"),
        ("maskable_ppo:candidates", "duel", "candidates"),
        ("dqn:raw", "duel", "raw"),
        ("reference:search", "treachery", "simulator"),
    ],
)
def test_a_baseline_trains_and_plays(trainer, name, form, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    task = dataclasses.replace(definition_of(name, "trial"), steps=4096, episodes=1)
    task = dataclasses.replace(task, params=task.params | {"max_steps": 20})
    run = attempted(Run(1, "trial", f"examples.{trainer}", task, 0))
    assert (run.status, run.form, run.steps_used) == ("done", form, 4096 * (form != "simulator")), run.error
