import os
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("playfield.testing")

import support  # noqa: E402 - imports every game

# A run in the background ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--record-playthroughs", action="store_true", help="store the hashes of IDs that have none")
    parser.addoption("--soak-steps", type=int, default=100_000, help="steps of each game under random parameters")
    parser.addoption("--fuzz-examples", type=int, default=30, help="examples for each property-based test")


def pytest_configure(config):
    if getattr(config.option, "dist", None) == "load":
        config.option.dist = "worksteal"  # Workers that take turns at one file would each compile the same game.
    examples = config.getoption("--fuzz-examples")
    slow = [HealthCheck.too_slow]  # A first example may have to compile.
    settings.register_profile(
        "seeded", derandomize=True, deadline=None, max_examples=examples, database=None, suppress_health_check=slow
    )
    settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    slow = [str(case) for case in support.SLOW_CASES]
    for item in items:
        if any(case in item.name for case in slow):
            item.add_marker(pytest.mark.slow)
        if item.get_closest_marker("posix") and os.name != "posix":
            item.add_marker(pytest.mark.skip(reason="it needs Linux or macOS"))


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    """Writes `mine.py` into the current folder, as a user would."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield lambda text: (tmp_path / "mine.py").write_text(text, "utf-8")
    sys.modules.pop("mine", None)
