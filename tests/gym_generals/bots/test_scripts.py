from collections import Counter

import gymnasium
import numpy as np
import pytest
from generals_support import DOWN, LEFT, PASS, RIGHT, UP, Table
from support import assert_same

from gym_generals import (
    BuilderAgent,
    ExpanderAgent,
    HunterAgent,
    RaiderAgent,
    RandomAgent,
    competition_env,
    parallel_env,
)
from gym_generals.agents import BUILT_IN
from gym_generals.core import board, fog
from gym_generals.core.custom_map import Terrain
from gym_generals.ladder import match


def choices(agent, table, count=600):
    observation = table.env.observe()["A"]
    actions = [agent.act(observation) for _ in range(count)]
    return Counter("pass" if a["pass"] else (*a["cell"].tolist(), a["direction"], a["split"]) for a in actions)


def test_random_draws_evenly_among_legal_moves_at_its_two_chances():
    found = choices(RandomAgent(split_prob=0.25, idle_prob=0.2, seed=0), Table("A.\n.#\n.B", a={(0, 0): 5}), 2000)
    expected = {"pass": 400, (0, 0, DOWN, 0): 600, (0, 0, RIGHT, 0): 600, (0, 0, DOWN, 1): 200, (0, 0, RIGHT, 1): 200}
    assert found == pytest.approx(expected, abs=65)


@pytest.mark.parametrize(
    ("enemy", "city_attacker", "expected"),
    [
        (3, 45, [(1, 1, RIGHT)]),
        (4, 45, [(1, 1, UP), (1, 0, UP)]),
        (4, 41, [(1, 1, UP)]),
    ],
)
def test_expander_takes_an_enemy_cell_or_else_a_neutral_one(enemy, city_attacker, expected):
    table = Table("0..\nA.B", a={(1, 0): city_attacker, (1, 1): 5}, b={(1, 2): enemy})
    even = {(*each, 0): 600 / len(expected) for each in expected}
    assert choices(ExpanderAgent(seed=0), table) == pytest.approx(even, abs=50)


def test_expander_makes_any_legal_move_if_it_can_take_nothing():
    found = choices(ExpanderAgent(seed=0), Table("A.B", a={(0, 0): 2, (0, 1): 2}, b={(0, 2): 9}))
    assert found == pytest.approx({(0, 0, RIGHT, 0): 200, (0, 1, LEFT, 0): 200, (0, 1, RIGHT, 0): 200}, abs=45)


@pytest.mark.parametrize("kind", BUILT_IN.values())
def test_a_walled_in_bot_passes(kind):
    assert choices(kind(seed=0), Table("A#B", a={(0, 0): 9}, tick=30), 5) == {"pass": 5}


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILT_IN)
def test_a_bot_plays_from_observations_as_it_does_from_what_the_game_says_it_knows(name):
    env = gymnasium.make("gym-generals-v0", npc="hunter", max_steps=200)
    agent, policy = BUILT_IN[name](seed=3), env.game.bot(name, 3)
    for seed in range(2):  # The agent is not told of the reset.
        observation, over = env.reset(seed=seed)[0], False
        while not over:
            action = agent.act(observation)
            assert_same(action, policy(observation, env.batch.state()))
            observation, _, terminated, truncated, info = env.step(action)
            assert not info["illegal_move"]
            over = terminated or truncated


def test_a_built_in_npc_draws_from_the_environments_seed_and_keeps_its_chances():
    def land(npc):
        env = gymnasium.make("gym-generals-v0", npc=npc)
        env.reset(seed=0)
        assert not env.batch.seating
        return [env.step(PASS)[0]["observation"]["opponent_land_count"] for _ in range(90)]

    assert land(RandomAgent(seed=1)) == land(RandomAgent(seed=2)) == land(" Random") != land(RandomAgent(idle_prob=1))


def plays(kind, table, ticks):
    agent, observations = kind(seed=0), table.env.observe()
    for _ in range(ticks):
        if table.env.agents:
            observations = table.step(agent.act(observations["A"]))
    return observations["A"]["observation"]


STRONG = pytest.mark.parametrize("kind", [HunterAgent, RaiderAgent, BuilderAgent])


@STRONG
def test_a_strong_script_saves_up_and_holds_much_land_when_the_first_round_ends(kind):
    table = Table("\n".join(["." * 15] * 7 + [".......A......."] + ["." * 15] * 6 + ["#" * 15, "B" + "." * 14]))
    assert plays(kind, table, 20)["owned_land_count"] == 1
    assert plays(kind, table, 30)["owned_land_count"] >= 20


@STRONG
def test_a_strong_script_gathers_to_take_a_general_that_no_single_stack_could(kind):
    table = Table("A....B", a={(0, col): 10 for col in range(5)}, b={(0, 5): 30}, tick=60)
    assert plays(kind, table, 5)["is_winner"]


@STRONG
def test_a_strong_script_takes_a_city_within_reach(kind):
    table = Table("0.A.....\n########\nB.......", a={(0, 1): 1, (0, 2): 60}, tick=60)
    assert plays(kind, table, 2)["owned_cells"][0, 0]


