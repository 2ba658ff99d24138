"""Numbers in memory: how one is written down, by address or by name, and how its bytes are read."""

import dataclasses
import re
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from playfield.plugin import Params, flag, integer, one_of, optional, param, refused, unknown
from pyboyenv.rom import Rom, read_file

LITERAL = re.compile(r"(?:0x|\$)([0-9a-f]{1,15})|([0-9a-f]{1,15})h|([0-9]{1,18})")
_BANKED = re.compile(r"(?:0x|\$)?([0-9a-f]{1,3})h?\s*:\s*(?:0x|\$)?([0-9a-f]{1,4})h?", re.IGNORECASE)
_NAME = re.compile(r"[A-Za-z_][\w.@#$]{0,199}", re.ASCII)
_FORMS = "an integer from 0 to 0xFFFF, text such as '$C0A0', 'C0A0h' or '01:D0A0', or the name of a value or a symbol"
_LONGEST_NUMBER, _LONGEST_RANGE = 7, 0x2000
# `info` has these already, or the wrappers of Gymnasium and of Stable-Baselines3 add them.
RESERVED = ("events", "fired", "paid", "episode", "final_obs", "final_info", "terminal_observation", "action_mask")


def literal(text: str) -> int | None:
    found = LITERAL.fullmatch(text.strip().lower())
    return found and (int(found[3]) if found[3] else int(found[1] or found[2], 16))


def unsigned(high: int) -> Any:
    def check(name: str, value: Any) -> int:
        try:
            return integer(0, high)(name, literal(value) if isinstance(value, str) else value)
        except ValueError:
            raise refused(name, f"an integer from 0 to 0x{high:X}", value) from None

    return check


@dataclasses.dataclass(frozen=True)
class Number(Params):
    address: int = param(None, unsigned(0xFFFF))
    size: int = param(1, integer(1, _LONGEST_RANGE))
    order: str = param("little", one_of("little", "big"))
    bcd: bool = param(False, flag)
    mask: int | None = param(None, optional(unsigned(2**56 - 1)))
    bank: int | None = param(None, optional(unsigned(0x1FF)))
    count_bits: bool = param(False, flag)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.size > _LONGEST_NUMBER and not (self.count_bits and self.mask is None):
            raise refused("size", f"an integer from 1 to {_LONGEST_NUMBER}, but for count_bits with no mask", self.size)
        if self.address + self.size > 0x10000:
            raise ValueError(f"{self.size} bytes from this address pass 0xFFFF")
        if self.mask is not None and not 0 < self.mask < 256**self.size:
            raise refused("mask", f"from 1 to 0x{256**self.size - 1:X} with size={self.size}", self.mask)
        if self.count_bits and self.bcd:
            raise ValueError("count_bits and bcd exclude each other")

    @property
    def highest(self) -> int:
        if self.count_bits:
            return self.mask.bit_count() if self.mask else 8 * self.size
        bits = self.mask or 256**self.size - 1
        return int(re.sub("[a-f]", "9", f"{bits:x}")) if self.bcd else bits

    def reading(self) -> dict[str, Any]:
        """The keys that say where the number is and how to read it, but for those at their defaults."""
        return {key: value for key, value in self.changed().items() if key in READING_KEYS}

    def bank_in(self, rom: Rom) -> int | None:
        return bank_in(rom, self.bank, self.address, self.size)


READING_KEYS = [field.name for field in dataclasses.fields(Number)]


def bank_in(rom: Rom, bank: int | None, address: int, size: int) -> int | None:
    """None for memory that has no banks. A symbol file gives that the bank 0, or 1 in the upper half of work RAM."""
    if bank is None:
        return None
    ends = address, address + size - 1
    banks = next((area.banks for area in rom.areas if all(end in area.addresses for end in ends)), range(0))
    in_upper_work_ram = address in rom.upper_work_ram.addresses
    if bank in banks:
        return bank
    if bank == 0 and in_upper_work_ram and banks:
        return 1
    if not banks and bank <= in_upper_work_ram and address not in rom.cartridge_ram.addresses:
        return None
    has = f"the banks {banks[0]} to {banks[-1]}" if banks else "no banks"
    raise ValueError(f"bank={bank}, but {rom.path} has {has} at this address")


