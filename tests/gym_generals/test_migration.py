"""What release 0.2.0 stored with opponents of its own seating, and the state that the duel then had."""

import json
import pickle
import zipfile
from pathlib import Path

import pytest
from generals_support import DOWN, move

import playfield

STORED = zipfile.Path(Path(__file__).with_name("stored-by-0.2.0.zip"))


@pytest.mark.parametrize("name", ["agent", "champion", "site"])
def test_an_opponent_in_an_old_pickle_goes_on_as_it_did(name):
    env = pickle.loads((STORED / f"{name}.pickle").read_bytes())
    for _ in range(30):
        env.step(env.empty_action())
    assert env.batch.state().army.tolist() == json.loads((STORED / "armies.json").read_bytes())[name]


def test_a_finished_duel_keeps_its_board_and_its_result():
    env, twin = (playfield.make("gym-generals-v0", npc="expander", grid="AB0\n..#") for _ in range(2))
    env.set_state((STORED / "lost.snapshot").read_bytes())
    twin.reset(seed=0)
    while not twin.outcome():
        twin.step(move(0, 0, DOWN))
    assert (env.draw("ansi"), str(env.outcome())) == (twin.draw("ansi"), "loss: lost the general")
