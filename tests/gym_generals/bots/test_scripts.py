from collections import Counter

import gymnasium
import pytest
from generals_support import DOWN, LEFT, PASS, RIGHT, UP, Table
from support import assert_same

from gym_generals import ExpanderAgent, HunterAgent, RandomAgent, parallel_env
from gym_generals.agents import BUILT_IN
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


def hunter_plays(table, ticks):
    agent, observations = HunterAgent(seed=0), table.env.observe()
    for _ in range(ticks):
        if table.env.agents:
            observations = table.step(agent.act(observations["A"]))
    return observations["A"]["observation"]


def test_hunter_saves_up_and_holds_much_land_when_the_first_round_ends():
    table = Table("\n".join(["." * 15] * 7 + [".......A......."] + ["." * 15] * 6 + ["#" * 15, "B" + "." * 14]))
    assert hunter_plays(table, 20)["owned_land_count"] == 1
    assert hunter_plays(table, 30)["owned_land_count"] >= 20


def test_hunter_gathers_to_take_a_general_that_no_single_stack_could():
    table = Table("A....B", a={(0, col): 10 for col in range(5)}, b={(0, 5): 30}, tick=60)
    assert hunter_plays(table, 5)["is_winner"]


def test_hunter_takes_a_city_within_reach():
    table = Table("0.A.....\n########\nB.......", a={(0, 1): 1, (0, 2): 60}, tick=60)
    assert hunter_plays(table, 2)["owned_cells"][0, 0]


def test_hunter_breaks_through_a_city_that_bars_the_way():
    assert hunter_plays(Table("A.........0...#B"), 300)["owned_cells"][0, 11]


def test_hunter_brings_army_home_against_a_raid():
    table = Table("......A...B", a={(0, 4): 30, (0, 5): 1, (0, 7): 1, (0, 8): 1}, b={(0, 9): 25}, tick=60)
    agent, observations = HunterAgent(seed=0), table.env.observe()
    for col in (9, 8, 7):
        raid = {"pass": 0, "cell": (0, col), "direction": LEFT, "split": 0}
        observations = table.step(agent.act(observations["A"]), raid)
    assert table.armies[0][6] > 0 and not table.terminated["A"]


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
