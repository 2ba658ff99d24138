"""Ctrl-C, and an output that goes away, lose no work."""

import itertools
import os
import subprocess
import sys

import pytest
from support import ONE_OF_EACH_PACKAGE, PLAYFIELD, environment

import playfield


def interrupted(call, line):
    """Raise KeyboardInterrupt at the nth line that `call` runs. Returns whether it got that far."""
    lines, before = itertools.count(), sys.gettrace()

    def trace(frame, event, argument):
        if event == "line" and next(lines) == line:
            raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


@pytest.mark.parametrize("case", [case for case in ONE_OF_EACH_PACKAGE if case.package != "pyboyenv"], ids=str)
def test_a_recording_verifies_wherever_a_step_was_interrupted(case, tmp_path):
    with playfield.record(case.make(max_steps=10_000), tmp_path / "game") as env:
        env.reset(seed=0)
        env.step(env.random_action())
        for line in itertools.count():
            if env.outcome():
                env.reset()
            if not interrupted(lambda action=env.random_action(): env.step(action), line):  # noqa: B008
                break
        steps = int(env.batch.state().clock.steps)
    assert line > 20 and len(playfield.Replay.load(env.paths[-1]).actions) == steps
    for path in env.paths:
        playfield.Replay.load(path).verify()


def demo(folder, stdout, **more):
    arguments = "demo DiskRaising-v0 --seed 0 --episodes 3 --render ansi --record game.replay"
    command = [sys.executable, "-u", *PLAYFIELD, *arguments.split()]
    done = subprocess.run(command, cwd=folder, env=environment(), stdout=stdout, stderr=subprocess.PIPE, **more)
    assert sorted(path.name for path in folder.iterdir()) == ["game-2.replay", "game-3.replay", "game.replay"]
    return done.returncode, done.stderr.decode()


@pytest.mark.slow
def test_a_command_finishes_after_its_reader_has_left(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    assert demo(tmp_path, writer) == (0, "")
    os.close(writer)


@pytest.mark.slow
@pytest.mark.posix
def test_a_command_finishes_with_its_output_closed(tmp_path):
    assert demo(tmp_path, None, preexec_fn=lambda: os.close(1)) == (0, "")


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no device stands in for a full disk")
def test_a_command_finishes_and_then_fails_if_its_output_is_lost(tmp_path):
    with open("/dev/full", "w") as full:
        status, errors = demo(tmp_path, full)
    assert status == 2 and errors.endswith("its output could not be written: No space left on device\n")


@pytest.mark.slow
def test_a_name_that_the_console_cannot_show_is_no_failure(tmp_path):
    command = [sys.executable, *PLAYFIELD, "demo", "DiskRaising-v0", "--render=ansi", "--record=棋.replay"]
    done = subprocess.run(command, cwd=tmp_path, env=environment(PYTHONIOENCODING="cp1252"), capture_output=True)
    assert done.returncode == 0 and b"?.replay" in done.stdout, done.stderr
