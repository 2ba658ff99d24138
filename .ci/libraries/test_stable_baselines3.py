import numpy as np
import torch
from games import STEPS
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.env_checker import check_env

from playfield.learn import make_vec_env


def test_the_sample(sample):
    sample()


def trained(algorithm, envs):
    """The library's own policy, after one rollout in which episodes end."""
    policy = "MultiInputPolicy" if isinstance(envs.observation_space, spaces.Dict) else "MlpPolicy"
    sizes = {"n_steps": STEPS // envs.num_envs, "batch_size": STEPS, "n_epochs": 1, "policy_kwargs": {"net_arch": [8]}}
    model = algorithm(policy, envs, seed=0, **sizes)
    before = model.policy.value_net.weight.clone()
    model.learn(STEPS)
    assert model.ep_info_buffer and not torch.equal(before, model.policy.value_net.weight)
    assert all(weight.isfinite().all() for weight in model.policy.parameters())
    envs.close()
    return model


def test_its_own_batch(game):
    """`check_env`, and `PPO` on its own `make_vec_env`"""
    check_env(game.make())
    trained(PPO, env_util.make_vec_env(game.full_id, 5, env_kwargs=game.params))


def test_a_native_batch(game):
    """`PPO` on `playfield.learn.make_vec_env`"""
    trained(PPO, make_vec_env(game.full_id, 5, **game.params))


def test_masks(game):
    """sb3-contrib's `MaskablePPO` on the same"""
    envs = make_vec_env(game.full_id, 5, **game.params)
    rollout = trained(MaskablePPO, envs).rollout_buffer
    sizes = np.atleast_1d(getattr(envs.action_space, "nvec", 0))
    chosen = rollout.actions.astype(int) + np.cumsum(sizes) - sizes
    assert np.take_along_axis(rollout.action_masks, chosen, 1).all()
