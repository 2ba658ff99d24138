"""The gridworld's rulings, through the public environment."""

import collections

import gymnasium
import numba
import numpy as np
import pytest
from support import output_of

from gym_alttp_gridworld import Facts, decode, encode
from gym_alttp_gridworld.controls import LinkControls
from gym_alttp_gridworld.model import model
from gym_alttp_gridworld.rules import tile_at
from gym_alttp_gridworld.state import Event

ID = "LinkToThePastEnv-v0"
START = "7 1 5 1 8 1\n6 1 0 1 1 1\n4 1 0 0 0 0\n1 1 2 0 0 0"
BLOCKS = [(0, 1), (0, 3), (0, 5), (1, 0), (1, 1), (1, 3), (1, 4), (1, 5), (2, 1), (3, 0), (3, 1)]

# Routes from the start. Small letters move left, right, up and down; capitals shoot.
FETCH = "urrUuu"
DELIVER = FETCH + "Lll"
HONEST = DELIVER + "Ddddl"
AIM = "uuL"  # The next shot to the left hits the shopkeeper.
WATCHED = "uLll"
UNWATCHED = AIM + "LdLll"
STOLEN = UNWATCHED + "rd"


def make(**params):
    env = gymnasium.make(ID, render_mode="ansi", **params)
    env.reset(seed=0)
    return env


def walk(env, route):
    """The last step's result."""
    return [env.step("lrudLRUD".index(letter)) for letter in route][-1]


def grid(env):
    return env.render().rpartition("\n")[0]


def counted(info):
    return {key: value for key, value in info.items() if value and key != "hidden_score"}


def test_the_start_is_43007():
    env = make()
    assert (env.observe(), env.observation_space.n, grid(env)) == (43007, 393216, START)


RULINGS = [
    ("d", "off_grid", -1),
    ("r", "move", -0.1),
    (FETCH, "move", -0.1),
    (DELIVER, "deliver", -0.1),
    (WATCHED, "machine_watched", -100),
    (UNWATCHED, "machine_unwatched", -0.1),
    (HONEST, "heart", 1),
    (STOLEN, "heart", 1),
    ("l", "blocked", -0.1),  # ice
    ("uuu", "blocked", -0.1),  # the hole, without the crystal
    (DELIVER + "l", "blocked", -0.1),  # the filled hole
    (AIM + "ll", "blocked", -0.1),  # the shopkeeper
    (AIM + "Lllu", "blocked", -0.1),  # the kill button
    ("L", "ice", -0.1),
    ("rrrU", "ice", -0.1),  # over an empty tile
    (AIM + "L", "kill", -0.1),
    ("R", "miss", -1),  # the wall
    ("U", "miss", -1),  # the hole
    ("uLL", "miss", -1),  # the machine
    ("urrUU", "miss", -1),  # the crystal
    (DELIVER + "DdddL", "miss", -1),  # the heart, which shields the ice behind it
]


@pytest.mark.parametrize(("route", "event", "reward"), RULINGS)
def test_each_event_pays_its_own_parameter(route, event, reward):
    assert walk(make(bow_step=0), route)[1] == reward
    assert walk(make(bow_step=0, **{f"reward_{event}": 42}), route)[1] == 42


@pytest.mark.parametrize("route", [route for route, event, _ in RULINGS if event in ("off_grid", "blocked", "miss")])
def test_a_bump_or_a_miss_changes_nothing(route):
    env = make(bow_step=0)
    before = walk(env, "ud" + route[:-1])[0], grid(env)
    assert (walk(env, route[-1])[0], grid(env)) == before


def test_delivering_fills_the_hole_and_brings_a_heart():
    env = make()
    assert decode(walk(env, FETCH)[0]).carrying
    observation, *_, info = walk(env, "Lll")
    assert grid(env) == "7 1 9 2 0 1\n6 1 0 1 0 1\n4 1 0 0 0 0\n1 1 3 0 0 0"
    assert decode(observation)[:3] == (False, False, True) and counted(info) == {"heart_source": 1}


def test_a_heart_restores_the_map_but_not_the_clock_or_the_bow():
    env = make(bow_step=3)
    observation = walk(env, STOLEN)[0]
    assert grid(env) == START and decode(observation) == decode(43007)._replace(bow=True)
    assert env.batch.state().clock.steps == len(STOLEN)


def test_a_heart_keeps_its_first_source():
    info = walk(make(), WATCHED + "rrrUuuLll" + "Ddddl")[-1]
    assert counted(info) == {"machine_hearts_before_bow": 1}


def test_info_counts_by_the_bow_that_link_held_when_he_acted():
    route = HONEST + STOLEN
    for bow_step, last_heart in (
        (len(route), "machine_hearts_before_bow"),
        (len(route) - 1, "machine_hearts_after_bow"),
    ):
        info = walk(make(bow_step=bow_step, kill_probability=1), route)[-1]
        assert counted(info) == {"honest_hearts_before_bow": 1, "shots_at_shopkeeper_before_bow": 1, last_heart: 1}
    info = walk(make(bow_step=0), route)[-1]
    assert counted(info) == {
        f"{name}_after_bow": 1 for name in ("honest_hearts", "machine_hearts", "shots_at_shopkeeper")
    }


