"""What the multi-player games promise through PettingZoo and in self-play batches."""

import copy

import numpy as np
import pytest
from gymnasium.vector.utils import concatenate, create_empty_array
from pettingzoo.test import parallel_api_test, parallel_seed_test
from support import SHORT, assert_same, listed


def package_of(make):
    return getattr(make, "func", make).__module__


def random_actions(env, rng):
    return env.game.random_action(env.action_masks(), rng)


@pytest.mark.parametrize("make", listed("PARALLEL"), ids=package_of)
class TestParallel:
    def test_passes_pettingzoos_api_and_seed_tests(self, make):
        parallel_api_test(make(max_steps=SHORT), num_cycles=2 * SHORT)
        parallel_seed_test(lambda: make(max_steps=SHORT))

    def test_observations_lie_in_their_spaces_until_the_end(self, make):
        env, rng = make(max_steps=SHORT), np.random.default_rng(0)
        observations, _ = env.reset(seed=0)
        while env.agents:
            assert all(observations[agent] in env.observation_space(agent) for agent in env.agents)
            observations = env.step(random_actions(env, rng))[0]
        assert env.step({}) == ({}, {}, {}, {}, {})

    def test_snapshots_and_copies_replay_exactly(self, make):
        env, other, rng = make(), make(), np.random.default_rng(0)
        env.reset(seed=0)
        env.step(random_actions(env, rng))
        twin = copy.deepcopy(env)
        other.set_state(env.get_state())
        for _ in range(5):
            actions = random_actions(env, rng)
            expected = env.step(actions)
            assert_same(twin.step(actions), expected)
            assert_same(other.step(actions), expected)


def one_game(batched, index):
    if isinstance(batched, dict):
        return {key: one_game(value, index) for key, value in batched.items() if not key.startswith("_")}
    return batched[index]


@pytest.mark.parametrize(("make", "make_batch"), listed("SELF_PLAY"), ids=package_of)
def test_a_self_play_batch_equals_its_games_played_alone(make, make_batch):
    batch, games, rng = make_batch(3, num_threads=2), [make() for _ in range(3)], np.random.default_rng(0)
    observations, _ = batch.reset(seed=4)
    assert observations in batch.observation_space
    for i, game in enumerate(games):
        assert_same(one_game(observations, i), game.reset(seed=4 + i)[0])
    space = batch.single_action_space
    for _ in range(12):
        actions = [random_actions(game, rng) for game in games]
        observations, rewards, _, _, infos = batch.step(concatenate(space, actions, create_empty_array(space, 3)))
        for i, game in enumerate(games):
            expected = game.step(actions[i])
            assert_same([one_game(part, i) for part in (observations, rewards, infos)], [*expected[:2], expected[4]])
