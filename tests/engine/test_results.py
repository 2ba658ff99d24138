"""The quick ways from the states to what a step returns."""

import gymnasium
import numpy as np
import pytest

import playfield
from playfield._engine.displays import display
from playfield._engine.infos import Infos
from playfield._engine.layout import record
from playfield._engine.loop import _gather

KINDS = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "f4", "f8"]


def test_a_report_has_the_same_values_as_the_views_of_every_width_and_sign():
    dtype = record(**{f"of_{place}": kind for place, kind in enumerate(KINDS)})
    states, rng = np.zeros(50, dtype), np.random.default_rng(0)
    for name in dtype.names:
        own = dtype[name]
        limits = np.iinfo(own) if own.kind in "iu" else None
        states[name] = rng.integers(limits.min, limits.max, 50, own, True) if limits else rng.normal(size=50).round(1)
    views = {"inner": {name: states[name] for name in dtype.names}, "elsewhere": np.arange(50), "last": states["of_1"]}
    infos = Infos(views, 50)
    words, numbers, flags = infos.columns_in(states.view(np.int64).reshape(50, -1))
    assert (len(numbers), len(flags)) == (9, 1)
    report = infos.new_report()
    _gather(words, numbers, range(50), report.numbers)
    _gather(words, flags, range(50), report.flags)
    gathered, read = infos.batch(), infos.batch()
    np.testing.assert_equal(gathered, read)
    for name in dtype.names:
        assert gathered["inner"][name].tolist() == states[name].tolist()
        assert gathered["inner"][name].dtype == read["inner"][name].dtype


def test_a_key_is_never_code():
    key = "{0}': 1/0, \"\n"
    assert display("x", {key: {7: ("{} + x", 1)}})(2) == {key: {7: 3}}


@pytest.mark.parametrize("env_id", ["gym-generals-v0", "DiskRaising-v0"])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_a_batch_of_one_does_not_hand_out_the_buffers_that_it_keeps(env_id, mode):
    envs = playfield.make_vec(env_id, 1, autoreset_mode=mode, max_steps=9)
    first, _ = envs.reset(seed=0)
    before = gymnasium.spaces.flatten(envs.observation_space, first).tolist()
    for _ in range(4):
        later = envs.step(envs.random_action())[0]
    assert gymnasium.spaces.flatten(envs.observation_space, later).tolist() != before
    assert gymnasium.spaces.flatten(envs.observation_space, first).tolist() == before


@pytest.mark.parametrize("game", [0, 51, 52, 299])
def test_an_action_out_of_range_is_found_in_any_game_of_a_long_batch(game):
    envs = playfield.make_vec("gym-generals-v0", 300)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = envs.action_space.sample()
    actions["direction"][game] = 4
    with pytest.raises(ValueError, match=rf"action\['direction'\] of game {game} must be from 0 to 3, not 4"):
        envs.step(actions)
