"""One emulated Game Boy, and the ways in which PyBoy has to be handled."""

import io
import warnings
from typing import Any

from pyboyenv.rom import CHECKSUM, TITLE, Rom, header_checksum

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # PySDL2 announces which binaries it uses.
    from pyboy import PyBoy
    from pyboy.utils import WindowEvent

BUTTONS = ("up", "down", "left", "right", "a", "b", "select", "start")  # bit i of `held` is BUTTONS[i]
_NAMES = [f"{'ARROW' if i < 4 else 'BUTTON'}_{name.upper()}" for i, name in enumerate(BUTTONS)]
_EVENTS = [(getattr(WindowEvent, f"RELEASE_{name}"), getattr(WindowEvent, f"PRESS_{name}")) for name in _NAMES]

# Places in a state of PyBoy 2.8, counted from its end.
_JOYPAD = -10417  # two bytes, the arrows and the rest, with a 0 for each button that is down
_JOYPAD_BITS = ((0, 2), (0, 3), (0, 1), (0, 0), (1, 0), (1, 1), (1, 2), (1, 3))
_HOST_TIMES = (_JOYPAD - 33, _JOYPAD - 8)  # a cartridge clock notes the host's time, in two doubles


class Console:
    """It reads no file, writes none and prints nothing. A cartridge's clock stands still."""

    def __init__(self, rom: Rom) -> None:
        self.rom = rom
        self.held = 0
        # PyBoy picks code for particular games by the title, so it learns of the title only afterwards.
        untitled = bytearray(rom.data)
        untitled[TITLE] = 0
        untitled[CHECKSUM] = header_checksum(untitled)
        self._pyboy = PyBoy(io.BytesIO(untitled), window="null", log_level=5, no_input=True)
        self.memory: Any = self._pyboy.memory
        for address in (TITLE, CHECKSUM):
            self.memory[0, address] = rom.data[address]
        if rom.has_clock:
            self._pyboy.rtc_lock_experimental(True)
        self.tick = self._pyboy.tick  # (frames, draw the last, sound)
        self.screen = self._pyboy.screen.ndarray  # RGBA, drawn over by each frame

    def hold(self, buttons: int) -> None:
        """Have just these buttons down. A tick must follow, since PyBoy neither saves nor drops pending input."""
        changed, self.held = buttons ^ self.held, buttons
        while changed:
            button = changed.bit_length() - 1
            self._pyboy.send_input(_EVENTS[button][buttons >> button & 1])
            changed ^= 1 << button

    def save(self) -> bytes:
        """PyBoy's own state. Equal machines give equal bytes."""
        file = io.BytesIO()
        self._pyboy.save_state(file)
        for place in _HOST_TIMES if self.rom.has_clock else ():
            file.seek(place, io.SEEK_END)
            file.write(bytes(8))
        return file.getvalue()

    def load(self, machine: bytes) -> None:
        """Restore what `save` gave for this ROM."""
        self._pyboy.load_state(io.BytesIO(machine))
        self.held = sum((~machine[_JOYPAD + byte] >> bit & 1) << i for i, (byte, bit) in enumerate(_JOYPAD_BITS))
        if self.rom.switches_first_bank:  # PyBoy does not save that bank, but works it out on any write.
            self.memory[0xA000] = self.memory[0xA000]


def converted(rom: Rom, state: bytes) -> bytes:
    """A state of plain PyBoy as `Console.save` gives it. A failed load ruins a machine, so it gets its own."""
    console, file = Console(rom), io.BytesIO(state)
    try:
        console._pyboy.load_state(file)
    except Exception:
        if file.tell() == len(state):
            raise ValueError("it is cut short, or is of another kind of cartridge") from None
        raise ValueError("it is not a state, or is of another cartridge or a newer PyBoy") from None
    if file.tell() != len(state):
        raise ValueError("it is not a state, or is of another kind of cartridge")
    return console.save()


def with_buttons_up(machine: bytes) -> bytes:
    return machine[:_JOYPAD] + b"\x0f\x0f" + machine[_JOYPAD + 2 :]
