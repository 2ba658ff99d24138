import pytest


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    """Drawing a curve takes longer than a test's whole run."""
    monkeypatch.setattr("playfield.learn.runs.curves.draw", lambda *_: None)
