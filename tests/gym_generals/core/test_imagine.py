"""The worlds of a fair fork: they hold all that the seat has seen, nothing else of the truth, and may be the truth."""

import re

import numpy as np
import pytest
from generals_support import DOWN, LEFT, PASS, RIGHT, UP, Table, move

import playfield
from gym_generals import competition_env, parallel_env, site_env
from gym_generals.core.cells import CITY, ENEMY, EXPLORED, GENERAL, STRUCTURE, move_of
from gym_generals.core.custom_map import CustomMap, Terrain
from playfield.testing.cases import assert_same

DUEL, SITE, COMPETITION = "gym-generals-v0", "GeneralsIO-v0", "GeneralsCompetition-v0"
ODD_MAP = CustomMap(
    terrain=[[4, 1, 1, 6, 1, 1], [1, 2, 7, 1, 3, 1], [1, 1, 1, 1, 7, 1], [1, 3, 1, 6, 1, 4]],
    army=[[0, 0, 0, 0, 2, 0], [0, 0, 0, 0, 3, 0], [0, 1, 0, 0, 0, 0], [0, -1, 0, 0, 0, 0]],
    generals=[0, 23],
    lights=[15],
)
GAMES = {
    "duel": (DUEL, {}),
    "teams": (SITE, {"teams": (1, 2, 1, 2, 3), "sides": (9, 12), "departures": [(4, 60), (4, 110)]}),
    "sixteen on a torus": (SITE, {"num_players": 16, "sides": 12, "torus": True, "leapfrog": True}),
    "custom map": (SITE, {"grid": ODD_MAP, "pad_to": (5, 7)}),
    "competition": (COMPETITION, {}),
}


def positions(env_id, params, seed, every):
    """A game between Hunters, at its start, every so many steps, and at its end."""
    env = playfield.make(env_id, opponents="hunter", max_steps=400, **params)
    hunter = playfield.agent_for(env, "hunter", seed)
    observation, info = env.reset(seed=seed)
    yield env
    while not env.outcome():
        observation, *_, info = env.step(hunter(observation, info))
        if env.outcome() or env.batch.state().clock.steps % every == 0:
            yield env


def watchers_of(owner, rules):
    """By team and cell, how many of the team's cells are among the nine around it."""
    owned = np.equal.outer(np.arange(len(rules.teams)), np.append(rules.teams.astype(int), -1)[owner]).astype(int)
    for sides in (rules.neighbours[:, :2], rules.neighbours[:, 2:]):
        owned = owned + owned[:, sides].sum(2)
        owned[:, -1] = 0
    return owned


@pytest.mark.parametrize("game", GAMES)
def test_every_world_is_sound_and_agrees_with_all_that_the_seat_has_seen(game):
    other = playfield.make(GAMES[game][0], opponents="hunter", max_steps=400, **GAMES[game][1])
    for env in (env for seed in range(3) for env in positions(*GAMES[game], seed, every=37)):
        true, rules, futures = env.batch.state(), env.game.rules, env.fork(48, seed=0)
        worlds, known, expected = futures.batch.states, true.known[0], futures.get_state()
        explored, lights = known & EXPLORED > 0, true.watchers - watchers_of(true.owner, rules)
        assert (worlds.terrain[:, explored] == true.terrain[explored]).all()
        assert (np.isin(worlds.terrain, [2, 3]) == np.isin(true.terrain, [2, 3])).all()
        assert (worlds.players[["land", "army", "dead"]] == true.players[["land", "army", "dead"]]).all()
        assert ((worlds.terrain == Terrain.GENERAL).sum(1) == (true.terrain == Terrain.GENERAL).sum()).all()
        if game not in ("teams", "custom map"):  # There land can be given up.
            assert (worlds.owner[:, known & ENEMY > 0] > 0).all()
        for i, world in enumerate(expected):
            assert (worlds.watchers[i] == lights + watchers_of(worlds.owner[i], rules)).all()
            other.set_state(world)  # refuses one that is not sound
            assert_same(other.observe(), env.observe())
        assert other.fork(48, seed=0).get_state() == expected


@pytest.mark.parametrize("make", [parallel_env, site_env, competition_env])
def test_games_that_differ_only_under_the_fog_have_the_same_forks(make):
    """The enemy begins elsewhere and moves another way at another time, and a mountain and a city change places."""
    games, forks = [("A..#....\n.....4..\n.......B", 23, UP, 2), ("A..2....\n.....#B.\n........", 14, DOWN, 3)], []
    for seed, (grid, general, direction, moment) in enumerate(games):
        env = make()
        env.reset(seed=seed, options={"grid": re.sub(r"\d", "#", grid) if make is competition_env else grid})
        (me, enemy), (line, col) = env.agents, divmod(general, 8)
        march = env.game.action_of(move_of(line * env.game.shape[1] + col, direction, 0))
        for tick in range(4):
            env.step(env.empty_action() | ({enemy: march} if tick == moment else {}))
        assert env.batch.state().players["land"].tolist() == [1, 2]
        forks.append(env.fork(8, seed=5, agent=me).get_state())
    assert forks[0] == forks[1]


