import gymnasium
import numpy as np
import pytest
from generals_support import PASS
from support import assert_same

from gym_generals import GridFactory, parallel_env, self_play_env
from gym_generals.core.custom_map import Terrain

CLEAN = ".3.#\n#..A\n.#.B"


def drawn(factory, count=40):
    env = self_play_env(count, grid_factory=factory)
    env.reset(seed=0)
    states = env.batch.states
    return states.terrain[:, :-1].reshape(count, *factory.grid_dims), states.players["general"], states.army


def joined(board, a, b):
    free, reached = np.isin(board, (Terrain.PLAIN, Terrain.GENERAL)), np.zeros(board.shape, bool)
    reached.flat[a] = True
    while not reached.flat[b]:
        padded = np.pad(reached, 1)
        grown = free & (reached | padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:])
        if grown.sum() == reached.sum():
            return False
        reached = grown
    return True


@pytest.mark.parametrize(
    ("factory", "mountains", "cities"),
    [
        (GridFactory(), 20, 5),
        (GridFactory((3, 3)), 2, 0),
        (GridFactory((3, 128), 0.5, 0.125), 192, 48),
        (GridFactory(mountain_density=0.93, city_density=0), 93, 0),
        (GridFactory(mountain_density=0.41, city_density=0.4, general_positions=[(9, 0), (0, 9)]), 41, 40),
    ],
)
def test_a_map_has_its_densities_and_plain_cells_join_the_generals(factory, mountains, cities):
    boards, generals, armies = drawn(factory)
    for board, (a, b), army in zip(boards, generals, armies, strict=True):
        assert ((board == Terrain.MOUNTAIN).sum(), (board == Terrain.CITY).sum()) == (mountains, cities)
        assert a != b and joined(board, a, b)
        assert set(army[:-1][board.ravel() == Terrain.CITY]) <= set(range(40, 50))
    assert len({board.tobytes() for board in boards}) > 20


def test_requested_positions_are_kept_in_their_order():
    _, generals, _ = drawn(GridFactory((4, 7), general_positions=[(3, 5), (0, 1)]))
    assert {tuple(pair) for pair in generals.tolist()} == {(26, 1)}


def test_random_generals_stand_apart_and_neither_seat_is_nearer_the_edge():
    rows, cols = np.divmod(drawn(GridFactory(), 4000)[1], 10)
    assert (np.ptp(rows, 1) + np.ptp(cols, 1)).min() == 6
    off_centre = (abs(rows - 4.5) + abs(cols - 4.5)).mean(0)
    assert abs(off_centre[0] - off_centre[1]) < 0.12


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"mountain_density": 1}, "leave 0 free cells"),
        ({"mountain_density": 0.6, "city_density": 0.6}, "leave 0 free cells"),
        ({"mountain_density": 0.8, "general_positions": [(0, 0), (9, 9)]}, "leave 15 free cells.* need 19"),
        ({"city_density": -0.1}, "city_density"),
        ({"mountain_density": float("nan")}, "mountain_density"),
        ({"general_positions": [(0, 0), (3, 10)]}, "on the 10x10 board"),
        ({"general_positions": [(0, 0), (-1, 2)]}, "general_positions"),
        ({"general_positions": [(2, 2), [2, 2]]}, "two different cells"),
        ({"general_positions": [(2, 2)]}, "a list of 2"),
        ({"grid_dims": (2, 10)}, "from 3 to 128"),
        ({"grid_dims": (10, 129)}, "from 3 to 128"),
    ],
)
def test_impossible_settings_are_refused_at_once(params, message):
    with pytest.raises(ValueError, match=message):
        GridFactory(**params)


@pytest.mark.parametrize(
    "text",
    [f"\n\n{CLEAN}\n\n", "  .3.#  \n\t#..A\n\n .#.B ", CLEAN.replace("\n", "\r\n"), CLEAN.lower(), f"\ufeff{CLEAN}"],
)
def test_text_as_people_type_it_reads_like_clean_text(text):
    env = parallel_env()
    assert_same(*(env.reset(seed=0, options={"grid": grid}) for grid in (text, CLEAN)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n  A..\n  .xB", "line 3, column 4: 'x'"),
        ("A. .B", "line 1, column 3: ' '"),
        ("A.\u0663B", "line 1, column 3"),
        ("A..\n.B", "line 2, column 3: this row has 2 cells"),
        ("A..\n.B..", "line 2, column 4: this row is longer"),
        ("A.B\n.a.", "line 2, column 2: a second general A"),
        ("A..", "no general B"),
        ("", "no general A"),
        ("AB" + "." * 127, "line 1, column 129: a map has at most 128"),
        ("A\nB" + "\n." * 127, "line 129, column 1: a map has at most 128"),
        (["A.B"], "the text of a map"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_text_is_refused_with_its_place_and_the_game_goes_on(text, message):
    env = gymnasium.make("gym-generals-v0")
    env.reset(seed=0)
    before = env.get_state()
    with pytest.raises(ValueError, match=message):
        env.reset(options={"grid": text})
    assert env.get_state() == before


def test_the_spaces_follow_a_map_for_its_episode():
    env = gymnasium.make("gym-generals-v0", npc="expander")
    for options, shape in [({"grid": CLEAN}, (3, 4)), (None, (10, 10)), ({"grid": "A.B"}, (1, 3))]:
        observation, _ = env.reset(options=options)
        assert observation["observation"]["army"].shape == shape == tuple(env.action_space["cell"].nvec)
        assert env.step(PASS)[0] in env.observation_space


def test_the_random_stream_goes_on_through_a_change_of_shape():
    def third_map():
        env = parallel_env()
        env.reset(seed=5), env.reset(options={"grid": CLEAN})
        return env.reset()

    assert_same(third_map(), third_map())


def test_a_batch_takes_a_map_of_its_shape_and_refuses_another():
    env = gymnasium.make_vec("gym-generals-v0", 2, grid_factory=GridFactory((3, 4)))
    assert env.reset(options={"grid": CLEAN})[0]["observation"]["owned_cells"][:, 1, 3].all()
    with pytest.raises(ValueError, match=r"shape \(1, 3\)"):
        env.reset(options={"grid": "A.B"})


def test_the_grid_parameter_is_the_map_of_every_episode():
    env = gymnasium.make_vec("gym-generals-v0", 2, grid=CLEAN, max_steps=1)
    first = env.reset(seed=0)[0]
    env.step(env.action_space.sample())
    assert_same(env.step(env.action_space.sample())[0], first)
