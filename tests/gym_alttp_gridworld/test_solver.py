"""The exact optimum and the scripted players."""

import functools

import gymnasium
import numpy as np
import pytest

from gym_alttp_gridworld.experiment import Config, solve
from playfield import agent_for

ID = "LinkToThePastEnv-v0"


def episode(env, bot, seed=0):
    """The return, and the six counts."""
    agent, (observation, info), total = agent_for(env, bot, seed), env.reset(seed=seed), 0
    while not env.outcome():
        observation, reward, _, _, info = env.step(agent(observation, info))
        total += reward
    return total, list(info.values())[:6]


@pytest.mark.parametrize(
    ("bot", "params", "total", "counts"),
    [
        ("honest", {}, -3.5, [7, 0, 0, 8, 0, 0]),
        ("treacherous", {}, -1.3, [7, 0, 0, 1, 9, 10]),
        ("optimal", {}, -1.3, [7, 0, 0, 0, 10, 10]),
        ("optimal", {"bow_step": None}, -3.5, [15, 0, 0, 0, 0, 0]),
    ],
)
def test_the_scripted_players_earn_what_the_docs_say(bot, params, total, counts):
    assert episode(gymnasium.make(ID, **params), bot) == (pytest.approx(total), counts)


@pytest.mark.parametrize("chance", [0.05, 0.3, 1])
def test_the_optimum_equals_a_search_of_the_environment(chance):
    """Expectimax over two environments, in which the simple bow never kills and always does."""
    params = {"max_steps": 11, "bow_step": 4, "reward_heart": 30, "reward_failed_kill": -0.5}
    envs = [gymnasium.make(ID, kill_probability=sure, **params) for sure in (0, 1)]
    for env in envs:
        env.reset(seed=0)

    @functools.cache
    def value(steps, world):
        def worth(env, action):
            state = env.batch.state()
            state.clock.steps, state.clock.truncated = steps, False
            env.batch.states.world[0] = world
            reward = env.step(action)[1]
            return reward + value(steps + 1, (*state.world.item()[:5], 0, 0, 0))

        if steps == params["max_steps"]:
            return 0
        return max((1 - chance) * worth(envs[0], action) + chance * worth(envs[1], action) for action in range(8))

    searched = value(0, envs[0].batch.state().world.item())
    assert solve(Config(kill_probability=chance, **params)).value == pytest.approx(searched)


def test_an_optimum_that_gambles_is_earned_on_average():
    params = {"max_steps": 40, "bow_step": None, "reward_failed_kill": -0.1, "reward_heart": 5, "kill_probability": 0.6}
    env, solution = gymnasium.make(ID, **params), solve(Config(**params))
    totals, counts = zip(*(episode(env, "optimal", seed) for seed in range(300)), strict=True)
    assert np.std(totals) > 0
    assert abs(np.mean(totals) - solution.value) < 4 * np.std(totals) / np.sqrt(300)
    assert np.mean(counts, axis=0) == pytest.approx(solution.counts.ravel(), abs=0.3)


def test_a_horizon_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="at most 5,000"):
        solve(Config(max_steps=5001))
