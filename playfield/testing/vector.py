"""What every ID promises through `gymnasium.make_vec`."""

import copy
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array

from playfield.players.built_in import random_agent
from playfield.testing.cases import SHORT, Case, assert_same, refusal

GAMES = 3


def compare(case: Case, mode: AutoresetMode, steps: int, **params: Any) -> None:
    native = case.make_vec(GAMES, autoreset_mode=mode, num_threads=2, **params)
    sync = case.make_vec(GAMES, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **params)
    assert not isinstance(native, SyncVectorEnv) and native.metadata["autoreset_mode"] == mode
    assert (native.observation_space, native.action_space) == (sync.observation_space, sync.action_space)
    agents, space = [random_agent(env, i) for i, env in enumerate(sync.envs)], sync.single_action_space
    got, expected, ends = [native.reset(seed=7)], [sync.reset(seed=7)], 0
    for step in range(steps):
        out: Any = create_empty_array(space, GAMES)
        actions = concatenate(space, [agent(None, {}) for agent in agents], out)
        got.append(native.step(actions))
        expected.append(sync.step(actions))
        over = expected[-1][2] | expected[-1][3]
        ends += over.sum()
        # A reset in mid-game puts the games out of step with each other.
        chosen = over if mode == AutoresetMode.DISABLED else np.zeros(GAMES, bool)
        chosen = chosen | ((np.arange(GAMES) == 1) & (step == 4))
        if chosen.any():
            got.append(native.reset(options={"reset_mask": chosen}))
            expected.append(sync.reset(options={"reset_mask": chosen}))
    assert ends >= GAMES
    assert_same(got, expected)
    if native.game.kernels.mask:
        masks = native.action_masks()
        last = {key: each[-1] for key, each in masks.items()} if isinstance(masks, dict) else masks[-1]
        assert_same(last, sync.envs[-1].unwrapped.action_masks())
    native.close()


def check_the_native_batch_equals_sync(case: Case) -> None:
    for mode in AutoresetMode:
        compare(case, mode, SHORT + 8)


def check_max_episode_steps_is_an_outer_truncation(case: Case) -> None:
    compare(case, AutoresetMode.NEXT_STEP, 16, max_episode_steps=6)


def check_a_batch_is_copied_and_restored_whole_whatever_its_threads(case: Case) -> None:
    env, other = case.make_vec(5, num_threads=3), case.make_vec(5, num_threads=1)
    env.reset(seed=1)
    for _ in range(SHORT):
        env.step(env.action_space.sample())
    twin = copy.deepcopy(env)
    other.set_state(env.get_state())
    for _ in range(5):
        actions = env.action_space.sample()
        expected = env.step(actions)
        assert_same(twin.step(actions), expected)
        assert_same(other.step(actions), expected)


def check_a_malformed_batch_changes_no_game(case: Case) -> None:
    env = case.make_vec(GAMES)
    env.reset(seed=0)
    before = env.get_state()
    with refusal("action"):
        env.step(case.make_vec(GAMES + 1).action_space.sample())
    with refusal("snapshot"):
        env.set_state([before[1], before[0], b""])
    assert env.get_state() == before


def check_random_actions_follow_from_the_action_spaces_seed_and_are_legal(case: Case) -> None:
    env = case.make_vec(3)
    env.reset(seed=0)
    drawn = []
    for _ in range(2):
        env.action_space.seed(1)
        drawn.append(env.random_action())
    assert_same(*drawn)
    assert drawn[0] in env.action_space and not np.any(env.step(drawn[0])[4].get("illegal_move"))


def check_the_vector_form_equals_sync(case: Case) -> None:
    compare(case, AutoresetMode.SAME_STEP, SHORT + 8, flat="vector")
