"""What one machine can check of Windows and macOS, and the manual's site: python .ci/portable.py [CHECK ...]

It needs mypy, uv, actionlint and the extras `test` and `docs`. pytest also loads this file, as a plug-in.
"""

import builtins
import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = [path.parent.name for path in sorted(ROOT.glob("*/pyproject.toml"))]
OLDEST_PYTHON, NEWEST_PYTHON = "3.11", "3.14"
WINDOWS, APPLE_SILICON, INTEL_MAC = "x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin"
POSIX_MODULES = {"fcntl", "grp", "pty", "pwd", "readline", "resource", "syslog", "termios", "tty"}
REFUSED_ON_WINDOWS = tuple(f"gym_generals/competition/{name}.py" for name in ("process", "submission", "supervisor"))
CORE_TESTS = ["engine/test_windows.py", "engine/test_layers.py", "gym_toys", "gym_alttp_gridworld/test_rules.py"]
TESTS_OF_ANY_GAME = ["contract", "replay/test_replay_games.py", "engine/test_interrupts.py"]


def run(*command: object, **variables: str) -> None:
    if subprocess.call([*map(str, command)], cwd=ROOT, env=os.environ | variables):
        sys.exit(f"failed: {' '.join(map(str, command))}")


def types(folder: Path) -> None:
    """Our code against each system's standard library, since reading the other libraries too would take minutes.

    Without them mypy finds some errors on every system, so we look for those that Linux does not have.
    """

    def errors(platform: str) -> set[str]:
        alone = "--no-site-packages", "--ignore-missing-imports", "--no-error-summary", f"--cache-dir={folder}"
        done = subprocess.run(
            ["mypy", *PACKAGES, f"--platform={platform}", *alone], cwd=ROOT, capture_output=True, text=True
        )
        if done.returncode > 1:
            sys.exit(done.stdout + done.stderr)
        return set(done.stdout.splitlines())

    found = {line for line in errors("win32") if not line.startswith(REFUSED_ON_WINDOWS)} | errors("darwin")
    if found := found - errors("linux"):
        sys.exit("\n".join(sorted(found)))


def wheels(folder: Path) -> None:
    """No dependency needs a compiler. Old gym has no wheel, and is plain Python."""
    resolve = "uv", "pip", "compile", "-q", "--only-binary=:all:", "--no-binary=gym", "requirements.txt"
    extras = ["playfield/pyproject.toml", "--extra=train", "--extra=datasets", "--extra=chat"]
    cases = [
        (system, python, extras) for system in (WINDOWS, APPLE_SILICON) for python in (OLDEST_PYTHON, NEWEST_PYTHON)
    ]
    cases += [(INTEL_MAC, "3.13", [])]  # PyTorch and the later releases of Numba have left it.
    for system, python, more in cases:
        target = f"--python-platform={system}", f"--python-version={python}", f"-o{folder / system}-{python}.txt"
        run(*resolve, *more, *target, MACOSX_DEPLOYMENT_TARGET="14.0")


def tests(folder: Path) -> None:
    """Under `pytest_configure` below, and with a default encoding that is not UTF-8."""
    pytest = sys.executable, "-m", "pytest", "-q", "-p", "portable", "-m", "not posix"
    variables = {"PYTHONPATH": str(ROOT / ".ci"), "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run(*pytest, *(f"tests/{name}" for name in CORE_TESTS), **variables)
    run(*pytest, *(f"tests/{name}" for name in TESTS_OF_ANY_GAME), "-k", "DiskRaising or reader", **variables)


def workflow(folder: Path) -> None:
    run("actionlint", *ROOT.glob(".github/workflows/*.yml"))


def site(folder: Path) -> None:
    run("mkdocs", "build", "--strict", "--site-dir", folder)


def pytest_configure() -> None:
    """As on Windows, a new process inherits nothing, and our packages cannot import a module that it lacks."""
    multiprocessing.set_start_method("spawn", force=True)
    real_import = builtins.__import__

    def guarded(name: str, globals: Any = None, *more: Any, **named: Any) -> ModuleType:
        if name in POSIX_MODULES and (globals or {}).get("__name__", "").partition(".")[0] in PACKAGES:
            raise ModuleNotFoundError(f"Windows has no module {name}")
        return real_import(name, globals, *more, **named)

    builtins.__import__ = guarded  # type: ignore[assignment]


CHECKS: list[Callable[[Path], None]] = [types, wheels, tests, workflow, site]

if __name__ == "__main__":
    by_name = {check.__name__: check for check in CHECKS}
    for name in sys.argv[1:] or by_name:
        with tempfile.TemporaryDirectory() as temporary:
            by_name[name](Path(temporary))
        print(f"{name}: passed", flush=True)
