from games import STEPS
from tianshou.algorithm.algorithm_base import Policy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm as RandomPlayer
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv

import playfield


def test_the_sample(sample):
    sample()


class Unused(Policy):
    def forward(self, batch, state=None):
        raise AssertionError("the collector was to draw its own actions")


def collected(policy, make, steps, **how):
    envs, buffer = DummyVectorEnv([make] * 2), VectorReplayBuffer(steps, 2)
    envs.seed(0)
    assert Collector(policy, envs, buffer).collect(n_step=steps, reset_before_collect=True, **how).n_collected_episodes
    assert len(buffer) == steps and len(buffer.sample(8)[0]) == 8
    envs.close()
    return buffer


def test_one_player(game):
    """`Collector` on `DummyVectorEnv`, into a replay buffer"""
    collected(Unused(game.make().action_space, action_bound_method=None), game.make, STEPS, random=True)


def test_several_players(game):
    """`PettingZooEnv` of `mask_in_observation`, in a `Collector`"""
    game = game._replace(params=game.params | {"max_steps": 10})

    def make():
        return PettingZooEnv(playfield.mask_in_observation(game.make_aec()))

    env = make()
    players = MultiAgentOffPolicyAlgorithm(algorithms=[RandomPlayer(env.action_space) for _ in env.agents], env=env)
    buffer = collected(players, make, STEPS)
    assert not buffer.obs.mask.all() and buffer.obs.mask[range(STEPS), buffer.act].all()
