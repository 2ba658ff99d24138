"""Every use of PyBoy's private API. `pyproject.toml` holds it to the release that was tested.

PyBoy's public calls hold the GIL between frames, hang on an illegal opcode, and save a state incompletely and slowly.
So kernels here work on its `Motherboard`: the structs that its `.pxd` files declare, and its C functions.
A `board` is the address of one.
"""

import contextlib
import ctypes
import functools
import importlib.metadata
import io
import math
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from playfield.kernels import Array, Record, inline, kernel, record, wide
from playfield.plugin import UnsupportedVersion
from pyboyenv import pyboy_states
from pyboyenv.foreign import CythonClass, call, cython_class, objects_in, point_view, struct_at
from pyboyenv.rom import Rom, SaveFile

SUPPORTED = "pyboy>=2.8.1,<2.8.2"

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # PySDL2 announces which binaries it uses.
    import pyboy
    from pyboy import PyBoy as PyBoy


def _layout(kind: type) -> CythonClass:
    return cython_class(kind, Path(pyboy.__file__).parent.parent)


@contextlib.contextmanager
def _private_api() -> Iterator[None]:
    try:
        yield
    except (ImportError, OSError, LookupError, AttributeError) as error:
        installed = f"PyBoy {importlib.metadata.version('pyboy')}"
        raise UnsupportedVersion(f'Playfield cannot drive {installed} ({error}): pip install "{SUPPORTED}"') from error


with _private_api():
    if importlib.metadata.version("pyboy") != "2.8.1":
        raise ImportError("it has not been tested")
    from pyboy.core import cpu, interaction, lcd, mb, ram, sound
    from pyboy.core.cartridge import base_mbc, rtc
    from pyboy.logging import log_level
    from pyboy.plugins.rewind import FixedAllocBuffers
    from pyboy.pyboy import PyBoyMemoryView, defaults

    _BOARD, _CPU, _LCD, _RENDERER, _CONTROL, _SOUND, _RAM, _PAD, _CARTRIDGE, _RTC, _STREAM = (
        _layout(kind).dtype
        for kind in (
            *(mb.Motherboard, cpu.CPU, lcd.LCD, lcd.Renderer, lcd.LCDCRegister, sound.Sound, ram.RAM),
            *(interaction.Interaction, base_mbc.BaseMBC, rtc.RTC, FixedAllocBuffers),
        )
    )

HEIGHT, WIDTH, SPRITES = 144, 160, 40
NO_BANK = -1
SEGMENTS = 64  # more than a machine has
_TICK, _READ, _SAVE, _LOAD = map(_layout(mb.Motherboard).methods.index, ("tick", "getitem", "save_state", "load_state"))
_VTABLE = record(methods=(np.intp, (len(_layout(mb.Motherboard).methods),)))
_BYTES = record(at=(np.uint8, (2**23,)))
_SCREEN = np.dtype(
    (np.record, {"rgba": ((np.uint8, 4 * HEIGHT * WIDTH), 0), "pixels": ((np.uint32, HEIGHT * WIDTH), 0)})
)
_FRAME_CYCLES, _LARGEST_STATE, _TILE_CACHE = 70224, 2**19, 768
_JOYPAD = -10417  # its place in a state, counted from the end; the cartridge comes just before
_ILLEGAL = (0xD3, 0xDB, 0xDD, 0xE3, 0xE4, 0xEB, 0xEC, 0xED, 0xF4, 0xFC, 0xFD)

# What PyBoy's state leaves out, or loads otherwise than it was. A test tries every field to keep this complete.
UNSAVED = {
    "": ("cgb_undocumented",),
    "cpu": ("halted_during_ei", "memory_access_offset"),
    "lcd": ("stat_mode_override", "lyc_changed_while_disabled", "mode3_adjustment"),
    "lcd._STAT": ("_irq_line",),
    "lcd.renderer": ("ly_window",),
    "sound": ("last_div_write_cycles", "last_power_off_cycles"),
    "cartridge": ("rombank_selected", "rombank_selected_low"),
    "cartridge.rtc": ("last_cycles", "latch_enabled", "sec_latch", "min_latch", "hour_latch"),
}
UNSAVED["lcd"] += ("_cycles_to_interrupt", "_cycles_to_frame")
UNSAVED["cartridge.rtc"] += ("day_latch_low", "day_latch_high")


