"""The shipped contract suite on every ID of ours, and old gym."""

import copy

import gymnasium
import pytest
from support import CASES, ONE_OF_EACH_PACKAGE, SHORT, assert_same

from playfield._engine import old_gym_hook
from playfield.testing.suite import CHECKS

pytestmark = pytest.mark.parametrize("case", CASES, ids=str)


@pytest.mark.parametrize("check", CHECKS)
def test_the_contract(check, case):
    if "playout" in check and case not in ONE_OF_EACH_PACKAGE:
        pytest.skip("each playout has machine code of its own")
    CHECKS[check](case)


def test_old_gym_plays_the_same_game(case):
    gym = pytest.importorskip("gym")
    if case.env_id not in getattr(gym.envs.registry, "env_specs", gym.envs.registry):
        old_gym_hook.register_imported_games()  # The checkout is not installed, so nothing ran the hook.
    old, new = gym.make(case.env_id, max_steps=SHORT, four_value=True, **case.params), case.make()
    assert isinstance(old.observation_space, gym.Space) and not isinstance(old.action_space, gymnasium.Space)
    old.seed(3)
    assert_same(old.reset(), new.reset(seed=3)[0])
    done = False
    while not done:
        action = old.action_space.sample()
        observation, reward, done, _ = old.step(action)
        expected, expected_reward, terminated, truncated, _ = new.step(action)
        assert_same((observation, reward, done), (expected, expected_reward, terminated or truncated))
    assert old.observation_space.contains(observation)
    assert copy.deepcopy(old).get_state() == new.get_state()
