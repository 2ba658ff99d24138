import copy
import dataclasses
import gzip
import json
import signal
import subprocess
import sys

import gymnasium
import imageio_ffmpeg
import numpy as np
import pytest
from desktop import running
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import CASES, PACKAGES, PLAYFIELD, ROOT, SHORT, assert_same, environment, listed, play, run_python

from playfield.cli import main
from playfield.replay import Replay, record, recording
from playfield.replay.format import MAX_BYTES
from playfield.replay.playback import Playback

FIXTURES = ROOT / "tests" / "replay"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "game.replay"
    with record(gymnasium.make("TD-2p-small-v0", max_steps=100, base_LP=None), path) as env:
        play(env, 100, seed=3)
    return path


@pytest.mark.parametrize("case", CASES, ids=str)
def test_recording_changes_nothing_and_each_episode_plays_back(case, tmp_path):
    with record(case.make(), tmp_path / "game") as env:
        assert_same(play(env, SHORT + 5), play(case.make(), SHORT + 5))
        last = env.get_state()
    assert [path.name for path in env.paths[:2]] == ["game.replay", "game-2.replay"]
    for path in env.paths:
        with Playback(Replay.load(path)) as playback:
            playback.seek(10**9)
    assert playback.batch.save() == last


@pytest.mark.slow
@pytest.mark.parametrize("make", listed("PARALLEL"))
def test_a_parallel_game_plays_back(make, tmp_path):
    env, rng = record(make(max_steps=SHORT), tmp_path / "game"), np.random.default_rng(0)
    env.reset()
    while env.agents:
        env.step(env.game.random_action(env.action_masks(), rng))
    with Playback(Replay.load(tmp_path / "game")) as playback:
        playback.seek(10**9)
        assert playback.batch.save() == env.get_state()


@pytest.mark.slow
@pytest.mark.parametrize("package", PACKAGES)
def test_the_fixture_of_format_version_1_verifies_in_another_process(package):
    result = run_python(*PLAYFIELD, "replay", FIXTURES / f"{package}-v1.replay", "--verify")
    assert result.returncode == 0 and "come out as recorded" in result.stdout, result.stderr


def test_a_later_episode_replaces_no_file(tmp_path):
    (tmp_path / "game-2.replay").write_text("mine")
    with record(gymnasium.make("DiskRaising-v0"), tmp_path / "game") as env:
        for seed in range(3):
            env.reset(seed=seed)
    assert [(path.stem, Replay.load(path).seed) for path in env.paths] == [("game", 0), ("game-3", 1), ("game-4", 2)]
    assert (tmp_path / "game-2.replay").read_text() == "mine"


def test_a_replay_of_version_1_keeps_its_rules_when_it_is_saved_again(tmp_path):
    for package, name, value in (("eco_civ", "first_seat", 0), ("gym_td", "nested_info", True)):
        Replay.load(FIXTURES / f"{package}-v1.replay").save(tmp_path / "again")
        again = Replay.load(tmp_path / "again")
        again.verify()
        assert again.params[name] == value


def test_who_played_is_kept_and_may_be_unknown(tmp_path):
    with record(gymnasium.make("TD-def-small-v0"), tmp_path / "game", players="mine") as env:
        env.reset()
    assert Replay.load(tmp_path / "game").players == ["mine"]
    assert Replay.load(FIXTURES / "gym_td-v1.replay").players == []
    for players in (["one", "two"], [3], None):
        with pytest.raises(ValueError, match="players must be one name, not"):
            record(gymnasium.make("TD-def-small-v0"), tmp_path / "game", players)


def test_reset_options_are_kept_and_a_refused_reset_loses_nothing(tmp_path):
    with record(gymnasium.make("TD-def-v0", map_size=5), tmp_path / "game") as env:
        env.reset(options={"roads": [np.array([[0, 0], [0, 1]])]})
        env.step(3)
        with pytest.raises(ValueError, match="roads"):
            env.reset(options={"roads": []})
        with pytest.raises(ValueError, match="action"):
            env.step(-1)
        env.step(4)
    replay = Replay.load(tmp_path / "game")
    assert (replay.options, replay.actions) == ({"roads": [[[0, 0], [0, 1]]]}, [[3], [4]])
    replay.verify()


def test_a_planners_detours_are_left_out_and_the_line_it_returns_to_is_kept(tmp_path):
    with record(gymnasium.make("TD-def-small-v0", max_steps=4), tmp_path / "game") as env:
        env.reset(seed=0)
        for action in range(4):
            here = env.get_state()
            for future in (None, 1):
                env.set_state(here, seed=future)
                while not env.outcome():
                    env.step(600)
            env.set_state(here)
            env.step(action)
    replay = Replay.load(tmp_path / "game")
    assert replay.actions == [[0], [1], [2], [3]]
    replay.verify()


def test_a_replay_ends_with_a_warning_where_set_state_left_it_for_good(tmp_path):
    with pytest.warns(match="ends at step 1"), record(gymnasium.make("TD-def-small-v0"), tmp_path / "game") as env:
        env.reset(seed=0)
        env.step(1)
        env.set_state(env.get_state(), seed=5)
        env.step(2)
    assert Replay.load(tmp_path / "game").actions == [[1]]


