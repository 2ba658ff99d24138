"""Damaged parameters, seeds, maps, roads and rules."""

import contextlib

import gymnasium
import numpy as np
import pytest
from fuzzing import ANYTHING, damaged, edited
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, ONE_OF_EACH_PACKAGE

import pyboyenv
from pyboyenv.rule_file import rule_set

ROADS = [[(0, 2), (1, 2), (2, 2), (3, 2), (4, 2)], [(2, 0), (2, 1), (2, 2), (3, 2), (4, 2)]]
GRID = "A..#\n.3..\n#..B"
RULE = {"address": 0xD000, "type": "in 1,0x20", "value": 1, "label": "x", "size": 2, "mask": 0xFF, "order": "big"}
EACH_GAME = [*ONE_OF_EACH_PACKAGE, next(case for case in CASES if case.env_id == "DistributionLearning-v0")]


def plays(env):
    env.action_space.seed(0)
    results = [env.step(env.action_space.sample()) for _ in range(3)]
    return all(result[0] in env.observation_space and np.isfinite(result[1]) for result in results)


def refused_or_playable(env, change):
    env.reset(seed=0)
    before, params = env.get_state(), env.game.params()
    try:
        change()
    except ValueError:
        assert (env.get_state(), env.game.params()) == (before, params)
    assert plays(env)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:some enemy levels never appear")
@pytest.mark.parametrize("case", EACH_GAME, ids=str)
def test_parameters(case):
    made = case.make()

    @given(damaged(made.game.params()).filter(lambda params: isinstance(params, dict)))
    def make(params):
        try:
            env = type(made)(**params)
        except (ValueError, OSError):
            return
        env.reset(seed=0)
        assert plays(env)

    make()


@given(damaged({"num_envs": 2, "num_threads": 2, "autoreset_mode": "SameStep", "max_episode_steps": 2, "copy": True}))
def test_a_batchs_own_parameters(params):
    if isinstance(params, dict):
        try:
            env = type(gymnasium.make_vec("DiskRaising-v0"))(**params)
        except ValueError:
            return
        with contextlib.closing(env):
            env.reset(seed=0)
            assert env.step(np.zeros(env.num_envs, int))[0].shape == (env.num_envs, 2)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:reset ignores", "ignore:.*masked element")
@pytest.mark.parametrize("case", ONE_OF_EACH_PACKAGE, ids=str)
def test_seeds_and_options(case):
    env, batch = case.make(), case.make_vec(2)

    @given(ANYTHING, st.sampled_from(["seed", "options"]))
    def single(value, name):
        refused_or_playable(env, lambda: env.reset(**{name: value}))

    @given(damaged([1, 2]) | st.none(), damaged({"reset_mask": np.array([True, False])}) | st.none())
    def vector(seed, options):
        batch.reset(seed=0)
        before = batch.get_state()
        try:
            assert batch.reset(seed=seed, options=options)[0] in batch.observation_space
        except ValueError:
            assert batch.get_state() == before

    single()
    vector()


@given(damaged(ROADS))
def test_roads(roads):
    env = gymnasium.make("TD-atk-v0", map_size=5, attacker_init_cost=100)
    refused_or_playable(env, lambda: env.reset(options={"roads": roads}))


@pytest.mark.slow
@given(edited(GRID) | ANYTHING)
def test_map_text(grid):
    env = gymnasium.make("gym-generals-v0", npc="hunter")
    refused_or_playable(env, lambda: env.reset(options={"grid": grid}))


@pytest.mark.slow
@given(damaged(RULE).filter(lambda rule: isinstance(rule, dict) and rule.keys() >= {"address", "type", "value"}))
def test_rules(rule):
    env = gymnasium.make("Pyboy-v0", observation="ram")
    refused_or_playable(env, lambda: env.set_reward_rule(**rule))


RULE_FILE = pyboyenv.STAR_CATCH.with_suffix(".toml").read_text("utf-8")


@given(content=edited(RULE_FILE).map(str.encode) | edited(RULE_FILE.encode()))
def test_rule_files(content, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "fuzzed.toml"
    path.write_bytes(content)
    try:
        rule_set(path)
    except ValueError as error:
        assert path.name in str(error)
    else:
        env = gymnasium.make("Pyboy-v0", observation="ram", rules=path)
        assert plays(env)
