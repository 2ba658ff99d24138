import gym
from games import STEPS

import playfield

CLASSIC = gym.__version__ < "0.26"


def test_the_sample(sample):
    sample()


def test_make(game, tmp_path):
    """`gym.make` in `RecordEpisodeStatistics`, and `playfield.record`"""
    recorded = playfield.record(gym.make(game.env_id, **game.params), tmp_path / "old.replay")
    env = gym.wrappers.RecordEpisodeStatistics(recorded)
    env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(STEPS):
        observation, _, *ends, info = env.step(env.action_space.sample())
        assert len(ends) == (1 if CLASSIC else 2)
        if any(ends):
            assert observation in env.observation_space and info["episode"]["l"] > 0
            env.reset()
    try:
        recorded.max_steps = 5
    except ValueError as error:  # The limit is part of some games' spaces.
        assert "shapes the spaces" in str(error)
    else:
        assert recorded.unwrapped.batch.parameters.upcoming(0).max_steps == 5
    env.close()
    assert len(recorded.paths) > 1
    playfield.Replay.load(recorded.paths[1]).verify()
