"""Rules on the real emulator. A test that needs exact numbers writes them into memory that the game leaves alone."""

import copy
import json
import pickle
import re

import gymnasium
import numpy as np
import pytest
from support import output_of

from pyboyenv import STAR_CATCH

SPARE, SCORE, LIVES, FRAMES = 0xC800, 0xC000, 0xC002, 0xC006


@pytest.fixture(scope="module")
def start():
    env = gymnasium.make("Pyboy-v0", frame_skip=80)
    env.step(16)
    return env.get_state()


@pytest.fixture
def env(start):
    return gymnasium.make("Pyboy-v0", rules=[], initial_state=start)


def rewards(env, values):
    memory, found = env.batch.state().console.memory, []
    for value in values:
        for offset, byte in enumerate([value] if isinstance(value, int) else value):
            memory[SPARE + offset] = byte
        found.append(env.step(16)[1])
    return found


@pytest.mark.parametrize(
    ("kind", "more", "expected"),
    [
        ("increase", {}, [0, 1, 0, 1, 0, 1, 1, 0]),
        ("decrease", {}, [0, 0, 0, 0, 1, 0, 0, 1]),
        ("smaller 3", {}, [1, 0, 0, 0, 1, 0, 0, 1]),
        ("bigger 3", {}, [0, 0, 0, 1, 0, 1, 1, 0]),
        ("equals 3", {}, [0, 1, 1, 0, 0, 0, 0, 0]),
        ("in 0,5,26", {}, [1, 0, 0, 1, 0, 0, 1, 1]),
        ("  IN 0 ,0X05,  0x1A\n", {}, [1, 0, 0, 1, 0, 0, 1, 1]),
        ("Equal3", {}, [0, 1, 1, 0, 0, 0, 0, 0]),
        ("less 03", {}, [1, 0, 0, 0, 1, 0, 0, 1]),
        ("greater\t0x3", {}, [0, 0, 0, 1, 0, 1, 1, 0]),
        ("increase", {"scaled": True}, [0, 3, 0, 2, 0, 2, 22, 0]),
        ("decrease", {"scaled": True}, [0, 0, 0, 0, 3, 0, 0, 26]),
        ("increase", {"new_max": True}, [0, 1, 0, 1, 0, 0, 1, 0]),
        ("increase", {"new_max": True, "scaled": True}, [0, 3, 0, 2, 0, 0, 21, 0]),
        ("increase", {"once": True}, [0, 1, 0, 0, 0, 0, 0, 0]),
        ("bigger 2", {"once": True}, [0, 1, 0, 0, 0, 0, 0, 0]),
        ("equals 4", {"mask": 0b100}, [0, 0, 0, 1, 0, 1, 0, 0]),
    ],
)
def test_a_rule_fires_on_just_these_frames_in_every_episode(env, kind, more, expected):
    env.set_reward_rule(SPARE, kind, 1, **more)
    for _ in range(2):
        assert rewards(env, [0, 3, 3, 5, 2, 4, 26, 0]) == expected
        env.reset()


@pytest.mark.parametrize(
    ("more", "data", "number"),
    [
        ({"size": 2}, [0x34, 0x12], 0x1234),
        ({"size": 3, "order": "BIG"}, [0x12, 0x34, 0x56], 0x123456),
        ({"size": 2, "bcd": True}, [0x34, 0x12], 1234),
        ({"size": 2, "bcd": True, "order": "big"}, [0xFF, 0x12], 12),
        ({"bcd": True}, [0x42], 42),
        ({"size": 7}, [0] * 6 + [0xFF], 0xFF << 48),
        ({"size": 2, "bcd": True, "mask": 0x0FFF}, [0x34, 0x12], 234),
    ],
)
def test_wider_values_are_read_in_their_order_and_base(env, more, data, number):
    env.set_reward_rule(SPARE, "increase", 1, scaled=True, **more)
    env.set_done_rule(SPARE, f"equals {number}", **more)
    assert rewards(env, [data]) == [number] and env.outcome()


@pytest.mark.parametrize(
    ("variant", "where"),
    [("color", {"address": 0xD000, "bank": 2}), ("battery", {"address": 0xA000, "bank": 1, "order": "big"})],
)
def test_a_bank_is_read_while_the_game_has_it_switched_out(roms, variant, where):
    env = gymnasium.make("Pyboy-v0", game=roms[variant], frame_skip=900)
    score = {"type": "increase", "value": 1, "size": 2, "bcd": True, "scaled": True}
    env.set_reward_rule(SCORE, label="score", **score)
    env.set_reward_rule(label="copy", **where, **score)
    env.set_reward_rule(label="unbanked", **where | {"bank": None}, **score)
    events = env.step(16)[4]["events"]
    assert events and events == [[label, value] for _, value in events[::2] for label in ("score", "copy")]


