import numpy as np
from games import STEPS
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import vector
from support import SHORT, assert_same

import playfield


def test_the_sample(sample):
    sample()


def episode_lengths(env):
    env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(STEPS):
        observation, _, terminated, truncated, info = env.step(env.action_space.sample())
        if terminated or truncated:
            assert observation in env.observation_space
            yield info["episode"]["l"]
            env.reset()


def test_make(game):
    """`make` and `check_env`"""
    check_env(game.make(), skip_render_check=True)
    assert 0 < max(episode_lengths(wrappers.RecordEpisodeStatistics(game.make()))) <= SHORT


def test_wrappers(game):
    """`TimeAwareObservation`, `NormalizeObservation`, `FrameStackObservation`, `RecordEpisodeStatistics`"""
    timed = wrappers.TimeAwareObservation(game.make())
    env = wrappers.RecordEpisodeStatistics(wrappers.FrameStackObservation(wrappers.NormalizeObservation(timed), 2))
    assert 0 < max(episode_lengths(env)) <= timed.max_timesteps == SHORT


def test_batches(game):
    """`make_vec`: native, `sync` and `async`, with `call`, `get_attr` and `set_attr`"""
    played = []
    for mode in "async", "sync", "vector_entry_point":
        envs = game.make_vec(2, vectorization_mode=mode, disable_env_checker=True)
        envs.set_attr("max_steps", [20, 25])
        envs.reset(seed=0)
        envs.action_space.seed(0)
        steps = [envs.step(envs.action_space.sample())[1:4] for _ in range(STEPS // 2)]
        played.append([steps, envs.call("observe"), envs.get_attr("max_steps")])
        envs.close()
    assert_same(played[0], played[2])
    assert_same(played[1], played[2])


def play_under_wrappers(bare):
    recorded = vector.RecordEpisodeStatistics(bare)
    envs = vector.DictInfoToList(vector.NormalizeReward(vector.NormalizeObservation(recorded)))
    envs.reset(seed=0)
    bare.action_space.seed(0)
    for _ in range(STEPS // 2):
        observations, rewards, *_, infos = envs.step(bare.random_action())
        assert np.isfinite(observations).all() and len(rewards) == len(infos) == bare.num_envs
    assert 0 < max(recorded.length_queue) <= SHORT
    envs.close()


def test_vector_wrappers(game):
    """a native batch in `NormalizeObservation`, `NormalizeReward`, `RecordEpisodeStatistics`, `DictInfoToList`"""
    play_under_wrappers(game.make_vec(2))


def test_self_play(game):
    """`SeatsAsRows` of a self-play batch in the same wrappers"""
    play_under_wrappers(playfield.SeatsAsRows(game.make_self_play(2)))
