"""Each game is played with real keys and clicks, and the recorded replay shows what they did."""

import contextlib

import gymnasium
import numpy as np
import pytest
from desktop import running, until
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_armies_move_along_the_queued_path(tmp_path):
    with playing(tmp_path, "gym-generals-v0", r"grid='A...\n###.\n...B'", "max_steps=None") as program:
        program.keys("plus", "plus")
        program.wait_for_changes(16)
        program.keys("p", "Left", "Right", "q", "z", "Right")
        program.click(16 + 150 * 2.5, 34 + 75 + 75, right=True)
        program.keys("p")
        program.wait_for_changes(12)
    replay, state = ending(tmp_path)
    assert [row for row in replay.actions if not row[0]] == [[0, 0, 0, 3, 1], [0, 0, 1, 3, 0]]
    assert state.players[0].land == 3


@pytest.mark.slow
def test_a_civilisation_founds_a_city_starts_a_project_and_loses_no_turn_to_an_illegal_order(tmp_path):
    env = gymnasium.make("EcoCiv-v0")
    settler = next(unit for unit in env.reset(seed=1)[0]["units"] if unit[3])
    with playing(tmp_path, "EcoCiv-v0") as program:
        program.click(16 + 30 * settler[0] + 15, 62 + 30 * settler[1] + 15)
        program.keys("f", "s", "2", "space", "Tab", "Up", "Down")
    replay, state = ending(tmp_path)
    assert [row[0] for row in replay.actions[:4]] == [2, 3, 4, 0]
    assert state.players[0].city_count == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("env_id", "keys", "actions"),
    [
        ("LinkToThePastEnv-v0", ["Right", "Up", "w", "p", "x", "p", "Left"], [[1], [2], [6], [0]]),
        ("DiskRaising-v0", ["space", "0", "1"], [[0], [0], [1]]),
        ("DistributionLearning-v0", ["9", "2"], [[-30, -30, 0, -30, -30, -30, -30, -30]]),
    ],
)
def test_a_game_that_waits_plays_one_step_for_each_key(tmp_path, env_id, keys, actions):
    with playing(tmp_path, env_id) as program:
        program.keys(*keys)
    assert ending(tmp_path)[0].actions == actions


@pytest.mark.slow
def test_a_key_presses_and_releases_a_game_boy_button(tmp_path):
    with playing(tmp_path, "Pyboy-v0") as program:
        program.keys("Left")
        program.wait_for_changes(12)
    assert [row for row in ending(tmp_path)[0].actions if row != [16]] == [[2], [10]]


@pytest.mark.slow
def test_after_the_end_n_starts_another_game_with_its_own_replay(tmp_path):
    with playing(tmp_path, "DiskRaising-v0", "max_steps=1") as program:
        program.keys("0", "n", "1")
        until((tmp_path / "game-2.replay").exists)
    assert [Replay.load(tmp_path / name).actions for name in ("game", "game-2")] == [[[0]], [[1]]]


def test_without_a_display_or_controls_play_says_so(capsys):
    assert "no display" in run_python(*PLAYFIELD, "play", "TD-def-small-v0").stderr
    assert main(["play", "CartPole-v1"]) == 2
    assert "no controls" in capsys.readouterr().err