def test_neither_a_second_recorder_nor_a_copy_writes_over_a_recorders_files(tmp_path):
    with record(gymnasium.make("TD-def-small-v0", max_steps=3), tmp_path / "game") as env:
        with pytest.raises(ValueError, match="a path of its own"):
            record(gymnasium.make("TD-def-small-v0"), tmp_path / "game.replay")
        twin = copy.deepcopy(env)
        play(env, 3)
        twin.reset()
        twin.close()
    assert len(Replay.load(tmp_path / "game").actions) == 3


def test_seeking_back_and_forth_reaches_the_same_positions(saved):
    with Playback(Replay.load(saved)) as playback:
        forward = {}
        for step in range(101):
            playback.seek(step)
            forward[step] = playback.batch.save(), playback.caption()
        for step in (99, 0, 64, 63, 100, 31, 33):
            playback.seek(step)
            assert (playback.batch.save(), playback.caption()) == forward[step]


def test_verify_names_the_step_at_which_an_edited_replay_diverges(saved, tmp_path, capsys):
    replay = Replay.load(saved)
    replay.actions[41][-1] = (replay.actions[41][-1] + 1) % 601
    replay.save(tmp_path / "edited")
    assert main(["replay", str(tmp_path / "edited.replay"), "--verify"]) == 1
    assert "diverges at step 42" in capsys.readouterr().err
    assert main(["replay", str(tmp_path / "edited.replay"), "--export", str(tmp_path / "out.gif")]) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["edited.replay"]


def edited(path, **changes):
    return gzip.compress(json.dumps(json.loads(gzip.decompress(path.read_bytes())) | changes).encode())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: b"", "not a replay"),
        (lambda path: b"\x80\x04a pickle.", "not a replay"),
        (lambda path: path.read_bytes()[:-20], "cut or damaged"),
        (lambda path: gzip.compress(b"[" * 10**5), "not a replay"),
        (lambda path: gzip.compress(b" " * (MAX_BYTES + 1), 1), "too large"),
        (lambda path: edited(path, version=3), "upgrade Playfield"),
        (lambda path: edited(path, actions=[]), "differ in number"),
        (lambda path: edited(path, stream=[0, 0, 0, 0]), "'stream'"),
        (lambda path: edited(path, env_id="os:system"), "not an installed Playfield game"),
        (lambda path: edited(path, env_id="CartPole-v1"), "not an installed Playfield game"),
        (lambda path: edited(path, actions=[[99] * 25] * 100), "action at step 1 is damaged"),
    ],
)
def test_a_bad_file_gets_one_clear_line(saved, tmp_path, capsys, damage, message):
    (tmp_path / "bad.replay").write_bytes(damage(saved))
    assert main(["replay", str(tmp_path / "bad.replay"), "--verify"]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=5), inner, max_size=2),
    max_leaves=6,
)


@pytest.mark.slow
@pytest.mark.parametrize("field", [field.name for field in dataclasses.fields(Replay)] + ["row", "parameter"])
@given(value=JSON)
def test_any_value_in_any_field_is_refused_or_gives_the_recorded_game(saved, field, value):
    original = Replay.load(saved)
    changes = {
        "row": {"actions": [[value] * 25, *original.actions[1:]]},
        "parameter": {"params": original.params | {"enemy_LP": value}},
    }.get(field, {field: value})
    path = saved.with_name("fuzzed.replay")
    path.write_bytes(edited(saved, **changes))
    try:
        replay = Replay.load(path)
        replay.verify()
    except ValueError:
        return
    assert (replay.actions, replay.params) == (original.actions, original.params)


def test_a_replay_that_would_be_too_large_ends_early_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "MAX_BYTES", 4000)
    with record(gymnasium.make("TD-atk-small-v0"), tmp_path / "game") as env, pytest.warns(match="full"):
        play(env, 60)
    assert len(gzip.decompress((tmp_path / "game.replay").read_bytes())) <= 4000
    Replay.load(tmp_path / "game").verify()


@pytest.mark.slow
@pytest.mark.posix
def test_ctrl_c_saves_the_episode_up_to_there(tmp_path):
    code = f"""
import gymnasium, gym_td, playfield.replay
env = gymnasium.make("TD-def-small-v0", base_LP=None, max_steps=10**8)
env = playfield.replay.record(env, {str(tmp_path / "game")!r})
env.reset()
for step in range(10**8):
    env.step(step % 600)
    if step == 20:
        print(flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", code], env=environment(), stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
    replay = Replay.load(tmp_path / "game")
    replay.verify()
    assert len(replay.actions) > 20


@pytest.mark.slow
def test_exports_hold_every_frame(saved, tmp_path):
    for name in ("out.gif", "out.mp4"):
        assert main(["replay", str(saved), "--export", str(tmp_path / name)]) == 0
    assert (
        Image.open(tmp_path / "out.gif").n_frames
        == imageio_ffmpeg.count_frames_and_secs(tmp_path / "out.mp4")[0]
        == 101
    )


@pytest.mark.slow
def test_the_window_steps_both_ways_and_seeks(saved):
    with Playback(Replay.load(saved)) as playback, running(*PLAYFIELD, "replay", saved) as program:
        for keys, step in ((["Home"], 0), (["Up", "Right", "Right"], 27), (["Left"], 26), (["End", "Down"], 75)):
            program.keys(*keys)
            playback.seek(step)
            program.wait_for(playback.picture())
        height, width = playback.picture().shape[:2]
        program.click(width / 2, height + 10)
        playback.seek(50)
        program.wait_for(playback.picture())
        program.keys("plus", "space")
        playback.seek(100)
        program.wait_for(playback.picture())
        program.quit("replay")
