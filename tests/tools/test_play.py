"""Each game is played with real keys and clicks, and the recorded replay shows what they did."""

import contextlib

import gymnasium
import numpy as np
from desktop import running
from support import PLAYFIELD, run_python

from playfield.cli import main
from playfield.replay import Replay
from playfield.replay.playback import Playback


@contextlib.contextmanager
def playing(tmp_path, env_id, *settings, **desktop):
    arguments = [env_id, "--seed", 1, "--record", tmp_path / "game.replay", *(f"--set={each}" for each in settings)]
    with running(*PLAYFIELD, "play", *arguments, **desktop) as program:
        yield program
        program.quit(env_id)


def ending(tmp_path):
    """The replay, and the state in which it ends."""
    replay = Replay.load(tmp_path / "game.replay")
    playback = Playback(replay)
    playback.seek(playback.length)
    return replay, playback.batch.state()


def test_towers_are_built_upgraded_and_sold_and_waves_are_sent(tmp_path):
    env = gymnasium.make("TD-2p-small-v0")
    observation, _ = env.reset(seed=1)
    free, start = np.argwhere(observation[14]), np.argwhere(observation[6])[0]

    def at(cell):
        return np.array([16 + 64 * cell[1] + 32, 142 + 64 * cell[0] + 32]) * program.screen().shape[1] / 672

    settings = "defender_init_cost=100", "attacker_init_cost=100", "base_LP=None", "max_steps=100000"
    with playing(tmp_path, "TD-2p-small-v0", *settings, screen="1366x768") as program:
        assert program.screen().shape[0] < 700  # The picture shrinks to fit a small screen.
        program.keys("p", "1")  # Clicks wait during a pause, each with the type that was chosen then.
        for cell, right in ((free[0], False), (free[0], False), (free[-1], False), (free[-1], True), (start, True)):
            program.click(*at(cell), right)
        program.keys("2", "p")
        program.wait_for_changes(16)
    replay, state = ending(tmp_path)
    assert state.towers[: state.game.tower_count][["row", "col", "type", "level"]].tolist() == [(*free[0], 1, 1)]
    assert [1] * 8 in [row[:8] for row in replay.actions]
    assert sum(row[-1] != 600 for row in replay.actions) == 4


def test_without_a_display_or_controls_play_says_so(capsys):
    assert "no display" in run_python(*PLAYFIELD, "play", "TD-def-small-v0").stderr
    assert main(["play", "CartPole-v1"]) == 2
    assert "no controls" in capsys.readouterr().err
