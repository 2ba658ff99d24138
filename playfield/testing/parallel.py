"""What a multi-player game promises through PettingZoo's parallel API."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from playfield.testing.cases import FLAT_FORMS, SHORT, assert_flat_and_fixed, assert_same

Make = Callable[..., Any]  # (**params) -> the environment


def random_actions(env: Any, rng: np.random.Generator) -> Any:
    if env.game.kernels.mask:
        return env.game.random_action(env.action_masks(), rng)
    return env.random_action()


def check_passes_pettingzoos_api_and_seed_tests(make: Make) -> None:
    from pettingzoo.test import parallel_api_test, parallel_seed_test

    parallel_api_test(make(max_steps=SHORT), num_cycles=2 * SHORT)
    parallel_seed_test(lambda: make(max_steps=SHORT))


def check_observations_lie_in_their_spaces_until_the_end(make: Make) -> None:
    env, rng = make(max_steps=SHORT), np.random.default_rng(0)
    observations, _ = env.reset(seed=0)
    while env.agents:
        assert all(observations[agent] in env.observation_space(agent) for agent in env.agents)
        observations = env.step(random_actions(env, rng))[0]
        assert env.state() in env.state_space
    assert env.step({}) == ({}, {}, {}, {}, {})


def check_a_flat_game_has_a_flat_info_of_fixed_shapes(make: Make) -> None:
    for flat in FLAT_FORMS:
        env, rng = make(max_steps=SHORT, flat=flat), np.random.default_rng(0)
        infos = [env.reset(seed=0)[1]]
        while env.agents:
            infos.append(env.step(random_actions(env, rng))[-1])
        for agent in env.possible_agents:
            assert_flat_and_fixed([info[agent] for info in infos if agent in info])


def check_snapshots_and_copies_replay_exactly(make: Make) -> None:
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


def check_each_agents_forks_look_the_same_and_follow_from_what_it_has_seen(make: Make) -> None:
    env, other, rng = make(), make(), np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(5):
        env.step(random_actions(env, rng))
    for agent in env.agents:
        worlds = env.fork(2, seed=0, agent=agent).get_state()
        other.set_state(worlds[1])
        assert_same(other.observe()[agent], env.observe()[agent])
        assert other.fork(2, seed=0, agent=agent).get_state() == worlds
