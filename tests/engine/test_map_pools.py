"""Pools of maps and default seeds. The engine keeps them, so one game stands for all."""

import pickle

import gymnasium
import numpy as np
import pytest

import playfield
from gym_generals import GridFactory

ID = "gym-generals-v0"
OWN = ["A..\n...\n..B", "a#.\r\n...\r\n..b\r\n\r\n", "B..\n.#.\n.3A"]


def board(env, index=0):
    state = env.batch.state(index)
    return state.terrain.tobytes() + state.owner.tobytes() + state.army.tobytes()


def map_of(seed):
    env = playfield.make(ID)
    env.reset(seed=seed)
    return board(env)


def episodes(env, count, steps=0, seed=0):
    found = []
    for episode in range(count):
        _, info = env.reset(seed=None if episode else seed)
        found.append((info.get("map"), board(env)))
        for _ in range(steps):
            assert env.step(env.random_action())[4].get("map") == info.get("map")
    return found


def test_map_n_of_a_pool_is_that_of_seed_n():
    found = set(episodes(playfield.make(ID, num_maps=3, first_map=7), 30))
    assert found == {(number, map_of(number)) for number in (7, 8, 9)}


def test_the_order_of_maps_follows_from_the_seed_and_not_from_the_play():
    env = playfield.make(ID, num_maps=50)
    assert episodes(env, 8) == episodes(env, 8, steps=9) != episodes(env, 8, seed=1)


def test_the_play_on_one_map_still_varies():
    env, ends = playfield.make(ID, num_maps=1), set()
    for seed in (0, 1, None, None):
        env.reset(seed=seed)
        for _ in range(40):
            env.step(env.empty_action())
        ends.add(env.batch.state().army.tobytes())
    assert len(ends) == 4


def test_no_count_means_every_map_from_the_first_on():
    numbers = [number for number, _ in episodes(playfield.make(ID, num_maps=0, first_map=100), 20)]
    assert min(numbers) >= 100 and len(set(numbers)) == 20


@pytest.mark.parametrize("mode", gymnasium.vector.AutoresetMode)
@pytest.mark.parametrize("params", [{"num_maps": 5}, {"maps": OWN}, {"grid_factory": GridFactory(seed=4)}], ids=str)
def test_a_native_batch_draws_what_single_games_draw(params, mode):
    params = {"flat": True, "max_steps": 3, **params}
    native = gymnasium.make_vec(ID, 4, autoreset_mode=mode, **params)
    sync = gymnasium.make_vec(ID, 4, "sync", vector_kwargs={"autoreset_mode": mode}, **params)
    np.testing.assert_equal(native.reset(seed=2), sync.reset(seed=2))
    for _ in range(14):
        actions = native.action_space.sample()
        ours, theirs = native.step(actions), sync.step(actions)
        np.testing.assert_equal((ours[:4], ours[4].get("map")), (theirs[:4], theirs[4].get("map")))
        if mode.name == "DISABLED" and ours[3].any():
            some = np.array([True, False, True, False])
            for mask in (some, ~some):
                np.testing.assert_equal(*(each.reset(options={"reset_mask": mask})[0] for each in (native, sync)))


def test_snapshots_pickles_and_replays_keep_the_series(tmp_path):
    with playfield.record(playfield.make(ID, num_maps=1000), tmp_path / "game") as env:
        episodes(env, 3, steps=2)
        bare, twin, other = env.unwrapped, pickle.loads(pickle.dumps(env)), playfield.make(ID, num_maps=1000)
        other.set_state(bare.get_state())
        assert env.reset()[1] == twin.reset()[1] == other.reset()[1]
    for path in env.paths:
        playfield.Replay.load(path).verify()
    with pytest.raises(ValueError, match="other parameters"):
        playfield.make(ID).set_state(other.get_state())


def test_a_folder_is_read_in_the_order_of_its_names(tmp_path):
    for name, text in zip(("b.txt", "c.txt", "a.txt", ".DS_Store"), (*OWN, "junk"), strict=True):
        (tmp_path / name).write_bytes(text.encode("utf-8-sig"))
    env, single = playfield.make(ID, maps=tmp_path, first_map=1), playfield.make(ID)
    assert list(env.maps) == ["a.txt", "b.txt", "c.txt"]
    found = dict(episodes(env, 12))
    assert found.keys() == {1, 2}
    single.reset(options={"grid": OWN[1]})
    assert found[2] == board(single)
    assert env.reset(options={"grid": OWN[2]})[1]["map"] == -1
    (tmp_path / "d.txt").write_text(OWN[0], "utf-16")
    with pytest.raises(ValueError, match=r"d\.txt is not UTF-8"):
        playfield.make(ID, maps=tmp_path)


def test_a_curriculum_widens_the_pool_of_one_game():
    envs = playfield.make_vec(ID, 2, num_maps=1)
    envs.reset(seed=0)
    envs.set_attr("num_maps", [1, 1000])
    numbers = np.array([envs.reset()[1]["map"] for _ in range(5)])
    assert not numbers[:, 0].any() and len(set(numbers[:, 1])) == 5
    with pytest.raises(ValueError, match="where the maps come from"):
        envs.set_attr("num_maps", None)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"maps": OWN, "num_maps": 4}, "past the last map, 2"),
        ({"maps": []}, "1 to 10,000 maps"),
        ({"maps": OWN[0]}, "a folder that exists"),
        ({"maps": [OWN[0], "A.\n.B"]}, "the map 1: the grid has the shape"),
        ({"maps": {"mine": "A.x\n..B"}}, "the map mine, line 1, column 3"),
        ({"grid": OWN[0], "num_maps": 2}, "grid is the map of every episode"),
    ],
)
def test_a_bad_pool_is_refused_by_its_cause(params, message):
    with pytest.raises(ValueError, match=message):
        playfield.make(ID, **params)


def test_a_grid_factory_with_a_seed_gives_that_map_at_every_unseeded_reset(tmp_path):
    with playfield.record(playfield.make(ID, grid_factory=GridFactory(seed=4)), tmp_path / "game") as env:
        assert {each for _, each in episodes(env, 3, steps=5, seed=None)} == {map_of(4)}
        assert [each for _, each in episodes(env, 2, seed=9)] == [map_of(9), map_of(4)]
    for path in env.paths:
        playfield.Replay.load(path).verify()


def test_what_editors_and_file_managers_leave_in_a_folder_is_no_map(tmp_path):
    for name in "map1.txt", "map1.txt~", "map1.txt.bak", "MAP1.BAK", "#map1.txt#", "~$map1.txt", "old.txt":
        (tmp_path / name).write_text(OWN[0])
    for name in "Thumbs.db", "desktop.ini", ".DS_Store":
        (tmp_path / name).write_bytes(b"\xd0\xcf\x11\xe0")
    assert list(playfield.make("gym-generals-v0", maps=tmp_path).maps) == ["map1.txt", "old.txt"]


def test_a_pool_is_parsed_once_for_the_same_rules():
    maps = ["S##@.\n" + ".....\n" * 4, "S###@\n" + ".....\n" * 4]
    first, again = (playfield.make("TD-def-v0", map_size=5, maps=maps, difficulty=n).game for n in (0, 1))
    assert first.map_source.setups is again.map_source.setups
    edited = playfield.make("TD-def-v0", map_size=5, maps=maps[::-1]).game
    assert [setup[0] for setup in edited.map_source.setups] == [5, 4]
    for _ in range(2):
        with pytest.raises(ValueError, match="the map 0: row 0 has 5 cells"):
            playfield.make("TD-def-v0", map_size=6, maps=maps)
