import numpy as np
import supersuit
from games import STEPS
from stable_baselines3 import PPO

import eco_civ


def test_the_sample(sample):
    sample()


def test_wrappers(game):
    """`black_death_v3`, `frame_stack_v1`"""
    env, episodes = supersuit.frame_stack_v1(supersuit.black_death_v3(game.make()), 2), 0
    env.reset(seed=0)
    for _ in range(STEPS):
        observations, rewards, *_ = env.step(env.unwrapped.random_action())
        assert all(observations[agent] in env.observation_space(agent) for agent in env.possible_agents)
        if not env.agents:
            assert not any(rewards.values())  # It has seen the end a step late.
            episodes += 1
            env.reset()
    assert episodes


def test_black_death_keeps_an_eliminated_player():
    env = supersuit.black_death_v3(eco_civ.parallel_env((6, 11), 3, flat="vector", max_steps=2000))
    bare = env.unwrapped
    env.reset(seed=0)
    attack, idle = bare.game.bot("warlord", 0), bare.empty_action()
    while len(bare.agents) == 3:
        env.step(idle | {"player_0": attack(None, bare.batch.state())["player_0"]})
    (gone,) = set(env.agents) - set(bare.agents)
    observations, rewards, terminations, *_ = env.step(idle)
    assert not (np.any(observations[gone]) or rewards[gone] or terminations[gone]) and observations["player_0"].any()


def test_one_policy_in_every_seat(game):
    """`black_death_v3`, `pettingzoo_env_to_vec_env_v1` and `concat_vec_envs_v1`, under Stable-Baselines3's `PPO`"""
    seats = supersuit.pettingzoo_env_to_vec_env_v1(supersuit.black_death_v3(game.make()))
    envs = supersuit.concat_vec_envs_v1(seats, 2, base_class="stable_baselines3")
    model = PPO("MlpPolicy", envs, n_steps=STEPS // 4, n_epochs=1, policy_kwargs={"net_arch": [8]}).learn(1)
    assert model.rollout_buffer.episode_starts[1:].any()
    assert all(weight.isfinite().all() for weight in model.policy.parameters())
