"""ROMs, start states and snapshots: exact replay, and what is refused."""

import copy
import gzip
import io
import itertools
import os
import pickle
import shutil
import time
import zipfile
from pathlib import Path

import gymnasium
import pytest
from support import assert_same, play, run_python

from playfield.replay import Replay, record
from pyboyenv import STAR_CATCH
from pyboyenv.pyboy_internals import PyBoy

BUTTONS, SECONDS = 0xC008, 0xC009
ROM = STAR_CATCH.read_bytes()
VARIANTS = ["plain", "color", "battery", "clock"]


def plain_pyboy(rom, frames):
    pyboy = PyBoy(io.BytesIO(rom.read_bytes()), window="null", log_level=5)
    pyboy.button_press("right")
    pyboy.tick(frames)
    pyboy.save_state(file := io.BytesIO())
    return pyboy, file.getvalue()


def future(env):
    """Screens, and at the end the whole machine. Only a held button moves the basket."""
    return [env.step(16) for _ in range(12)], env.get_state()


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_resets_snapshots_and_copies_replay_the_whole_machine(roms, variant, tmp_path):
    env = gymnasium.make("Pyboy-v0", game=shutil.copy(roms[variant], tmp_path / "game.gb"), frame_skip=9)
    (tmp_path / "game.gb").unlink()
    first = play(env, 15, seed=1), env.step(10), env.step(3), env.get_state()
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    expected = future(env)
    assert env.batch.state().console.memory[BUTTONS] & 1
    env.step(11)
    env.set_state(first[-1])
    for twin in (env, *twins):
        assert_same(future(twin), expected)
    assert_same((play(env, 15, seed=1), env.step(10), env.step(3), env.get_state()), first)


def test_a_restored_button_can_be_released():
    env = gymnasium.make("Pyboy-v0", frame_skip=80, observation="ram", rules=[])
    for button in range(8):
        before, held = env.step(button)[0][8], env.get_state()
        env.reset()
        env.set_state(held)
        assert before and env.step(8 + button)[0][8] == 0


def test_the_cartridge_clock_ignores_the_hosts(roms):
    pyboy, _ = plain_pyboy(roms["clock"], 300)
    assert pyboy.memory[SECONDS] > 0  # Left to itself, it runs.
    env = gymnasium.make("Pyboy-v0", game=roms["clock"], frame_skip=25)
    future(env)
    snapshot, expected = env.get_state(), future(env)
    time.sleep(1.1)
    env.set_state(snapshot)
    assert env.get_state() == snapshot
    assert_same(future(env), expected)
    assert env.batch.state().console.memory[SECONDS] == 0


def test_battery_memory_does_not_leak_into_the_next_episode(roms):
    env = gymnasium.make("Pyboy-v0", game=roms["battery"], frame_skip=100)
    for _ in range(2):
        env.step(16)
        assert env.batch.state().console.memory[0, 0xA000] == 1  # games ever begun
        env.reset()


def test_the_first_bank_of_a_large_mbc1_cartridge_is_restored(patched):
    env = gymnasium.make("Pyboy-v0", game=patched({0x147: b"\x01\x05", 0x83FFF: b"\x42"}, 2**20))
    memory = env.batch.state().console.memory
    memory[0x6000], memory[0x4000] = 1, 1
    switched = env.get_state()
    env.reset()
    assert memory[0x3FFF] == ROM[0x3FFF] != 0x42
    env.set_state(switched)
    assert memory[0x3FFF] == 0x42


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_state_of_plain_pyboy_starts_episodes(roms, variant, tmp_path):
    pyboy, state = plain_pyboy(roms[variant], 90)
    (tmp_path / "plain.state").write_bytes(state)
    env = gymnasium.make("Pyboy-v0", game=roms[variant], initial_state=tmp_path / "plain.state")
    assert_same(env.reset()[0], pyboy.screen.ndarray[:, :, :3])
    pyboy.tick(2)
    env.step(16)
    assert_same(env.step(16)[0], pyboy.screen.ndarray[:, :, :3])


def test_the_stored_start_state_of_version_1_still_loads():
    env = gymnasium.make("Pyboy-v0", initial_state=Path(__file__).with_name("start-v1.state"), observation="ram")
    assert env.reset()[0][[2, 3, 4]].tolist() == [3, 0, 136]


