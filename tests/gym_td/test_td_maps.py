import json
from collections import Counter
from itertools import pairwise

import gymnasium
import numpy as np
import pytest

from gym_td.maps import plain_map


def roads_of(state):
    track = state.track[: state.game.track_count].tolist()
    roads = []
    for spot in state.starts[: state.game.road_count]:
        roads.append([track[spot][:2]])
        while spot:
            spot = track[spot][3]
            roads[-1].append(track[spot][:2])
    return roads


def assert_valid(roads, n):
    base = roads[0][-1]
    assert len({road[0] for road in roads}) == len(roads)
    for i, road in enumerate(roads):
        assert road[-1] == base and len(set(road)) == len(road) < 2 * n
        assert [cell for cell in road if {0, n - 1} & set(cell)] == [road[0], base]
        assert all(abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 for a, b in pairwise(road))
        assert abs(road[0][0] - base[0]) + abs(road[0][1] - base[1]) >= 3 * n // 4
        for earlier in roads[:i]:
            shared = len(set(road) & set(earlier))
            assert shared > 1 and road[-shared:] == earlier[-shared:]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "seeds"), [(5, 10_000), (6, 10_000), (10, 10_000), (20, 10_000), (30, 10_000), (128, 300)]
)
def test_every_seed_gives_a_valid_map(n, seeds):
    env, maps = gymnasium.make_vec("TD-def-v0", 100, map_size=n, flat=True), []
    for first in range(0, seeds, 100):
        env.reset(seed=first)
        maps += [roads_of(env.batch.state(i)) for i in range(100)]
    for roads in maps:
        assert_valid(roads, n)
    counts = Counter(map(len, maps))
    assert all(abs(counts[k] / seeds - 1 / 3) < 2 / seeds**0.5 for k in (1, 2, 3))
    if n >= 10:
        assert 1.15 <= np.median([len(road) for roads in maps for road in roads]) / n <= 1.35
        assert len({str(roads) for roads in maps}) > 0.8 * seeds


@pytest.mark.parametrize("n", [5, 6, 7, 128])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_map_of_last_resort_is_valid(n, count):
    env = gymnasium.make("TD-def-v0", map_size=n)
    env.reset(seed=0)
    plain_map(env.batch.state(), n, count)
    roads = roads_of(env.batch.state())
    assert len(roads) == count
    assert_valid(roads, n)


def test_max_num_of_roads_limits_the_maps_but_not_the_channels():
    env = gymnasium.make_vec("TD-atk-small-v0", 50, max_num_of_roads=1)
    observations, _ = env.reset(seed=0)
    assert observations.shape[1] == 45 and not observations[:, 2:4].any()
    assert env.single_action_space.shape == (1, 8)


def test_given_roads_are_played_once_and_shared_cells_belong_to_each():
    roads = [[(0, 1), (1, 1), (2, 1), (3, 1), (4, 1)], [(2, 0), (2, 1), (3, 1), (4, 1)]]
    env = gymnasium.make("TD-def-v0", map_size=5)
    observation, _ = env.reset(seed=0, options={"roads": [np.array(road) for road in roads]})
    assert roads_of(env.batch.state()) == roads
    assert observation[1:4, 3, 1].tolist() == [1, 1, 0]
    assert observation[9, :, 1] == pytest.approx([0.8, 0.6, 0.4, 0.2, 0])
    env.reset()
    assert roads_of(env.batch.state()) != roads


LINE = [[0, 1], [1, 1], [2, 1], [3, 1]]


@pytest.mark.parametrize(
    ("roads", "message"),
    [
        ([], "1 to 3"),
        ([LINE] * 4, "1 to 3"),
        ("road", "draw S for a start"),
        (LINE[:2], r"roads\[0\]\[0\]"),
        ([[[0, 0]]], "2 to 25"),
        ([[[0, 0], [0, 5]]], "0 to 4"),
        ([[[0, 0], [0.5, 0]]], "integer"),
        ([[[0, 0], [1, 1]]], "jumps"),
        ([[[0, 0], [0, 1], [0, 0]]], "twice"),
        ([LINE, LINE], "starts at"),
        ([LINE, [[0, 0], [1, 0]]], "the base is at"),
        ([LINE, [[1, 0], [1, 1], [1, 2], [2, 2], [3, 2], [3, 1]]], "leaves another road"),
    ],
)
def test_bad_roads_are_refused_and_the_game_goes_on(roads, message):
    env = gymnasium.make("TD-def-v0", map_size=5)
    env.reset(seed=0)
    before = env.get_state()
    with pytest.raises(ValueError, match=message):
        env.reset(seed=1, options={"roads": roads})
    assert env.get_state() == before


DRAWING = """
S # # . .
. . # . .
. . # # @
. . # . .
. . S . .
"""
DRAWN = [[(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 3), (2, 4)], [(4, 2), (3, 2), (2, 2), (2, 3), (2, 4)]]
STRAIGHT = [[(2, col) for col in range(5)]]


@pytest.mark.parametrize(
    "text", [DRAWING, "\ufeff" + DRAWING.replace(" ", "").lower().replace("\n", " \r\n\r\n"), json.dumps(DRAWN)]
)
def test_a_map_may_be_drawn_or_written_as_json(text):
    env = gymnasium.make("TD-def-v0", map_size=5)
    env.reset(options={"roads": text})
    assert roads_of(env.batch.state()) == DRAWN


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("@", "#", "needs one base"),
        ("# # @", "# . @", "no road leads from the start"),
        ("S # # . .\n. . #", "S # # . .\n. # #", "two ways lead"),
        ("S # # . .", "S # # # .", r"road at \[0, 3\] is not on the way"),
        ("S # # . .", "S # # .", "row 0 has 4 cells"),
        (". . # . .\n. . S", ". . S", "4 rows"),
        ("@", "B", "row 2 has 'B'"),
        ("S # #", "[[[0,", "not JSON"),
    ],
)
def test_a_faulty_drawing_is_refused_with_its_name(old, new, message):
    with pytest.raises(ValueError, match=f"the map bad: .*{message}"):
        gymnasium.make("TD-def-v0", map_size=5, maps={"bad": DRAWING.replace(old, new)})


def test_a_batch_draws_from_the_users_maps_and_names_them(tmp_path):
    (tmp_path / "a.txt").write_text(DRAWING)
    (tmp_path / "b.json").write_text(json.dumps(STRAIGHT))
    for maps in tmp_path, [DRAWING, np.array(STRAIGHT)]:
        envs = gymnasium.make_vec("TD-def-v0", 8, map_size=5, flat=True, maps=maps, max_steps=1)
        envs.reset(seed=0)
        for _ in range(4):
            numbers = envs.step(np.zeros(8, int))[4]["map"].tolist()
            assert [roads_of(envs.batch.state(i)) for i in range(8)] == [[DRAWN, STRAIGHT][n] for n in numbers]
            assert set(numbers) == {0, 1}


@pytest.mark.slow
def test_map_n_of_a_pool_is_that_of_seed_n():
    envs, plain = gymnasium.make_vec("TD-def-hard-v0", 16, num_maps=3, first_map=7), gymnasium.make("TD-def-hard-v0")
    observations, info = envs.reset(seed=0)
    assert set(info["map"]) == {7, 8, 9}
    for observation, number in zip(observations, info["map"], strict=True):
        assert (plain.reset(seed=int(number))[0] == observation).all()