def test_neither_adding_a_rule_nor_a_reset_nor_a_restore_is_a_change(env):
    rewards(env, [9])
    env.set_reward_rule(SPARE, "increase", 1)
    env.set_reward_rule(SPARE, "decrease", 1)
    high = env.get_state()
    assert env.step(16)[1] == 0
    env.reset()
    assert env.step(16)[1] == 0
    env.set_state(high)
    assert env.step(16)[1] == 0


def test_adding_a_rule_leaves_what_the_others_remember(env):
    env.set_reward_rule(SPARE, "increase", 1, new_max=True)
    rewards(env, [9, 2])
    early = env.get_state()
    env.set_reward_rule(SPARE, "equals 5", 10, once=True)
    assert rewards(env, [5]) == [10]
    env.set_state(early)
    assert rewards(env, [5, 5, 10]) == [10, 0, 1]


def test_snapshots_and_copies_keep_the_rules_and_what_they_remember(env):
    env.set_reward_rule(SPARE, "increase", 1, new_max=True)
    env.set_reward_rule(SPARE, "equals 9", 10, once=True)
    assert rewards(env, [9, 2]) == [11, 0]
    rebuilt = gymnasium.make("Pyboy-v0", **json.loads(json.dumps(env.game.params())))
    rebuilt.set_state(env.get_state())
    for twin in (rebuilt, copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        assert rewards(twin, [9, 10]) == [0, 1]
        twin.set_done_rule(SPARE, "increase")
    assert len(env.game.params()["rules"]) == 2


def test_skipped_frames_are_judged_and_none_after_the_end(start):
    env = gymnasium.make("Pyboy-v0", rules=[], initial_state=start, frame_skip=10)
    now = env.batch.state().console.memory[FRAMES]
    env.set_reward_rule(LIVES, "equals 3", 0.5, "alive")
    env.set_reward_rule(FRAMES, f"equals {now + 4}", 2)
    env.set_done_rule(np.uint16(FRAMES), f"equals {now + 13}", "time")
    _, reward, terminated, _, info = env.step(16)
    assert (reward, terminated, info["events"][4]) == (7, False, [f"0xC006 equals {now + 4}", 2])
    observation, reward, terminated, _, info = env.step(16)
    assert (reward, terminated, info["events"]) == (1.5, True, [["alive", 0.5]] * 3 + [["time", "Done"]])
    drawn = gymnasium.make("Pyboy-v0", initial_state=start, frame_skip=14).step(16)[0]
    assert np.array_equal(observation, drawn)
    assert env.step(16)[4] == {"events": []}


def test_a_rule_set_on_a_vector_holds_for_each_game(start):
    envs = gymnasium.make_vec("Pyboy-v0", 2, rules=[], initial_state=start)
    envs.set_reward_rule(0xC004, "decrease", 1, "left")
    _, paid, _, _, info = envs.step([16, 2])
    assert paid.tolist() == [0, 1] and info["events"].tolist() == [[], [["left", 1]]]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"type": "incraese"}, "did you mean 'increase'"),
        ({"type": "equals"}, "one number"),
        ({"type": "equals 1,2"}, "one number"),
        ({"type": "equals -1"}, "no sign"),
        ({"type": "in 1 2"}, "commas"),
        ({"type": "increase 2"}, "no number"),
        ({"type": 3}, "must be text"),
        ({"type": "equals 256"}, "never"),
        ({"type": "bigger 99", "bcd": True}, "never"),
        ({"type": "smaller 0"}, "never"),
        ({"type": "equals 1", "mask": 0x80}, "not shifted"),
        ({"address": 0x10000}, "0 to 0xFFFF"),
        ({"address": -1}, "0 to 0xFFFF"),
        ({"address": "C000"}, "0 to 0xFFFF"),
        ({"address": 0xFFFF, "size": 2}, "pass 0xFFFF"),
        ({"value": float("nan")}, "value must be"),
        ({"mask": 0x100}, "mask must be"),
        ({"bank": 1}, "no banks"),
        ({"address": 0x4000, "bank": 2}, "the banks 0 to 1"),
        ({"type": "equals 1", "scaled": True}, "scaled needs"),
        ({"type": "decrease", "new_max": True}, "new_max needs"),
        ({"sise": 2}, "did you mean 'size'"),
    ],
    ids=str,
)
def test_a_bad_rule_is_refused_by_name_and_the_game_goes_on(env, fault, words):
    rule = {"address": SPARE, "type": "increase", "value": 1, "label": "Coins"}
    env.set_reward_rule(**rule)
    for refuse in (env.set_reward_rule, lambda **bad: gymnasium.make("Pyboy-v0", rules=[bad])):
        with pytest.raises(ValueError, match=f"Coins.*{words}"):
            refuse(**rule | fault)
    assert rewards(env, [1]) == [1] and len(env.game.params()["rules"]) == 1


