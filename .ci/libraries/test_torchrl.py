import torch
from games import STEPS
from torchrl.envs import GymEnv, GymWrapper, PettingZooWrapper, check_env_specs


def test_the_sample(sample):
    sample()


def rollout(env, steps):
    torch.manual_seed(0)
    check_env_specs(env)
    data = env.rollout(steps, break_when_any_done=False)
    assert data.shape[-1] == steps and data["next", "done"].any()
    env.close()
    return data


def test_one_game(game):
    """`GymEnv`, `check_env_specs`, `rollout`"""
    rollout(GymEnv(game.full_id, categorical_action_encoding=True, **game.params), STEPS)


def test_a_native_batch(game):
    """`GymWrapper` of a native batch"""
    data = rollout(GymWrapper(game.make_vec(5), categorical_action_encoding=True), STEPS // 5)
    assert data.shape[0] == 5


def test_several_players(game):
    """`PettingZooWrapper`"""
    rollout(PettingZooWrapper(game.make(), use_mask=True, seed=0), STEPS)


def test_masks(game):
    """`PettingZooWrapper`, which draws its actions by the masks"""
    env = PettingZooWrapper(game.make(), use_mask=True, seed=0)
    data = rollout(env, STEPS)
    for group in env.group_map:
        masks = data[group, "action_mask"]
        assert not masks.all() and masks.gather(-1, data[group, "action"][..., None]).all()
