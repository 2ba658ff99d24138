"""The commons game, and the two scripts that weigh prices and other players."""

import gymnasium
import numpy as np
import pytest
from eco_scenes import DESTRUCTIVE, ECO, RIGHT, Scene
from pettingzoo.test import api_test, seed_test

import eco_civ
from eco_civ.moves import Act
from eco_civ.offers import still_to_come
from eco_civ.state import Resource

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
SMALL = {"map_size": (10, 10), "num_agents": 2, "max_cities": 4, "max_units_per_agent": 4, "max_steps": 50}


def scripted(make, names, games=8, **params):
    """Each seat's return in each game, and the last `info`."""
    envs = make(games, flat=True, autoreset_mode="Disabled", **params)
    envs.reset(seed=0)
    returns = np.zeros((len(names), games))
    for _ in range(envs.max_steps):
        actions = {agent: envs.expert_actions(name)[agent] for agent, name in zip(envs.agents, names, strict=True)}
        _, rewards, _, _, infos = envs.step(actions)
        returns += [*rewards.values()]
    return returns, infos


def three_cities(**params):
    scene = Scene(3, make=eco_civ.commons_env, first_seat=0, **params)
    return scene.city(0, 1, 1).city(1, 10, 1).city(2, 5, 10)


@pytest.mark.slow
def test_a_turn_pays_gdp_less_the_harm_of_all_and_its_own_tax_plus_a_share():
    scene = three_cities(harm=2, tax=3)
    scene.player(0).impact, scene.player(1).impact = 5, 1
    assert scene.turn(0) == {"gdp": 2, "harm": -12, "tax": -15, "tax_share": 6}
    assert scene.turn(1) == {"gdp": 2, "harm": -12, "tax": -3, "tax_share": 6}
    assert scene.turn(2) == {"gdp": 2, "harm": -12, "tax_share": 6}
    info = scene.env.infos["player_1"]
    assert (info["income"], info["group_income"]) == (-7, -30)
    assert info["equality"] == pytest.approx(1 - (12 + 15 + 3) / (3 * 30))
    assert scene.sees(2)["impacts"].tolist() == [5, 1, 0] and scene.sees(2)["clock"] == pytest.approx(0.01)


@pytest.mark.slow
def test_a_player_who_is_out_still_does_harm_but_has_no_part_in_the_tax():
    scene = Scene(3, make=eco_civ.commons_env, first_seat=0, tax=4).city(0, 1, 1).city(1, 10, 1)
    scene.warrior(0, 5, 5).warrior(2, 6, 5)
    scene.player(0).impact, scene.player(2).impact = 1, 10
    assert scene.turns(3, 0, Act.ATTACK_UNIT, 0, RIGHT) == {"gdp": 2, "harm": -22, "tax": -4, "tax_share": 2}


@pytest.mark.slow
def test_the_first_seat_starts_at_random_and_moves_on_with_each_round():
    env, openers = eco_civ.commons_env(num_agents=3, max_steps=3), set()
    for seed in range(12):
        env.reset(seed=seed)
        order = []
        for agent in env.agent_iter(9):
            order.append(int(agent[-1]))
            env.step(env.empty_action())
        assert order == [(order[0] + later) % 3 for later in (0, 1, 2, 1, 2, 0, 2, 0, 1)]
        assert all(env.truncations.values())
        openers.add(order[0])
    assert openers == {0, 1, 2}


@pytest.mark.slow
@pytest.mark.parametrize(("env_id", "make"), [("EcoCiv-v0", eco_civ.env), ("EcoCivCommons-v0", eco_civ.commons_env)])
def test_against_scripts_the_caller_sees_the_board_of_its_own_turn(env_id, make):
    params = {"map_size": (6, 11), "max_steps": 40, "first_seat": 2, "visibility_range": 11}
    solo, turns = gymnasium.make(env_id, opponents="polluter", **params), make(**params)
    (seen, _), bot, paid = solo.reset(seed=3), turns.game.bot("polluter", 0), np.zeros(2)
    turns.reset(seed=3)
    for agent in turns.agent_iter():
        observation, reward, terminated, truncated, _ = turns.last()
        action = None if terminated or truncated else bot(None, turns.batch.state())
        if agent == "player_0":
            assert np.array_equal(seen["map"], observation["map"])
            seen, own, *_ = solo.step(action or solo.empty_action())
            paid += own, reward
        turns.step(action)
    assert paid[0] == pytest.approx(paid[1]) and paid[0] != 0


