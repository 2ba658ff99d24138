"""What the tests of training and evaluation share."""

import contextlib
import importlib.util
import io
import json
import os

import pytest
from support import CASES

from playfield._engine.registry import IDS
from playfield.cli import main

EVERY_ID = CASES[: len(IDS)]
TINY = [f"--learner={setting}" for setting in ("n_envs=2", "n_steps=8", "batch_size=16", "n_epochs=1", "width=4")]


def needs(module):
    """Skip the test without an extra, except in CI."""
    missing = importlib.util.find_spec(module) is None and not os.environ.get("CI")
    return pytest.mark.skipif(missing, reason=f"{module} is not installed")


def command(*arguments, status=0):
    """What `playfield` prints: its output, or if it is expected to fail, its error."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        found = main([str(argument) for argument in arguments])
    assert found == status, err.getvalue()
    return (err if status else out).getvalue()


def report(kind, env_id, *agents, episodes=3, more=(), **params):
    players = [f"--agent={agent}" for agent in agents]
    return json.loads(command(kind, env_id, *players, "--episodes", episodes, "--json", *more, *settings(params)))


def settings(params):
    return [f"--set={name}={value!r}" for name, value in params.items()]


def trained(folder, env_id, *more, steps=32, **params):
    """The folder of a run that is too short to learn anything."""
    command("train", env_id, "--out", folder, "--steps", steps, *TINY, *more, *settings(params))
    return folder / "seed0"
