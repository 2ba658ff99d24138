from games import STEPS
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.utils import BaseWrapper, TerminateIllegalWrapper, average_total_reward, random_demo

import playfield


def test_the_sample(sample):
    sample()


def test_parallel(game):
    """`parallel_api_test`, `parallel_seed_test`"""
    parallel_api_test(game.make(max_steps=STEPS // 2), STEPS)
    parallel_seed_test(game.make)


def test_aec(game):
    """`api_test`, `seed_test`; a Parallel game goes through `parallel_to_aec`"""
    api_test(game.make_aec(), STEPS)
    seed_test(game.make_aec)


def test_a_tool_that_looks_for_the_mask_in_the_observation(game):
    """`random_demo` of `mask_in_observation`"""
    legal = []

    class Watched(BaseWrapper):
        def step(self, action):
            legal.extend([] if action is None else [self.infos[self.agent_selection]["action_mask"][action]])
            super().step(action)

    random_demo(Watched(playfield.mask_in_observation(game.make_aec())), render=False, episodes=3)
    assert legal and all(legal)


def test_an_illegal_move_can_end_the_game(game):
    """`TerminateIllegalWrapper` of the same"""
    env = TerminateIllegalWrapper(playfield.mask_in_observation(game.make()), illegal_reward=-1e9)
    assert average_total_reward(env, max_episodes=2, max_steps=STEPS) > -1e6
    env.reset(seed=0)
    cheat, mask = env.agent_selection, env.last()[0]["action_mask"]
    env.step(mask.argmin())
    assert env.rewards[cheat] == -1e9 and all(env.terminations.values())
