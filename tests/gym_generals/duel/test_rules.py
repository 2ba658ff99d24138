import numpy as np
import pytest
from generals_support import DOWN, LEFT, RIGHT, UP, Table, move

from gym_generals.duel.rules import MAX_ARMY, march


def test_a_general_starts_with_one_and_a_city_with_forty_and_its_digit():
    assert Table("A07#B").armies == [[1, "40", "47", None, -1]]


@pytest.mark.parametrize(("direction", "cell"), [(UP, (0, 1)), (DOWN, (2, 1)), (LEFT, (1, 0)), (RIGHT, (1, 2))])
def test_a_move_leaves_one_behind(direction, cell):
    table = Table("...\n.A.\n..B", a={(1, 1): 7})
    table.step(move(1, 1, direction))
    assert (table.armies[1][1], table.armies[cell[0]][cell[1]]) == (1, 6)
    assert table.infos == {"A": {"illegal_move": False}, "B": {"illegal_move": False}}


def test_a_split_sends_half_rounded_down():
    table = Table("A.B", a={(0, 0): 7})
    table.step(move(0, 0, RIGHT, split=1))
    assert table.armies == [[4, 3, -1]]


@pytest.mark.parametrize(
    "illegal",
    [move(0, 0, UP), move(0, 0, LEFT), move(0, 0, RIGHT), move(1, 0, RIGHT), move(1, 2, LEFT), move(0, 2, DOWN)],
    ids=["over the top", "over the side", "mountain", "army of one", "enemy's cell", "neutral city"],
)
def test_an_illegal_move_is_a_pass_and_is_reported(illegal):
    table = Table("A#0\n..B", a={(0, 0): 5, (1, 0): 1}, b={(1, 2): 5})
    before = table.armies
    table.step(illegal)
    assert table.armies == before
    assert table.infos == {"A": {"illegal_move": True}, "B": {"illegal_move": False}}


def test_armies_add_on_an_own_cell():
    table = Table("A.B", a={(0, 0): 5, (0, 1): 3})
    table.step(move(0, 0, RIGHT))
    assert table.armies == [[1, 7, -1]]


@pytest.mark.parametrize(("army", "left"), [(40, "1"), (41, None), (42, 1)])
def test_a_cell_changes_hands_only_to_a_strictly_larger_army(army, left):
    table = Table("A0B", a={(0, 0): army})
    table.step(move(0, 0, RIGHT))
    assert table.armies == [[1, left, -1]]


def test_the_smaller_intent_goes_first():
    # B's 3 reach the general before its 9 leave, so only 6 are there to send.
    table = Table(".A.B", a={(0, 1): 10}, b={(0, 2): 4})
    table.step(move(0, 1, LEFT), move(0, 2, LEFT))
    assert table.armies == [[6, 1, -1, -1]]


def test_a_split_makes_the_intent_smaller():
    table = Table("A...B", a={(0, 2): 10}, b={(0, 3): 8})
    table.step(move(0, 2, LEFT, split=1), move(0, 3, LEFT))
    assert table.armies == [[1, 5, -2, -1, -1]]


def contest(**params):
    """Who holds the middle cell after equal armies enter it: the second to arrive does not take it."""
    table = Table("A.B", a={(0, 0): 5}, b={(0, 2): 5}, **params)
    seen = table.step(move(0, 0, RIGHT), move(0, 2, LEFT))
    return "A" if seen["A"]["observation"]["owned_cells"][0, 1] else "B"


def test_on_a_tie_a_goes_first():
    assert {contest(seed=seed) for seed in range(10)} == {"A"}


def test_random_ties_go_both_ways():
    assert 15 <= [contest(seed=seed, tie_break="random") for seed in range(60)].count("A") <= 45


def test_the_smaller_army_gets_away_before_its_cell_falls():
    table = Table("A...B", a={(0, 2): 2}, b={(0, 3): 9})
    table.step(move(0, 2, LEFT), move(0, 3, LEFT))
    assert table.armies == [[1, 1, -7, -1, -1]]


def test_a_move_from_a_cell_that_has_changed_hands_is_dropped():
    table = Table("A.B", b={(0, 1): 7})
    march(table.state, table.env.game.rules, seat=0, move=1 * 8 + LEFT * 2, intended=5)
    assert table.armies == [[1, -7, -1]]


def test_a_source_that_is_worn_down_to_one_sends_nothing():
    table = Table("A...B", a={(0, 2): 5}, b={(0, 3): 5})
    table.step(move(0, 2, RIGHT), move(0, 3, RIGHT))
    assert table.armies == [[1, None, 1, -1, -1]]


def test_generals_and_owned_cities_grow_on_even_ticks():
    table = Table("A00.B", a={(0, 1): 3, (0, 3): 3})
    table.step()
    assert table.armies == [[1, 3, "40", 3, -1]]
    table.step()
    assert table.armies == [[2, 4, "40", 3, -2]]


def test_all_owned_land_grows_as_well_on_every_fiftieth_tick():
    table = Table("A00..B", a={(0, 1): 3, (0, 3): 3}, tick=99)
    table.step()
    assert table.armies == [[3, 5, "40", 4, None, -3]]


def test_the_winner_takes_all_and_nothing_grows():
    table = Table("AB.0", a={(0, 0): 9}, b={(0, 1): 2, (0, 2): 5}, tick=49)
    seen = table.step(move(0, 0, RIGHT))
    assert table.armies == [[1, 6, 5, "40"]]
    assert (table.rewards, table.terminated) == ({"A": 1, "B": -1}, {"A": True, "B": True})
    winner, loser = seen["A"]["observation"], seen["B"]["observation"]
    assert (winner["is_winner"], winner["owned_army_count"], winner["opponent_land_count"]) == (1, 12, 0)
    assert not loser["is_winner"] and not loser["visible_cells"].any()
    assert not seen["A"]["action_mask"].any()
    assert [table.env.outcome(seat).result for seat in (0, 1)] == ["win", "loss"]


def test_if_each_takes_the_others_general_the_game_is_drawn():
    table = Table("A..B", a={(0, 2): 5}, b={(0, 1): 6}, tick=1)
    seen = table.step(move(0, 2, RIGHT), move(0, 1, LEFT))
    assert table.armies == [[-4, -1, 1, 3]]
    assert (table.rewards, table.terminated) == ({"A": 0, "B": 0}, {"A": True, "B": True})
    assert not any(each["observation"]["is_winner"] or each["action_mask"].any() for each in seen.values())
    assert table.env.outcome().result == "draw"


def test_a_truncated_game_keeps_its_mask():
    table = Table("A.B", tick=499)
    assert table.step()["A"]["action_mask"].any()
    assert (table.terminated["A"], table.truncated["A"]) == (False, True)


def test_without_max_steps_the_game_goes_on_and_armies_never_overflow():
    table = Table("A.B", a={(0, 0): MAX_ARMY - 20}, tick=10**10, max_steps=None)
    for _ in range(60):
        seen = table.step()["A"]
    assert table.env.agents and seen in table.env.observation_space("A")
    assert MAX_ARMY - 20 < table.armies[0][0] <= MAX_ARMY and np.all(table.state.army >= 0)
