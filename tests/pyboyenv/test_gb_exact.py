"""Where PyBoy's own states and its frame loop fall short. The small cartridges are written here as bytes."""

import copy
import importlib.metadata
import io
import struct
import time
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from support import ROOT, assert_same, play, run_python

from playfield.replay import Replay, record
from pyboyenv import CAVES, STAR_CATCH, pyboy_internals
from pyboyenv.pyboy_internals import Console, PyBoy
from pyboyenv.rom import Rom
from pyboyenv.saving_internals import Loader, save

START, FRAMES, SECONDS = 0x150, 0xC006, 0xC009
OLD_STATES = zipfile.ZipFile(Path(__file__).with_name("old-pyboy-states.zip"))


def store(address, value):
    return bytes([0x3E, value, 0xEA, *address.to_bytes(2, "little")])  # ld a, value; ld (address), a


def copy_byte(source, target):
    return bytes([0xFA, *source.to_bytes(2, "little"), 0xEA, *target.to_bytes(2, "little")])


def for_ever(code):
    return code + bytes([0x18, 254 - len(code)])  # jr back


@pytest.mark.parametrize("variant", ["caves", "color"])
def test_each_frame_is_that_of_plain_pyboy(roms, variant):
    env = gymnasium.make("Pyboy-v0", game=roms[variant], actions="buttons")
    plain = PyBoy(io.BytesIO(roms[variant].read_bytes()), window="null", log_level=5)
    plain.button_press("right")
    for _ in range(200):
        plain.tick(1, True, False)
        assert np.array_equal(env.step(3)[0], plain.screen.ndarray[:, :, :3])
    plain.save_state(file := io.BytesIO())
    assert save(env.batch.state().console).saved == file.getvalue()


def test_the_window_layer_is_the_same_after_a_restore_into_any_machine(tmp_path):
    """A machine that has drawn nothing has another count of the window's lines than one that has."""
    make = lambda **more: gymnasium.make("Pyboy-v0", game=CAVES, actions="buttons", frame_skip=5, **more)  # noqa: E731
    env = make()
    for _ in range(26):
        env.step(3)
    moments = [(env.get_state(), env.step(3)) for _ in range(6)]  # It enters the second room.
    assert env.read_memory(0xC000) == 1
    for snapshot, result in reversed(moments):
        env.set_state(snapshot)
        assert_same(env.step(3), result)
    fresh = make()
    fresh.set_state(moments[0][0])
    assert_same((copy.deepcopy(fresh).step(3), fresh.step(3)), (moments[0][1],) * 2)
    with record(make(initial_state=moments[0][0]), tmp_path / "game") as recorded:
        play(recorded, 3), play(recorded, 3)
    Replay.load(tmp_path / "game-2").verify()


# Fixed by the cartridge or by PyBoy, worked out from another field on loading, or without effect on a later frame.
NO_STATE = """
    cgb cgb_mode _downgraded_to_dmg carttype battery rtc_enabled rambank_initialized external_rom_count
    external_ram_count rumble_supported rumble_enabled volume emulate sample_rate samples_per_frame cycles_per_sample
    audiobuffer_length wavetables DIVTABLE dividers multicart
    lcd_enable windowmap_select window_enable tiledata_select backgroundmap_select sprite_height sprite_enable
    background_enable cgb_master_priority backgroundmap_offset windowmap_offset _mode lookup palette_mem_rgb last_cycles
    sgb_capable sgb_active_transfer sgb_multiplayer serialbuffer serialbuffer_count breakpoint_singlestep bail _hdma5
    breakpoint_singlestep_latch breakpoint_waiting disable_renderer sprites_to_render interrupts_flag interrupts_enabled
    double_speed timezero timelock
""".split()  # noqa: SIM905


def test_every_other_field_of_the_machine_survives_a_snapshot(patched):
    rom = Rom.read(patched({0x143: b"\x80", 0x147: b"\x10\x00\x03"}, 2**16))
    console, loader, changed = Console(rom), Loader(rom), []
    for path, part in console.parts.items():
        layout = pyboy_internals._layout(type(console._objects[path]))
        for name, (_, offset) in layout.dtype.fields.items():
            if name not in NO_STATE and any(start <= offset < end for start, end in layout.runs):
                part[name] = part[name] + 1 if part[name].dtype.kind == "f" else part[name] ^ 1
                changed.append((path, name))
    loader.image(save(console))
    loaded = loader.console
    lost = [key for key in changed if not np.array_equal(*(each.parts[key[0]][key[1]] for each in (console, loaded)))]
    assert len(changed) > 200 and lost == []


