"""What every ID promises through `gymnasium.make`."""

import copy
import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from support import CASES, SHORT, assert_same, digest, play

from playfield.actions import leaves
from playfield.agents import random_agent

pytestmark = pytest.mark.parametrize("case", CASES, ids=str)


def test_passes_gymnasiums_checker(case):
    check_env(case.make(), skip_render_check=True)


def test_make_returns_the_bare_environment(case):
    env = case.make()
    assert env is env.unwrapped
    assert env.spec.max_episode_steps is None


def test_observations_lie_in_their_space(case):
    env = case.make()
    assert all(result[0] in env.observation_space for result in play(env, 2 * SHORT))


def test_a_seed_fixes_everything_and_no_global_randomness_is_used(case):
    env = case.make()
    before = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
    first = play(env, 2 * SHORT, seed=5)
    assert before == (random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2])
    assert digest(play(env, 2 * SHORT, seed=6)) != digest(first)
    assert_same(play(env, 2 * SHORT, seed=5), first)


def test_returned_values_are_never_overwritten(case):
    env = case.make()
    kept = play(env, 3)
    copies = copy.deepcopy(kept)
    play(env, SHORT + 3, seed=1)
    assert_same(kept, copies)


def test_copy_false_gives_the_same_values(case):
    assert_same(play(case.make(copy=False), 7)[-1], play(case.make(), 7)[-1])


def test_a_snapshot_replays_exactly_here_and_elsewhere(case):
    env = case.make()
    last = play(env, 7)[-1]
    snapshot, start = env.get_state(), (last[0], last[-1])
    future = play(env, 2 * SHORT, seed=1, start=start)
    for target in (env, case.make()):
        target.set_state(snapshot)
        assert_same(target.observe(), start[0])
        assert_same(play(target, 2 * SHORT, seed=1, start=start), future)


def test_a_seed_redraws_a_snapshots_future_but_not_its_present(case):
    env = case.make()
    play(env, 7)
    snapshot, present, restored = env.get_state(), env.observe(), []
    for seed in (1, 2, 1):
        env.set_state(snapshot, seed=seed)
        assert_same(env.observe(), present)
        restored.append(env.get_state())
    assert restored[0] == restored[2] != restored[1]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"])
def test_a_clone_keeps_the_game_in_progress(case, clone):
    env = case.make()
    last = play(env, 7)[-1]
    twin, start = clone(env), (last[0], last[-1])
    assert_same(play(twin, SHORT, seed=1, start=start), play(env, SHORT, seed=1, start=start))


def test_a_bad_snapshot_is_refused_and_changes_nothing(case):
    env = case.make()
    play(env, 3)
    good = env.get_state()
    flipped = good[:30] + bytes([good[30] ^ 1]) + good[31:]
    for bad in (None, "text", b"", good[:10], good[:-1], good + b"\0", flipped):
        with pytest.raises(ValueError, match="snapshot"):
            env.set_state(bad)
    assert env.get_state() == good


def malformed(space, action):
    """Variants of a good action, each with one fault."""
    yield from (None, "left", object())
    if isinstance(space, spaces.Dict):
        key = next(iter(space.spaces))
        yield {name: value for name, value in action.items() if name != key}
        yield from ({**action, key: bad} for bad in malformed(space[key], action[key]))
        return
    yield np.stack([action, action])
    yield np.full(space.shape, np.nan)
    if space.dtype.kind != "f":
        yield from (np.full(space.shape, value) for value in (0.7, -1, 10**9))


def test_a_malformed_action_is_refused_and_changes_nothing(case):
    env = case.make()
    play(env, 3)
    before = env.get_state()
    for action in malformed(env.action_space, env.action_space.sample()):
        with pytest.raises(ValueError, match="action"):
            env.step(action)
    assert env.get_state() == before


def as_lists(action):
    return {k: as_lists(v) for k, v in action.items()} if isinstance(action, dict) else np.asarray(action).tolist()


def test_lists_are_as_good_as_arrays(case):
    env, other = case.make(), case.make()
    env.reset(seed=0), other.reset(seed=0)
    action = env.action_space.sample()
    assert_same(env.step(as_lists(action)), other.step(action))


def test_a_misspelt_parameter_is_refused_with_the_nearest_name(case):
    with pytest.raises(ValueError, match="did you mean 'max_steps'"):
        case.make(max_stpes=5)


def test_the_game_ends_by_max_steps_and_then_stands_still(case):
    env = case.make()
    agent, (observation, info) = random_agent(env, 0), env.reset(seed=0)
    for step in range(1, SHORT + 1):
        assert env.outcome() is None
        observation, _, terminated, truncated, info = env.step(agent(observation, info))
        assert truncated == (step == SHORT and not terminated)
        if terminated:
            break
    assert env.outcome().reason
    end = env.get_state()
    assert_same(env.step(env.action_space.sample())[:4], (observation, 0.0, terminated, truncated))
    assert env.get_state() == end


def test_flat_spaces_need_no_glue(case):
    env = case.make(flat=True)
    assert isinstance(env.action_space, spaces.Discrete | spaces.MultiDiscrete) or (
        env.action_space.dtype.kind == "f" and env.action_space.is_bounded()
    )
    for path, leaf in leaves(env.observation_space):
        assert len(path) <= 1 and isinstance(leaf, spaces.Box) and leaf.is_bounded()


def test_pictures_and_text_need_no_display(case):
    env = case.make(render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    assert first.dtype == np.uint8 and first.shape[2] == 3 and first.min() < first.max()
    play(env, SHORT - 1)
    assert env.render().shape == first.shape
    if "ansi" in env.metadata["render_modes"]:
        env = case.make(render_mode="ansi")
        env.reset(seed=0)
        assert env.render().strip()


def test_scripted_players_act_in_the_space_and_leave_the_game_alone(case):
    env = case.make()
    observation, _ = env.reset(seed=0)
    before = env.get_state()
    for name in env.game.bots:
        assert env.game.bot(name, 0)(observation, env.batch.state()) in env.action_space
    assert env.get_state() == before


def test_old_gym_plays_the_same_game(case):
    gym = pytest.importorskip("gym")
    import playfield.old_gym_hook

    if case.env_id not in getattr(gym.envs.registry, "env_specs", gym.envs.registry):
        playfield.old_gym_hook.register_imported_games()  # The checkout is not installed, so nothing ran the hook.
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
