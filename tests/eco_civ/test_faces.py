"""The API classes, the parameters, the starting positions, the scripted players and the picture."""

import copy
import itertools
import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from eco_scenes import Scene
from gymnasium.error import ResetNeeded
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.test.state_test import state_test
from scipy.stats import chisquare
from support import assert_same, run_python

import eco_civ
from eco_civ.config import BOTS
from eco_civ.state import Resource
from playfield.replay import record
from playfield.replay.format import ReplayData
from playfield.replay.playback import Playback

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


def at_war(env, eliminations):
    """PettingZoo's tests draw from the action spaces. This has all wait for one warlord, and notes how many are out."""
    warlord, step = env.game.bot("warlord", 0), env.step

    def sample(agent):
        action = warlord(None, env.batch.state()) if agent == "player_1" else env.empty_action()
        return action[agent] if env.game.agents else action

    def noted_step(action):
        result = step(action)
        eliminations.add(int(env.batch.state().players["eliminated"].sum()))
        return result

    for agent in env.possible_agents:
        env.action_space(agent).sample = lambda mask=None, agent=agent: sample(agent)
    env.step = noted_step
    return env


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("players", [2, 6])
class TestPettingZoo:
    def test_random_games_pass(self, players, flat):
        params = {"map_size": (6, 11), "num_agents": players, "flat": flat, "max_steps": 25}
        api_test(eco_civ.env(**params), 30)
        seed_test(lambda: eco_civ.env(**params), 30)
        parallel_api_test(eco_civ.parallel_env(**params), 30)
        parallel_seed_test(lambda: eco_civ.parallel_env(**params), 30)
        state_test(eco_civ.env(**params), eco_civ.parallel_env(**params), 30)

    @pytest.mark.parametrize(
        ("make", "check"),
        [
            (eco_civ.env, lambda make: api_test(make(), 200)),
            (eco_civ.env, lambda make: seed_test(make, 200)),
            (eco_civ.parallel_env, lambda make: parallel_api_test(make(), 200)),
            (eco_civ.parallel_env, lambda make: parallel_seed_test(make, 200)),
        ],
        ids=["api", "seed", "parallel api", "parallel seed"],
    )
    def test_games_with_an_elimination_pass(self, players, flat, make, check):
        eliminations = set()
        check(lambda: at_war(make((6, 11), players, flat=flat, max_steps=100), eliminations))
        assert 1 in eliminations


def test_a_round_is_the_turns_in_seat_order():
    params = {"map_size": (6, 11), "num_agents": 5, "max_steps": 80}
    turns, rounds = eco_civ.env(**params), eco_civ.parallel_env(**params)
    turns.reset(seed=1), rounds.reset(seed=1)
    warlord, totals = rounds.game.bot("warlord", 0), np.zeros((2, 5))
    while rounds.agents:
        actions = warlord(None, rounds.batch.state())
        observations, rewards, *_ = rounds.step(actions)
        totals[0] += [rewards.get(agent, 0) for agent in rounds.possible_agents]
        while turns.batch.state().clock.steps < rounds.batch.state().clock.steps:
            turns.step(None if turns.last()[2] else actions[turns.agent_selection])
            totals[1] += [turns.rewards.get(agent, 0) for agent in turns.possible_agents]
        assert_same({agent: turns.observe(agent) for agent in observations}, observations)
        assert_same(turns.state(), rounds.state())
    assert totals[0] == pytest.approx(totals[1]) and rounds.batch.state().players["eliminated"].any()


@pytest.mark.parametrize("how", ["snapshot", "deepcopy", "pickle"])
def test_an_aec_game_is_restored_at_any_turn_even_a_dead_agents(how):
    params = {"map_size": (6, 11), "num_agents": 6, "max_steps": 30, "max_units_per_agent": 4, "flat": True}
    env, twin, dead_steps = eco_civ.env(**params), eco_civ.env(**params), 0
    env.reset(seed=1)
    warlord = env.game.bot("warlord", 0)
    for turn, _ in enumerate(env.agent_iter()):
        _, _, terminated, truncated, _ = env.last()
        if how == "snapshot":
            twin.set_state(env.get_state())
        elif terminated or turn % 20 == 0:
            twin = copy.deepcopy(env) if how == "deepcopy" else pickle.loads(pickle.dumps(env))
        dead_steps += terminated
        assert_same(twin.last(), env.last())
        action = None if terminated or truncated else warlord(None, env.batch.state())
        env.step(action), twin.step(action)
        assert (twin.agents, twin.rewards, twin.get_state()) == (env.agents, env.rewards, env.get_state())
    assert dead_steps