def test_the_ninth_bit_of_the_rom_bank_is_restored(patched):
    code = store(0x2000, 5) + store(0x3000, 1) + for_ever(copy_byte(0x4000, 0xC000))
    rom = patched({0x147: b"\x19\x08", START: code, 5 * 0x4000: b"\x11", 0x105 * 0x4000: b"\x22"}, 2**23)
    env = gymnasium.make("Pyboy-v0", game=rom, frame_skip=70)
    env.step(16)
    snapshot = env.get_state()
    env.reset(), env.set_state(snapshot), env.step(16)
    assert env.read_memory(0xC000) == 0x22


@pytest.mark.parametrize("name", OLD_STATES.namelist())
def test_a_state_of_an_older_pyboy_plays_on(roms, name):
    """That release saved each, 300 frames after power-on, with the `cgb=` or the sample rate that ends its name."""
    env = gymnasium.make("Pyboy-v0", game=roms[name.split("-")[0]], initial_state=OLD_STATES.read(name))
    first, frames = env.reset()[0], env.read_memory(FRAMES)
    last = [env.step(2)[0] for _ in range(6)][-1]
    assert env.read_memory(FRAMES) - frames in (5, 6) and env.read_memory(0xC002) == 3
    assert env.read_memory(0xC004) <= 58  # The basket has gone left from 68.
    if OLD_STATES.read(name)[0] >= 6:  # Earlier versions hold no picture.
        assert np.array_equal(first[:10], last[:10])  # The score and the lives, in the same colours.


def test_an_old_state_of_an_mbc5_cartridge_loads(patched):
    """Without memory of its own, such a cartridge saved what Star Catch's does."""
    env = gymnasium.make("Pyboy-v0", game=patched({0x147: b"\x19"}), initial_state=OLD_STATES.read("plain-1.4.7.state"))
    assert env.read_memory(0xC002) == 3


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "cgb", "rate"), [("plain", True, 44100), ("color", False, 96000)])
def test_a_state_of_a_forced_mode_and_another_sample_rate_plays_as_in_plain_pyboy(roms, variant, cgb, rate, tmp_path):
    plain = PyBoy(io.BytesIO(roms[variant].read_bytes()), window="null", log_level=5, cgb=cgb, sound_sample_rate=rate)
    plain.tick(100)
    plain.save_state(file := io.BytesIO())
    env = gymnasium.make("Pyboy-v0", game=roms[variant], initial_state=file.getvalue(), frame_skip=40)
    plain.button_press("left")
    plain.tick(40)
    assert np.array_equal(env.step(2)[0], plain.screen.ndarray[:, :, :3])
    again = gymnasium.make("Pyboy-v0", game=roms[variant], initial_state=env.get_state(), frame_skip=40)
    assert_same((copy.deepcopy(env).step(16), again.step(16)), (env.step(16),) * 2)
    with record(env, tmp_path / "game") as recorded:
        play(recorded, 2)
    Replay.load(tmp_path / "game").verify()
    usual = gymnasium.make("Pyboy-v0", game=roms[variant])
    with pytest.raises(ValueError, match=f"saved .* Game Boy Color mode .cgb={cgb}"):
        usual.set_state(env.get_state())
    with pytest.raises(ValueError, match="Game Boy Color mode"):
        env.reset(options={"initial_state": None})


def test_an_older_state_that_does_not_fit_is_refused_with_its_version():
    with pytest.raises(ValueError, match="version, 10, from an older PyBoy"):
        gymnasium.make("Pyboy-v0", initial_state=OLD_STATES.read("battery-2.0.3.state"))


@pytest.mark.slow
@pytest.mark.parametrize(("opcode", "address"), [(0xD3, 0x200), (0xDB, 0x200), (0xFD, 0x3FFF), (0xE4, 0xC100)])
def test_an_illegal_opcode_ends_the_episode_and_the_next_one_plays(patched, opcode, address):
    jump = b"\xc3" + address.to_bytes(2, "little")
    in_ram = address > 0x8000
    rom = patched({START: store(address, opcode) + jump} if in_ram else {START: jump, address: bytes([opcode])})
    env, reason = gymnasium.make("Pyboy-v0", game=rom, frame_skip=50), f"illegal opcode at 0x{address:04X}"
    assert not env.step(16)[2]
    assert env.step(16)[2:] == (True, False, {"events": [[reason, "Done"]]})
    assert env.outcome().reason == copy.deepcopy(env).outcome().reason == reason
    env.reset()
    assert not env.step(16)[2]


