"""Locks, kills, full disks and workers."""

import errno
import itertools
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from learning import TINY, command, needs, trained
from support import ROOT, assert_same

from playfield.learn import checkpoints, locked

pytestmark = needs("torch")
DISK = "DiskRaising-v0"
PARENT = """
import filelock, pathlib, sys, time
from playfield.learn import side_by_side

def work(path):
    with filelock.FileLock(f"{path}.lock"):
        try:
            pathlib.Path(path).touch()
            time.sleep(600)
        except KeyboardInterrupt:
            time.sleep(0.3 * (path == "b"))  # The one that saves first must not end the other.
            pathlib.Path(f"{path}.saved").touch()

if __name__ == "__main__":
    list(side_by_side(work, [("a",), ("b",), ("c",)], 2))
"""


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix in (".csv", ".json", ".npz")}


def test_a_folder_is_refused_to_a_second_command(tmp_path):
    from playfield.learn.runs import plans
    from playfield.learn.runs.folders import RunFolder

    with locked(tmp_path / "seed0"):
        assert "another command is training in" in command("train", DISK, "--out", tmp_path, status=2)
    late = plans.plan(
        plans.Request(DISK, {}, {}), 0, tmp_path / "seed0"
    )  # as a command's later seed waits for its turn
    before = files(trained(tmp_path, DISK))
    with pytest.raises(ValueError, match="since this one began"), RunFolder(late.folder, late.resumed):
        pass
    assert files(late.folder) == before


@pytest.mark.parametrize("failing", range(4))
def test_a_full_disk_at_any_file_of_the_last_save_is_one_line_and_resumes(tmp_path, monkeypatch, failing):
    calls, replace = itertools.count(-4), Path.replace  # The first save has four files too.

    def cut(draft, target):
        if next(calls) >= failing:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", cut)
        (line,) = command("train", DISK, "--out", tmp_path, "--steps", 32, *TINY, status=2).splitlines()
    assert "No space left on device" in line and str(tmp_path) in line
    run = tmp_path / "seed0"
    (run / ".draft-0123abcd.npz").touch()  # as a kill leaves it
    command("train", DISK, "--out", tmp_path, "--resume")
    assert_same(checkpoints.load(run).arrays, checkpoints.load(trained(tmp_path / "whole", DISK)).arrays)
    assert json.loads(files(run)["run.json"])["steps_done"] == 32 and files(run)["curve.csv"].count(b"\n") == 3
    assert len(files(run)) == 4


@pytest.mark.posix
def test_a_disk_that_fills_under_tensorboards_events_is_one_line_and_no_traceback(tmp_path, monkeypatch):
    import resource

    from playfield.learn import Trainer

    advance, limits, tracebacks = Trainer.advance, resource.getrlimit(resource.RLIMIT_FSIZE), []

    def filling(*arguments):
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
        return advance(*arguments)

    monkeypatch.setattr(Trainer, "advance", filling)
    monkeypatch.setattr(threading, "excepthook", tracebacks.append)
    try:
        (line,) = command("train", DISK, "--out", tmp_path, "--steps", 1600, *TINY, status=2).splitlines()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "File too large" in line and not tracebacks


def test_a_curve_that_a_spreadsheet_holds_stops_no_run_and_is_written_later(tmp_path, monkeypatch):
    replace = Path.replace

    def as_windows(draft, target):
        if Path(target).name == "curve.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_windows)
        run = trained(tmp_path, DISK)
    assert checkpoints.load(run).record["steps_done"] == 32 and "curve.csv" not in files(run)
    command("train", DISK, "--out", tmp_path, "--resume")
    assert files(run)["curve.csv"].count(b"\n") == 3


def test_a_budget_of_cpu_seconds_ends_the_run_and_can_be_raised(tmp_path):
    for seconds, more in (0.05, TINY), (0.15, ["--resume"]):
        command("train", DISK, "--out", tmp_path, "--cpu-seconds", seconds, *more)
        column = checkpoints.load(tmp_path / "seed0/resume.npz").arrays["curve"][:, 4]
        assert column[-1] >= seconds >= column[:-1].max(initial=0)


def test_a_run_that_diverges_says_so_and_keeps_its_last_save(tmp_path, monkeypatch):
    monkeypatch.setattr("playfield.learn.ppo.learner.value_loss", lambda values, *_: values.mean() * float("nan"))
    assert "diverged" in command("train", DISK, "--out", tmp_path, "--steps", 10**6, *TINY, status=2)
    assert checkpoints.load(tmp_path).record["steps_done"] == 0


@pytest.mark.slow
def test_a_workers_result_or_error_reaches_the_parent():
    from playfield.learn import side_by_side

    results = side_by_side(int, [("1",), ("x",)], 2)
    with pytest.raises(ValueError, match="invalid literal"):
        assert next(results) == (0, 1)
        next(results)


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_workers_end_with_their_parent_and_save_if_it_is_interrupted(tmp_path, ending):
    import filelock

    (tmp_path / "parent.py").write_text(PARENT, "utf-8")
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(
        [sys.executable, "parent.py"], cwd=tmp_path, env=variables, stderr=subprocess.DEVNULL
    ) as parent:
        while not all((tmp_path / name).exists() for name in "ab"):
            assert parent.poll() is None
            time.sleep(0.05)
        parent.send_signal(getattr(signal, ending))
    for name in "ab":
        with filelock.FileLock(tmp_path / f"{name}.lock", timeout=60):  # A worker holds it while it lives.
            assert (tmp_path / f"{name}.saved").exists() or ending == "SIGKILL"
    assert not (tmp_path / "c").exists()