@STRONG
def test_a_strong_script_breaks_through_a_city_that_bars_the_way(kind):
    assert plays(kind, Table("A.........0...#B"), 300)["owned_cells"][0, 11]


@STRONG
def test_a_strong_script_brings_army_home_against_a_raid(kind):
    table = Table("......A...B", a={(0, 4): 30, (0, 5): 1, (0, 7): 1, (0, 8): 1}, b={(0, 9): 25}, tick=60)
    agent, observations = kind(seed=0), table.env.observe()
    for col in (9, 8, 7):
        raid = {"pass": 0, "cell": (0, col), "direction": LEFT, "split": 0}
        observations = table.step(agent.act(observations["A"]), raid)
    assert table.armies[0][6] > 0 and not table.terminated["A"]


def test_raider_keeps_a_garrison_against_a_large_army_out_of_sight():
    def general_after(hidden):
        table = Table("A.........B", a={(0, 0): 15, (0, 1): 1, (0, 2): 9}, b={(0, 10): hidden}, tick=51)
        return plays(RaiderAgent, table, 6)["army"][0, 0]

    assert general_after(hidden=100) == 18 and general_after(hidden=10) < 5


def test_raider_destroys_a_stack_before_it_is_a_danger():
    table = Table("A....\n.....\n....B", a={(0, 0): 50, (0, 1): 1, (2, 0): 30, (1, 0): 1}, b={(1, 1): 12}, tick=60)
    assert plays(RaiderAgent, table, 2)["owned_cells"][1, 1]


@pytest.mark.parametrize(("kind", "takes"), [(RaiderAgent, False), (BuilderAgent, True)])
def test_only_builder_gathers_for_a_city_that_no_single_march_could_take(kind, takes):
    land = {(0, 1): 1, (1, 1): 20, (0, 2): 1, (0, 3): 20, (1, 3): 1} | {(0, col): 1 for col in range(4, 9)}
    table = Table("0........." + "." * 10 + "B\n#.#A" + "#" * 17, a=land | {(0, 9): 21}, tick=150)
    assert plays(kind, table, 16)["owned_cells"][0, 0] == takes


def in_the_competition(name, tick, ticks, armies, guards):
    """The script plays a corridor against an enemy that passes. `armies` stand on its first cells."""
    env = competition_env(grid="A" + "." * 10 + "B", flat=True)
    observations, state, rules = env.reset(seed=0)[0], env.batch.state(), env.game.rules
    for cell, army in enumerate(armies):
        board.set_owner(state, rules, cell, 0)
        board.set_army(state, cell, army)
    board.set_army(state, 11, guards)
    state.clock.steps = tick
    fog.look(state, rules, 2)
    policy = env.game.bot(name, 0)
    for _ in range(ticks):
        if env.agents:
            actions = policy(observations, state) | {"player_1": env.empty_action()["player_1"]}
            observations, *_, infos = env.step(actions)
            assert not infos["player_0"]["illegal_move"]
    return state


@pytest.mark.parametrize(("name", "guards", "castles"), [("builder", 60, [7]), ("builder", 99, []), ("raider", 60, [])])
def test_builder_builds_where_it_is_cheap_unless_it_is_behind(name, guards, castles):
    state = in_the_competition(name, 150, 4, [1, 1, 1, 1, 1, 1, 25, 30], guards)
    assert np.flatnonzero(state.terrain == Terrain.CITY).tolist() == castles


@pytest.mark.parametrize("name", ["raider", "builder"])
@pytest.mark.parametrize(("tick", "wins"), [(700, False), (800, True)])
def test_a_touch_is_enough_for_raider_and_builder_from_clock_800(name, tick, wins):
    assert in_the_competition(name, tick, 1, [40] + [1] * 9 + [2], 500).players["won"][0] == wins


@pytest.mark.slow
def test_raider_beats_hunter_in_most_games_of_the_competition():
    envs = gymnasium.make_vec("GeneralsCompetition-v0", 100, opponents="hunter", autoreset_mode="Disabled")
    envs.reset(seed=0)
    assert (envs.unwrapped.playout("raider", steps=1200) > 0).sum() >= 70


@pytest.mark.slow
@pytest.mark.parametrize("side", [10, 20])
def test_hunter_beats_expander_in_nine_games_of_ten(side):
    assert match("hunter", "expander", side, 100).won >= 90


@pytest.mark.slow
@pytest.mark.parametrize(("name", "side"), [("random", 4), ("expander", 5), ("hunter", 6)])
def test_mirror_matches_with_random_ties_are_even(name, side):
    won, lost, _ = match(name, name, side, 1500, swap=False)
    assert won + lost > 500 and abs(won - lost) < 3 * (won + lost) ** 0.5


def test_both_seats_can_be_left_to_a_scripted_player():
    env = parallel_env(flat=True, max_steps=50)
    policy, observations = env.game.bot("hunter", 0), env.reset(seed=0)[0]
    while env.agents:
        observations = env.step(policy(observations, env.batch.state()))[0]
    assert env.batch.state().players["land"].min() > 10


def test_a_built_in_agent_says_what_it_cannot_read():
    with pytest.raises(ValueError, match="without flat=True"):
        ExpanderAgent().act(gymnasium.make("gym-generals-v0", flat=True).reset()[0])
