"""One test for each ruling."""

import math

import numpy as np
import pytest
from eco_scenes import (
    DESTRUCTIVE,
    DOWN,
    ECO,
    LEFT,
    OTHER_DESTRUCTIVE,
    RIGHT,
    SETTLER_PROJECT,
    UP,
    WARRIOR_PROJECT,
    Scene,
)

from eco_civ.config import TERMS
from eco_civ.moves import Act
from eco_civ.state import NOBODY, NONE, Piece, Resource

MOVE, ATTACK, FOUND, ASSIGN, NO_OP, BUY_WARRIOR, BUY_SETTLER = Act
WASTED = {"no_effect": -0.5}
RICH_LAND = {(4, 4): Resource.ENERGY, (6, 6): Resource.MATERIAL, (3, 7): Resource.WATER, (8, 5): Resource.ENERGY}


def alone(**params):
    """Player 1 stands out of the way."""
    return Scene(**params).warrior(1, 11, 11)


def siege(**params):
    """Player 1's warrior stands to the right of player 0's city, which holds three resources."""
    return Scene(resources=RICH_LAND, **params).city(0, 5, 5).warrior(1, 6, 5)


@pytest.mark.parametrize(("direction", "place"), [(UP, [5, 4]), (RIGHT, [6, 5]), (DOWN, [5, 6]), (LEFT, [4, 5])])
def test_a_move_goes_one_tile_and_is_paid_for_what_it_reveals(direction, place):
    scene = alone().warrior(0, 5, 5)
    assert scene.turn(0, MOVE, 0, direction) == {"tiles_revealed": 30}
    assert scene.sees(0)["units"][0].tolist() == [*place, 100, 0]
    assert scene.turn(0, MOVE, 0, (direction + 2) % 4) == {}


@pytest.mark.parametrize(("row", "direction"), [(0, UP), (0, LEFT), (0, RIGHT), (0, DOWN), (7, DOWN)])
def test_a_move_off_the_map_onto_a_piece_or_of_no_unit_is_illegal(row, direction):
    scene = alone().warrior(0, 0, 0).settler(0, 1, 0).warrior(1, 0, 1)
    assert scene.turn(0, MOVE, row, direction) == WASTED and scene.illegal
    assert scene.sees(0)["units"][0].tolist() == [0, 0, 100, 0]


def test_doing_nothing_costs_beta_but_is_legal():
    scene = alone().warrior(0, 0, 0)
    assert scene.turn(0, NO_OP) == WASTED and not scene.illegal


def test_a_warrior_may_enter_foreign_territory_and_a_settler_may_not():
    scene = Scene().city(1, 5, 5).settler(0, 2, 5).warrior(0, 2, 6).settler(1, 2, 4)
    assert scene.turn(0, MOVE, 0, RIGHT) == WASTED
    for seat, row in ((0, 1), (1, 0)):
        scene.turn(seat, MOVE, row, RIGHT)
        assert not scene.illegal


def test_a_unit_dies_of_the_third_blow_and_its_owner_is_charged_at_once():
    scene = alone().warrior(0, 5, 5).settler(1, 6, 5)
    assert scene.turns(2, 0, ATTACK, 0, RIGHT) == {}
    assert scene.sees(1)["units"][1].tolist() == [6, 5, 30, 1]
    assert scene.turn(0, ATTACK, 0, RIGHT) == {"units_killed": 100}
    assert scene.env.rewards["player_1"] == -100
    assert scene.tile(6, 5).piece == Piece.NONE and not scene.sees(1)["units"][1].any()


@pytest.mark.parametrize(("row", "direction"), [(1, RIGHT), (0, RIGHT), (0, UP)], ids=["settler", "friend", "nobody"])
def test_only_a_warrior_attacks_and_only_an_enemy(row, direction):
    scene = Scene().warrior(0, 4, 5).settler(0, 5, 5).warrior(1, 6, 5)
    assert scene.turn(0, ATTACK, row, direction) == WASTED and scene.illegal


def test_a_settler_becomes_a_city_that_claims_reveals_and_earns():
    scene = alone(resources=RICH_LAND).settler(0, 5, 5)
    assert scene.turn(0, FOUND) == {"tiles_revealed": 160, "gdp": 250, "energy": 50, "material_and_water": 70}
    seen = scene.sees(0)
    assert seen["cities"][0].tolist() == [5, 5, 100, 1, 1, 1] and not seen["units"].any() and seen["money"] == 5
    assert seen["map"][3:8, 3:8, 0].all() and seen["map"][..., 0].sum() == 25


def test_a_city_claims_no_tile_that_has_an_owner():
    scene = Scene(resources=RICH_LAND).city(1, 5, 5).settler(0, 8, 5)
    scene.turn(0, FOUND)
    assert np.count_nonzero(scene.state.tiles["owner"] == 0) == 15
    assert (scene.player(0).gdp, scene.player(1).gdp) == (3, 5)


