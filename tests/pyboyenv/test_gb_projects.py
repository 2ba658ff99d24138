"""What projects on real games need: their own actions, observations, rules by name, and starts. On Caves."""

import copy
import json
import shutil
import struct
import zipfile

import gymnasium
import numpy as np
import pytest
from support import assert_same, play

from playfield.replay import Replay, record
from pyboyenv import CAVES, STAR_CATCH

UP, DOWN, LEFT, RIGHT, NOTHING = 0, 1, 2, 3, 8
SPARE, BASKET, BUTTONS = 0xC800, 0xC004, 0xC008
RULES, SYMBOLS = CAVES.with_suffix(".toml"), CAVES.with_suffix(".sym")


def booted(game):
    env = gymnasium.make("Pyboy-v0", game=game, frame_skip=80)
    env.step(16)
    return env.get_state()


@pytest.fixture(scope="module")
def caves():
    start = {"game": CAVES, "initial_state": booted(CAVES), "rules": RULES, "actions": "buttons", "frame_skip": 8}
    return lambda make=gymnasium.make, **params: make("Pyboy-v0", **start | params)


@pytest.fixture(scope="module")
def star_catch():
    start = booted(STAR_CATCH)
    return lambda **params: gymnasium.make("Pyboy-v0", **{"initial_state": start, "rules": [], **params})


def paid_for(env, changes):
    """Each step follows a change of the spare bytes, as if the game had made it."""
    rewards = []
    for data in changes:
        env.batch.state().console.memory[SPARE : SPARE + len(data)] = data
        rewards.append(env.step(env.empty_action())[1])
    return rewards


def test_a_list_of_combinations_is_held_for_some_frames_and_then_released(star_catch):
    env = star_catch(actions=["right", " Left + A", "b", ""], frame_skip=5)
    assert [(env.step(action), env.read_memory(BUTTONS))[1] for action in range(4)] == [1, 2 | 16, 32, 0]
    assert env.action_space == gymnasium.spaces.Discrete(4) and env.empty_action() == 3
    env.reset(options={"hold_frames": 2})
    env.step(0), env.step(0)
    assert (env.read_memory(BASKET), env.read_memory(BUTTONS)) == (68 + 2 * 2 * 2, 0)


def test_multibinary_holds_any_of_the_eight(star_catch):
    env = star_catch(actions="multibinary")
    env.step([1, 0, 0, 1, 1, 0, 0, 1])
    assert env.action_space == gymnasium.spaces.MultiBinary(8) and env.read_memory(BUTTONS) == 4 | 1 | 16 | 128
    env.step(env.empty_action())
    assert env.read_memory(BUTTONS) == 0


def test_sticky_actions_keep_the_last_frames_buttons_at_that_rate_and_follow_the_seed(star_catch):
    env = star_catch(actions=["a", "b"], repeat_action_probability=0.25)

    def ignored(seed):
        env.reset(seed=seed)
        before, found = 0, []
        for _ in range(200):
            env.step(int(before == 16))
            found.append(before == (before := env.read_memory(BUTTONS)))
        return found

    assert 30 < sum(first := ignored(0)) < 70 and first == ignored(0) != ignored(1)


def test_downscaled_frames_are_stacked_oldest_first_and_kept_in_snapshots(caves):
    env, full = caves(downscale=8, frame_stack=3), caves()
    small = lambda screen: np.floor(screen.reshape(18, 8, 20, 8, 3).mean((1, 3)) + 0.5)  # noqa: E731
    frames = [small(full.reset()[0])] * 3
    assert np.array_equal(env.reset()[0], np.dstack(frames))
    for _ in range(4):
        frames.append(small(full.step(RIGHT)[0]))
        stacked = env.step(RIGHT)[0]
        assert stacked in env.observation_space and np.array_equal(stacked, np.dstack(frames[-3:]))
    assert not np.array_equal(frames[-1], frames[-2])
    assert_same(copy.deepcopy(env).observe(), stacked)
    env.set_state(full.get_state())
    assert np.array_equal(env.observe(), np.dstack(frames[-1:] * 3))


@pytest.mark.slow
def test_tiles_show_the_background_the_window_and_the_sprites_beside_named_values(caves):
    env, star, gem, rock, one = caves(observation="tiles", observed_values=["x", "gems"]), 1, 2, 3, 11
    env.step(RIGHT)
    observation = env.step(NOTHING)[0]
    background, sprites = observation["screen"].transpose(2, 0, 1)
    assert observation in env.observation_space and observation["memory"].tolist() == [3, 0]
    assert env.observation_space["memory"].high.tolist() == [9, 8]
    assert (background[:2] == rock).all() and background[4, 5:11].tolist() == [0, *[rock] * 4, 0]
    assert background[17, :3].tolist() == [0, one, 0]
    assert {(*place, sprites[*place] - 1) for place in np.argwhere(sprites)} == {(7, 7, star), (13, 3, gem)}
    env.write_memory(0xFF43, 16), env.write_memory(0xFF40, 0xE7)  # Scroll, with signed tiles and tall sprites.
    moved = env.step(NOTHING)[0]["screen"]
    assert np.array_equal(moved[:16, :18, 0], background[:16, 2:] + 256) and moved[17, 1, 0] == one + 256
    assert moved[7:9, 7, 1].tolist() == [1, 2]


