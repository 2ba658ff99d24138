"""What a checkpoint records of the maps and episodes that it has seen."""

import dataclasses

import pytest
from learning import TINY, command, needs, report, trained

from playfield.learn import checkpoints
from playfield.learn.runs.games import game_of
from playfield.learn.runs.seeds import EVALUATION

pytestmark = needs("torch")
GENERALS = "gym-generals-v0"
MAPS = ["A...\n....\n....\n...B", "B...\n....\n....\n...A", "A..B\n....\n....\n...."]
QUICK = {"max_steps": 6}
SCORES = "--learner=eval_episodes=2"


def meets(run, **params):
    return checkpoints.load(run).seen.meets(game_of(GENERALS, params))


@pytest.fixture
def own_maps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "maps").mkdir()
    for index, text in enumerate(MAPS):
        (tmp_path / f"maps/{index}.txt").write_text(text)


def test_pools_are_carried_through_init_and_resume(tmp_path):
    first = trained(tmp_path / "first", GENERALS, SCORES, first_map=10, num_maps=5, **QUICK)
    second = trained(tmp_path, GENERALS, SCORES, "--init", first, num_maps=3, **QUICK)
    command("train", GENERALS, "--out", tmp_path, "--resume", "--steps", 48)
    assert [number for number in range(17) if meets(second, first_map=number, num_maps=1)] == [0, 1, 2, *range(10, 15)]
    for run, where in (first, "on unseen maps"), (second, "on other maps"):
        assert list(checkpoints.load(run).record["scores"])[-1].endswith(where)


def test_own_maps_are_known_by_their_content_and_serve_in_any_folder(tmp_path, own_maps, monkeypatch):
    run = trained(tmp_path, GENERALS, SCORES, maps="maps", num_maps=2, **QUICK)
    assert [meets(run, maps=[text.replace("\n", "\r\n") + "\n"]) for text in MAPS] == [True, True, False]
    assert not meets(run, num_maps=2)
    monkeypatch.chdir(run)
    assert list(checkpoints.load(run).params["maps"].values()) == MAPS
    command("train", GENERALS, "--out", tmp_path, "--resume", "--steps", 48)
    assert len(report("eval", GENERALS, run, episodes=1, **QUICK)["agents"]) == 2


def test_a_clone_knows_the_seeds_that_it_imitated(tmp_path):
    report("eval", GENERALS, "hunter", episodes=2, more=["--replays", tmp_path / "replays"], **QUICK)
    clone = trained(tmp_path / "clone", GENERALS, "--clone", tmp_path / "replays", steps=0)
    assert checkpoints.load(trained(tmp_path, GENERALS, "--init", clone)).seen.seeds == set(EVALUATION[:2])
    assert meets(clone, first_map=EVALUATION[1], num_maps=1) and not meets(clone, first_map=EVALUATION[2], num_maps=1)


def test_what_an_earlier_release_took_from_another_checkpoint_is_not_known(tmp_path):
    new = checkpoints.load(trained(tmp_path / "new", GENERALS, SCORES, num_maps=3, **QUICK))
    record = {name: value for name, value in new.record.items() if name != "seen"}
    assert dataclasses.replace(new, record=record).seen == new.seen
    dataclasses.replace(new, record=record | {"init": "gone.npz"}).save(tmp_path / "old.npz")
    command("train", GENERALS, "--init", tmp_path / "old.npz", "--steps", 0, *TINY, "--out", tmp_path)
    assert checkpoints.load(tmp_path / "seed0").seen is None