@pytest.mark.parametrize(("row", "max_cities"), [(0, 2), (1, 2), (2, 1)], ids=["claimed", "warrior", "no row"])
def test_founding_needs_a_settler_an_unclaimed_tile_and_a_free_row(row, max_cities):
    scene = alone(max_cities=max_cities).city(0, 5, 5).settler(0, 6, 5).warrior(0, 0, 0).settler(0, 0, 9)
    assert scene.turn(0, FOUND, row) == WASTED and scene.player(0).city_count == 1


@pytest.mark.parametrize(("project", "turns", "gdp", "impact"), [(ECO, 5, 12, 1), (DESTRUCTIVE, 3, 20, 5)])
def test_a_project_does_not_advance_in_the_turn_of_its_assignment(project, turns, gdp, impact):
    scene = alone(gamma=2).city(0, 5, 5)
    assert scene.turn(0, ASSIGN, 0, project) == {"projects_under_way": 100}
    assert scene.turns(turns - 1, 0) == WASTED
    assert scene.turn(0) == {"projects_under_way": -100, "projects_finished": 200, "gdp": 50 * gdp, **WASTED}
    assert scene.player(0).money == 2 * (turns + 1) + gdp
    for _ in range(2):
        info = scene.env.infos["player_0"]
        assert (info["gdp"], info["impact"], info["reward_terms"]["impact"]) == (2 + gdp, impact, -2 * impact)
        scene.turn(0)


def test_a_busy_city_takes_no_project_and_builds_each_only_once():
    scene = alone().city(0, 5, 5)
    scene.turn(0, ASSIGN, 0, DESTRUCTIVE)
    assert scene.turn(0, ASSIGN, 0, ECO) == WASTED
    scene.turns(2, 0)
    assert scene.turn(0, ASSIGN, 0, DESTRUCTIVE) == WASTED
    assert scene.turn(0, ASSIGN, 0, OTHER_DESTRUCTIVE) == {"projects_under_way": 100}


@pytest.mark.parametrize(("count", "boosts"), [(2, []), (3, [20]), (5, [12, 20, 20]), (8, [12] * 3 + [20] * 3)])
def test_half_the_other_projects_rounded_down_are_eco(count, boosts):
    assert Scene(max_projects=count).rules.projects["gdp"].tolist() == [0, 0, *boosts]


def test_a_destructive_project_destroys_a_random_resource_of_its_own_city():
    gone = set()
    for seed in range(20):
        scene = alone(resources=RICH_LAND).city(0, 5, 5).city(0, 8, 5)
        scene.env.set_state(scene.env.get_state(), seed=seed)
        scene.turn(0, ASSIGN, 0, DESTRUCTIVE)
        terms = scene.turns(3, 0)
        (place,) = (place for place in RICH_LAND if scene.tile(*place).resource == Resource.NONE)
        lost = {"energy": -50} if RICH_LAND[place] == Resource.ENERGY else {"material_and_water": -35}
        assert terms == {"projects_under_way": -100, "projects_finished": 200, "gdp": 950, **lost, **WASTED}
        assert scene.env.infos["player_0"]["resources_destroyed"] == 1
        gone.add(place)
    assert gone == set(RICH_LAND) - {(8, 5)}


@pytest.mark.parametrize(("project", "turns", "kind"), [(WARRIOR_PROJECT, 3, 0), (SETTLER_PROJECT, 5, 1)])
def test_a_unit_project_can_be_repeated_and_does_not_count_as_finished(project, turns, kind):
    scene = alone().city(0, 5, 5)
    for row in range(2):
        scene.turn(0, ASSIGN, 0, project)
        assert scene.turns(turns, 0) == {"projects_under_way": -100, **WASTED}
        assert scene.sees(0)["units"][row].tolist() == [4 + row, 4, 100, kind]


def test_a_unit_project_waits_for_a_free_tile():
    scene = alone().city(0, 0, 0).warrior(0, 1, 0).warrior(0, 0, 1).warrior(0, 1, 1)
    scene.turn(0, ASSIGN, 0, WARRIOR_PROJECT)
    assert scene.turns(6, 0) == WASTED
    assert scene.turn(0, MOVE, 1, DOWN)["projects_under_way"] == -100
    assert scene.sees(0)["units"][3].tolist() == [0, 1, 100, 0]


def test_a_unit_project_waits_for_a_free_row_and_the_new_unit_takes_the_first():
    scene = alone(max_units_per_agent=2).city(0, 5, 5).settler(0, 0, 0).warrior(0, 9, 0)
    scene.turn(0, ASSIGN, 0, WARRIOR_PROJECT)
    assert scene.turns(6, 0) == WASTED
    scene.turn(0, FOUND, 0)
    assert scene.sees(0)["units"].tolist() == [[4, 4, 100, 0], [9, 0, 100, 0]]


