"""The rules of generals.io, a ruling at a time. An even clock before the step means that nothing grows in it."""

import numpy as np
import pytest
from scipy.ndimage import label
from site_support import DOWN, LEFT, PASS, RIGHT, UP, Position, move

import gym_generals
from gym_generals.core.cells import CITY, STRUCTURE
from gym_generals.core.custom_map import Terrain

HOMES = " / *a1 # *b1"


@pytest.mark.parametrize(
    ("before", "split", "after"),
    [
        ("a5 . .", 0, "a1 a4 ."),
        ("a5 a2 .", 1, "a3 a4 ."),
        ("a5 b4 .", 0, "a1 b0 ."),
        ("a5 b3 .", 0, "a1 a1 ."),
        ("a5 +40 .", 0, "a1 +36 ."),
        ("a5 +-1 .", 0, "a1 +a5 ."),
    ],
)
def test_a_move_adds_or_fights(before, split, after):
    assert Position(before + HOMES).step(move(0, 0, RIGHT, split)) == after + HOMES


@pytest.mark.parametrize("action", [move(0, 0, RIGHT), move(0, 1, DOWN), move(0, 1, UP), move(0, 2, LEFT)])
def test_an_illegal_move_is_a_pass_and_is_reported(action):
    game = Position("a1 a5 b5" + HOMES)
    assert game.step(action) == "a1 a5 b5" + HOMES
    assert [info["illegal_move"] for info in game.infos.values()] == [True, False]


@pytest.mark.parametrize(("clock", "after"), [(0, "a1 a0 b1"), (1, "a1 b0 b1")])
def test_among_equals_the_seats_take_turns_to_go_first(clock, after):
    assert Position("a4 . b4" + HOMES, clock).step(move(0, 0, RIGHT), move(0, 2, LEFT)).startswith(after)


def test_a_move_onto_a_friendly_cell_goes_before_an_attack_on_it():
    assert Position("a6 b5 b2" + HOMES).step(move(0, 0, RIGHT), move(0, 2, LEFT)) == "a1 b1 b1" + HOMES
    assert Position("a7 b5 b2" + HOMES).step(move(0, 0, RIGHT), move(0, 2, LEFT)) == "a1 b0 b1" + HOMES
    assert Position("a7 b5 b2" + HOMES, version=14).step(move(0, 0, RIGHT), move(0, 2, LEFT)) == "a1 a0 b1" + HOMES


def test_the_larger_army_goes_first_whatever_it_sends():
    assert Position("a4 . b6" + HOMES).step(move(0, 0, RIGHT), move(0, 2, LEFT, 1)) == "a1 b0 b3" + HOMES


def test_a_move_onto_a_general_goes_last():
    game = Position("*a9 . . / a9 *b1 b3")
    assert game.step(move(1, 0, RIGHT), move(1, 2, UP)) == "*a9 . a1 / a1 +a7 a1"


def test_a_fleeing_army_waits_for_the_one_that_chases_it():
    assert Position("a4 b9 ." + HOMES).step(move(0, 0, RIGHT), move(0, 1, RIGHT)) == "a1 b1 b5" + HOMES
    assert Position("a9 b4 b1" + HOMES).step(move(0, 0, RIGHT), move(0, 1, RIGHT)) == "a1 a4 b1" + HOMES


def test_head_on_moves_do_not_wait():
    assert Position("a4 b9 ." + HOMES).step(move(0, 0, RIGHT), move(0, 1, LEFT)) == "b4 b1 ." + HOMES


def test_a_ring_of_waiting_moves_begins_with_the_first():
    game = Position("a9 b3 *a1 *b1 / d5 c4 *c1 *d1")
    # a takes b's source, so b's move is dropped and c no longer waits; c weakens d, who then attacks a's source.
    after = game.step(move(0, 0, RIGHT), move(0, 1, DOWN), move(1, 1, LEFT), move(1, 0, UP))
    assert after == "a0 a5 *a1 *b1 / d1 c1 *c1 *d1"


def test_a_captor_gets_the_land_halved_and_the_others_play_on():
    game = Position("*a1 a9 *b3 b5 +b4 b0 *c1")
    assert game.step(move(0, 1, RIGHT), move(0, 3, LEFT, 1)) == "*a1 a1 +a3 a2 +a2 a0 *c1"
    assert (game.rewards, game.terminated) == ({0: 0, 1: -1, 2: 0}, {0: False, 1: True, 2: False})
    assert game.env.agents == ["player_0", "player_2"] and game.infos[1]["eliminated"]
    game.step()
    assert game.rewards == {0: 0, 2: 0} and not game.env.batch.rewards.any()


def test_the_last_turn_is_played_in_full():
    game = Position("*a1 a9 *b3", clock=49)
    assert game.step(move(0, 1, RIGHT)) == "*a3 a2 +a7"
    assert game.rewards == {0: 1, 1: -1} and not game.env.agents


