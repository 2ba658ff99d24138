"""Save a machine whole and load it again. PyBoy's own state lacks some of its private fields, which are named here."""

import threading
from typing import Any, NamedTuple

import numpy as np

from playfield.kernels import Array
from pyboyenv import pyboy_states
from pyboyenv.pyboy_internals import FRAME_CYCLES, HEIGHT, Console, set_clock
from pyboyenv.rom import Rom, SaveFile

_LARGEST_STATE = 2**19
_JOYPAD = -10417  # its place in a state, counted from the end; the cartridge comes just before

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


class MachineState(NamedTuple):
    """Equal machines give equal values."""

    saved: bytes  # as PyBoy's `save_state` writes it
    unsaved: dict[str, Any]  # the fields of `UNSAVED`, as "part.field"; none for a state from elsewhere


def save(console: Console, buttons_up: bool = False) -> MachineState:
    data = np.empty(_LARGEST_STATE, np.uint8)
    data = data[: console.transfer("save_state", data)]
    if buttons_up:
        data[_JOYPAD : _JOYPAD + 2] = 15
    if console.rom.has_clock:  # It notes the host's time in two doubles.
        data[_JOYPAD - 33 : _JOYPAD - 25] = data[_JOYPAD - 8 : _JOYPAD] = 0
    fields = ((part, name) for part in UNSAVED if part in console.parts for name in UNSAVED[part])
    unsaved = {f"{part}.{name}": console.parts[part][name].tolist() for part, name in fields}
    return MachineState(data.tobytes(), unsaved)


class Loader:
    """Tries states in a spare machine, so that a bad one harms no game, and nothing that a game ran before matters."""

    def __init__(self, rom: Rom) -> None:
        self.console, self._lock = Console(rom), threading.Lock()
        self.power_on = save(self.console)._replace(unsaved={})
        set_clock(self.console.board, False)  # A running clock would add the host's time since the state was saved.
        self._blank = self.console.image()

    def image(self, state: MachineState) -> Array:
        with self._lock:
            self._load(state)
            return self.console.image()

    def saved_again(self, state: MachineState, battery: SaveFile | None = None) -> MachineState:
        """In today's form, and with a battery's contents in the cartridge."""
        with self._lock:
            self._load(state)
            if battery:
                _insert(self.console, battery)
            return save(self.console)

    def _load(self, state: MachineState) -> None:
        console = self.console
        for data in pyboy_states.readings(state.saved, console.rom):
            console.set_image(self._blank)
            try:
                if console.transfer("load_state", np.frombuffer(data, np.uint8)) == len(data):
                    break
            except Exception:  # PyBoy raises its own kinds, and Python's.
                continue
        else:
            raise ValueError(pyboy_states.misfit(state.saved, console.rom))
        _complete(console, version=state.saved[0])
        for key, value in state.unsaved.items():
            part, _, name = key.rpartition(".")
            try:
                console.parts[part][UNSAVED[part][UNSAVED[part].index(name)]] = value
            except (KeyError, ValueError, TypeError, OverflowError):
                raise ValueError(f"it is damaged: the machine has no field {key!r:.60} that takes this value") from None
        if not _is_sound(console):
            raise ValueError("it is damaged, or is of another cartridge: it has a bank, line or mode that this lacks")


def _insert(console: Console, battery: SaveFile) -> None:
    console.cartridge_ram[: len(battery.ram)] = np.frombuffer(battery.ram, np.uint8)
    if battery.clock and console.rom.has_clock:
        clock, (seconds, minutes, hours, days, flags) = console.parts["cartridge.rtc"], battery.clock
        clock.seconds, clock.minutes, clock.hours, clock.day_low = seconds & 63, minutes & 63, hours & 31, days
        clock.day_high, clock.halt, clock.day_carry = flags & 1, flags >> 6 & 1, flags >> 7


def _complete(console: Console, version: int) -> None:
    """Work out what a state of plain PyBoy lacks."""
    parts = console.parts
    screen, cycles = parts["lcd"], int(parts["cpu"].cycles)
    parts["lcd.renderer"].ly_window = -1
    for part in parts.keys() & {"lcd", "sound", "timer", "serial", "cartridge.rtc"}:
        if not 0 <= cycles - int(parts[part].last_cycles) <= FRAME_CYCLES or part == "cartridge.rtc":
            parts[part].last_cycles = max(cycles, 0)
    if console.rom.switches_first_bank and parts["cartridge"].memorymodel:
        high, shift = int(parts["cartridge"].bank_select_register2), 4 if parts["cartridge"].multicart else 5
        parts["cartridge"].rombank_selected_low = (high << shift) % int(parts["cartridge"].external_rom_count)
    if version < 20:
        parts["timer"].DIV_counter = int(parts["timer"].DIV) << 8 | int(parts["timer"].DIV_counter) & 255
    if version < 18:
        parts["lcd.renderer"].wy_activated_frame = screen.WY == screen.LY
    if version < 17 and screen.cgb and not (console.rom.made_for_color or parts[""].bootrom_enabled):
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
        console.screen[:] = console.screen[:, :, ::-1]


def _is_sound(console: Console) -> bool:
    """Whether the numbers that PyBoy indexes with lie in their ranges."""
    parts = console.parts
    cartridge, screen, board = parts["cartridge"], parts["lcd"], parts[""]
    return bool(
        max(cartridge.rombank_selected, cartridge.rombank_selected_low) < cartridge.external_rom_count
        and cartridge.rambank_selected < 16
        and (console.rom.made_for_color or board.bootrom_enabled or not screen.cgb)
        and (board.wram_select < 8 or not board.cgb)
        and (screen.LY < HEIGHT or screen.LY == 153 or (screen.LY < 153 and screen.next_stat_mode == 1))
        and screen.next_stat_mode < 4
        and max(screen.clock, screen.clock_target) < 4 * FRAME_CYCLES
        and parts["cpu"].cycles >= 0
        and all(parts[name]["index"] < 32 for name in parts.keys() & {"lcd.bcps", "lcd.ocps"})
    )