def checked_name(name: str, value: Any) -> str:
    if not (isinstance(value, str) and re.fullmatch(r"[^\W\d_][\w -]{0,99}", value)) or value in RESERVED:
        raise refused(name, f"a letter and then letters, digits, _, - or spaces, and none of {RESERVED}", value)
    return value


@dataclasses.dataclass(frozen=True)
class Value(Number):
    """A number with a name. It is in `info`, and a rule can use it."""

    name: str = param(None, checked_name)
    high: int | None = param(None, optional(unsigned(2**56 - 1)))  # in an observation it is at most this

    def plain(self) -> dict[str, Any]:
        return {key: value for key, value in self.changed().items() if key != "name"}


class Names(NamedTuple):
    """What an address may be the name of."""

    values: tuple[Value, ...] = ()
    symbols: Mapping[str, tuple[int, int]] = {}  # the bank and the address

    def resolve(self, given: Any) -> dict[str, Any]:
        """A table's keys, or a lone address, with a plain number for the address. A value brings its other keys."""
        fields = lower_keys(given) if isinstance(given, Mapping) else {"address": given}
        if isinstance(fields.get("address"), str):
            own = {key: value for key, value in fields.items() if key != "address"}
            return self._located(fields["address"].strip()) | own
        return fields

    def number(self, given: Any) -> Number:
        return given if isinstance(given, Number) else built(Number, self.resolve(given), ["address"])

    def _located(self, text: str) -> dict[str, Any]:
        values = {value.name: value for value in self.values}
        start, _, more = (part.strip() for part in text.partition("+"))
        offset = literal(more) if "+" in text else 0
        if offset is None:
            raise refused("address", _FORMS, text)
        if start not in values and start not in self.symbols:
            if found := _BANKED.fullmatch(start):
                return {"address": int(found[2], 16) + offset, "bank": int(found[1], 16)}
            if (address := literal(start)) is not None:
                return {"address": address + offset}
            start = _same_but_for_case(start, [*values, *self.symbols])
        if start in values:
            return values[start].reading() | {"address": values[start].address + offset}
        bank, address = self.symbols[start]
        return {"address": address + offset, "bank": bank}


def _same_but_for_case(text: str, names: list[str]) -> str:
    alike = {name for name in names if name.lower() == text.lower()}
    if len(alike) == 1:
        return alike.pop()
    if names and _NAME.fullmatch(text) and not re.fullmatch("[0-9A-Fa-f]{4}", text):
        raise unknown("value or symbol", text, names)
    raise refused("address", _FORMS, text)


def built(kind: Any, fields: dict[str, Any], required: Iterable[str], hidden: Iterable[str] = ()) -> Any:
    keys = [field.name for field in dataclasses.fields(kind) if field.name not in hidden]
    for key in fields:
        if key not in keys:
            raise unknown("key", key, keys)
    for key in required:
        if key not in fields:
            raise ValueError(f"it has no {key}")
    return kind(**fields)


def lower_keys(table: Mapping[Any, Any]) -> dict[str, Any]:
    lowered = {str(key).strip().lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise ValueError(f"a key is there twice, in different case, among {reprlib.repr(list(table))}")
    return lowered


def read_symbols(path: Any) -> dict[str, tuple[int, int]]:
    """From the lines `bank:address name` of a `.sym` file, as RGBDS writes it. Other lines are passed over."""
    symbols = {}
    for line in read_file(path, "symbol file", 2**24).decode("utf-8-sig", "replace").splitlines():
        words = line.partition(";")[0].split()
        if len(words) > 1 and (found := _BANKED.fullmatch(words[0])):
            symbols[words[1]] = int(found[1], 16), int(found[2], 16)
    if not symbols:
        raise ValueError(f"the symbol file {path} has no line such as '01:D356 wBadges' in UTF-8")
    return symbols