# Kernels


@inline
def _method(board: int, index: int) -> int:
    return struct_at(struct_at(board, _BOARD).vtable, _VTABLE).methods[index]


@inline
def _cartridge(board: int) -> Record:
    return struct_at(struct_at(board, _BOARD).cartridge, _CARTRIDGE)


@inline
def _ignore_host_time(cartridge: Record) -> None:
    """A cartridge's clock adds the host's time since its last use, if no cycle has passed since."""
    if cartridge.rtc_enabled:
        struct_at(cartridge.rtc, _RTC).timezero = math.inf


@kernel
def set_clock(board: int, runs: bool) -> None:
    if _cartridge(board).rtc_enabled:
        struct_at(_cartridge(board).rtc, _RTC).timelock = not runs


@kernel
def play_frame(board: int, draw: bool) -> bool:
    """Returns False if an illegal opcode has locked the processor up. It takes `Console.break_lock_up` to notice."""
    parts = struct_at(board, _BOARD)
    screen, speaker, cartridge = struct_at(parts.lcd, _LCD), struct_at(parts.sound, _SOUND), _cartridge(board)
    screen.frame_done, screen.disable_renderer = False, not draw
    speaker.disable_sampling, speaker.audiobuffer_head, parts.breakpoint_singlestep = True, 0, False
    _ignore_host_time(cartridge)
    while call(_method(board, _TICK), board, 0):
        parts.breakpoint_singlestep = False
        if _at_illegal_opcode(board):
            return False
    if cartridge.rtc_enabled and parts.double_speed:  # The clock counts the processor's cycles: take half of them back.
        clock = struct_at(cartridge.rtc, _RTC)
        uncounted = min(_FRAME_CYCLES, wide(struct_at(parts.cpu, _CPU).cycles) - wide(clock.last_cycles))
        clock.last_cycles = wide(clock.last_cycles) + uncounted
        clock.rtc_cycles = max(wide(clock.rtc_cycles) - (_FRAME_CYCLES - uncounted), 0)
    return True


@kernel
def _at_illegal_opcode(board: int) -> bool:
    address, cartridge = wide(struct_at(struct_at(board, _BOARD).cpu, _CPU).PC), _cartridge(board)
    if 0x3FFE <= address < 0x4000:  # PyBoy fetches these two from just before the bank that is switched in.
        return _byte(cartridge.rombanks + 0x4000 * (wide(cartridge.rombank_selected) - 1) + address) in _ILLEGAL
    return read_byte(board, NO_BANK, address) in _ILLEGAL


@inline
def _byte(address: int) -> int:
    return wide(struct_at(address, _BYTES).at[0])


@kernel
def read_byte(board: int, bank: int, address: int) -> int:
    """What the processor would read, or what is in a `bank` that the cartridge or the machine has at this address."""
    parts, cartridge = struct_at(board, _BOARD), _cartridge(board)
    if bank == NO_BANK:
        _ignore_host_time(cartridge)
        return call(_method(board, _READ), board, address)
    if address < 0x8000:
        return _byte(cartridge.rombanks + 0x4000 * bank + address % 0x4000)
    if address < 0xA000:
        return video_byte(board, bank, address - 0x8000)
    if address < 0xC000:
        return _byte(cartridge.rambanks + 0x2000 * bank + address - 0xA000)
    return _byte(struct_at(parts.ram, _RAM).internal_ram0 + 0x1000 * bank + address - 0xD000)


