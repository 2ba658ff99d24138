"""Damaged replays, snapshots and checkpoints. Forged snapshots are in the contract suite."""

import gzip
import io
import json

import gymnasium
import numpy as np
import pytest
from fuzzing import JSON, damaged, edited
from hypothesis import given
from learning import needs
from support import ONE_OF_EACH_PACKAGE, ROOT, play

from playfield import agent_for
from playfield.replay import Replay


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:some enemy levels never appear")
@pytest.mark.parametrize("good", sorted(ROOT.glob("tests/replay/*.replay")), ids=lambda path: path.stem)
def test_replays(good, tmp_path):
    stored, path, refusals = json.loads(gzip.decompress(good.read_bytes())), tmp_path / "fuzzed.replay", []
    stored |= {"actions": stored["actions"][:5], "checksums": stored["checksums"][: 4 * 6]}
    text = json.dumps(stored).encode()
    inside = damaged(stored, JSON).map(lambda value: json.dumps(value).encode()) | edited(text)

    @given(inside.map(gzip.compress) | edited(gzip.compress(text, mtime=0)))
    def verify(content):
        path.write_bytes(content)
        try:
            replay = Replay.load(path)
            replay.verify()
        except (ValueError, OSError) as error:
            refusals.append(error)
        else:
            assert replay.checksums == stored["checksums"]

    verify()
    assert refusals


@pytest.mark.parametrize("case", ONE_OF_EACH_PACKAGE, ids=str)
def test_snapshots(case):
    env = case.make()
    play(env, 5)
    good = env.get_state()

    @given(edited(good).filter(good.__ne__))
    def restore(snapshot):
        with pytest.raises(ValueError, match="snapshot"):
            env.set_state(snapshot)
        assert env.get_state() == good

    restore()


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@needs("torch")
def test_checkpoints(tmp_path):
    good, path, refusals = ROOT / "tests/learn/disk-raising-v1.npz", tmp_path / "fuzzed.npz", []
    env, entries = gymnasium.make("DiskRaising-v0", flat=True), dict(np.load(good))

    def with_record(record):
        np.savez(file := io.BytesIO(), **entries | {"record": np.frombuffer(json.dumps(record).encode(), np.uint8)})
        return file.getvalue()

    @given(damaged(json.loads(entries["record"].tobytes()), JSON).map(with_record) | edited(good.read_bytes()))
    def load(content):
        path.write_bytes(content)
        try:
            agent = agent_for(env, str(path), 0)
        except ValueError as error:
            refusals.append(error)
        else:
            assert agent(*env.reset(seed=0)) in env.action_space

    load()
    assert refusals
