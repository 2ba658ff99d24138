"""A watched game starts as plain Python."""

import gymnasium
import numpy as np
import pytest

from playfield._engine import watching
from playfield._engine.compiler import compiled_loop, is_compiled
from playfield._engine.sharing import ThreadShare, new_flags
from playfield.testing.cases import digest, play


@pytest.fixture
def compilations(monkeypatch):
    """The loops that are compiled, where the cache seems to be empty."""
    found = []
    monkeypatch.setattr(watching, "is_compiled", lambda *arguments: False)
    monkeypatch.setattr(watching, "compiled_loop", lambda *given: found.append(given[0]) or compiled_loop(*given))
    return found


@pytest.mark.parametrize("env_id", ["TD-def-small-v0", "gym-generals-v0", "EcoCiv-v0"])
def test_it_compiles_nothing_and_plays_the_same_game(env_id, compilations):
    with watching.watched(0.001):
        plain = digest(play(gymnasium.make(env_id).unwrapped, 30))
    assert not compilations
    assert plain == digest(play(gymnasium.make(env_id).unwrapped, 30))
    assert compilations


def test_a_game_that_falls_behind_is_compiled_once_and_goes_on(compilations, monkeypatch):
    expected = digest(play(gymnasium.make("DiskRaising-v0").unwrapped, 30))
    compilations.clear()
    monkeypatch.setattr(watching, "_PATIENCE_SECONDS", -1)
    with watching.watched(1):
        assert digest(play(gymnasium.make("DiskRaising-v0").unwrapped, 30)) == expected
    assert [loop.__name__ for loop in compilations] == ["run", "rows"]  # the step, and the mask


def test_a_batch_is_compiled_at_once(compilations):
    with watching.watched(0.001):
        gymnasium.make_vec("DiskRaising-v0", 2).reset(seed=0)
    assert len(compilations) == 1


def test_asking_the_cache_compiles_nothing(tmp_path, monkeypatch):
    def note_size(share, out):
        out[0] = share.size

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    arguments = ThreadShare(new_flags(1), 7), np.zeros(1, np.int64)
    assert not is_compiled(note_size, *arguments) and not is_compiled(note_size, *arguments)
    compiled_loop(note_size, *arguments)(*arguments)
    assert is_compiled(note_size, *arguments) and arguments[1][0] == 7
