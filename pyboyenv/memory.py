"""Reading and writing a game's memory from Python."""

from typing import Any

from playfield.kernels import Record
from playfield.plugin import integer, refused
from pyboyenv.addresses import Names, Number, bank_in
from pyboyenv.pyboy_internals import NO_BANK, Console, read_byte
from pyboyenv.referee import number_record, read_number
from pyboyenv.rom import Rom


class Memory:
    """Takes addresses as rules do. It serves every console that has this ROM."""

    def __init__(self, rom: Rom, names: Names) -> None:
        self._rom, self._names = rom, names
        self._records: dict[str, Record] = {}  # A `reward_fn` asks for the same few on every step.

    def read(self, console: Console, address: Any, **how: Any) -> int:
        key = repr((address, how))
        if key not in self._records:
            if len(self._records) > 4096:
                self._records.clear()
            self._records[key] = number_record(self._names.number({"address": address, **how}), self._rom)
        return int(read_number(console.board, self._records[key]))

    def read_bytes(self, console: Console, address: Any, count: int, **how: Any) -> bytes:
        bank, start = self._range(self._names.number({"address": address, **how}), count)
        return bytes(read_byte(console.board, bank, place) for place in range(start, start + count))

    def write(self, consoles: list[Console], address: Any, value: Any, **how: Any) -> None:
        number = self._names.number({"address": address, **how})
        raw = isinstance(value, bytes | bytearray)
        bank, start = self._range(number, len(value) if raw else number.size)
        if start < 0x8000:
            raise ValueError(f"0x{start:04X} is in the ROM, which cannot be written")
        if bank == NO_BANK and 0xA000 <= start < 0xC000 and not all(each.cartridge_ram_is_open for each in consoles):
            raise ValueError(f"the game has closed the cartridge's RAM at 0x{start:04X}: give a bank")
        for console in consoles:
            console.write(bank, start, value if raw else self._encoded(console, number, value))

    def _range(self, number: Number, count: int) -> tuple[int, int]:
        count = integer(1, 0x10000 - number.address)("the count of bytes", count)
        bank = bank_in(self._rom, number.bank, number.address, count)
        return NO_BANK if bank is None else bank, number.address

    def _encoded(self, console: Console, number: Number, value: Any) -> bytes:
        """The bits outside a mask stay as they are."""
        if number.count_bits:
            raise ValueError("a count of bits cannot be written: write the bytes")
        bits = integer(0, number.highest)("the value", value)
        bits, mask = int(str(bits), 16) if number.bcd else bits, number.mask or 256**number.size - 1
        if bits & ~mask:
            raise refused("the value", "within the mask, and not shifted", value)
        before = self.read(console, number.address, size=number.size, order=number.order, bank=number.bank)
        return (before & ~mask | bits).to_bytes(number.size, "big" if number.order == "big" else "little")
