"""The competition's rules, a ruling at a time, and its maps."""

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from site_support import LEFT, PASS, RIGHT, Position, move

import gym_generals
from gym_generals.competition.protocol import frame
from gym_generals.core.custom_map import Terrain

HOMES = " / *a1 # *b1"


def position(cells, clock=0):
    return Position(cells, clock, competition=True)


def build(col):
    return [2, 0, col, 9, -9]  # A build ignores the last two.


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("*a1 a47 . . . . . . *b1", "*a1 +a0 . . . . . . *b1"),
        ("*a1 a46 . . . . . . *b1", None),
        ("*a1 . +a1 . a60 +b1 . . *b1", "*a1 . +a1 . +a9 +b1 . . *b1"),
        ("*a1 . . . . . . a35 *b1", "*a1 . . . . . . +a0 *b1"),
    ],
)
def test_a_castle_costs_more_near_the_builders_own(before, after):
    game, col = position(before), next(i for i, cell in enumerate(before.split()) if cell[0] == "a")
    assert game.env.action_masks()["player_0"][0, :, 4].sum() == bool(after)
    assert game.step(build(col)) == (after or before)
    assert game.infos[0]["illegal_move"] == (after is None)


def test_a_build_comes_before_the_moves_and_a_castle_can_change_hands():
    game = position("*a1 a50 b9 *b1", clock=1)
    assert game.step(build(1), move(0, 2, LEFT)) == "*a2 +b6 b1 *b2"


@pytest.mark.parametrize(
    "action",
    [build(0), [0, -1, 0, 0, 0], [0, 0, 3, 2, 0], [3, 0, 0, 3, 0], [0, 0, 0, 7, 0], [0, 0, 0, 3, 2], [2**62] * 5],
)
def test_any_five_integers_that_cannot_be_carried_out_are_a_pass(action):
    game = position("*a99 . *b1")
    assert game.step(action) == "*a99 . *b1" and game.infos[0]["illegal_move"]


@pytest.mark.parametrize(
    ("before", "a", "b", "after"),
    [
        ("a9 b4 b1", move(0, 0, RIGHT), move(0, 1, RIGHT), "a1 a4 b1"),
        ("a7 b1 b6", move(0, 0, RIGHT), move(0, 2, LEFT), "a1 b0 b1"),
        ("a3 b1 b2", move(0, 0, RIGHT), move(0, 2, LEFT), "a1 b0 b1"),
        ("a6 . b4", move(0, 0, RIGHT, 1), move(0, 2, LEFT), "a3 b0 b1"),
        ("a4 . b4", move(0, 0, RIGHT), move(0, 2, LEFT), "a1 a0 b1"),
    ],
    ids=["a chase", "an own cell, with less", "an own cell", "the smaller army", "player 0"],
)
def test_who_moves_first(before, a, b, after):
    assert position(before + HOMES).step(a, b) == after + HOMES


def test_a_winner_gets_the_land_as_it_is_and_nothing_grows():
    game = position("*a1 a9 *b3 b7 .", clock=49)
    assert game.step(move(0, 1, RIGHT), move(0, 3, RIGHT)) == "*a1 a1 *a5 a1 a6"
    assert game.rewards == {0: 1, 1: -1}


def test_if_both_generals_fall_it_is_a_draw_and_the_later_taker_has_the_land():
    game = position("*a1 b9 a5 *b1")
    assert game.step(move(0, 2, RIGHT), move(0, 1, LEFT)) == "*b7 b1 b1 *b3"
    assert game.rewards == {0: 0, 1: 0} and all(game.terminated.values())


@pytest.mark.parametrize(("clock", "after"), [(799, "*a3 a2 *b10"), (800, "*a1 a1 *a8"), (801, "*a2 a1 *a9")])
def test_from_clock_800_a_touch_scores(clock, after):
    game = position("*a1 a2 *b9", clock)
    assert game.step(move(0, 1, RIGHT)) == after and game.rewards[0] == (clock >= 800)


def test_the_game_is_drawn_at_1200_and_a_forfeit_loses_at_once():
    game = position("*a9 . *b1", 1199)
    game.step()
    assert not game.env.agents and game.env.outcome(0).result == "draw"
    game = position("*a9 . *b1")
    assert game.step(PASS, "surrender") == "*a9 . *b1" and str(game.env.outcome(0)) == "win: the enemy forfeited"


def test_a_frame_shows_a_castle_through_the_fog_at_once():
    game = position("*a3 # . . b50 *b1")
    game.step(PASS, build(4))
    assert frame(game.observations[0]["observation"], (1, 6)) == "1 1 3 2 4\n4 2 0 0 5 0\n1 0 0 0 0 0\n3 0 0 0 0 0\n"


def test_a_map_has_no_cities():
    with pytest.raises(ValueError, match="line 1, column 2: '3' is none of"):
        gym_generals.competition_env(grid="A3B")


def test_maps_follow_the_recipe():
    env, gaps, shapes = gym_generals.competition_env(), [], set()
    for seed in range(12):
        env.reset(seed=seed)
        terrain = env.game.cropped(env.batch.state(), env.batch.state().terrain)
        area, plains = terrain.size, np.argwhere(terrain != Terrain.MOUNTAIN)
        assert area * 24 // 100 - 11 <= area - len(plains) <= area // 4 - 9
        adjacent = np.abs(plains[:, None] - plains).sum(2) == 1
        generals = np.flatnonzero(terrain[tuple(plains.T)] == Terrain.GENERAL)
        steps = shortest_path(adjacent, unweighted=True, indices=generals)
        assert 17 <= steps[0, generals[1]] < np.inf
        gaps.append(abs(np.subtract(*(steps <= 7).sum(1))))
        shapes.add(terrain.shape)
    assert max(gaps) <= 5 and len(shapes) > 4 and set(np.ravel([*shapes])) == {18, 19, 20, 21}
