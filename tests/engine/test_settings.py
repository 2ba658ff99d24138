"""A setting takes effect or is refused."""

import pickle

import gymnasium
import numpy as np
import pytest
from support import assert_same, digest, listed

import playfield
from playfield._engine.actions import row_of

ID = "TD-def-small-v0"


def batches(**params):
    return [gymnasium.make_vec(ID, 3, mode, flat=True, max_steps=60, **params) for mode in (None, "sync")]


def idle(env, steps):
    return [env.step(np.full(3, env.single_action_space.n - 1))[:4] for _ in range(steps)]


def test_set_attr_gives_each_game_its_own_value_from_its_next_episode_on():
    (native, sync), (unchanged, _) = batches(), batches()
    results = []
    for env in (native, sync, unchanged):
        env.reset(seed=0)
        if env is not unchanged:
            env.set_attr("difficulty", [0, 1, 3])
            assert env.get_attr("difficulty") == (0, 1, 3)
        results.append(idle(env, 130))
    assert_same(results[0], results[1])
    assert_same(results[0][:40], results[2][:40])
    ours, theirs = ([digest([row_of(step[0], game) for step in results[i]]) for game in range(3)] for i in (0, 2))
    assert [a != b for a, b in zip(ours, theirs, strict=True)] == [True, False, True]
    twin = pickle.loads(pickle.dumps(native))
    assert_same(idle(twin, 70), idle(native, 70))


def test_an_option_of_reset_changes_the_chosen_games_and_stays():
    env, expected = batches()[0], batches(difficulty=3)[0]
    env.reset(seed=0)
    env.reset(options={"difficulty": 3, "reset_mask": np.array([False, True, False])})
    assert env.get_attr("difficulty") == (1, 3, 1)
    assert_same(env.reset(seed=1, options={"difficulty": 3}), expected.reset(seed=1))
    assert_same(idle(env, 130), idle(expected, 130))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("map_size", 20, "shapes the spaces"),
        ("flat", False, "shapes the spaces"),
        ("difficulty", 99, "difficulty must be"),
        ("num_threads", 1, "give it to make"),
        ("dificulty", 3, "did you mean 'difficulty'"),
    ],
)
def test_what_cannot_change_is_refused_and_nothing_is_lost(name, value, message):
    single, batch = gymnasium.make(ID, flat=True), batches()[0]
    calls = [(single, lambda: setattr(single, name, value)), (batch, lambda: batch.set_attr(name, value))]
    if name != "dificulty":
        calls += [(env, lambda env=env: env.reset(options={name: value})) for env in (single, batch)]
    for env, call in calls:
        env.reset(seed=0)
        before = env.get_state()
        with pytest.raises(ValueError, match=message):
            call()
        assert env.get_state() == before


def test_an_unknown_option_gives_a_warning_and_an_attribute_of_your_own_is_kept():
    env = gymnasium.make(ID)
    with pytest.warns(UserWarning, match="ignores the option 'dificulty'; did you mean 'difficulty'"):
        env.reset(options={"dificulty": 3})
    env.notes = "mine"
    assert pickle.loads(pickle.dumps(env)).notes == "mine"


@pytest.mark.parametrize("make", listed("PARALLEL"), ids=lambda make: f"{make.func.__module__},{make.keywords}")
def test_a_pettingzoo_game_takes_a_new_value_or_says_why_not(make):
    env = make()
    try:
        env.reset(seed=0, options={"max_steps": 2})
    except ValueError as error:
        assert "shapes the spaces" in str(error)
    else:
        for _ in range(2):
            env.step(env.random_action())
        assert not env.agents


def test_a_replay_holds_the_parameters_that_its_episode_had(tmp_path):
    with playfield.record(gymnasium.make(ID, max_steps=50), tmp_path / "game") as env:
        for options in (None, {"difficulty": 3}, None):
            env.reset(options=options)
            env.frozen_time = len(env.paths)
            for _ in range(50):
                env.step(env.random_action())
    replays = [playfield.Replay.load(path) for path in env.paths]
    assert [(each.params["difficulty"], each.params["frozen_time"]) for each in replays[1:]] == [(3, 1), (3, 2)]
    for replay in replays:
        replay.verify()
