"""The faces of the site's game and the competition's: opponents, maps, masks, and what a player can know."""

import copy
import pickle

import numpy as np
import pytest
from site_support import PASS, RIGHT, Position, move
from support import assert_same

import gym_generals
import playfield
from gym_generals.core.custom_map import Terrain

SITE, COMPETITION = "GeneralsIO-v0", "GeneralsCompetition-v0"


def played(env, name, seed=0):
    observation, info = env.reset(seed=seed)
    agent, total = playfield.agent_for(env, name, seed), 0
    while env.outcome() is None:
        observation, reward, _, _, info = env.step(agent(observation, info))
        total += reward
        assert not info["illegal_move"]
    return total


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hunter", "champion"])
@pytest.mark.parametrize("env_id", [SITE, COMPETITION])
def test_the_strong_players_beat_expander_from_either_side(env_id, name):
    assert played(playfield.make(env_id, opponents="expander"), name) == 1
    assert played(playfield.make(env_id, opponents=name), "expander") == -1


@pytest.mark.slow
def test_the_callers_episode_ends_with_the_callers_team():
    env = playfield.make(SITE, grid="AB#C", opponents="hunter")
    env.reset(seed=0)
    assert env.step("surrender")[1:] == (-1, True, False, {"illegal_move": False, "eliminated": True})
    env = playfield.make(SITE, grid="AB.C", opponents=["hunter", "random"], teams=[0, 0, 1])
    env.reset(seed=0)
    assert env.step("surrender")[1:3] == (0, False)


def test_a_batch_mixes_sizes_and_pads_them_with_mountains_in_sight():
    envs = playfield.make_vec(SITE, 12, maps=["A.B", "a\n3\n.\nb"])
    observations, infos = envs.reset(seed=0)
    assert set(infos["map"]) == {0, 1}
    for game, terrain in enumerate(observations["observation"]["terrain"]):
        expected = [[4, 1, 0], [2] * 3, [2] * 3, [2] * 3], [[4, 2, 2], [3, 2, 2], [0, 2, 2], [0, 2, 2]]
        assert terrain.tolist() == expected[infos["map"][game]]
        assert envs.board(game)["army"].tolist() == ([[1, 0, 1]], [[1], [43], [0], [1]])[infos["map"][game]]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"num_players": 17}, "from 2 to 16"),
        ({"num_players": 3, "grid": "AB"}, "the grid is for 2 players"),
        ({"grid": "A.C"}, "has no general B"),
        ({"num_players": 4, "opponents": ["hunter"] * 2}, "a list of 3"),
        ({"teams": [1, 1]}, "not all the same"),
        ({"opponents": "huntr"}, "did you mean 'hunter'"),
        ({"opponents": "exec:true", "num_players": 3}, "is for two players"),
        ({"torus": True}, "one size"),
        ({"grid": "AB", "sides": 9}, "no effect"),
        ({"pad_to": (9, 30)}, "at least the largest map"),
    ],
)
def test_parameters_that_do_not_fit_are_refused(params, message):
    with pytest.raises(ValueError, match=message):
        playfield.make(SITE, **params)


class Runner(gym_generals.Agent):
    """Moves right, and remembers what it was shown."""

    def reset(self):
        self.turns = 0

    def act(self, observation):
        self.turns += 1
        assert observation["observation"]["timestep"] == self.turns - 1
        return move(*np.argwhere(observation["observation"]["owner"] == 1)[0], RIGHT)


def test_an_agent_of_the_users_own_is_an_opponent_in_batches_copies_and_replays(tmp_path):
    params = {"grid": "A#B.#C.", "opponents": Runner(), "max_steps": 4}
    envs = playfield.make_vec(SITE, 2, **params)
    envs.reset(seed=0)
    for _ in range(7):
        envs.step([PASS] * 2)
    for twin in (copy.deepcopy(envs), pickle.loads(pickle.dumps(envs))):
        twin.step([PASS] * 2)
        assert twin.board(1)["owner"].tolist() == [[0, -1, 1, 1, -1, 2, 2]]
    with playfield.record(playfield.make(SITE, **params), tmp_path / "game") as env:
        env.reset(seed=0)
        for _ in range(4):
            env.step(PASS)
    playfield.Replay.load(tmp_path / "game").verify()


