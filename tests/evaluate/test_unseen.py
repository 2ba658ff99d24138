"""A report calls unseen only what a checkpoint is known not to have seen."""

import dataclasses
import shutil

import pytest
from learning import command, needs, report, trained

from playfield.players import checkpoints

pytestmark = needs("torch")
GENERALS, DISK, FIRST = "gym-generals-v0", "DiskRaising-v0", 10**9


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("playfield.learn.runs.curves.draw", lambda *_: None)


def endings(run, **params):
    found = report("eval", GENERALS, run, episodes=1, max_steps=3, **params)
    return [row["agent"].removeprefix(str(run)) for row in found["agents"]]


def test_own_maps_are_unseen_only_if_training_left_them_out(tmp_path):
    (tmp_path / "maps").mkdir()
    for number in range(4):
        (tmp_path / f"maps/{number}.txt").write_text(f"A...\n{'.' * number}#{'.' * (3 - number)}\n....\n...B")
    more = "--learner=eval_episodes=1"
    on_all = trained(tmp_path / "all", GENERALS, more, maps="maps", max_steps=3)
    on_half = trained(tmp_path / "half", GENERALS, more, maps="maps", num_maps=2, max_steps=3)
    assert endings(on_all, maps="maps", num_maps=2) == ["", " on other maps"]
    assert endings(on_half, maps="maps", num_maps=2) == ["", " on unseen maps"]
    assert endings(on_half, maps="maps", num_maps=1) == ["", " on other maps"]
    shutil.rmtree(tmp_path / "maps")
    assert endings(on_half) == ["", " on its training maps"]


def test_a_clone_is_scored_on_seeds_that_it_has_not_imitated(tmp_path):
    report("eval", DISK, "reference", episodes=3, more=["--replays", "games"], max_steps=5)
    clone = trained(tmp_path / "clone", DISK, "--clone", "games", steps=0, max_steps=5)
    assert report("eval", DISK, "reference", clone, max_steps=5)["first_seed"] == FIRST + 3
    assert f"seeds {FIRST + 3} to" in command("eval", DISK, "--agent", clone, "--episodes=1", "--set=max_steps=5")

    saved = checkpoints.load(clone)
    record = {name: value for name, value in saved.record.items() if name != "seen"}
    dataclasses.replace(saved, record=record).save(tmp_path / "earlier.npz")
    assert "may know these games" in report("eval", DISK, "earlier.npz", max_steps=5)["notes"][0]


def test_starts_are_unseen_only_if_training_did_without_them(tmp_path, monkeypatch):
    monkeypatch.setattr("playfield.envs.Game.unseen_starts", lambda game: {"first_map": 7})
    plain = trained(tmp_path / "plain", GENERALS, max_steps=3)
    assert endings(plain) == ["", " on unseen starts"]
    assert endings(trained(tmp_path / "with", GENERALS, first_map=7, max_steps=3)) == ["", " on other starts"]
    assert endings(trained(tmp_path / "init", GENERALS, "--init", plain, max_steps=3)) == ["", " on other starts"]