def test_a_first_visit_pays_once_an_episode_and_is_counted_in_info(caves):
    env = caves()
    for _ in range(2):
        assert env.reset()[1] == {"events": [], "room": 0, "x": 2, "y": 3, "gems": 0, "explored": 1}
        steps = [env.step(action) for action in (LEFT, RIGHT, LEFT, DOWN, DOWN, DOWN)]
        assert [step[1] for step in steps] == [0.1, 0, 0, 0.1, 0.1, 1.1]
    assert steps[-1][4] == {
        "events": [["explored", 0.1], ["Gem", 1]],
        "room": 0,
        "x": 1,
        "y": 6,
        "gems": 1,
        "explored": 5,
    }
    rebuilt = gymnasium.make("Pyboy-v0", **json.loads(json.dumps(env.game.params())))
    rebuilt.set_state(env.get_state())
    assert [rebuilt.step(action)[1] for action in (UP, DOWN, RIGHT)] == [0, 0, 0.1]


def test_an_episode_ends_when_a_rule_has_no_room_for_more_visits(star_catch):
    env = star_catch(rules=[{"address": SPARE, "size": 3, "type": "new", "value": 1}])
    env.reset()
    env.batch.states.visited[0, 0], env.batch.states.visits[0] = np.arange(2**18) + 2, 2**18 - 1
    assert paid_for(env, [[5], [1]]) == [0, 1] and env.outcome().reason == "the limit of 262,144 visits"


@pytest.mark.parametrize(
    ("kind", "more", "expected"),
    [
        ("changed", {}, [0, 1, 0, 1, 1]),
        ("changed", {"scaled": True}, [0, 3, 0, 4, -6]),
        ("not changed", {}, [1, 0, 1, 0, 0]),
        ("NOT 3", {}, [1, 0, 0, 1, 1]),
        ("not in $0,07h", {}, [0, 1, 1, 0, 1]),
        ("increase", {"when": (("$C801", "equals 1"),)}, [0, 0, 0, 1, 0]),
        (
            "bigger 0",
            {"when": [(SPARE + 1, "not 0"), {"address": SPARE, "type": "changed"}], "once": 1},
            [0, 0, 0, 1, 0],
        ),
        ("new", {"when": {"address": SPARE + 1, "type": "equals 1"}}, [0, 0, 1, 1, 1]),
        ("increase", {"count_bits": True, "size": 300, "scaled": True}, [0, 2, 1, 1, 0]),
        ("equals 2", {"count_bits": True, "size": 2, "mask": 0x0105}, [0, 0, 1, 0, 1]),
    ],
)
def test_the_further_kinds_of_rule_fire_on_just_these_frames(star_catch, kind, more, expected):
    env = star_catch()
    env.set_reward_rule(SPARE, kind, 1, **more)
    assert paid_for(env, [[0, 0], [3, 0], [3, 1], [7, 1], [1, 1]]) == expected


def test_an_address_may_be_written_as_in_a_disassembly_or_by_name(caves):
    env = caves(values={"column": "wPlayerY + 0"}, symbols=SYMBOLS)
    ways = [
        "$C002",
        "c002H",
        " 0xC002",
        "00:C002",
        "0:$c002",
        "49154",
        "wPlayerY",
        "WPLAYERY",
        "wRoom+2",
        "y",
        "column",
    ]
    assert {env.read_memory(way) for way in ways} == {3} and env.read_memory("01:D000") == 0
    for bad, words in (("wPlayerZ", "did you mean 'wPlayer"), ("C002", r"\$C0A0"), ("02:D000", "no banks")):
        with pytest.raises(ValueError, match=words):
            env.read_memory(bad)


def test_a_replay_and_a_copy_need_neither_the_rule_file_nor_the_symbols(caves, tmp_path):
    files = [shutil.copy(each, tmp_path) for each in (RULES, SYMBOLS)]
    with record(caves(rules=files[0], reward_fn=lambda *given: 5, info="arrays"), tmp_path / "game") as env:
        assert play(env, 5)[-1][1] >= 5
    for name in ("caves.toml", "caves.sym"):
        (tmp_path / name).unlink()
    Replay.load(tmp_path / "game").verify()
    assert copy.deepcopy(env).read_memory("wRoom") == 0


def test_reward_fn_adds_to_the_rules_in_each_game_that_plays(caves):
    def reward(before, after, read_memory):
        return 10 * (after["x"] - before["x"]) + 100 * read_memory("wPlayerY")

    envs = caves(gymnasium.make_vec, num_envs=2, reward_fn=reward, max_steps=1)
    assert envs.step([LEFT, DOWN])[1].tolist() == [290.1, 400.1] and envs.step([UP, UP])[1].tolist() == [0, 0]
    with pytest.raises(ValueError, match="result of reward_fn must be a finite number"):
        caves(reward_fn=lambda *given: None).step(UP)


