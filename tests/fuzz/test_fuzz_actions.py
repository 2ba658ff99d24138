"""Damaged actions, on every face: either the step is played, or it is refused and nothing has changed."""

from functools import partial
from types import SimpleNamespace

import gym
import numpy as np
import pettingzoo
import pytest
from fuzzing import damaged
from hypothesis import given
from learning import needs
from support import CASES, ONE_OF_EACH_PACKAGE, listed

from playfield.learn import make_vec_env

pytestmark = pytest.mark.filterwarnings("ignore:.*masked element")
BATCHES = {str(case): partial(case.make_vec, 2) for case in CASES}
BATCHES |= {f"{make.func.__module__},{make.keywords}": partial(make, 2) for _, make in listed("SELF_PLAY")}


def check(env, start, good, observed_in_space):
    @given(damaged(good))
    def step(action):
        env.set_state(start)
        try:
            result = env.step(action)
        except ValueError as error:
            assert "action" in str(error)
            assert env.get_state() == start
            refusals.append(error)
        else:
            assert observed_in_space(result)

    refusals = []
    step()
    assert refusals


def started(env):
    env.reset(seed=0)
    return env.get_state()


def sample(space):
    space.seed(0)
    return space.sample()


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=str)
def test_single(case):
    env = case.make()
    good = sample(env.action_space)
    check(env, started(env), good, lambda result: result[0] in env.observation_space and np.isfinite(result[1]))


@pytest.mark.slow
@pytest.mark.parametrize("make", BATCHES.values(), ids=BATCHES)
def test_vector(make):
    env = make()
    check(env, started(env), sample(env.action_space), lambda result: result[0] in env.observation_space)


@pytest.mark.slow
@pytest.mark.parametrize("make", listed("PARALLEL"), ids=lambda make: f"{make.func.__module__},{make.keywords}")
def test_parallel(make):
    env = make()
    start, good = started(env), {agent: sample(env.action_space(agent)) for agent in env.agents}
    check(env, start, good, lambda result: all(result[0][agent] in env.observation_space(agent) for agent in good))


@pytest.mark.parametrize("flat", [False, True])
def test_aec(flat):
    env = pettingzoo.make("aec", "EcoCiv-v0", flat=flat)
    start, good = started(env), sample(env.action_space("player_0"))
    check(env, start, good, lambda _: env.last()[0] in env.observation_space(env.agent_selection))


@pytest.mark.parametrize("case", ONE_OF_EACH_PACKAGE, ids=str)
def test_old_gym(case):
    env = gym.make(case.env_id, **case.params).unwrapped
    check(env, started(env), sample(env.action_space), lambda result: result[0] in env.observation_space)


@needs("stable_baselines3")
@pytest.mark.parametrize("case", ONE_OF_EACH_PACKAGE, ids=str)
def test_stable_baselines(case):
    env = make_vec_env(case.env_id, 2, seed=0, **case.params)
    env.reset()
    games = env.unwrapped.envs
    face = SimpleNamespace(step=env.step, get_state=games.get_state, set_state=games.set_state)
    good = np.stack([sample(env.action_space)] * 2)
    check(face, games.get_state(), good, lambda result: np.isfinite(result[1]).all())
