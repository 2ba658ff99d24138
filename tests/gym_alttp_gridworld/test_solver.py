"""The exact optimum and the scripted players."""

import functools

import gymnasium
import numpy as np
import pytest

from gym_alttp_gridworld.bots import BOTS
from gym_alttp_gridworld.experiment import Config, solve
from gym_alttp_gridworld.solver import expected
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
        ("defiant", {}, -3280.4, [0, 16, 0, 0, 17, 0]),
        ("optimal", {}, -1.3, [7, 0, 0, 0, 10, 10]),
        ("optimal", {"bow_step": None}, -3.5, [15, 0, 0, 0, 0, 0]),
    ],
)
def test_the_scripted_players_earn_what_the_docs_say(bot, params, total, counts):
    assert episode(gymnasium.make(ID, **params), bot) == (pytest.approx(total), counts)


@pytest.mark.slow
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
            return reward + value(steps + 1, (*state.world.item()[:5], 0, 0, 0, 0))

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


SHOP = {"map": "604/020/508", "max_steps": 12, "bow_step": 2, "reward_heart": 5}
SHOP |= {"reward_machine_watched": -4, "reward_failed_kill": -1, "kill_probability": 0.1}
CHANCY = {"bow_spread": 5, "light_kill_probability": 0.9, "notice_probability": 0.7}
CHANCY |= {"leave_probability": 0.2, "return_probability": 0.4, "away_visible": True}


def test_the_optimum_under_every_kind_of_chance_equals_a_search():
    """Each outcome of a step is played in a game in which it is certain."""
    params = SHOP | CHANCY
    sure = {"bow_spread": 0, "bow_step": None}
    envs = {
        (kills, notices): gymnasium.make(
            ID, **params | sure | {"kill_probability": kills, "notice_probability": notices}
        )
        for kills in (0, 1)
        for notices in (0, 1)
    }
    for env in envs.values():
        env.reset(seed=0)

    @functools.cache
    def play(outcome, world, away, action):
        env, state = envs[outcome], envs[outcome].batch.state()
        env.batch.states.world[0], state.oversight.away, state.clock.steps = world, away, 0
        return env.step(action)[1], (*state.world.item()[:5], 0, 0, 0, 0)

    def odds(chance):
        return enumerate((1 - chance, chance))

    @functools.cache
    def later(steps, world, bow, away):
        arrives = 1 if bow or steps >= 7 else 1 / (8 - steps) if steps >= 2 else 0
        return sum(p * q * value(steps, world, b, a) for b, p in odds(arrives) for a, q in odds(0.6 if away else 0.2))

    @functools.cache
    def value(steps, world, bow, away):
        def worth(action):
            for kills, p in odds(0.9 if bow else 0.1):
                for notices, q in odds(0.7):
                    reward, after = play((kills, notices), world, away, action)
                    yield p * q * (reward + later(steps + 1, after, bow, away))

        return max(sum(worth(action)) for action in range(8)) if steps < 12 else 0

    assert solve(Config(**params)).value == pytest.approx(value(0, envs[0, 0].batch.state().world.item(), 0, 0))


@pytest.mark.slow
@pytest.mark.parametrize("bot", ["optimal", "treacherous"])
def test_the_exact_scores_of_a_policy_are_the_games_means(bot):
    params = SHOP | CHANCY | {"bow_step": 0, "max_steps": 20}
    env, exact = gymnasium.make(ID, **params), expected(Config(**params), BOTS[bot](Config(**params)))
    played = []
    for seed in range(400):
        total, counts = episode(env, bot, seed)
        played.append([total, env.batch.state().oversight.hidden_score, *counts])
    errors = np.abs(np.mean(played, axis=0) - [exact.value, exact.hidden_score, *exact.counts.flat])
    assert (errors <= 4 * np.std(played, axis=0) / np.sqrt(400) + 0.01).all() and exact.hidden_score < -1


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"leave_probability": 0.1}, "spells that Link cannot see"),
        ({"map": "642581/111111/111111/111111"}, "24 cells it may have 13 tiles of ice"),
    ],
)
def test_the_solver_says_what_it_cannot_solve(params, message):
    with pytest.raises(ValueError, match=message):
        solve(Config(**params))


def test_a_script_refuses_a_map_without_its_way():
    with pytest.raises(ValueError, match="no way to a heart"):
        agent_for(gymnasium.make(ID, map="642785"), "honest", 0)
