"""Damaged headers of Game Boy snapshots and ROMs."""

import json
import zlib

import gymnasium
import pytest
from fuzzing import JSON, damaged
from hypothesis import given
from hypothesis import strategies as st

import pyboyenv
from playfield.envs import SnapshotCodec
from pyboyenv import rom


def test_the_header_inside_a_game_boy_snapshot():
    rules = {"address": 0xC000, "type": "increase", "value": 1, "once": True}, (0xC004, "new", 1)
    env = gymnasium.make("Pyboy-v0", observation="ram", rules=rules)
    good, codec = env.get_state(), SnapshotCodec(env.game.name, env.game.state_version, {})
    header, _, machine = zlib.decompress(codec.decode(good)[1]).partition(b"\n")

    @given(damaged(json.loads(header), JSON))
    def restore(header):
        env.set_state(good)
        try:
            env.set_state(codec.encode(zlib.compress(json.dumps(header).encode() + b"\n" + machine, 1)))
        except ValueError:
            assert env.get_state() == good
        assert env.step(16)[0] in env.observation_space

    restore()


@pytest.mark.slow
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