@pytest.mark.slow
def test_nothing_is_printed_and_nothing_beside_the_rom_is_read_or_written(roms, patched, tmp_path):
    patched({0x134: b"2048".ljust(15, b"\0")})  # PyBoy takes this title for a game that it knows.
    for variant in ("battery", "clock"):
        shutil.copy(roms[variant], tmp_path)
    (tmp_path / "battery.gb.ram").write_bytes(b"\x07" * 2**15)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    script = """
import copy, gymnasium, pyboyenv
for name in ("patched.gb", "clock.gb", "battery.gb"):
    env = gymnasium.make("Pyboy-v0", game=name, frame_skip=100)
    env.step(16), copy.deepcopy(env).step(16), env.close()
    memory = env.batch.state().console.memory
    assert bytes(memory[0x100:0x150]) == open(name, "rb").read()[0x100:0x150]
assert memory[0, 0xA000] == 1
"""
    result = run_python("-c", script, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def zipped(data, *names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, data)
    return file.getvalue()


BAD_ROMS = {
    "empty": (b"", "is empty"),
    "cut in the header": (ROM[:200], "cut short"),
    "cut by a byte": (ROM[:-1], "cut short"),
    "padded": (ROM + b"\0", "16 KiB banks"),
    "zip of two": (zipped(ROM, "a.gb", "b.gbc"), "2 .gb or .gbc files"),
    "cut zip": (zipped(ROM, "a.gb")[:-9], "cannot be read"),
    "gzip": (gzip.compress(ROM), "unpack it"),
    "text": (b"no game\n" * 4096, "not a Game Boy ROM"),
    "zeros": (bytes(0x8000), "not a Game Boy ROM"),
    "huge": (ROM * 257, "too large"),
}


@pytest.mark.parametrize("fault", BAD_ROMS)
def test_a_bad_rom_is_refused_by_name(tmp_path, fault):
    (tmp_path / "bad.gb").write_bytes(BAD_ROMS[fault][0])
    with pytest.raises(ValueError, match=f"bad.gb .*{BAD_ROMS[fault][1]}"):
        gymnasium.make("Pyboy-v0", game=tmp_path / "bad.gb")


@pytest.mark.parametrize(("address", "words"), [(0x147, "type 0xFC"), (0x149, "size")])
def test_a_header_that_pyboy_cannot_use_is_refused(patched, address, words):
    with pytest.raises(ValueError, match=f"patched.gb .*{words}"):
        gymnasium.make("Pyboy-v0", game=patched({address: b"\xfc"}))


@pytest.mark.parametrize("name", ["game", "rules", "initial_state"])
def test_a_missing_file_and_a_folder_are_refused_by_name(tmp_path, name):
    with pytest.raises(FileNotFoundError, match="nowhere does not exist"):
        gymnasium.make("Pyboy-v0", **{name: tmp_path / "nowhere"})
    with pytest.raises(ValueError, match=f"{tmp_path.name} is not a file"):
        gymnasium.make("Pyboy-v0", **{name: tmp_path})


def test_a_bad_start_state_is_refused_by_name_and_in_silence(roms, tmp_path, capfd):
    ours, plain = gymnasium.make("Pyboy-v0").get_state(), plain_pyboy(STAR_CATCH, 1)[1]
    faults = [
        (gymnasium.make("Pyboy-v0", game=roms["clock"]).get_state(), "another ROM"),
        *((ours[:length], "cut") for length in (10, 100, -1)),
        *((plain[:length], "cut") for length in (1, 5000, 100_000, -1)),
        (plain_pyboy(roms["color"], 100)[1], "another cartridge"),
        (plain_pyboy(roms["battery"], 1)[1], "cartridge"),
        (b"some text\n", "not a state"),
        (ROM, "not a state"),
    ]
    for data, words in faults:
        (tmp_path / "bad.state").write_bytes(data)
        with pytest.raises(ValueError, match=f"bad.state.*{words}"):
            gymnasium.make("Pyboy-v0", initial_state=tmp_path / "bad.state")
    assert capfd.readouterr() == ("", "")


def test_another_roms_snapshot_leaves_a_live_game_as_it_was(patched):
    env = gymnasium.make("Pyboy-v0", frame_skip=20)
    future(env)
    twin = copy.deepcopy(env)
    with pytest.raises(ValueError, match=r"another ROM.*starcatch\.gb"):
        env.set_state(gymnasium.make("Pyboy-v0", game=patched({0x7000: b"\1"})).get_state())
    assert_same(future(env), future(twin))


def test_a_replay_keeps_added_rules_and_notices_another_rom(patched, tmp_path):
    with record(gymnasium.make("Pyboy-v0", game=os.fspath(patched({})), frame_skip=30), tmp_path / "game") as env:
        env.set_reward_rule(0xC006, "increase", 1)
        assert play(env, 10)[-1][1] > 0
    Replay.load(tmp_path / "game").verify()
    patched({0x7000: b"\1"})
    with pytest.raises(ValueError, match="another rom"):
        Replay.load(tmp_path / "game").verify()


@pytest.mark.parametrize("variant", ["plain", "color"])
def test_a_snapshot_replays_while_the_boot_ends_and_the_screen_is_off(roms, variant):
    env, used = (gymnasium.make("Pyboy-v0", game=roms[variant]) for _ in range(2))
    play(env, 58), play(used, 100)
    moments = [(env.get_state(), env.step(16)) for _ in range(16)]
    for (before, result), (after, _) in reversed(list(itertools.pairwise(moments))):
        used.set_state(before)
        assert_same((used.step(16), used.get_state()), (result, after))
