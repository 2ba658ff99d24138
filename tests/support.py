"""What the tests share: every game's contract cases, and ways to run programs.

A game's `cases/<package>.py` may list:

    REQUIRED   {id: parameters} for IDs that cannot be made bare, or are slow at their defaults
    VARIANTS   [(id, parameters)]: other forms that must keep the contract too, such as flat=True
    PARALLEL   functions of **params that make its PettingZoo parallel environments
    RANDOM_GAMES  functions of a NumPy generator that draw (id, parameters), extreme but legal ones too
    SELF_PLAY  pairs of such a function and one of (num_envs, **params) that makes the same game as a batch
"""

import importlib
import os
import subprocess
import sys
from pathlib import Path

from playfield.plugin import IDS
from playfield.testing.cases import SHORT, Case, assert_same, digest, play  # noqa: F401

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = sorted(path.parent.name for path in ROOT.glob("*/tools.py"))


def listed(name):
    modules = [importlib.import_module(f"cases.{package}") for package in PACKAGES]
    found = [getattr(module, name, ()) for module in modules]
    return [item for each in found for item in (each.items() if isinstance(each, dict) else each)]


for _package in PACKAGES:
    importlib.import_module(_package)
CASES = [Case(env_id, dict(listed("REQUIRED")).get(env_id, {})) for env_id in IDS]
CASES += [Case(*variant) for variant in listed("VARIANTS")]
# The quick run takes these cases alone, since most others have machine code of their own.
_QUICK_IDS = ["TD-def-v0", "TD-atk-v0", "TD-2p-v0", "gym-generals-v0", "GeneralsIO-v0", "EcoCiv-v0", "Pyboy-v0"]
_QUICK_IDS += ["LinkToThePastEnv-v0", "DiskRaising-v0", "DistributionLearning-v0"]
SLOW_CASES = [case for place, case in enumerate(CASES) if place >= len(IDS) or case.env_id not in _QUICK_IDS]
ONE_OF_EACH_PACKAGE = [next(case for case in CASES if case.package == package) for package in PACKAGES]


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
