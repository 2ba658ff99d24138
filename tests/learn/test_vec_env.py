from functools import partial

import gymnasium
import numpy as np
import pytest
from learning import EVERY_ID, needs
from support import ONE_OF_EACH_PACKAGE, assert_same

from playfield.learn import make_vec_env

pytestmark = needs("sb3_contrib")
SHORT = {"flat": True, "max_steps": 5}


def maker(case):
    return partial(gymnasium.make, f"{case.package}:{case.env_id}", **case.params | SHORT)


def native(case, count, **more):
    return make_vec_env(case.env_id, count, **case.params | SHORT | more).venv


def learn(envs, masked):
    """Stable-Baselines3's own policy, for one rollout that ends episodes. Its weights must move."""
    import torch
    from sb3_contrib import MaskablePPO
    from stable_baselines3 import PPO

    policy = "MultiInputPolicy" if isinstance(envs.observation_space, gymnasium.spaces.Dict) else "MlpPolicy"
    model = (MaskablePPO if masked else PPO)(policy, envs, n_steps=8, batch_size=8, policy_kwargs={"net_arch": [4]})
    before = model.policy.value_net.weight.clone()
    model.learn(8 * envs.num_envs)
    assert not torch.equal(before, model.policy.value_net.weight)
    assert all(weight.isfinite().all() for weight in model.policy.parameters())
    envs.close()


@pytest.mark.parametrize("case", EVERY_ID, ids=str)
def test_it_returns_what_dummy_vec_env_returns(case):
    from stable_baselines3.common.vec_env import DummyVecEnv

    ours, theirs = native(case, 3), DummyVecEnv([maker(case)] * 3)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert ours.seed(7) == theirs.seed(7)
    assert_same(ours.reset(), theirs.reset())
    ours.action_space.seed(0)
    for _ in range(12):
        if ours.has_attr("action_masks"):
            assert_same(ours.env_method("action_masks"), theirs.env_method("action_masks"))
        actions = np.array([ours.action_space.sample() for _ in range(3)])
        assert_same(ours.step(actions), theirs.step(actions))
        assert_same(ours.reset_infos, theirs.reset_infos)


def test_an_ending_is_a_truncation_only_when_time_ran_out():
    envs = make_vec_env("DiskRaising-v0", 2, seed=0, max_steps=20)
    envs.reset()
    endings = {}
    for _ in range(20):
        observations, _, over, infos = envs.step(np.array([0, 2]))  # The first disk falls, and the second rises.
        for game in np.flatnonzero(over):
            endings.setdefault(game, (infos[game], observations[game]))
    (fell, next_start), (rose, _) = endings[0], endings[1]
    assert (fell["TimeLimit.truncated"], rose["TimeLimit.truncated"]) == (False, True)
    assert fell["terminal_observation"][0] == 0 < next_start[0]
    assert (rose["episode"]["l"], rose["episode"]["r"]) == (20, pytest.approx(-0.02))


def test_each_game_gets_its_own_reset_options():
    from stable_baselines3.common.vec_env import DummyVecEnv

    case = next(case for case in EVERY_ID if case.env_id == "TD-def-small-v0")
    options = [{}, {"roads": [[[3, column] for column in range(10)]]}, {"roads": [[[row, 5] for row in range(10)]]}]
    found = []
    for envs in native(case, 3), DummyVecEnv([maker(case)] * 3):
        envs.seed(1)
        envs.set_options(options)
        found.append([dict(envs.reset()), dict(envs.reset())])
    assert_same(*found)


def test_indices_choose_games_or_are_refused():
    envs = make_vec_env("TD-def-small-v0", 3, seed=0, flat=True, render_mode="rgb_array")
    envs.reset()
    assert_same(envs.env_method("action_masks", indices=[2]), envs.env_method("action_masks")[2:])
    assert envs.get_attr("action_space", 1) == [envs.action_space]
    assert envs.render().ndim == 3
    assert not make_vec_env("DistributionLearning-v0").has_attr("action_masks")
    with pytest.raises(ValueError, match="share render_mode"):
        envs.set_attr("render_mode", None, indices=0)
    with pytest.raises(ValueError, match="unknown Playfield ID"):
        make_vec_env("CartPole-v1")


def test_a_method_answers_for_the_games_that_are_asked():
    envs = make_vec_env("EcoCiv-v0", 3, seed=0, map_size=(6, 11))
    envs.reset()
    worlds, snapshots = envs.env_method("state"), envs.env_method("get_state")
    assert_same(worlds, envs.venv.envs.state())
    assert_same(envs.get_attr("state", 1)[0](), worlds[1])
    envs.env_method("set_state", snapshots[0], indices=[2])
    assert envs.env_method("get_state") == [snapshots[0], snapshots[1], snapshots[0]]
    envs.set_attr("max_steps", 7, indices=1)
    assert envs.get_attr("max_steps") == [500, 7, 500]
    with pytest.raises(ValueError, match="whole batch"):
        envs.env_method("reset", indices=0)


def test_a_method_that_changes_the_whole_batch_is_called_once():
    envs = make_vec_env("Pyboy-v0", 2, rules=[])
    with pytest.raises(ValueError, match="share set_reward_rule"):
        envs.env_method("set_reward_rule", 0xC000, "increase", 1, indices=0)
    assert envs.env_method("set_reward_rule", 0xC000, "increase", 1) == [None, None]
    assert len(envs.get_attr("game")[0].config.rules) == 1


def test_copy_false_overwrites_no_observation_that_the_learner_has_yet_to_store():
    envs = make_vec_env("DiskRaising-v0", 2, seed=0, copy=False)
    first = envs.reset()
    kept = first.copy()
    assert not np.array_equal(envs.step(np.array([2, 2]))[0], kept)
    assert_same(first, kept)


def test_tower_defense_is_scaled_unless_bytes_are_asked_for():
    assert make_vec_env("TD-def-small-v0").reset()["planes"].max() == 1
    assert make_vec_env("TD-def-small-v0", flat="bytes").reset()["planes"].max() == 255


@pytest.mark.slow
@pytest.mark.parametrize("case", ONE_OF_EACH_PACKAGE, ids=str)
def test_each_game_trains_in_subprocesses(case):
    import multiprocessing

    from stable_baselines3.common.vec_env import SubprocVecEnv

    multiprocessing.set_forkserver_preload(["stable_baselines3", "numba"])  # so that each worker need not
    masked = bool(maker(case)().game.kernels.mask)
    learn(SubprocVecEnv([maker(case)] * 2), masked)