@pytest.mark.parametrize(("version", "after"), [(16, "*b4 a1 b1 *a7 b3"), (15, "*a2 a4 a1 +a7 a5")])
def test_from_version_16_two_captures_at_once_are_a_trade(version, after):
    game = Position("*a2 b7 a11 *b3 a5", version=version)
    assert game.step(move(0, 2, RIGHT), move(0, 1, LEFT)) == after
    assert bool(game.env.agents) == (version == 16)


def test_in_a_trade_both_armies_leave_before_either_arrives():
    assert Position("b20 *a9 *b3").step(move(0, 1, RIGHT), move(0, 0, RIGHT)) == "a1 *b18 *a5"


def test_with_leapfrog_the_captors_general_moves():
    assert Position("*a1 a9 *b3 *c1", leapfrog=True).step(move(0, 1, RIGHT)) == "+a1 a1 *a5 *c1"


@pytest.mark.parametrize(
    ("clock", "version", "after"),
    [
        (0, 18, "*a1 +a1 a1 +39 +40 ~a2 ~a1 :a1 :a0 *b1"),
        (1, 18, "*a2 +a2 a1 +39 +40 ~a1 ~ :a1 :a0 *b2"),
        (1, 5, "*a2 +a2 a1 +40 +40 ~a1 ~ :a1 :a0 *b2"),
        (49, 18, "*a3 +a3 a2 +39 +40 ~a2 ~ :a1 : *b3"),
    ],
)
def test_growth(clock, version, after):
    assert Position("*a1 +a1 a1 +39 +40 ~a2 ~a1 :a1 :a0 *b1", clock, version=version).step() == after


def test_a_teammates_cell_passes_to_the_mover_but_a_general_does_not():
    game = Position("a1 b5 . / a4 *b1 . / *a1 # *c1", teams=[7, 7, 3])
    assert game.env.action_masks()["player_0"][0, 0].tolist() == [0, 0, 0, 1]
    assert game.step(move(0, 0, RIGHT)) == "a1 a5 . / a4 *b1 . / *a1 # *c1"
    assert game.step(move(1, 0, RIGHT)) == "a1 a5 . / a1 *b5 . / *a2 # *c2"


def test_a_dead_player_stays_for_the_teams_result():
    game = Position("*a1 c9 *c1 b20 *b1", teams=[0, 0, 1])
    game.step(PASS, PASS, move(0, 1, LEFT))
    assert game.rewards == {0: 0, 1: 0, 2: 0} and not game.observations[0]["action_mask"].any()
    game.step(PASS, move(0, 3, LEFT))
    assert game.rewards == {0: 1, 1: 1, 2: -1} and str(game.env.outcome(0)) == "win: the last team standing"


@pytest.mark.parametrize(("teams", "after"), [(None, "+27 2 *b27 *c27"), ([1, 2, 1], "+c27 c2 *b27 *c27")])
def test_surrendered_land_grows_for_50_turns_and_then_passes_on(teams, after):
    game = Position("*a1 a1 *b1 *c1", teams=teams)
    game.step("surrender")
    assert [game.step() for _ in range(50)][-2:] == ["*a27 a2 *b27 *c27", after]


def test_a_second_departure_does_nothing_after_a_capture():
    game = Position("*a1 b9 *b1 *c1", departures=[(0, 0), (0, 2)])
    assert [game.step(), game.step(PASS, move(0, 1, LEFT)), game.step()][1:] == ["+b8 b1 *b2 *c2"] * 2


def test_a_final_surrender_moves_no_land_and_two_are_a_draw():
    game = Position("*a1 a5 *b1")
    assert game.step(" Surrender") == "*a1 a5 *b1" and game.rewards == {0: -1, 1: 1}
    game = Position("*a1 a5 *b1")
    game.step("surrender", "surrender")
    assert game.rewards == {0: 0, 1: 0} and game.env.outcome(0).result == "draw"


def called(game, idle):
    """The rewards of a game that must end in exactly this idle turn."""
    game.state.map.last_moved = game.state.clock.steps + 2 - idle
    game.step()
    assert game.env.agents
    game.step()
    return list(game.rewards.values())


@pytest.mark.parametrize(
    ("cells", "rewards"), [("*a9 b1 *b1", [1, -1]), ("*a4 a1 *b5", [1, -1]), ("*a5 . *b5", [-1, 1])]
)
def test_the_2001st_idle_turn_goes_to_army_then_land_then_the_last_seat(cells, rewards):
    assert called(Position(cells, clock=2100, max_steps=None), idle=2001) == rewards


