"""What the tests share: every game's contract cases, and ways to play and compare.

A game's `cases/<package>.py` may list:

    REQUIRED   {id: parameters} for IDs that cannot be made bare, or are slow at their defaults
    VARIANTS   [(id, parameters)]: other forms that must keep the contract too, such as flat=True
    PARALLEL   functions of **params that make its PettingZoo parallel environments
    RANDOM_GAMES  functions of a NumPy generator that draw (id, parameters), extreme but legal ones too
    SELF_PLAY  pairs of such a function and one of (num_envs, **params) that makes the same game as a batch
"""

import hashlib
import importlib
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np

from playfield.agents import random_agent
from playfield.registry import IDS

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = sorted(path.parent.name for path in ROOT.glob("*/tools.py"))
SHORT = 30  # max_steps in the contract tests, so that episodes end


class Case(NamedTuple):
    env_id: str
    params: dict

    @property
    def package(self):
        return IDS[self.env_id]

    def __str__(self):
        return ",".join([f"{self.package}:{self.env_id}", *(f"{name}={value}" for name, value in self.params.items())])

    def make(self, **more):
        return gymnasium.make(self.env_id, **{"max_steps": SHORT, **self.params, **more})

    def make_vec(self, num_envs, **more):
        return gymnasium.make_vec(self.env_id, num_envs, **{"max_steps": SHORT, **self.params, **more})


def listed(name):
    modules = [importlib.import_module(f"cases.{package}") for package in PACKAGES]
    found = [getattr(module, name, ()) for module in modules]
    return [item for each in found for item in (each.items() if isinstance(each, dict) else each)]


for _package in [*PACKAGES, *os.environ.get("PLAYFIELD_GAME", "").split()]:
    importlib.import_module(_package)
CASES = [Case(env_id, dict(listed("REQUIRED")).get(env_id, {})) for env_id in IDS]
CASES += [Case(*variant) for variant in listed("VARIANTS")]
ONE_OF_EACH_PACKAGE = [next(case for case in CASES if case.package == package) for package in PACKAGES]


def play(env, steps, seed=0, start=None):
    """The results of `steps` legal random steps, resets included. `start` continues from (observation, info)."""
    agent = random_agent(env, seed)
    observation, info = start or env.reset(seed=seed)
    results = [(observation, info)]
    for _ in range(steps):
        results.append(env.step(agent(observation, info)))
        observation, _, terminated, truncated, info = results[-1]
        if terminated or truncated:
            observation, info = env.reset()
            results.append((observation, info))
    return results


def assert_same(a, b, where="value"):
    """Equal in structure, dtype, shape and value."""
    if isinstance(a, dict):
        assert a.keys() == b.keys(), where
        for key in a:
            assert_same(a[key], b[key], f"{where}[{key!r}]")
    elif isinstance(a, list | tuple) or (isinstance(a, np.ndarray) and a.dtype == object):
        assert len(a) == len(b), where
        for i, pair in enumerate(zip(a, b, strict=True)):
            assert_same(*pair, f"{where}[{i}]")
    else:
        a, b = np.asarray(a), np.asarray(b)
        assert (a.dtype, a.shape) == (b.dtype, b.shape), where
        assert np.array_equal(a, b), where


def digest(value):
    """A hash of nested results. Floats count to single precision, where maths libraries agree."""
    if isinstance(value, dict):
        value = sorted(value.items())
    if isinstance(value, list | tuple):
        return hashlib.sha256("".join(map(digest, value)).encode()).hexdigest()[:16]
    array = np.asarray(value)
    data = repr(value).encode() if array.dtype.kind in "OU" else (array.astype("<f4") + 0).tobytes()
    return hashlib.sha256(data).hexdigest()[:16]


def environment(**variables):
    """For a Python that runs on the checkout, with no display."""
    kept = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "SDL_VIDEODRIVER"}
    return {**kept, "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")]), **variables}


def run_python(*arguments, cwd=ROOT, **variables):
    env = environment(**variables)
    return subprocess.run(
        [sys.executable, *map(str, arguments)], cwd=cwd, env=env, capture_output=True, text=True, timeout=900
    )


def output_of(code, **variables):
    result = run_python("-c", code, **variables)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


# The `playfield` command, with the checkout's games whether they are installed or not.
PLAYFIELD = ["-c", "import sys, support, playfield.cli; sys.exit(playfield.cli.main())"]