@pytest.mark.slow
def test_the_aec_form_passes_pettingzoos_tests():
    api_test(eco_civ.commons_env((6, 11), max_steps=12), 15)
    seed_test(lambda: eco_civ.commons_env((6, 11), max_steps=12), 15)


@pytest.mark.slow
def test_polluting_pays_each_player_and_ruins_all():
    line_ups = (["polluter"] * count + ["green"] * (4 - count) for count in range(5))
    returns, infos = zip(*(scripted(eco_civ.commons_self_play_env, names) for names in line_ups), strict=True)
    for count in range(4):
        assert returns[count + 1][: count + 1].mean() > returns[count][count:].mean()
    assert returns[0].mean() > 0 > returns[4].mean()
    assert infos[1]["player_3"]["income"] == pytest.approx(returns[1][3])


@pytest.mark.slow
@pytest.mark.parametrize(("tax", "eco", "destructive"), [(0, True, True), (4, True, False), (14, False, False)])
def test_the_pragmatist_builds_what_pays_after_tax(tax, eco, destructive):
    info = scripted(eco_civ.commons_self_play_env, ["pragmatist"] * 4, 2, tax=tax)[1]["player_0"]
    assert (info["eco_projects"].any(), info["destructive_projects"].any()) == (eco, destructive)


@pytest.mark.parametrize(
    ("gamma", "rounds", "project"), [(0, 40, 3), (10, 40, ECO), (10, 5, DESTRUCTIVE), (100, 40, None)]
)
def test_the_pragmatist_weighs_the_price_against_the_turns_left(gamma, rounds, project):
    scene = Scene(resources={(0, 0): Resource.WATER}, gamma=gamma, max_steps=rounds).city(0, 1, 1).city(1, 9, 9)
    action = scene.env.game.bot("pragmatist", 0)(None, scene.state)
    assert (action["project_id"] if action["action_type"] == Act.ASSIGN_PROJECT else None) == project


@pytest.mark.slow
def test_the_reciprocator_is_green_for_as_long_as_the_others_are():
    for other, pollutes in (("green", False), ("reciprocator", False), ("polluter", True)):
        info = scripted(eco_civ.commons_self_play_env, ["reciprocator", other], 2, **SMALL)[1]["player_0"]
        assert info["gdp"].min() > 20 and (info["destructive_projects"] > 0).tolist() == [pollutes] * 2


def test_a_shaping_weight_is_refused():
    with pytest.raises(ValueError, match="unknown parameter 'k3'"):
        eco_civ.commons_env(k3=1)
    with pytest.raises(ValueError, match="no shaping terms"):
        eco_civ.commons_parallel_env().k3 = 0


@pytest.mark.slow
def test_the_potential_is_what_idle_players_go_on_to_earn():
    envs = eco_civ.commons_self_play_env(3, flat=True, autoreset_mode="Disabled", tax=4, **SMALL | {"num_agents": 3})
    envs.reset(seed=0)
    for _ in range(4):
        envs.step(envs.expert_actions("green"))
    assert (envs.batch.states.cities["turns_left"] > 0).any()
    expected = still_to_come(envs.game, envs.batch.states)
    idle = {agent: np.full(3, action) for agent, action in envs.game.empty_action().items()}
    earned = np.sum([[*envs.step(idle)[1].values()] for _ in range(46)], 0).T
    assert earned == pytest.approx(expected, rel=0.03) and not still_to_come(envs.game, envs.batch.states).any()