def test_speed_scales_the_limits_and_the_wait_after_a_surrender():
    assert called(Position("*a9 . *b1", clock=4100, max_steps=None, speed=2), idle=4001) == [1, -1]
    assert called(Position("*a9 . *b1", clock=24_999, max_steps=None, speed=0.5), idle=2) == [1, -1]
    game = Position("*a1 *b1 *c1", speed=0.5)
    game.step("surrender")
    assert [game.step()[0] for _ in range(25)] == ["*"] * 24 + ["+"]


def test_lights_are_in_everyones_sight_and_swamps_are_known():
    grid = {"terrain": [[4, 1, 6, 3, 3, 1, 4]], "army": [[0, 0, 2, 40, 41, 0, 0]], "generals": [0, 6], "lights": [3, 6]}
    env = gym_generals.site_env(grid=grid)
    first, second = (each["observation"] for each in env.reset(seed=0)[0].values())
    assert first["terrain"].tolist() == [[4, 1, 6, 3, 5, 0, 4]]
    assert first["army"].tolist() == [[1, 0, 0, 40, 0, 0, 1]]
    assert second["terrain"].tolist() == [[0, 0, 6, 3, 5, 1, 4]]


def test_what_was_stored_before_the_revision_keeps_its_rules():
    old = Position("*a5 . ~ . *b5", clock=2100, max_steps=None, revision=0)
    new = Position("*a5 . ~ . *b5", max_steps=None)
    new.env.set_state(old.env.get_state())
    assert called(new, idle=2000) == [1, -1]
    assert new.observations[0]["observation"]["terrain"].tolist() == [[4, 1, 0, 0, 0]]

    stored_params = new.env.game.config.stored_params
    assert stored_params({"version": 15}) == {"version": 15, "revision": 0}
    assert stored_params(new.env.game.params())["revision"] == 1


def test_a_torus_joins_opposite_edges_for_moves_and_sight():
    game = Position("*a5 . . . . / . . *b1 . . / . . . . 7", torus=True)
    assert game.step(move(0, 0, LEFT)) == "*a1 . . . a4 / . . *b1 . . / . . . . 7"
    assert game.observations[0]["observation"]["army"][2, 4] == 7


def test_a_team_shares_its_sight_and_the_player_comes_first_in_the_observation():
    game = Position("*a1 +41 # +42 *c3 . # c2 *b5", teams=[0, 0, 1])
    game.step()
    seen = {key: each.tolist() for key, each in game.observations[1]["observation"].items()}
    assert seen == {
        "terrain": [[4, 3, 5, 5, 0, 0, 5, 1, 4]],
        "owner": [[3, 0, 0, 0, 0, 0, 0, 2, 1]],
        "army": [[1, 41, 0, 0, 0, 0, 0, 2, 5]],
        "land_counts": [1, 2, 1],
        "army_counts": [5, 5, 1],
        "dead": [0, 0, 0],
        "teammates": [1, 0, 1],
        "timestep": 1,
    }


def test_a_general_that_falls_out_of_sight_shows_as_an_obstacle():
    game = Position("*a1 . . *b1 c9 *c1")
    game.step(PASS, PASS, move(0, 4, LEFT))
    assert game.observations[0]["observation"]["terrain"][0, 3] == Terrain.OBSTACLE
    assert game.state.known[0, 3] & (STRUCTURE | CITY) == STRUCTURE | CITY


@pytest.mark.parametrize(
    ("players", "sides", "cities", "apart"), [(2, (17, 18), (9, 11), 15), (8, (21, 31), (21, 29), 10)]
)
def test_maps_are_like_the_sites(players, sides, cities, apart):
    envs, shapes = gym_generals.site_self_play_env(40, num_players=players), set()
    envs.reset(seed=0)
    for state in map(envs.batch.state, range(40)):
        terrain, army = (envs.game.cropped(state, each) for each in (state.terrain, state.army))
        generals = np.argwhere(terrain == Terrain.GENERAL)
        distances = np.abs(generals[:, None] - generals).sum(2)[np.triu_indices(players, 1)]
        regions, _ = label(np.isin(terrain, (Terrain.PLAIN, Terrain.GENERAL)))
        assert len(set(regions[tuple(generals.T)])) == 1 and distances.min() >= apart
        assert 0.168 <= (terrain == Terrain.MOUNTAIN).mean() <= 0.262
        assert cities[0] <= (terrain == Terrain.CITY).sum() <= cities[1]
        assert set(army[terrain == Terrain.CITY]) <= set(range(40, 51))
        shapes.add(terrain.shape)
    assert len(shapes) > 3 and sides[0] <= np.min([*shapes]) and np.max([*shapes]) <= sides[1]


def test_on_a_torus_the_generals_are_far_apart_both_ways_round():
    env = gym_generals.site_env(torus=True, sides=9)
    for seed in range(5):
        env.reset(seed=seed)
        apart = np.ptp(np.argwhere(env.board()["owner"] >= 0), axis=0)
        assert np.minimum(apart, 9 - apart).sum() >= 6