@pytest.mark.parametrize(
    ("env_id", "params"),
    [
        (DUEL, {"grid_factory": {"grid_dims": (3, 6), "city_density": 0.06}}),
        (SITE, {"grid": "A...#B\n.#..C."}),
        (COMPETITION, {"grid": "A...#.\n.#...B"}),
    ],
)
def test_the_true_board_is_among_those_drawn(env_id, params):
    env = playfield.make(env_id, opponents="hunter", **params)
    for seed in range(4):
        env.reset(seed=seed)
        for _ in range(26):
            env.step(env.empty_action())
        true, worlds = env.batch.state(), env.fork(20_000, seed=0).batch.states
        armies = (worlds.army == true.army) | (true.owner < 0)  # A neutral city's is one of ten, as tested below.
        assert 0 < ((worlds.terrain == true.terrain) & (worlds.owner == true.owner) & armies).all(1).mean() < 1


def test_a_drawn_duel_has_its_number_of_cities_and_its_generals_far_apart():
    for env in positions(DUEL, {}, 1, every=60):
        worlds = env.fork(512, seed=0).batch.states
        (rows, cols), cities = np.divmod(worlds.players["general"], 10), worlds.terrain == Terrain.CITY
        assert (np.ptp(rows, 1) + np.ptp(cols, 1) >= 6).all() and (cities.sum(1) == 5).all()
        if env.batch.state().clock.steps == 0:
            assert len(np.unique(worlds.players["general"][:, 1])) > 10
            assert set(worlds.army[cities].tolist()) == set(range(40, 50))


def test_fixed_general_positions_are_no_secret():
    env = playfield.make(DUEL, grid_factory={"general_positions": [(1, 1), (2, 8)]})
    env.reset(seed=0)
    assert (env.fork(256, seed=0).batch.states.players["general"] == [11, 28]).all()


def test_the_competitions_general_is_seventeen_steps_away():
    env = playfield.make(COMPETITION, opponents="hunter")
    env.reset(seed=0)
    state, neighbours = env.batch.state(), env.game.rules.neighbours
    near = np.arange(len(neighbours)) == state.players[0].general
    for _ in range(16):
        near |= near[neighbours].any(1) & (state.terrain != Terrain.MOUNTAIN)
    worlds = env.fork(512, seed=0).batch.states
    assert not near[worlds.players["general"][:, 1]].any() and not (worlds.terrain == Terrain.CITY).any()


def test_a_castle_that_was_built_in_the_fog_is_the_enemys():
    env, idle = competition_env(grid="A.....B"), np.array([1, 0, 0, 0, 0])
    env.reset(seed=0)
    for action in [idle] * 100 + [np.array([0, 0, 6, LEFT, 0]), np.array([2, 0, 5, 0, 0])]:
        env.step({"player_0": idle, "player_1": action})
    worlds = env.fork(64, seed=0, agent="player_0").batch.states
    assert env.batch.state().known[0, 5] == STRUCTURE | CITY | ENEMY
    assert (worlds.terrain[:, 5] == Terrain.CITY).all() and (worlds.owner[:, 5] == 1).all()


def test_the_growth_of_the_scoreboard_tells_of_a_hidden_city():
    table = Table("A...#.#.\n....#0.B", b={(1, 5): 1, (0, 5): 1, (1, 6): 1, (0, 7): 1})
    for _ in range(4):
        table.step()
    worlds = table.env.fork(64, seed=0, agent="A").batch.states
    assert (((worlds.terrain == Terrain.CITY) & (worlds.owner == 1)).sum(1) == 1).mean() > 0.6


@pytest.mark.parametrize("step", [LEFT, DOWN])
def test_the_enemy_remembers_the_general_only_if_it_has_seen_it(step):
    table = Table("A.....B\n.......", a={(0, 0): 20}, b={(0, 2): 3})
    table.step(PASS, move(0, 2, step))
    table.step(move(0, 0, RIGHT))
    worlds = table.env.fork(32, seed=0, agent="A").batch.states
    assert ((worlds.known[:, 1, 0] & GENERAL > 0) == (step == LEFT)).all()
