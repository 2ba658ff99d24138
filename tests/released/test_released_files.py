"""What each release stored opens, and gives what it gave then. What is stored now names nothing private."""

import gzip
import io
import json
import pickle
import sys
import zipfile
from pathlib import Path

import gymnasium
import pytest
from learning import needs
from released import corpus
from support import CASES, PACKAGES, listed

import playfield

RELEASES = sorted(Path(__file__).parent.glob("*.zip"))
GAMES = [
    pytest.param(path, game, id=f"{path.stem},{game['name']}")
    for path in RELEASES
    for game in json.loads(zipfile.Path(path, "expected.json").read_bytes())["games"]
]


@pytest.fixture
def expected(release, tmp_path, monkeypatch):
    with zipfile.ZipFile(release) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize(("release", "game"), GAMES)
def test_a_snapshot_a_pickle_and_a_replay_go_on_as_they_did(expected, game):
    game_class = type(gymnasium.make(game["id"], **game["params"]).game)
    restored = gymnasium.make(game["id"], **game_class.stored_params(game["params"]))
    unpickled = pickle.loads(Path(f"{game['name']}.pickle").read_bytes())
    if "champion" in game["params"].values():  # A snapshot holds no weights, and only the pickle has those of its time.
        restored = pickle.loads(pickle.dumps(unpickled))
        restored.reset(seed=0)
    restored.set_state(Path(f"{game['name']}.snapshot").read_bytes())
    for env in (restored, pickle.loads(pickle.dumps(unpickled)), unpickled):
        assert corpus.outcome_of(env, game["actions"]) == game["gives"]
        assert corpus.info_keys(env).items() >= game.get("info", {}).items()
    playfield.Replay.load(game["name"]).verify()


def test_a_flat_civilization_of_the_first_release_has_its_mask_in_info():
    env = pickle.loads(gzip.decompress(Path(__file__).with_name("0.1.0-civilization.pickle.gz").read_bytes()))
    info = env.last()[-1]
    assert info["action_mask"].tolist() == env.action_masks().tolist()
    assert "reward_terms" in info and env.first_seat == 0


@pytest.mark.slow
@needs("torch")
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_checkpoints_play_as_they_did(expected):
    assert corpus.trained_actions() == expected["trained"]
    assert corpus.mappo_scores() == expected["mappo"]


class Names(pickle.Unpickler):
    def find_class(self, module, name):
        self.names.add((module, name))
        return super().find_class(module, name)


MAKERS = {str(case): case.make for case in CASES} | {f"{case},vector": lambda c=case: c.make_vec(2) for case in CASES}
MAKERS |= {f"{make.func.__module__},{make.keywords}": make for make in listed("PARALLEL")}


@pytest.mark.slow
@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_a_new_pickle_names_the_environments_class_and_nothing_private(make):
    env = make()
    env.reset(seed=0)
    env.step(env.random_action())
    reader = Names(io.BytesIO(pickle.dumps(env)))
    reader.names = set()
    reader.load()
    ours = {(module, name) for module, name in reader.names if module.partition(".")[0] in ("playfield", *PACKAGES)}
    exported = {package: getattr(sys.modules[package], "__all__", ()) for package in ("playfield", *PACKAGES)}
    public = {(module, name) for module, name in ours if name in exported[module.partition(".")[0]]}
    assert ours - public <= {(type(env).__module__, type(env).__name__)}
