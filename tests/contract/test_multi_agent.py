"""What the multi-player games promise through PettingZoo and in self-play batches."""

import numpy as np
import pettingzoo
import pytest
from gymnasium.vector.utils import concatenate, create_empty_array
from pettingzoo.utils import parallel_to_aec
from support import assert_same, listed

import playfield
from playfield.testing.parallel import random_actions
from playfield.testing.suite import PARALLEL_CHECKS


def package_of(make):
    return getattr(make, "func", make).__module__


@pytest.mark.slow
@pytest.mark.parametrize("make", listed("PARALLEL"), ids=package_of)
@pytest.mark.parametrize("check", PARALLEL_CHECKS)
def test_a_parallel_environment_keeps_the_contract(check, make):
    PARALLEL_CHECKS[check](make)


def one_game(batched, index):
    if isinstance(batched, dict):
        return {key: one_game(value, index) for key, value in batched.items() if not key.startswith("_")}
    return batched[index]


@pytest.mark.slow
@pytest.mark.parametrize(("make", "make_batch"), listed("SELF_PLAY"), ids=package_of)
def test_a_self_play_batch_equals_its_games_played_alone(make, make_batch):
    batch, games, rng = (
        make_batch(3, num_threads=2, mask_in_info=True),
        [make(mask_in_info=True) for _ in range(3)],
        np.random.default_rng(0),
    )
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
    assert_same(batch.state(), np.stack([game.state() for game in games]))


def test_the_state_is_each_seats_vector_in_turn_unless_the_game_has_its_own():
    env = pettingzoo.make("parallel", "gym-generals-v0", flat="vector")
    observations, _ = env.reset(seed=0)
    assert_same(env.state(), np.concatenate([observations[agent] for agent in env.agents]))
    assert parallel_to_aec(env).state_space is env.state_space
    assert not hasattr(playfield.make_vec("DiskRaising-v0"), "state_space")