@kernel
def write_ram(board: int, address: int, value: int) -> None:
    """In work RAM, with its first bank switched in, or in high RAM."""
    memory = struct_at(struct_at(board, _BOARD).ram, _RAM)
    if address >= 0xFF80:
        memory.internal_ram1[address - 0xFF80] = value
    else:
        struct_at(memory.internal_ram0, _BYTES).at[address - 0xC000] = value


@inline
def _in_our_order(arrows: int) -> int:
    """The hardware has right, left, up, down from the lowest bit on, and we have up, down, left, right."""
    return arrows >> 2 | (arrows & 2) << 1 | (arrows & 1) << 3


@kernel
def held_buttons(board: int) -> int:
    pad = struct_at(struct_at(board, _BOARD).interaction, _PAD)
    return _in_our_order(~wide(pad.directional) & 15) | (~wide(pad.standard) & 15) << 4


@kernel
def hold_buttons(board: int, buttons: int) -> None:
    parts = struct_at(board, _BOARD)
    if buttons & ~held_buttons(board):
        struct_at(parts.cpu, _CPU).interrupts_flag_register |= 0x10  # the joypad's interrupt
    pad = struct_at(parts.interaction, _PAD)
    pad.directional = ~((buttons & 3) << 2 | (buttons & 4) >> 1 | (buttons & 8) >> 3) & 15
    pad.standard = ~(buttons >> 4) & 15


@kernel
def restore(segments: Array, image: Array) -> None:
    """Make a machine what `Console.image` gave for one with the same ROM."""
    start = 0
    for segment in range(len(segments)):
        length = segments[segment, 1]
        if length:
            _copy(image[start : start + length], struct_at(segments[segment, 0], _BYTES).at)
        start += length