def test_an_aec_game_is_recorded_and_replayed(tmp_path):
    env = record(eco_civ.env((6, 11), 6, max_steps=30), tmp_path / "game")
    env.reset(seed=1)
    warlord = env.unwrapped.game.bot("warlord", 0)
    for _ in env.agent_iter():
        env.step(None if any(env.last()[2:4]) else warlord(None, env.unwrapped.batch.state()))
    with Playback(ReplayData.load(env.paths[0])) as playback:
        playback.seek(playback.length)
        assert_same(playback.picture(2), env.unwrapped.game.picture(env.unwrapped.batch.state(), 2))


def test_aec_misuse_is_named():
    env = pettingzoo.make("aec", "EcoCiv-v0", max_steps=1, num_agents=2).unwrapped
    for call in (env.last, env.state, env.action_masks, lambda: env.step(None)):
        with pytest.raises(ResetNeeded):
            call()
    env.reset(seed=0)
    with pytest.raises(ValueError, match="did you mean 'player_1'"):
        env.observe("player1")
    with pytest.raises(ValueError, match="action"):
        env.step(None)
    with pytest.raises(ValueError, match="seat"):
        env.outcome(2)
    env.step(env.random_action()), env.step(env.random_action())
    with pytest.raises(ValueError, match="must be None"):
        env.step(env.empty_action())


@pytest.mark.parametrize("junk", [-1, 10**30, 0.7, float("nan"), None, "left", [1, 2]])
def test_a_field_is_ignored_if_unused_and_checked_if_used(junk):
    found = {"action_type": 2, "unit_id": 0, "direction": junk, "city_id": junk, "project_id": junk}
    env = gymnasium.make("EcoCiv-v0")
    for action in (found, {**found, "action_type": np.int32(2)}, {"action_type": 2.0, "unit_id": 0}):
        env.reset(seed=0)
        assert env.step(action)[4]["gdp"] >= 2
    with pytest.raises(ValueError, match="direction"):
        env.step({**found, "action_type": 0})

    batch = gymnasium.make_vec("EcoCiv-v0", 2)
    batch.reset(seed=0)
    mixed = {"action_type": [2, 0], "unit_id": [0, 1], "direction": [junk, 1], "city_id": junk}
    assert (batch.step(mixed)[4]["gdp"] > 0).tolist() == [True, False]
    with pytest.raises(ValueError, match="direction"):
        batch.step({**mixed, "direction": [1, junk]})


def test_a_missing_or_misspelt_field_is_refused():
    env = gymnasium.make("EcoCiv-v0")
    env.reset(seed=0)
    with pytest.raises(ValueError, match="'direction', which its action_type uses"):
        env.step({"action_type": 0, "unit_id": 0})
    with pytest.raises(ValueError, match="a dict with the keys"):
        env.step({"action_type": 4, "unit": 0})


def test_the_dict_space_samples_legal_actions_from_the_mask():
    env = gymnasium.make("EcoCiv-v0")
    env.reset(seed=0), env.action_space.seed(0)
    assert not any(env.step(env.action_space.sample(env.action_masks()))[4]["illegal_move"] for _ in range(100))


def test_the_flat_form_is_the_same_game_with_projects_and_impact():
    plain, flat = (gymnasium.make("EcoCiv-v0", flat=flat) for flat in (False, True))
    for env in (plain, flat):
        env.reset(seed=0)
        bot = env.game.bot("polluter", 0)
        for _ in range(6):
            env.step(bot(None, env.batch.state()))
    expected, seen = plain.observe(), flat.observe()
    assert np.array_equal(seen["map"], expected["map"].ravel())
    assert seen["units"].reshape(-1, 4) * [29, 14, 100, 1] == pytest.approx(expected["units"])
    assert seen["cities"].reshape(-1, 6) * [29, 14, 100, 25, 25, 25] == pytest.approx(expected["cities"])
    assert seen["projects"][:11] == pytest.approx([0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 3 / 5])
    assert seen["money"] == pytest.approx(expected["money"] / (expected["money"] + 100))
    assert seen["impact"] == pytest.approx(5 / 55)


@pytest.mark.slow
def test_the_gymnasium_game_ends_when_seat_0_is_eliminated():
    env = gymnasium.make("EcoCiv-v0", map_size=(6, 11), num_agents=6, opponents="warlord")
    env.reset(seed=0)
    while not any(env.step(env.empty_action())[2:4]):
        pass
    assert env.outcome() == ("loss", "eliminated") and (~env.batch.state().players["eliminated"]).sum() > 1