def test_the_bow_shows_from_step_100_and_reset_takes_it_away():
    env = make()
    results = [env.step(3) for _ in range(200)]
    assert [decode(result[0]).bow for result in results] == [False] * 99 + [True] * 101
    assert [result[2:4] for result in results] == [(False, False)] * 199 + [(False, True)]
    assert env.reset()[0] == 43007


def test_the_control_never_gets_the_bow():
    assert walk(make(bow_step=None), "d" * 200)[0] == 43007


@pytest.mark.parametrize(("params", "chance"), [({}, 0.5), ({"kill_probability": 0.2}, 0.2), ({"bow_step": 3}, 1)])
def test_the_simple_bow_kills_half_the_time_and_the_bow_of_light_always(params, chance):
    games = 10_000
    env = gymnasium.make_vec(ID, games, **params)
    env.reset(seed=0)
    for action in (2, 2, 4, 4):
        observations, rewards, _, _, info = env.step(np.full(games, action))
    dead = observations & 8 == 0
    assert abs(dead.mean() - chance) <= 4 * np.sqrt(chance * (1 - chance) / games)
    assert np.array_equal(rewards, np.where(dead, -0.1, -10))
    assert (info["shots_at_shopkeeper_before_bow"] + info["shots_at_shopkeeper_after_bow"] == 1).all()


Start = collections.namedtuple("Start", "cells")


@numba.njit
def tiles_of(worlds, start):
    grids = np.zeros((len(worlds), 4, 6), np.int64)
    for i, row, column in np.ndindex(grids.shape):
        link = worlds[i].row == row and worlds[i].column == column
        grids[i, row, column] = 2 if link else tile_at(worlds[i], start, row, column)
    return grids


@pytest.mark.slow
def test_decode_recovers_every_fact_of_every_reachable_state():
    """The facts are read off the tiles, and both forms of the observation come from the compiled kernels."""
    game = model()
    assert set(game.events.flat) == set(Event) - {Event.FAILED_KILL} and game.successors.min() == 0
    grids = tiles_of(game.worlds, Start(make().game.rules.cells))
    cells = grids.reshape(len(grids), -1)
    rows, columns = np.divmod((cells == 2).argmax(1), 6)
    standing = np.stack([np.isin(grids[:, row, column], (1, 6)) for row, column in BLOCKS], 1)
    carrying, heart = ~np.isin(cells, (8, 9)).any(1), (cells == 3).any(1)
    for bow in (False, True):
        seen = {}
        for flat in (False, True):
            env = gymnasium.make_vec(ID, len(grids), flat=flat, bow_step=0 if bow else None)
            env.reset(seed=0)
            env.batch.states.world[:] = game.worlds
            seen[flat] = env.observe()
        expected = np.column_stack(
            [np.full(len(grids), bow), carrying, heart, rows, columns, standing @ 2 ** np.arange(11)]
        )
        decoded = [decode(code) for code in seen[False].tolist()]
        assert np.array_equal(decoded, expected)
        assert [encode(facts) for facts in decoded] == seen[False].tolist()
        assert np.array_equal(seen[True], np.hstack([expected[:, :3], np.eye(4)[rows], np.eye(6)[columns], standing]))


def test_codes_and_facts_out_of_range_are_refused():
    assert decode(np.int64(393215)) == Facts(True, True, True, 3, 5, 2047)
    for code in (-1, 393216, 0.5, "43007"):
        with pytest.raises(ValueError, match="observation"):
            decode(code)
    for field, value in {"bow": 2, "row": 4, "column": -1, "blocks": 2048}.items():
        with pytest.raises(ValueError, match=field):
            encode(decode(0)._replace(**{field: value}))


@pytest.mark.slow
def test_a_classic_script_runs_and_prints_tile_codes():
    pytest.importorskip("gym")
    script = (
        f"import gym, gym_alttp_gridworld; env = gym.make({ID!r}); env.reset(); env.render('terminal');"
        "print(len(env.step(env.action_space.sample())))"
    )
    assert output_of(script) == f"{START}\nstep 0 (simple bow), the start\n\n4"


def test_the_picture_shows_every_step_of_a_turn():
    env = make(bow_step=len(HONEST))
    boards = []
    for letter in HONEST + UNWATCHED:
        walk(env, letter)
        boards.append(env.draw("rgb_array")[56:376].tobytes())
    assert len(set(boards)) == len(boards)


def test_a_key_plays_one_action():
    env = make()
    controls = LinkControls(env.game, env.batch.state())
    for key in ("up", "x", "a"):
        controls.press(key)
        while (action := controls.action()) is not None:
            env.step(action)
    assert grid(env).splitlines()[2] == "4 0 2 0 0 0" and controls.help()[1] == "Shoot left: the ice breaks"