RULE_FILE = STAR_CATCH.with_suffix(".toml").read_text("utf-8")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + RULE_FILE.replace("\n", " \r\n\r\n"),
        RULE_FILE.replace("version = 1", "").replace("reward", "Reward").replace("address", "ADDRESS"),
        RULE_FILE.replace("0xC002", '" 0XC002"').replace("0xC003", "49155").replace("equals", "Equal "),
    ],
    ids=["windows", "case", "numbers"],
)
def test_a_rule_file_reads_the_same_however_it_was_typed(tmp_path, text):
    (tmp_path / "rules.toml").write_bytes(text.encode())
    found = gymnasium.make("Pyboy-v0", rules=tmp_path / "rules.toml").game.params()["rules"]
    assert len(found) == 3 and found == gymnasium.make("Pyboy-v0").game.params()["rules"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version = 1", "version = 3", "version 3"),
        ("[[done]]", "[[dome]]", "did you mean 'done'"),
        ("[[done]]", "[done]", "[[done]]"),
        ('"decrease"', "decrease", "line 15"),
        ('"decrease"', '"decraese"', "[[reward]] number 2"),
        ("value = -1", "", "it has no value"),
        ('"equals 1"', '"equals 1"\nvalue = 5', "a done rule none"),
        ("size = 2", "size = 2\nSize = 1", "twice"),
    ],
)
def test_a_bad_rule_file_is_refused_with_its_name_and_the_cause(tmp_path, old, new, words):
    (tmp_path / "mine.toml").write_text(RULE_FILE.replace(old, new), "utf-8")
    with pytest.raises(ValueError, match=re.escape(words)) as error:
        gymnasium.make("Pyboy-v0", rules=tmp_path / "mine.toml")
    assert "mine.toml" in str(error.value)


@pytest.mark.slow
def test_the_classic_script_runs_with_no_reset():
    pytest.importorskip("gym")
    script = f"""
import gym, pyboyenv
env = gym.make("Pyboy-v0", game={str(STAR_CATCH)!r})
env.set_reward_rule(0xC000, "increase", 1, "Score")
env.set_done_rule(0xC003, "equals 1", "Over")
done = False
while not done:
    state, reward, done, info = env.step(16)
    for i in info:
        print(i[0], i[1])
"""
    lines = output_of(script).splitlines()
    assert set(lines[:-1]) == {"Score 1"} and lines[-1] == "Over Done"


def test_four_value_info_is_still_a_mapping_for_wrappers(start):
    gym = pytest.importorskip("gym")
    from playfield.envs.old_gym import OldGymEnv

    env = OldGymEnv("Pyboy-v0", four_value=True, initial_state=start, rules=[(LIVES, "equals 3", 2, "alive")])
    env = gym.wrappers.RecordEpisodeStatistics(gym.wrappers.TimeLimit(env, 1))
    env.reset()
    info = env.step(16)[3]
    for each in (info, info.copy(), copy.deepcopy(info), pickle.loads(pickle.dumps(info))):
        assert list(each) == [["alive", 2]] and each["episode"]["r"] == 2 and "TimeLimit.truncated" in each
        assert dict(each).keys() == {"events", "episode", "TimeLimit.truncated"}


def test_info_as_arrays_has_one_shape_and_counts_the_events():
    listed, counted = (gymnasium.make("Pyboy-v0", frame_skip=200, info=form) for form in ("events", "arrays"))
    assert counted.reset()[1]["fired"].tolist() == [0, 0, 0]
    while not counted.outcome():
        events, (_, reward, _, _, info) = listed.step(16)[4]["events"], counted.step(16)
        labels = [label for label, _ in events]
        assert info["fired"].tolist() == [labels.count(label) for label in ("Score", "Life lost", "Game over")]
        assert info.keys() == {"fired", "paid"} and info["paid"].sum() == reward
