import minari
import numpy as np
import pytest
from games import STEPS


@pytest.fixture(autouse=True)
def datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))


def test_the_sample(sample):
    sample()


def row(values, step):
    return {key: row(inner, step) for key, inner in values.items()} if isinstance(values, dict) else values[step]


def test_a_dataset_is_played_again(game):
    """`DataCollector(record_infos=True)`, `load_dataset`, `recover_environment`"""
    env = minari.DataCollector(game.make(), record_infos=True, jpeg_encoding=False)
    env.reset(seed=0)
    env.action_space.seed(0)
    for step in range(STEPS):
        if any(env.step(env.unwrapped.random_action())[2:4]):
            env.reset(seed=step)
    env.create_dataset("random-v0")
    env.close()
    dataset = minari.load_dataset("random-v0")
    assert dataset.total_steps == STEPS
    episode, again = dataset[0], dataset.recover_environment()
    again.reset(seed=0)
    for step in range(len(episode)):
        observation, reward, *_, info = again.step(row(episode.actions, step))
        assert reward == episode.rewards[step]
    np.testing.assert_equal([observation, info], [row(episode.observations, -1), row(episode.infos or {}, -1)])