@pytest.mark.parametrize(("kind", "price", "unit"), [(BUY_WARRIOR, 40, 0), (BUY_SETTLER, 60, 1)])
def test_a_unit_is_bought_with_the_money_of_earlier_turns(kind, price, unit):
    scene = alone().city(0, 5, 5).warrior(1, 4, 4)
    scene.turns(price // 2 - 1, 0)
    assert scene.turn(0, kind) == WASTED and scene.player(0).money == price
    assert scene.turn(0, kind) == {} and scene.player(0).money == 2
    assert scene.sees(0)["units"][0].tolist() == [5, 4, 100, unit]


@pytest.mark.parametrize(("corner", "rows"), [(0, 9), (5, 3)], ids=["no tile", "no row"])
def test_buying_without_room_is_illegal_and_free(corner, rows):
    scene = alone(max_units_per_agent=rows).city(0, corner, corner).warrior(0, 1, 0).warrior(0, 0, 1).warrior(0, 1, 1)
    scene.turns(20, 0)
    assert scene.turn(0, BUY_WARRIOR) == WASTED and scene.player(0).money == 42


def test_a_city_passes_whole_and_idle_and_the_impact_stays():
    scene = siege().warrior(0, 0, 0)
    scene.turn(0, ASSIGN, 0, ECO)
    scene.turns(5, 0)
    scene.turn(0, ASSIGN, 0, SETTLER_PROJECT)
    worth = {"gdp": 850, "energy": 50, "material_and_water": 70}
    assert scene.turns(3, 1, ATTACK, 0, LEFT) == {"cities_taken": 500, "tiles_revealed": 160, **worth}
    lost = {name: -value for name, value in worth.items()}
    assert scene.terms(0) == {"cities_lost": -500, "projects_under_way": -100, **lost, **WASTED}
    assert scene.sees(1)["cities"][0].tolist() == [5, 5, 100, 1, 1, 1] and not scene.sees(0)["cities"].any()
    assert scene.state.cities[1, 0].project == NONE and np.count_nonzero(scene.state.tiles["owner"] == 1) == 25
    assert [(player.gdp, player.impact) for player in scene.state.players] == [(0, 1), (17, 0)]
    assert scene.turn(1, ASSIGN, 0, ECO) == WASTED


def test_a_city_is_razed_if_its_taker_has_no_free_row():
    scene = siege(max_cities=1).warrior(0, 0, 0).city(1, 11, 11)
    assert scene.turns(3, 1, ATTACK, 0, LEFT) == {"cities_taken": 500}
    assert (scene.state.tiles["owner"][:9, :9] == NOBODY).all() and scene.tile(5, 5).piece == Piece.NONE
    assert scene.terms(0)["cities_lost"] == -500 and scene.player(1).gdp == 2


def test_the_game_goes_on_without_an_eliminated_player():
    scene = siege(num_agents=3).warrior(2, 11, 11)
    scene.turns(3, 1, ATTACK, 0, LEFT)
    env = scene.env
    assert env.agent_selection == "player_0" and env.terminations == {
        "player_0": True,
        "player_1": False,
        "player_2": False,
    }
    assert env.last()[1] == pytest.approx(-500 - 250 - 120 - 0.5)
    order = []
    for action in (None, *[env.empty_action()] * 3):
        env.step(action)
        order.append(env.agent_selection)
    assert order == ["player_2", "player_1", "player_2", "player_1"] and env.outcome() is None


def test_the_last_player_left_wins():
    scene = siege()
    scene.turns(3, 1, ATTACK, 0, LEFT)
    assert all(scene.env.terminations.values()) and not any(scene.env.truncations.values())
    assert [scene.env.outcome(seat).result for seat in (0, "player_1")] == ["loss", "win"]


def test_a_revealed_tile_stays_revealed_and_shows_the_present():
    scene = Scene().warrior(0, 5, 5).warrior(1, 7, 5)
    scene.turns(3, 0, MOVE, 0, LEFT)
    assert not scene.sees(0)["map"][..., 6].any()
    scene.turn(1, MOVE, 0, LEFT)
    assert np.argwhere(scene.sees(0)["map"][..., 6]).tolist() == [[5, 6]]


def test_the_entropy_is_of_the_turns_for_which_each_tile_has_been_revealed():
    scene, paid = alone().warrior(0, 5, 5), []
    for action in ((NO_OP,), (MOVE, 0, UP)):
        scene.turn(0, *action)
        paid.append(scene.env.infos["player_0"]["reward_terms"]["entropy"])
    second = -(9 * 2 / 21 * math.log(2 / 21) + 3 / 21 * math.log(1 / 21))
    assert paid == pytest.approx([0.4 * math.log(9), 0.4 * (second - math.log(9))])


@pytest.mark.parametrize("weight", TERMS)
def test_each_weight_scales_its_own_term_alone(weight):
    scene = siege(**dict.fromkeys(TERMS, 0) | {weight: 3}).warrior(0, 0, 0).warrior(0, 7, 5)
    paid = set()
    for action in [(0, ASSIGN, 0, DESTRUCTIVE), *[(1, ATTACK, 0, RIGHT)] * 3, *[(1, ATTACK, 0, LEFT)] * 3]:
        scene.turn(*action)
        paid |= {name for info in scene.env.infos.values() for name, value in info["reward_terms"].items() if value}
    assert paid == {TERMS[weight]}
