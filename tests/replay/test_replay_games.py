"""Replays of what only some games have: opponents in Python, turns, fog and a ROM."""

import copy
import shutil

import gymnasium
import numpy as np
import pytest
from desktop import running
from PIL import Image
from support import play

import eco_civ
import pyboyenv
from generals import Agent, PettingZooGenerals, Replay
from playfield.cli import main
from playfield.replay import record
from playfield.replay.playback import Playback

GENERALS, SCRIPT = "gym-generals-v0", "</script><b>"


class Unseeded(Agent):
    def act(self, observation):
        moves = np.argwhere(observation["action_mask"])
        row, col, direction = np.random.default_rng().choice(moves) if len(moves) else (0, 0, 0)
        return {"pass": int(not len(moves)), "cell": (row, col), "direction": direction, "split": 0}


def last_state(path):
    with Playback(Replay.load(path)) as playback:
        playback.seek(playback.length)
        return playback.batch.save()


def test_replay_file_saves_a_truncated_game_with_the_moves_of_a_python_npc(tmp_path):
    env = gymnasium.make(GENERALS, npc=Unseeded("Unseeded"), max_steps=40)
    env.reset(options={"replay_file": str(tmp_path / "game"), "grid": "A....\n.....\n....B"})
    twin = copy.deepcopy(env)
    while not env.outcome():
        env.step(env.empty_action())
    twin.close()
    assert last_state(tmp_path / "game") == env.get_state()
    assert env.batch.state().players[1].land > 1


def test_replay_file_holds_for_one_episode_and_not_for_a_batch(tmp_path):
    env = PettingZooGenerals(["Red", "Blue"])
    for options in ({"replay_file": tmp_path / "game"}, None):
        env.reset(options=options)
        env.step(env.random_action())
    env.close()
    assert len(Replay.load(tmp_path / "game").actions) == 1
    Replay.load(tmp_path / "game").verify()
    with pytest.raises(ValueError, match="batch"):
        gymnasium.make_vec(GENERALS, 2).reset(options={"replay_file": tmp_path / "batch"})


def test_a_game_of_turns_plays_back(tmp_path):
    with record(eco_civ.env(max_steps=10), tmp_path / "game") as env:
        env.reset(seed=0)
        for _ in env.agent_iter():
            _, _, terminated, truncated, _ = env.last()
            env.step(None if terminated or truncated else env.random_action())
    replay = Replay.load(tmp_path / "game")
    assert (replay.api, len(replay.actions)) == ("aec", 40)
    replay.verify()


@pytest.fixture
def fogged(tmp_path):
    env = PettingZooGenerals([SCRIPT, "Blue"], max_steps=20)
    env.reset(seed=0, options={"replay_file": tmp_path / "game"})
    while env.agents:
        env.step(env.random_action())
    return env, tmp_path / "game.replay"


@pytest.mark.slow
def test_a_players_view_is_exported_and_shown_in_the_window(fogged, tmp_path):
    env, path = fogged
    view = env.game.picture(env.batch.state(), 1)
    assert main(["replay", str(path), "--export", str(tmp_path / "blue.gif"), "--player", "1"]) == 0
    assert Image.open(tmp_path / "blue.gif").size == view.shape[1::-1]
    with running("-c", f"from generals import Replay; Replay.load({str(tmp_path / 'game')!r}).play()") as program:
        program.keys("End", "v", "v")
        program.wait_for(view)
        program.quit("fog")


def test_a_game_boy_replay_finds_a_moved_rom_and_refuses_another(tmp_path, capsys):
    rom = shutil.copy(pyboyenv.STAR_CATCH, tmp_path / "mine.gb")
    with record(gymnasium.make("Pyboy-v0", game=rom), tmp_path / "game") as env:
        play(env, 100)
    verify = ["replay", str(tmp_path / "game.replay"), "--verify"]
    moved = rom.rename(tmp_path / "moved.gb")
    assert main(verify) == 2 and "mine.gb" in capsys.readouterr().err
    assert main([*verify, f"--set=game={moved}"]) == 0
    moved.write_bytes(moved.read_bytes()[:-1] + b"\x01")
    assert main([*verify, f"--set=game={moved}"]) == 2 and "another rom" in capsys.readouterr().err
