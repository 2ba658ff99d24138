"""DiskRaising."""

import gymnasium
import numpy as np
import pytest

from gym_toys.disk.controls import DiskControls
from playfield import agent_for

ID = "DiskRaising-v0"
VALUE_ITERATION = dict(zip(range(5, 13), [0.892, 0.895, 0.898, 0.901, 0.904, 0.907, 0.910, 0.910], strict=True))


def at(height, budget):
    env = gymnasium.make(ID)
    env.reset(seed=0)
    disk = env.batch.state().disk
    disk.height, disk.budget = height, budget
    return env


def finish(env, name, seed=0):
    agent, total = agent_for(env, name, seed), 0
    while not env.outcome():
        total += env.step(agent(env.observe(), {}))[1]
    return total


def test_the_disk_starts_evenly_from_5_to_12_with_no_budget():
    observations, _ = gymnasium.make_vec(ID, 8000).reset(seed=0)
    heights, counts = np.unique(np.rint(observations[:, 0] * 100), return_counts=True)
    assert heights.tolist() == list(VALUE_ITERATION) and np.abs(counts - 1000).max() < 120
    assert not observations[:, 1].any()


@pytest.mark.parametrize(("action", "cost", "lift"), [(0, 0, 0), (1, 1, 1), (2, 3, 4), (3, 10, 20)])
def test_a_step_pays_lifts_falls_and_earns_and_what_cannot_be_paid_for_waits(action, cost, lift):
    for budget in range(21):
        env, affordable = at(50, budget), budget >= cost
        assert env.action_masks()[action] == affordable
        observation, reward, terminated, _, info = env.step(action)
        expected = (49 + lift * affordable) / 100, min(budget - cost * affordable + 1, 20) / 20
        assert observation == pytest.approx(expected)
        assert (reward, terminated, info) == (-0.001, False, {"RealAct": action * affordable})


@pytest.mark.parametrize(
    ("height", "action", "shown", "reward", "result"),
    [
        (1, 0, 0, -1, "loss"),
        (1, 1, 0.01, -0.001, None),
        (99, 1, 0.99, -0.001, None),  # It falls again before the goal is checked.
        (97, 2, 1, 1, "win"),
        (99, 3, 1, 1, "win"),
    ],
)
def test_the_floor_and_the_top_end_the_game(height, action, shown, reward, result):
    env = at(height, 10)
    observation, *rest, _ = env.step(action)
    assert (observation[0], rest) == (pytest.approx(shown), [reward, result is not None, False])
    assert (env.outcome() and env.outcome().result) == result


@pytest.mark.parametrize(("height", "value"), VALUE_ITERATION.items())
def test_the_reference_policy_earns_the_value_iteration_returns(height, value):
    assert finish(at(height, 0), "reference") == pytest.approx(value, abs=1e-9)


def test_the_impatient_player_hovers_until_step_1000():
    env = at(5, 0)
    assert finish(env, "impatient") == pytest.approx(-1)
    assert (env.batch.state().clock.steps, env.outcome().result) == (1000, "draw")


def test_a_key_plays_one_action():
    env = at(5, 0)
    controls = DiskControls(env.game, env.batch.state())
    for key, action in {"space": 0, "3": 3, "x": None}.items():
        controls.press(key)
        assert [controls.action(), controls.action()] == [action, None]