def test_an_illegal_opcode_on_other_threads_and_in_a_reset_returns_too(patched):
    envs = gymnasium.make_vec("Pyboy-v0", 2, game=patched({START: b"\xd3"}), noop_max=3600, num_threads=2)
    envs.reset(seed=0)
    assert envs.step([16, 16])[2].all() and envs.get_state()[0][:4] == b"PFSN"
    envs.close()


@pytest.mark.parametrize("size", [0x4000, 0x8000])
def test_a_rom_that_is_shorter_than_its_header_says_plays(patched, size):
    path = patched({0x147: b"\x01\x04"})
    path.write_bytes(path.read_bytes()[:size])
    assert_same(*(gymnasium.make("Pyboy-v0", game=rom, frame_skip=150).step(3)[0] for rom in (path, STAR_CATCH)))


def clock_rom(patched, double_speed):
    speed = store(0xFF4D, 1) + b"\x10\x00" if double_speed else b""  # stop
    latch = store(0x6000, 0) + store(0x6000, 1) + copy_byte(0xA000, SECONDS)
    wait = store(0xFFFF, 1) + store(0xFF0F, 0) + b"\xfb\x76\x00"  # ei; halt
    code = speed + store(0x0000, 10) + store(0x4000, 8) + for_ever(latch + wait)
    return patched({0x143: b"\x80", 0x147: b"\x10\x00\x02", START: code})


@pytest.mark.parametrize("double_speed", [False, True])
def test_a_running_clock_counts_emulated_seconds_and_repeats(patched, double_speed):
    env = gymnasium.make("Pyboy-v0", game=clock_rom(patched, double_speed), clock_runs=True, frame_skip=90)
    env.step(16)
    snapshot, runs = env.get_state(), []
    for pause in (0, 0.05):
        env.set_state(snapshot)
        for _ in range(4):
            env.step(16), env.read_memory(0xA000), time.sleep(pause), env.read_memory(0xA000)
        runs.append((env.read_memory(SECONDS), env.get_state()))
    assert runs[0] == runs[1] and runs[0][0] == 7  # 450 frames


def test_a_save_file_sets_the_clock(patched, tmp_path):
    (tmp_path / "game.sav").write_bytes(bytes(0x2000) + struct.pack("<10IQ", 40, *[0] * 10))
    params = {"game": clock_rom(patched, False), "save_file": tmp_path / "game.sav", "frame_skip": 150}
    env = gymnasium.make("Pyboy-v0", clock_runs=True, **params)
    env.step(16)
    assert env.read_memory(SECONDS) == 42


@pytest.mark.slow
def test_ctrl_c_leaves_whole_steps_and_a_recording_that_verifies(tmp_path):
    code = """
import gymnasium, playfield, signal
env = playfield.record(gymnasium.make("pyboyenv:Pyboy-v0", frame_skip=7, rules=[]), "game")
env.reset(seed=0)
while env.read_memory(0xC006) == 0:
    env.step(16)
played = lambda: env.read_memory(0xC006, size=2) - 7 * env.batch.state().clock.steps
offset = played()
signal.signal(signal.SIGALRM, signal.default_int_handler)
for delay in range(40):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.0005 + delay * 2e-5)
        while signal.getitimer(signal.ITIMER_REAL)[0] and env.batch.state().clock.steps < 15 + 2 * delay:
            env.step(2 + delay % 2)
        signal.pause() if signal.getitimer(signal.ITIMER_REAL)[0] > 1e-4 else None
        for _ in range(10**6):
            pass
        raise SystemExit("the interrupt was lost")
    except KeyboardInterrupt:
        assert played() == offset or env.read_memory(0xC003)
env.close()
assert len(playfield.Replay.load("game").actions) == env.batch.state().clock.steps > 40
playfield.Replay.load("game").verify()
"""
    result = run_python("-c", code, cwd=tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.mark.slow
def test_the_installed_pyboy_is_the_last_that_the_bound_allows_and_another_is_refused():
    assert importlib.metadata.version("pyboy") == "2.8.1" and pyboy_internals.SUPPORTED.endswith(",<2.8.2")
    assert pyboy_internals.SUPPORTED in (ROOT / "pyboyenv/pyproject.toml").read_text("utf-8")
    code = "import importlib.metadata as m; v = m.version; m.version = lambda n: '2.9' if n == 'pyboy' else v(n)"
    said = run_python("-c", code + "\nimport pyboyenv.pyboy_internals").stderr.splitlines()[-1]
    assert "PyBoy 2.9" in said and f'pip install "{pyboy_internals.SUPPORTED}"' in said