@kernel
def _copy(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@inline
def _display(board: int) -> Record:
    return struct_at(struct_at(board, _BOARD).lcd, _LCD)


@inline
def screen_of(board: int) -> Record:
    """Its `rgba` has four bytes for each pixel, and its `pixels` has them as one number, with red lowest."""
    return struct_at(struct_at(_display(board).renderer, _RENDERER)._screenbuffer, _SCREEN)


@inline
def video_byte(board: int, bank: int, offset: int) -> int:
    return wide(_display(board).VRAM1[offset] if bank else _display(board).VRAM0[offset])


@inline
def sprite(board: int, index: int) -> tuple[int, int, int, int]:
    """Its y, x, tile and attributes."""
    table, at = _display(board).OAM, 4 * index
    return wide(table[at]), wide(table[at + 1]), wide(table[at + 2]), wide(table[at + 3])


@inline
def display_control(board: int) -> tuple[int, bool]:
    """The register LCDC, and whether the picture is drawn in colour."""
    return wide(struct_at(_display(board)._LCDC, _CONTROL).value), _display(board).cgb != 0


@inline
def line_registers(board: int, line: int) -> tuple[int, int, int, int, int]:
    """SCX, SCY, WX, WY and LCDC's choice of tile data, as they stood while this line was drawn."""
    noted, at = _display(board)._scanlineparameters, 5 * line
    return wide(noted[at]), wide(noted[at + 1]), wide(noted[at + 2]), wide(noted[at + 3]), wide(noted[at + 4])


# One machine


class MachineState(NamedTuple):
    """Equal machines give equal values."""

    saved: bytes  # as PyBoy's `save_state` writes it
    unsaved: dict[str, Any]  # the fields of `UNSAVED`, as "part.field"; none for a state from elsewhere


class Console:
    """One emulated Game Boy. It reads no file, writes none and prints nothing."""

    @_private_api()
    def __init__(self, rom: Rom) -> None:
        log_level(5)
        palettes = defaults["color_palette"], defaults["cgb_color_palette"]
        self._owner = mb.Motherboard(io.BytesIO(rom.banks), None, None, None, *palettes, 100, True, None, rom.color)
        self.rom, self.board = rom, id(self._owner)
        self.memory: Any = PyBoyMemoryView(self._owner)  # as `PyBoy.memory`
        self._objects = dict(_parts_of(self._owner, "", {self.board}))
        self.parts = {name: struct_at(id(part), _layout(type(part)).dtype) for name, part in self._objects.items()}
        renderer, cartridge = self.parts["lcd.renderer"], self.parts["cartridge"]
        drawn = objects_in(self._objects["lcd.renderer"], _layout(lcd.Renderer))["_screenbuffer_raw"]
        self.screen = np.frombuffer(drawn, np.uint8).reshape(HEIGHT, WIDTH, 4)
        self._check_layout()
        self._cartridge_ram = _bytes_at(cartridge.rambanks, 0x2000 * cartridge.external_ram_count)
        self._caches = [_bytes_at(renderer[name], _TILE_CACHE) for name in ("_tilecache_state", "_spritecache_state")]
        self._memory = [
            *(run for part in self._objects.values() for run in _numbers_of(part)),
            *self._caches,
            self._cartridge_ram,
            self.screen.reshape(-1),
            _bytes_at(renderer._screenbuffer_attributes, HEIGHT * WIDTH),
            _bytes_at(self.parts["ram"].internal_ram0, 0x8000 if self.parts["ram"].cgb else 0x2000),
            _bytes_at(self.parts["sound"].audiobuffer, self.parts["sound"].audiobuffer_length),
        ]
        self.segments = np.zeros((SEGMENTS, 2), np.intp)  # for `restore`: addresses and lengths
        self.segments[: len(self._memory)] = [(each.ctypes.data, len(each)) for each in self._memory]
        self._power_on: Array | None = None
        self._stalled_at = -1

    @property
    def held(self) -> int:
        """Bit i is set while `BUTTONS[i]` is down."""
        return held_buttons(self.board)

    @property
    def program_counter(self) -> int:
        return int(self.parts["cpu"].PC)

    @property
    def cartridge_ram_is_open(self) -> bool:
        return bool(self.parts["cartridge"].rambank_enabled)

    def sprites(self) -> list[tuple[int, int, int]]:
        """The x, y and tile of each sprite that is on the screen. The Color's second bank has the tiles from 256 on."""
        display, banks = self.parts["lcd"], 8 if self.parts["lcd"].cgb else 0
        table = display["OAM"].reshape(-1, 4).tolist() if self.parts["lcd._LCDC"]["sprite_enable"] else ()
        shown = (row for row in table if 0 < row[0] < HEIGHT + 16 and 0 < row[1] < WIDTH + 8)
        return [(x - 8, y - 16, tile + 32 * (attributes & banks)) for y, x, tile, attributes in shown]

    def write(self, bank: int, address: int, data: bytes) -> None:
        for place, byte in enumerate(data, address):
            _ignore_host_time(self.parts["cartridge"])
            self.memory[place if bank == NO_BANK else (bank, place)] = byte
        for cache in self._caches:  # PyBoy would go on drawing the old tiles of a bank of video memory.
            cache[:] = 0

    def break_lock_up(self) -> None:
        """From another thread: on an illegal opcode PyBoy loops for ever, so make it return as from a breakpoint."""
        processor = self.parts["cpu"]
        before, self._stalled_at = self._stalled_at, -1 if self.parts["lcd"].frame_done else int(processor.cycles)
        if before == self._stalled_at != -1 and _at_illegal_opcode(self.board):
            self.parts[""].breakpoint_singlestep = processor.bail = True

    def image(self) -> Array:
        """All of the machine, as it lies in this process's memory. `restore` and `set_image` take it."""
        for cache in self._caches:
            cache[:] = 0
        return np.concatenate(self._memory)

    def set_image(self, image: Array) -> None:
        start = 0
        for run in self._memory:
            run[:] = image[start : start + len(run)]
            start += len(run)

    def save(self, buttons_up: bool = False) -> MachineState:
        data = np.empty(_LARGEST_STATE, np.uint8)
        data = data[: self._transfer(_SAVE, data)]
        if buttons_up:
            data[_JOYPAD : _JOYPAD + 2] = 15
        if self.rom.has_clock:  # It notes the host's time in two doubles.
            data[_JOYPAD - 33 : _JOYPAD - 25] = data[_JOYPAD - 8 : _JOYPAD] = 0
        fields = ((part, name) for part in UNSAVED if part in self.parts for name in UNSAVED[part])
        unsaved = {f"{part}.{name}": self.parts[part][name].tolist() for part, name in fields}
        return MachineState(data.tobytes(), unsaved)

    def insert(self, save: SaveFile) -> None:
        """Put a battery's contents into the cartridge."""
        self._cartridge_ram[: len(save.ram)] = np.frombuffer(save.ram, np.uint8)
        if save.clock and self.rom.has_clock:
            clock, (seconds, minutes, hours, days, flags) = self.parts["cartridge.rtc"], save.clock
            clock.seconds, clock.minutes, clock.hours, clock.day_low = seconds & 63, minutes & 63, hours & 31, days
            clock.day_high, clock.halt, clock.day_carry = flags & 1, flags >> 6 & 1, flags >> 7

    def load(self, state: MachineState) -> None:
        """Always load into power-on, so that nothing that ran before can matter. A ValueError leaves it in pieces.

        A console that is used for this is not played on: it must still be at power-on at the first call.
        """
        if self._power_on is None:
            set_clock(self.board, False)  # A running clock would add the host's time since the state was saved.
            self._power_on = self.image()
        for data in pyboy_states.readings(state.saved, self.rom):
            self.set_image(self._power_on)
            try:
                if self._transfer(_LOAD, np.frombuffer(data, np.uint8)) == len(data):
                    break
            except Exception:  # PyBoy raises its own kinds, and Python's.
                continue
        else:
            raise ValueError(pyboy_states.misfit(state.saved, self.rom))
        self._complete(version=state.saved[0])
        for key, value in state.unsaved.items():
            part, _, name = key.rpartition(".")
            try:
                self.parts[part][UNSAVED[part][UNSAVED[part].index(name)]] = value
            except (KeyError, ValueError, TypeError, OverflowError):
                raise ValueError(f"it is damaged: the machine has no field {key!r:.60} that takes this value") from None
        if not self._is_sound():
            raise ValueError("it is damaged, or is of another cartridge: it has a bank, line or mode that this lacks")

    def _check_layout(self) -> None:
        """Before any C function is called: the structs must hold what PyBoy's Python interface shows."""
        parts = self.parts
        pairs = [
            (parts["lcd.renderer"]._screenbuffer, self.screen.ctypes.data),
            (parts[""].cgb, self._owner.cgb),
            (parts["cartridge"].external_rom_count, len(self.rom.banks) // 0x4000),
            (parts["cartridge"].rumble_supported, self.rom.rumbles),
            (parts["lcd.BGP"].value, self.memory[0xFF47]),
            (parts["interaction"].standard, 15),
        ]
        if any(ours != theirs for ours, theirs in pairs):
            raise ImportError("its objects are not laid out as its .pxd files say")

    def _transfer(self, method: int, data: Array) -> int:
        """Save into `data` or load from it, through the rewind plug-in's stream: a file costs a call for each byte."""
        stream = FixedAllocBuffers.__new__(FixedAllocBuffers)
        fields = struct_at(id(stream), _STREAM)
        fields.section_head = len(data)
        point_view(stream, _STREAM, "buffer", data)
        _with_stream(int(_method(self.board, method)))(self._owner, stream)
        return int(fields.section_pointer)

    def _complete(self, version: int) -> None:
        """Work out what a state of plain PyBoy lacks."""
        parts = self.parts
        screen, cycles = parts["lcd"], int(parts["cpu"].cycles)
        parts["lcd.renderer"].ly_window = -1
        for part in parts.keys() & {"lcd", "sound", "timer", "serial", "cartridge.rtc"}:
            if not 0 <= cycles - int(parts[part].last_cycles) <= _FRAME_CYCLES or part == "cartridge.rtc":
                parts[part].last_cycles = max(cycles, 0)
        if self.rom.switches_first_bank and parts["cartridge"].memorymodel:
            high, shift = int(parts["cartridge"].bank_select_register2), 4 if parts["cartridge"].multicart else 5
            parts["cartridge"].rombank_selected_low = (high << shift) % int(parts["cartridge"].external_rom_count)
        if version < 20:
            parts["timer"].DIV_counter = int(parts["timer"].DIV) << 8 | int(parts["timer"].DIV_counter) & 255
        if version < 18:
            parts["lcd.renderer"].wy_activated_frame = screen.WY == screen.LY
        if version < 17 and screen.cgb and not (self.rom.made_for_color or parts[""].bootrom_enabled):
            screen.cgb = parts["lcd.renderer"].cgb = False
            screen._downgraded_to_dmg = True
        if version < 13:  # Loading has switched the screen on, which would cost a blank frame.
            screen.first_frame = screen.reset = False
        if version < 6:  # These registers were saved as plain memory.
            ports = parts["ram"].io_ports
            parts["cpu"].interrupts_flag_register = ports[0x0F]
            parts["lcd._STAT"].value = ports[0x41]
            screen.LY, screen.LYC = ports[0x44:0x46]
        if version < 8 and HEIGHT <= screen.LY < 153:  # The vertical blank has just begun, which was not saved.
            screen.next_stat_mode = 1
            parts["cpu"].interrupts_flag_register = 1
        if version < 13 and screen.LY >= HEIGHT:  # A frame ended here then, and the clock did not count from line 0.
            screen.clock_target = 456 * (int(screen.LY) + 1)
            screen.clock, screen._cycles_to_interrupt = screen.clock_target - 456, 0
        if version < 10:
            self.screen[:] = self.screen[:, :, ::-1]

    def _is_sound(self) -> bool:
        """Whether the numbers that PyBoy indexes with lie in their ranges."""
        parts = self.parts
        cartridge, screen, board = parts["cartridge"], parts["lcd"], parts[""]
        return bool(
            max(cartridge.rombank_selected, cartridge.rombank_selected_low) < cartridge.external_rom_count
            and cartridge.rambank_selected < 16
            and (self.rom.made_for_color or board.bootrom_enabled or not screen.cgb)
            and (board.wram_select < 8 or not board.cgb)
            and (screen.LY < HEIGHT or screen.LY == 153 or (screen.LY < 153 and screen.next_stat_mode == 1))
            and screen.next_stat_mode < 4
            and max(screen.clock, screen.clock_target) < 4 * _FRAME_CYCLES
            and parts["cpu"].cycles >= 0
            and all(parts[name]["index"] < 32 for name in parts.keys() & {"lcd.bcps", "lcd.ocps"})
        )


_with_stream = functools.cache(ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.py_object))


def _bytes_at(address: int, count: int) -> Array:
    return struct_at(address, _BYTES).at[:count]


def _parts_of(part: Any, path: str, seen: set[int]) -> Iterator[tuple[str, Any]]:
    """The objects of the machine, by their paths from the motherboard. The Super Game Boy is never switched on."""
    yield path, part
    for name, inner in objects_in(part, _layout(type(part))).items():
        if type(inner).__module__.startswith("pyboy.core") and "sgb" not in name and id(inner) not in seen:
            seen.add(id(inner))
            yield from _parts_of(inner, f"{path}.{name}".lstrip("."), seen)


def _numbers_of(part: Any) -> Iterator[Array]:
    """The runs of an object's bytes that hold no address."""
    for start, end in _layout(type(part)).runs:
        yield _bytes_at(id(part) + start, end - start)
