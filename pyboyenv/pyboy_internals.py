"""One machine, driven through PyBoy's private API. `pyproject.toml` holds it to the release that was tested.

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
from typing import Any, Literal

import numpy as np

from playfield.kernels import Array, Record, inline, kernel, record, wide
from playfield.plugin import UnsupportedVersion
from pyboyenv.foreign import CythonClass, call, cython_class, objects_in, point_view, struct_at
from pyboyenv.rom import Rom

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
_METHODS = _layout(mb.Motherboard).methods
_TICK, _READ = _METHODS.index("tick"), _METHODS.index("getitem")
_VTABLE = record(methods=(np.intp, (len(_METHODS),)))
_BYTES = record(at=(np.uint8, (2**23,)))
_SCREEN = np.dtype(
    (np.record, {"rgba": ((np.uint8, 4 * HEIGHT * WIDTH), 0), "pixels": ((np.uint32, HEIGHT * WIDTH), 0)})
)
FRAME_CYCLES, _TILE_CACHE = 70224, 768
_ILLEGAL = (0xD3, 0xDB, 0xDD, 0xE3, 0xE4, 0xEB, 0xEC, 0xED, 0xF4, 0xFC, 0xFD)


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
        uncounted = min(FRAME_CYCLES, wide(struct_at(parts.cpu, _CPU).cycles) - wide(clock.last_cycles))
        clock.last_cycles = wide(clock.last_cycles) + uncounted
        clock.rtc_cycles = max(wide(clock.rtc_cycles) - (FRAME_CYCLES - uncounted), 0)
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
        self.cartridge_ram = _bytes_at(cartridge.rambanks, 0x2000 * cartridge.external_ram_count)
        self._caches = [_bytes_at(renderer[name], _TILE_CACHE) for name in ("_tilecache_state", "_spritecache_state")]
        self._memory = [
            *(run for part in self._objects.values() for run in _numbers_of(part)),
            *self._caches,
            self.cartridge_ram,
            self.screen.reshape(-1),
            _bytes_at(renderer._screenbuffer_attributes, HEIGHT * WIDTH),
            _bytes_at(self.parts["ram"].internal_ram0, 0x8000 if self.parts["ram"].cgb else 0x2000),
            _bytes_at(self.parts["sound"].audiobuffer, self.parts["sound"].audiobuffer_length),
        ]
        self.segments = np.zeros((SEGMENTS, 2), np.intp)  # for `restore`: addresses and lengths
        self.segments[: len(self._memory)] = [(each.ctypes.data, len(each)) for each in self._memory]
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

    def transfer(self, method: Literal["save_state", "load_state"], data: Array) -> int:
        """Save into `data` or load from it, through the rewind plug-in's stream: a file costs a call for each byte."""
        stream = FixedAllocBuffers.__new__(FixedAllocBuffers)
        fields = struct_at(id(stream), _STREAM)
        fields.section_head = len(data)
        point_view(stream, _STREAM, "buffer", data)
        _with_stream(int(_method(self.board, _METHODS.index(method))))(self._owner, stream)
        return int(fields.section_pointer)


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