@pytest.mark.parametrize(
    ("cells", "params"),
    [
        ("a1 b1 a0 *b2 / a2 *a1 # *c2", {"teams": [0, 0, 1]}),
        ("*a60 a47 +a99 # / a1 a70 b50 *b1", {"competition": True}),
    ],
)
def test_the_mask_allows_just_what_is_legal(cells, params):
    game = Position(cells, **params)
    saved, mask = game.env.get_state(), game.env.action_masks()["player_0"]
    assert_same(mask, game.env.observe()["player_0"]["action_mask"])
    for row, col, entry in np.ndindex(mask.shape):
        game.step([2, row, col, 0, 0] if entry == 4 else move(row, col, entry))
        assert mask[row, col, entry] != game.infos[0]["illegal_move"]
        game.env.set_state(saved)


@pytest.mark.slow
@pytest.mark.parametrize(("env_id", "grid"), [(SITE, "A.\n3B"), (COMPETITION, "A.#\n###\n..B")])
def test_a_flat_action_is_the_same_move_with_the_same_mask(env_id, grid):
    plain, flat = (playfield.make(env_id, grid=grid, flat=flat) for flat in (False, True))
    assert plain.reset(seed=0)[1] == flat.reset(seed=0)[1]
    for turn in range(130):
        numbers = np.flatnonzero(flat.action_masks())
        actions = plain.game.action_of(numbers)
        allowed = {(row, col, 4 if kind == 2 else way) for kind, row, col, way, _ in actions.tolist() if kind != 1}
        assert allowed == set(map(tuple, np.argwhere(plain.action_masks()).tolist()))
        choice = 0 if turn == 100 else -1
        assert plain.step(actions[choice])[1:] == flat.step(numbers[choice])[1:]
        assert_same(plain.board(), flat.board())
    assert (Terrain.CITY in flat.batch.state().terrain) and flat.board()["army"].sum() > 0


def test_what_a_player_knows_follows_from_that_players_observations_alone():
    """Two games that have looked alike to player 0 give the same memory and picture, whatever lies in the fog."""
    views = []
    for grid in ("A...#..B3..C", "A...5.C.#.B."):
        env = gym_generals.site_env(grid=grid)
        env.reset(seed=0)
        for turn in range(9):
            observations = env.step(env.empty_action() | {"player_0": move(0, 0, RIGHT) if turn == 8 else PASS})[0]
        state = env.batch.state()
        views.append([observations["player_0"], state.known[0], state.known_army[0], env.game.picture(state, 0)])
    assert_same(*views)


def test_sight_and_totals_are_kept_right_through_captures_and_departures():
    env = gym_generals.site_env(teams=[0, 1, 0, 1, 2], sides=(8, 10), departures=[(2, 70), (2, 120)])
    observations, _ = env.reset(seed=3)
    game, state, act = env.game, env.batch.state(), env.game.bot("hunter", 0)
    while env.agents:
        owner = np.pad(state.owner[:-1].reshape(game.shape), 1, constant_values=-1)
        around = np.lib.stride_tricks.sliding_window_view(owner, (3, 3))
        for agent in env.agents:
            seat, seen = env.possible_agents.index(agent), observations[agent]["observation"]
            team = [other for other in range(5) if game.teams[other] == game.teams[seat]]
            visible = np.isin(around, team).any((2, 3))[: state.map.height, : state.map.width]
            hidden = np.isin(seen["terrain"], (Terrain.FOG, Terrain.OBSTACLE))[: state.map.height, : state.map.width]
            assert (visible != hidden).all()
            assert (game.cropped(state, state.known_army[seat]) == env.board()["army"])[visible].all()
        env.set_state(env.get_state())  # checks the totals
        observations = env.step(act(None, state))[0]
    assert state.players["dead"].sum() >= 3


def test_a_person_clicks_moves_and_builds_on_the_unpadded_board():
    from gym_generals.view.controls import ArmyControls

    env = playfield.make(COMPETITION, grid="..A\nB..", pad_to=(5, 5))
    env.reset(seed=0)
    controls = ArmyControls(env.game, env.batch.state())
    left, top, size, _ = controls.marks()[0]
    controls.click(left - size / 2, top + size / 2, right=True)
    controls.press("b")
    assert [controls.action().tolist() for _ in range(3)] == [[0, 0, 2, 2, 0], [2, 0, 1, 0, 0], PASS]