def test_memory_is_written_as_it_is_read_and_no_rule_takes_that_for_a_change(roms):
    env = gymnasium.make("Pyboy-v0", game=roms["battery"], rules=[(SPARE, "changed", 1)])
    env.write_memory(SPARE, 1234, size=2, bcd=True, order="big"), env.write_memory(SPARE, 0x80, mask=0xC0)
    assert env.read_bytes(SPARE, 3) == b"\x92\x34\0" and env.step(16)[1] == 0
    env.write_memory("03:BFFE", b"ab")
    assert env.read_memory(0xBFFE, size=2, bank=3) == 0x6261
    for address, value, words in ((0x100, 1, "ROM"), (0xA000, 1, "give a bank"), (SPARE, 256, "0 to 255")):
        with pytest.raises(ValueError, match=words):
            env.write_memory(address, value)
    envs = gymnasium.make_vec("Pyboy-v0", 2)
    envs.write_memory(SPARE, 7), envs.write_memory(SPARE, 9, index=1)
    assert envs.read_memory(SPARE).tolist() == [7, 9]


def test_a_recording_stops_with_a_warning_where_memory_is_written(caves, tmp_path):
    with pytest.warns(UserWarning, match="ends at step 2"), record(caves(), tmp_path / "game") as env:
        play(env, 2), env.write_memory("x", 5), env.step(UP)
    Replay.load(tmp_path / "game").verify()


def test_the_seed_draws_one_of_several_starts_and_each_game_can_have_its_own(caves):
    env, starts = caves(), []
    for _ in range(3):
        env.step(RIGHT), starts.append(env.get_state())
    env = caves(initial_state=starts)
    drawn = [env.reset(seed=seed)[1]["x"] for seed in (*range(12), 0)]
    assert set(drawn) == {3, 4, 5} and drawn[0] == drawn[-1] and not env.game.same_start
    envs = caves(gymnasium.make_vec, num_envs=2)
    assert "noop_max" in envs.game.same_start
    envs.set_params({1: {"initial_state": starts[2], "frame_skip": 16}})
    envs.reset()
    envs.set_reward_rule("x", "increase", 1)
    assert envs.step([RIGHT, RIGHT])[1].tolist() == [1.1, 2.2] and envs.read_memory("x").tolist() == [3, 7]


def test_a_save_file_is_read_at_each_reset_and_never_written(roms, tmp_path):
    (path := tmp_path / "game.sav").write_bytes(data := b"\7".ljust(0x8000, b"\0") + struct.pack("<12I", *[0] * 12))
    env = gymnasium.make("Pyboy-v0", game=roms["battery"], save_file=path, frame_skip=80)
    for _ in range(2):
        env.reset(), env.step(16)
        assert env.read_memory(0xA000, bank=0) == 8  # games ever begun
    env.close()
    assert path.read_bytes() == data
    path.write_bytes(bytes(0x2000))
    for rom, words in ((roms["battery"], "8,192 bytes, and .* keeps 32,768"), (STAR_CATCH, "no memory of its own")):
        with pytest.raises(ValueError, match=f"game.sav.*{words}"):
            gymnasium.make("Pyboy-v0", game=rom, save_file=path)


def test_a_zip_with_one_rom_is_that_rom(tmp_path):
    with zipfile.ZipFile(tmp_path / "game.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(STAR_CATCH, "My Game/GAME.GB")
        archive.writestr("__MACOSX/My Game/._GAME.GB", "x"), archive.writestr("readme.txt", "x")
    assert gymnasium.make("Pyboy-v0", game=tmp_path / "game.zip").game.rom.data == STAR_CATCH.read_bytes()


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"actions": ["right+jump"]}, "unknown button 'jump'"),
        ({"actions": "right,left"}, "or a list such as"),
        ({"actions": "events", "hold_frames": 2}, "hold_frames needs"),
        ({"hold_frames": 9}, "at most frame_skip"),
        ({"downscale": 3}, "1, 2, 4, 8 or 16"),
        ({"downscale": 2, "observation": "tiles"}, "downscale needs"),
        ({"observed_values": ["gem"]}, "did you mean 'gems'"),
        ({"save_file": "game.sav"}, "exclude each other"),
        ({"values": {"events": 1}}, "bad value 'events'"),
        ({"values": {"x": 1}}, "twice"),
        ({"values": {"explored": 1}}, "called 'explored'"),
        ({"symbols": RULES}, "has no line such as"),
        ({"rules": [([1, 2], "increase", 1)]}, "needs the type 'new'"),
        ({"rules": [([{"address": 1, "size": 4}] * 2, "new", 1)]}, "63 bits"),
        ({"rules": [{"address": 1, "type": "changed", "value": 1, "when": [(2, "new")]}]}, r"when\[0\]"),
    ],
    ids=lambda each: "" if isinstance(each, dict) else each,
)
def test_a_setting_that_cannot_hold_is_refused_with_the_cause(caves, params, words):
    with pytest.raises(ValueError, match=words):
        caves(**params)
