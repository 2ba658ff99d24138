"""Read a ROM and a battery's save file, and refuse what PyBoy would crash or hang on."""

import dataclasses
import hashlib
import io
import os
import struct
import zipfile
import zlib
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

TITLE, COLOR_FLAG, KIND, RAM_SIZE, CHECKSUM, HEADER_END = 0x134, 0x143, 0x147, 0x149, 0x14D, 0x150
_BANK, _LARGEST = 0x4000, 8 * 2**20
_RAM_BANKS = {0: 0, 1: 1, 2: 1, 3: 4, 4: 16, 5: 8}
_MBC1, _MBC2, _CLOCKS = (0x01, 0x02, 0x03), (0x05, 0x06), (0x0F, 0x10)
_MBC5, _RUMBLES = range(0x19, 0x1F), range(0x1C, 0x1F)
_KINDS = {0x00, *_MBC1, *_MBC2, 0x08, 0x09, *range(0x0F, 0x14), *_MBC5}  # those that PyBoy emulates
_ZIP = b"PK\x03\x04"
_ARCHIVES = (_ZIP, b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!")


def read_file(path: str | os.PathLike[str], what: str, limit: int, refused: tuple[bytes, ...] = _ARCHIVES) -> bytes:
    """The bytes of one of the user's files, or an error that names it."""
    file = Path(os.path.expanduser(path))
    if not file.exists():
        raise FileNotFoundError(f"the {what} {path} does not exist")
    if not file.is_file():
        raise ValueError(f"the {what} {path} is not a file")
    if file.stat().st_size > limit:
        raise ValueError(f"the {what} {path} is too large: the limit is {limit // 2**20} MiB")
    data = file.read_bytes()
    if not data:
        raise ValueError(f"the {what} {path} is empty")
    if data.startswith(refused):
        raise ValueError(f"the {what} {path} is a compressed archive: unpack it first")
    return data


def header_checksum(data: bytes | bytearray) -> int:
    return (-sum(data[TITLE:CHECKSUM]) - (CHECKSUM - TITLE)) % 256


class Area(NamedTuple):
    """A range of addresses behind which the machine switches banks."""

    addresses: range
    banks: range


@dataclasses.dataclass(frozen=True)
class Rom:
    path: str
    data: bytes = dataclasses.field(repr=False)
    # As PyBoy's `cgb=`: the machine that it is played on, whatever its header asks for.
    forced_color: bool | None = None

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        data = read_file(path, "ROM", 2 * _LARGEST, _ARCHIVES[1:])  # An archive may hold more than the ROM.
        if data.startswith(_ZIP):
            data = _unzipped(data, path)
        if fault := _fault(data):
            raise ValueError(f"the ROM {path} {fault}")
        return cls(os.fspath(path), data)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @property
    def banks(self) -> bytes:
        """A chip of one bank appears in both places."""
        return self.data * 2 if len(self.data) == _BANK else self.data

    @property
    def title(self) -> str:
        return self.data[TITLE:COLOR_FLAG].split(b"\0")[0].decode("ascii", "replace")

    @property
    def made_for_color(self) -> bool:
        return self.data[COLOR_FLAG] >= 0x80

    @property
    def color(self) -> bool:
        """Whether it is played on a Game Boy Color."""
        return self.made_for_color if self.forced_color is None else self.forced_color

    @property
    def has_clock(self) -> bool:
        return self.data[KIND] in _CLOCKS

    @property
    def has_mbc5(self) -> bool:
        return self.data[KIND] in _MBC5

    @property
    def rumbles(self) -> bool:
        return self.data[KIND] in _RUMBLES

    @property
    def switches_first_bank(self) -> bool:
        return self.data[KIND] in _MBC1 and len(self.data) > 32 * _BANK

    @property
    def cartridge_ram(self) -> Area:
        if self.data[KIND] in _MBC2:
            return Area(range(0xA000, 0xA200), range(1))
        return Area(range(0xA000, 0xC000), range(_RAM_BANKS[self.data[RAM_SIZE]]))

    @property
    def upper_work_ram(self) -> Area:
        return Area(range(0xD000, 0xE000), range(1, 8) if self.color else range(0))

    @property
    def areas(self) -> list[Area]:
        program = Area(range(0x4000, 0x8000), range(len(self.banks) // _BANK))
        video = Area(range(0x8000, 0xA000), range(2 if self.color else 0))
        return [program, video, self.cartridge_ram, self.upper_work_ram]


class SaveFile(NamedTuple):
    """What a cartridge's battery keeps."""

    ram: bytes
    clock: tuple[int, ...]  # the registers: seconds, minutes, hours, days, flags. Empty if the file has none.

    @classmethod
    def read(cls, path: str, rom: Rom) -> Self:
        """A file may be padded. Emulators add 44 or 48 bytes for a clock, which start with its five registers."""
        data, (addresses, banks) = read_file(path, "save file", 2**20, ()), rom.cartridge_ram
        size, footer = len(addresses) * len(banks), len(data) % 512
        if not (size or rom.has_clock):
            raise ValueError(f"the save file {path} is of no use: {rom.path} has no memory of its own")
        if footer not in (0, 44, 48) or len(data) - footer < (0x800 if rom.data[RAM_SIZE] == 1 else size):
            raise ValueError(f"the save file {path} has {len(data):,} bytes, and {rom.path} keeps {size:,}")
        registers = struct.unpack_from("<5I", data, len(data) - footer) if footer else ()
        return cls(data[: min(size, len(data) - footer)], tuple(each & 255 for each in registers))


def _unzipped(data: bytes, path: str | os.PathLike[str]) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = [name for name in archive.namelist() if name.lower().endswith((".gb", ".gbc"))]
            names = [name for name in names if not name.startswith("__MACOSX/")]
            if len(names) == 1:
                with archive.open(names[0]) as file:
                    return file.read(_LARGEST + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
        raise ValueError(f"the ROM {path} is an archive that cannot be read: {error}") from None
    raise ValueError(f"the ROM {path} is an archive with {len(names)} .gb or .gbc files: it must hold one")


def _fault(data: bytes) -> str | None:
    """Homebrew often gives a wrong size in its header, and plays all the same."""
    if len(data) > _LARGEST:
        return f"is too large: the limit is {_LARGEST // 2**20} MiB"
    if len(data) < HEADER_END:
        return f"is cut short, or is not a Game Boy ROM: it has only {len(data)} bytes"
    if data[CHECKSUM] != header_checksum(data):
        return "is not a Game Boy ROM: its header's checksum does not match"
    if data[RAM_SIZE] not in _RAM_BANKS:
        return "is not a Game Boy ROM, or is damaged: its header gives a RAM size that does not exist"
    if len(data) % _BANK:
        return f"is cut short or damaged: its {len(data):,} bytes are not a whole number of 16 KiB banks"
    if data[KIND] not in _KINDS:
        return f"has the cartridge type 0x{data[KIND]:02X}, which PyBoy does not emulate"
    return None
