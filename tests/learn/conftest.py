import sys

import pytest


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    """Drawing a curve takes longer than a test's whole run."""
    monkeypatch.setattr("playfield.learn.runs.curves.draw", lambda *_: None)


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    """Writes `mine.py` into the current folder, as a user would."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield lambda text: (tmp_path / "mine.py").write_text(text, "utf-8")
    sys.modules.pop("mine", None)
