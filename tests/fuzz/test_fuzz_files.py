"""Damaged replays, snapshots, checkpoints and ROM headers. Forged snapshots are in the contract suite."""

import gzip
import io
import json
import zlib

import gymnasium
import numpy as np
import pytest
from fuzzing import JSON, damaged, edited
from hypothesis import given
from hypothesis import strategies as st
from learning import needs
from support import ONE_OF_EACH_PACKAGE, ROOT, play

import pyboyenv
from playfield.evaluate.agents import agent_for
from playfield.replay import Replay
from pyboyenv import rom


@pytest.mark.filterwarnings("ignore:some enemy levels never appear")
@pytest.mark.parametrize("good", sorted(ROOT.glob("tests/replays/*.replay")), ids=lambda path: path.stem)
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


def test_the_header_inside_a_game_boy_snapshot():
    rule = {"address": 0xC000, "type": "increase", "value": 1, "once": True}
    env = gymnasium.make("Pyboy-v0", observation="ram", rules=[rule])
    good, sealer = env.get_state(), env.batch._sealer
    header, _, machine = zlib.decompress(sealer.open(good)).partition(b"\n")

    @given(damaged(json.loads(header), JSON))
    def restore(header):
        env.set_state(good)
        try:
            env.set_state(sealer.seal(zlib.compress(json.dumps(header).encode() + b"\n" + machine, 1)))
        except ValueError:
            assert env.get_state() == good
        assert env.step(16)[0] in env.observation_space

    restore()


@given(changes=st.dictionaries(st.integers(rom.TITLE, rom.CHECKSUM - 1), st.integers(0, 31) | st.integers(0, 255)))
def test_rom_headers(changes, tmp_path_factory):
    data, path = bytearray(pyboyenv.STAR_CATCH.read_bytes()), tmp_path_factory.getbasetemp() / "fuzzed.gb"
    for place, byte in changes.items():
        data[place] = byte
    data[rom.CHECKSUM] = rom.header_checksum(data)
    path.write_bytes(data)
    try:
        env = gymnasium.make("Pyboy-v0", game=path, frame_skip=80)
    except ValueError as error:
        assert path.name in str(error)
    else:
        assert env.step(16)[0] in env.observation_space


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