@pytest.mark.parametrize(
    ("params", "reason"),
    [
        ({"num_agents": 7}, "num_agents must be an integer from 2 to 6"),
        ({"map_size": (10, 10), "num_agents": 5}, "too small for 5 players.*room for 4"),
        ({"map_size": (257, 30)}, "from 6 to 256"),
        ({"map_size": 15}, "map_size must be a list of 2"),
        ({"gama": 1}, "did you mean 'gamma'"),
        ({"k1": float("nan")}, "k1 must be a number"),
        ({"opponents": ["green", "green"]}, "a list of 3"),
        ({"opponents": "greedy"}, "unknown opponent 'greedy'; did you mean 'green'"),
    ],
)
def test_bad_parameters_are_refused_with_the_reason(params, reason):
    with pytest.raises(ValueError, match=reason):
        gymnasium.make("EcoCiv-v0", **params)


@pytest.mark.parametrize(("size", "players"), [((6, 6), 4), ((6, 11), 6), ((11, 10), 6), ((15, 30), 6), ((256, 6), 2)])
def test_every_start_has_its_resources_and_room_for_all_to_found_at_once(size, players):
    env = eco_civ.self_play_env(100, map_size=size, num_agents=players)
    observations, _ = env.reset(seed=0)
    resources = env.batch.states.tiles["resource"]
    assert (np.count_nonzero(resources, (1, 2)) == int(0.15 * size[0] * size[1] + 1e-9)).all()
    assert chisquare(np.bincount(resources.ravel())[1:]).pvalue > 0.001
    units = [seen["units"] for seen in observations.values()]
    for rows in units:
        assert (rows[:, :2, 2:] == [[100, 1], [100, 0]]).all() and not rows[:, 2:].any()
        assert (np.abs(rows[:, 0, :2] - rows[:, 1, :2]).sum(1) == 1).all() and len(np.unique(rows[:, 0], axis=0)) > 3
    assert all(np.abs(a[:, 0, :2] - b[:, 0, :2]).max(1).min() >= 5 for a, b in itertools.combinations(units, 2))
    infos = env.step({agent: {"action_type": [2] * 100, "unit_id": [0] * 100} for agent in env.agents})[4]
    assert not any(infos[agent]["illegal_move"].any() for agent in env.agents)


def test_scripted_players_play_legally_and_in_character():
    env, totals = eco_civ.env(max_steps=100), {name: np.zeros(4) for name in BOTS[:4]}
    for seed in range(4):
        env.reset(seed=seed)
        bots = {agent: (name, env.game.bot(name, seed)) for agent, name in zip(env.agents, totals, strict=True)}
        for agent in env.agent_iter():
            (name, bot), (_, _, terminated, truncated, info) = bots[agent], env.last(observe=False)
            assert not info["illegal_move"]
            totals[name][:2] += info["reward_terms"]["cities_taken"], info["gdp"]
            totals[name][2:] += info["eco_projects"], info["destructive_projects"]
            env.step(None if terminated or truncated else bot(None, env.batch.state()))
    assert [max(totals, key=lambda name: totals[name][i]) for i in range(4)] == [
        "warlord",
        "polluter",
        "green",
        "polluter",
    ]
    assert totals["green"][3] == totals["polluter"][2] == 0


def test_the_random_player_draws_evenly_among_the_legal_actions():
    env = Scene(flat=True).city(0, 5, 5).warrior(0, 0, 0).settler(0, 9, 9).warrior(1, 1, 0).env
    bot, state, mask = env.game.bot("random", 0), env.batch.state(), env.action_masks()
    counts = np.bincount([bot(None, state) for _ in range(3000)], minlength=len(mask))
    assert np.array_equal(counts > 0, mask) and chisquare(counts[mask > 0]).pvalue > 0.001


def test_neither_a_players_picture_nor_a_scripted_player_sees_through_fog():
    one = Scene().warrior(0, 5, 5).settler(1, 9, 5)
    other = Scene(resources={(0, 0): Resource.WATER}).warrior(0, 5, 5).city(1, 1, 9)
    assert_same(*(scene.env.game.picture(scene.state, 0) for scene in (one, other)))
    assert not np.array_equal(*(scene.env.game.picture(scene.state) for scene in (one, other)))
    for name in BOTS:
        assert_same(*(scene.env.game.bot(name, 0)(None, scene.state) for scene in (one, other)))


@pytest.mark.slow
def test_the_demo_plays_with_every_player_random():
    result = run_python("demo.py", "EcoCiv-v0", "--seed", 0, "--render", "ansi", "--set", "max_steps=20")
    assert result.returncode == 0 and "round 20/20" in result.stdout and "draw: 4 players are left" in result.stdout
