import copy
import json
import pickle
import zipfile

import gymnasium
import numpy as np
import pytest
from learning import command, needs, report, trained
from support import ROOT, assert_same, play

from playfield import agent_for
from playfield.learn import checkpoints
from playfield.players.flat import encoder_for
from playfield.plugin import Training
from playfield.replay import Replay, record

pytestmark = needs("torch")
GENERALS = "gym-generals-v0"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("generals"), GENERALS)


@pytest.fixture(scope="module")
def candidates(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("candidates"), GENERALS, "--learner=model=candidates")


@pytest.fixture(scope="module")
def dense(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("dense"), GENERALS, "--learner=model=dense")


def refusal(path, env_id=GENERALS):
    error = command("eval", env_id, "--agent", path, "--episodes", 1, status=2)
    assert error.count("\n") == 1
    return error


def rewritten(run, path, arrays=(), **fields):
    with np.load(run / "checkpoint.npz") as saved:
        entries = dict(saved)
    text = json.dumps(json.loads(entries["record"].tobytes()) | fields)
    np.savez(path, **entries | dict(arrays) | {"record": np.frombuffer(text.encode(), np.uint8)})
    return path


def test_opening_a_checkpoint_runs_no_code(run, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    (tmp_path / "pickle.npz").write_bytes(pickle.dumps(Trap()))
    for path in tmp_path / "pickle.npz", rewritten(run, tmp_path / "a.npz", {"body.x": np.array([Trap()], object)}):
        assert "is not a checkpoint" in refusal(path)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 4}, "upgrade Playfield"),
        ({"settings": None}, "damaged"),
        ({"settings": {"width": 10**9}}, "width must be"),
        ({"settings": {"width": 5}}, "does not fit"),
        ({"arrays": {"body.value.bias": np.float32([np.nan])}}, "not all finite"),
    ],
)
def test_an_altered_checkpoint_is_refused(run, tmp_path, changes, message):
    assert message in refusal(rewritten(run, tmp_path / "a.npz", **changes))


def test_a_cut_missing_or_oversized_file_is_refused(run, tmp_path, monkeypatch):
    (tmp_path / "cut.npz").write_bytes((run / "checkpoint.npz").read_bytes()[:-100])
    zipfile.ZipFile(tmp_path / "sb3.zip", "w").close()
    assert "damaged" in refusal(tmp_path / "cut.npz")
    assert "not a checkpoint" in refusal(tmp_path / "sb3.zip")
    assert "no checkpoint at" in refusal(tmp_path / "absent")
    monkeypatch.setattr(checkpoints, "MAX_BYTES", 100)
    assert "unpacks to more" in refusal(run)


def test_a_checkpoint_of_another_game_or_side_is_refused(run, tmp_path):
    assert f"trained on {GENERALS}" in refusal(run, "DiskRaising-v0")
    assert "does not fit" in refusal(run, "CartPole-v1")
    assert "trained on TD-atk-small-v0" in refusal(trained(tmp_path, "TD-atk-small-v0"), "TD-def-small-v0")


def test_the_first_formats_checkpoint_still_plays():
    stored = ROOT / "tests/learn/disk-raising-v1.npz"
    assert report("eval", "DiskRaising-v0", stored, episodes=10)["agents"][0]["wins"]["count"] == 10


@pytest.mark.parametrize(
    ("env_id", "kept"), [("EcoCiv-v0", {"first_seat": 0}), ("TD-def-small-v0", {"flat": "bytes"})], ids=["eco", "td"]
)
def test_an_earlier_checkpoint_keeps_the_rule_and_the_form_that_it_learnt_under(run, tmp_path, env_id, kept):
    stored = {"env_id": env_id, "params": {"flat": True}, "all_params": {"flat": True}}
    old, new = (checkpoints.load(rewritten(run, tmp_path / f"{v}.npz", version=v, **stored)) for v in (2, 3))
    assert kept.items() <= old.params.items() and kept.items() <= old.record["all_params"].items()
    assert new.params == {"flat": True}


def test_an_encoder_gives_the_form_that_is_asked_for():
    envs = {flat: gymnasium.make("TD-def-small-v0", flat=flat) for flat in (True, "bytes")}
    seen = {flat: env.reset(seed=0)[0] for flat, env in envs.items()}
    for given, wanted in (True, "bytes"), ("bytes", True):
        encoder = encoder_for(Training("TD-def-small-v0"), envs[given].game, 0, wanted)
        assert_same(encoder.encode(None, seen[given]), seen[wanted])


def test_a_checkpoint_makes_only_legal_moves(run):
    env = gymnasium.make(GENERALS, flat=True)
    agent, (observation, info) = agent_for(env, str(run), 0), env.reset(seed=0)
    for _ in range(100):
        action = agent(observation, info)
        assert env.action_masks()[action]
        observation, *_, info = env.step(action)
    assert env.batch.state().players["land"][0] > 3


@pytest.mark.parametrize(("model", "size"), [("run", 10), ("candidates", 6), ("dense", 6)])
def test_a_checkpoint_is_a_generals_npc(request, tmp_path, model, size):
    run = request.getfixturevalue(model)

    def make(npc):
        return gymnasium.make(GENERALS, npc=npc, grid_factory={"grid_dims": (size, size)}, max_steps=60)

    env = make(run)
    with record(env, tmp_path / "game.replay") as recorded:
        first = play(recorded, 40)
    assert first[-1][0]["observation"]["opponent_land_count"] > 2
    assert_same(play(make(str(run / "checkpoint.npz")), 40), first)
    start = first[-1][0], first[-1][-1]
    assert_same(play(copy.deepcopy(env), 10, start=start), play(pickle.loads(pickle.dumps(env)), 10, start=start))
    Replay.load(tmp_path / "game.replay").verify()


def test_a_checkpoint_is_an_opponent_in_training_and_evaluation(run, tmp_path):
    folder = trained(tmp_path, GENERALS, npc=str(run))
    assert report("eval", GENERALS, folder, npc=str(run), max_steps=20)["agents"][0]["draws"]["count"] == 3
