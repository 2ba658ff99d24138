"""Where PettingZoo's users look for the mask, and a self-play batch as rows."""

import copy
from functools import partial

import numpy as np
import pettingzoo
import pytest
from gymnasium.wrappers.vector import NormalizeReward, RecordEpisodeStatistics
from pettingzoo.test import api_test, parallel_api_test
from pettingzoo.utils import parallel_to_aec
from support import assert_same, listed

import eco_civ
import gym_generals
import playfield

# PettingZoo's tests advise on names and shapes, and pass an option that nobody knows.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo", "ignore:reset ignores the option 'options'")
ECO = {"map_size": (6, 11), "num_agents": 2}
PARALLEL = [partial(make, mask_in_info=True) for make in listed("PARALLEL")]
AEC = [partial(eco_civ.env, flat=flat, **ECO) for flat in (False, True, "vector")]
AEC += [partial(lambda make, **params: parallel_to_aec(make(**params)), make) for make in PARALLEL]


def own_mask(env, agent):
    bare = env.unwrapped
    return bare.action_masks(agent) if isinstance(bare, pettingzoo.AECEnv) else bare.action_masks()[agent]


@pytest.mark.slow
@pytest.mark.parametrize("make", PARALLEL)
def test_a_parallel_game_has_its_mask_in_info_and_on_request_in_the_observation(make):
    env = playfield.mask_in_observation(make(max_steps=6))
    observations, infos = env.reset(seed=0)
    while env.agents:
        for agent in env.agents:
            assert observations[agent] in env.observation_space(agent)
            assert_same([observations[agent]["action_mask"], infos[agent]["action_mask"]], [own_mask(env, agent)] * 2)
        actions = {agent: env.action_space(agent).sample(infos[agent]["action_mask"]) for agent in env.agents}
        observations, *_, infos = env.step(actions)
    parallel_api_test(env, 10)


@pytest.mark.slow
@pytest.mark.parametrize("make", AEC)
def test_an_aec_game_has_its_mask_in_info_and_on_request_in_the_observation(make):
    env = playfield.mask_in_observation(make(max_steps=4))
    env.reset(seed=0)
    for agent in env.agent_iter():
        observation, _, terminated, truncated, info = env.last()
        assert observation in env.observation_space(agent)
        assert_same([observation["action_mask"], info["action_mask"]], [own_mask(env, agent)] * 2)
        env.step(None if terminated or truncated else env.action_space(agent).sample(info["action_mask"]))
    assert env.observe(agent) in env.observation_space(agent)  # for an agent that has left
    api_test(env, 10)


def test_the_masked_space_follows_a_map_of_another_size():
    env = playfield.mask_in_observation(gym_generals.parallel_env(flat=True))
    before = env.observation_space("A")
    observations, _ = env.reset(options={"grid": "A..\n..B"})
    assert observations["A"] in env.observation_space("A") and observations["A"] not in before


@pytest.mark.slow
@pytest.mark.parametrize("make", listed("PARALLEL"))
def test_the_mask_is_in_info_unasked_but_for_tower_defenses_released_forms(make):
    """TorchRL's wrapper takes those as they were released, and fails on the attacker's mask."""
    for params, expected in ({}, not make.func.__module__.startswith("gym_td")), ({"flat": "vector"}, True):
        assert {"action_mask" in info for info in make(**params).reset(seed=0)[1].values()} == {expected}


def test_mask_in_observation_refuses_what_is_no_pettingzoo_game():
    with pytest.raises(ValueError, match="PettingZoo"):
        playfield.mask_in_observation(playfield.make("DiskRaising-v0"))


def test_ecos_flat_info_holds_the_same_terms():
    infos = []
    for nested in True, None:
        parallel, aec = (make(nested_info=nested, flat=True, **ECO) for make in (eco_civ.parallel_env, eco_civ.env))
        for env in parallel, aec:
            env.reset(seed=0)
            env.action_space("player_0").seed(0)
        aec.step(aec.empty_action())
        infos.append([parallel.step(parallel.empty_action())[4]["player_0"], aec.infos["player_0"]])
    for nested, plain in zip(*infos, strict=True):
        terms = {f"reward_{name}": value for name, value in nested.pop("reward_terms").items()}
        assert_same(plain, nested | terms)


def rows_of(seat, value):
    """A seat's rows, in a batch of two games."""
    if isinstance(value, dict):
        return {key: rows_of(seat, inner) for key, inner in value.items()}
    return value[2 * seat : 2 * seat + 2]


@pytest.mark.slow
@pytest.mark.parametrize("make", [make for _, make in listed("SELF_PLAY")])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_each_seat_of_a_self_play_batch_is_a_row(make, mode):
    batch = make(2, max_steps=3, autoreset_mode=mode, mask_in_info=True)
    rows = playfield.SeatsAsRows(copy.deepcopy(batch))
    unlike = rows.single_action_space == batch.single_action_space
    assert rows.reset(seed=0)[0] in rows.observation_space
    batch.reset(seed=0)
    for _ in range(5):
        actions = rows.random_action()
        assert actions in rows.action_space
        own = {agent: rows_of(i, actions[agent] if unlike else actions) for i, agent in enumerate(batch.agents)}
        got, expected = rows.step(actions), batch.step(own)
        assert_same(
            rows.action_masks(), {key: got[4]["action_mask"][key] for key in own} if unlike else got[4]["action_mask"]
        )
        for seat, agent in enumerate(batch.agents):
            observations, rewards, terminated, truncated, infos = (rows_of(seat, part) for part in got)
            assert_same([observations, rewards], [expected[0][agent], expected[1][agent]])
            assert_same([terminated, truncated], expected[2:4])
            mask = infos["action_mask"]
            assert_same(mask[agent] if unlike else mask, expected[4][agent]["action_mask"])
            if "final_obs" in expected[4]:
                assert_same(infos["final_obs"], [each and each[agent] for each in expected[4]["final_obs"]])


def test_rows_take_gymnasiums_wrappers_and_a_reset_mask():
    rows = playfield.SeatsAsRows(eco_civ.self_play_env(2, flat="vector", max_steps=3, **ECO))
    envs = NormalizeReward(RecordEpisodeStatistics(rows))
    envs.reset(seed=0)
    infos = [envs.step(rows.random_action())[4] for _ in range(3)]
    assert infos[-1]["episode"]["l"].tolist() == [3] * 4
    rows.reset(options={"reset_mask": np.array([False, False, False, True])})
    assert [outcome is None for outcome in rows.envs.call("outcome")] == [False, True]


@pytest.mark.parametrize("actions", [0, [0] * 3, [0] * 5, {"player_0": [0, 0]}, None])
def test_rows_refuse_a_malformed_action(actions):
    rows = playfield.SeatsAsRows(eco_civ.self_play_env(2, flat=True, **ECO))
    rows.reset(seed=0)
    with pytest.raises(ValueError, match="action"):
        rows.step(actions)
