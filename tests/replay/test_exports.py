"""Exports that cannot be written, other locales, and the speed of a film."""

import json
import re
import sys
from pathlib import Path

import gymnasium
import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence
from support import PLAYFIELD, play, run_python

from playfield._util import files
from playfield.cli import main
from playfield.replay import Replay, progress, record
from playfield.replay.gif import gif_writer
from playfield.replay.playback import Playback


def recorded(path, env_id, steps, **params):
    with record(gymnasium.make(env_id, max_steps=steps, **params), path) as env:
        play(env, steps)
    return env.paths[0]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return recorded(tmp_path_factory.mktemp("exports") / "game", "LinkToThePastEnv-v0", 6)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device stands in for a full disk")
@pytest.mark.parametrize("name", ["out.mp4", "out.gif", "out.html"])
def test_a_full_disk_gives_one_line_and_keeps_the_earlier_file(saved, tmp_path, monkeypatch, capfd, name):
    def on_a_full_disk(target):
        (draft := target.with_stem("draft")).symlink_to("/dev/full")
        return draft

    monkeypatch.setattr(files, "_new_draft", on_a_full_disk)
    (out := tmp_path / name).write_text("earlier")
    assert main(["replay", str(saved), "--export", str(out)]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert line.endswith(f"cannot write {out}: No space left on device")
    assert list(tmp_path.iterdir()) == [out] and not out.is_symlink() and out.read_text() == "earlier"


@pytest.mark.slow
def test_a_page_is_the_same_under_a_locale_that_is_not_utf_8(saved, tmp_path):
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    result = run_python(*PLAYFIELD, "replay", saved, "--export", tmp_path / "ascii.html", **ascii_only)
    assert result.returncode == 0, result.stderr
    Replay.load(saved).export(tmp_path / "usual.html")
    assert (tmp_path / "ascii.html").read_bytes() == (tmp_path / "usual.html").read_bytes()
    assert "½" in (tmp_path / "ascii.html").read_text("utf-8")


@pytest.mark.parametrize("on_terminal", [True, False])
def test_a_long_export_shows_progress_on_a_terminal_alone(saved, tmp_path, monkeypatch, capsys, on_terminal):
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_terminal)
    Replay.load(saved).export(tmp_path / "out.html")
    assert bool(re.search(r"Drawing.* 0/7 ", capsys.readouterr().err)) == on_terminal


def seconds_of(gif):
    return sum(frame.info["duration"] for frame in ImageSequence.Iterator(Image.open(gif))) / 1000


@pytest.mark.slow
@pytest.mark.parametrize("fps", [0.5, 7.5, 15, 30, 50, 60, 240])
def test_a_gif_keeps_time_and_ends_on_the_last_frame(tmp_path, fps):
    with gif_writer(tmp_path / "out.gif", fps) as add:
        for shade in range(119):
            add(np.full((2, 2, 3), shade, np.uint8))
    assert seconds_of(tmp_path / "out.gif") == pytest.approx(119 / fps, abs=0.03)
    shades = [frame.convert("L").getpixel((0, 0)) for frame in ImageSequence.Iterator(Image.open(tmp_path / "out.gif"))]
    assert shades[-1] == 118 and (fps > 50 or shades == list(range(119)))


def test_a_game_boy_replay_plays_at_the_speed_of_its_frame_skip(tmp_path):
    replay = Replay.load(recorded(tmp_path / "game", "Pyboy-v0", 14, frame_skip=8))
    with Playback(replay) as playback:
        assert playback.fps == 7.5  # the window's clock
    for name in ("out.gif", "out.mp4", "out.html"):
        replay.export(tmp_path / name)
    assert seconds_of(tmp_path / "out.gif") == 2
    assert next(imageio_ffmpeg.read_frames(tmp_path / "out.mp4"))["duration"] == 2
    data = re.search('id="data" type="application/json">(.*?)</script>', (tmp_path / "out.html").read_text("utf-8"))
    assert json.loads(data[1])["fps"] == 7.5
