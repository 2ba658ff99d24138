"""Rules on memory: their meaning, and what makes one bad."""

import dataclasses
import re
import reprlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

from playfield.plugin import Params, flag, integer, number, one_of, optional, param, refused, unknown
from pyboyenv.rom import Rom

DONE = "Done"  # the value of a done rule
_CHANGES = ("increase", "decrease")
KINDS = {kind: kind for kind in (*_CHANGES, "smaller", "bigger", "equals", "in")}
KINDS |= {"equal": "equals", "less": "smaller", "greater": "bigger"}
_NUMBER = re.compile(r"0x[0-9a-f]{1,15}|[0-9]{1,18}")


class Condition(NamedTuple):
    kind: str
    numbers: tuple[int, ...]

    @classmethod
    def parse(cls, text: Any, kinds: Mapping[str, str] = KINDS) -> Self:
        if not isinstance(text, str):
            raise refused("type", "text, such as 'increase' or 'equals 3'", text)
        word, rest = re.findall(r"\s*([a-z]*)(.*)", text.lower(), re.DOTALL)[0]
        if word not in kinds:
            raise unknown("type", word or text, kinds)
        kind, items = kinds[word], [item.strip() for item in rest.split(",")] if rest.strip() else []
        wanted = {"in": max(len(items), 1), "smaller": 1, "bigger": 1, "equals": 1}.get(kind, 0)
        if len(items) != wanted or not all(map(_NUMBER.fullmatch, items)):
            form = "numbers with commas between them" if kind == "in" else ("no number", "one number")[wanted]
            raise ValueError(f"{word!r} takes {form}" + " (decimal or 0x hex, with no sign)" * bool(wanted))
        return cls(kind, tuple(map(_whole, items)))

    def __str__(self) -> str:
        return f"{self.kind} {','.join(map(str, self.numbers))}".strip()


def _whole(text: str) -> int:
    return int(text, 16 if text.startswith("0x") else 10)


def memory_keys(address: int, size: int, order: str, bank: int | None) -> list[Any]:
    """Where PyBoy's `memory` has the bytes of a number, the lowest first."""
    addresses = range(address, address + size)[:: -1 if order == "big" else 1]
    return [each if bank is None else (bank, each) for each in addresses]


def _unsigned(high: int) -> Any:
    def check(name: str, value: Any) -> int:
        if isinstance(value, str) and _NUMBER.fullmatch(value.strip().lower()):
            value = _whole(value.strip().lower())
        try:
            return integer(0, high)(name, value)
        except ValueError:
            raise refused(name, f"an integer from 0 to 0x{high:X}", value) from None

    return check


def _value(name: str, value: Any) -> float | str:
    if isinstance(value, str) and value.strip().lower() == "done":
        return DONE
    amount = number()(name, value)
    return int(amount) if isinstance(value, int) else amount


def _label(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise refused(name, "text", value)
    return value


@dataclasses.dataclass(frozen=True)
class Rule(Params):
    address: int = param(None, _unsigned(0xFFFF))
    type: str = param(None, lambda name, text: str(Condition.parse(text)))
    value: Any = param(None, _value)
    label: str | None = param(None, optional(_label))
    size: int = param(1, integer(1, 7))
    order: str = param("little", one_of("little", "big"))
    bcd: bool = param(False, flag)
    mask: int | None = param(None, optional(_unsigned(2**56 - 1)))
    bank: int | None = param(None, optional(_unsigned(0x1FF)))
    scaled: bool = param(False, flag)
    new_max: bool = param(False, flag)
    once: bool = param(False, flag)

    def __post_init__(self) -> None:
        super().__post_init__()
        kind, numbers = self.condition
        if self.address + self.size > 0x10000:
            raise ValueError(f"{self.size} bytes from this address pass 0xFFFF")
        if self.mask is not None and not 0 < self.mask < 256**self.size:
            raise refused("mask", f"from 1 to 0x{256**self.size - 1:X} with size={self.size}", self.mask)
        if self.scaled and (kind not in _CHANGES or self.value == DONE):
            raise ValueError("scaled needs a reward rule of the type 'increase' or 'decrease'")
        if self.new_max and kind != "increase":
            raise ValueError("new_max needs the type 'increase'")
        if kind == "smaller" and numbers[0] == 0:
            raise ValueError("it can never fire: no value is below 0")
        if kind != "smaller" and numbers and max(numbers) + (kind == "bigger") > self._highest():
            raise ValueError("the value never gets that high: see size, bcd and mask")
        if kind in ("equals", "in") and self.mask and not self.bcd and any(each & ~self.mask for each in numbers):
            raise ValueError("the number has bits outside the mask; a masked value is not shifted")

    @property
    def condition(self) -> Condition:
        return Condition.parse(self.type)

    @cached_property
    def name(self) -> str:
        return f"0x{self.address:04X} {self.type}" if self.label is None else self.label

    def _highest(self) -> int:
        bits = self.mask or 256**self.size - 1
        return int(re.sub("[a-f]", "9", f"{bits:x}")) if self.bcd else bits

    def check_bank(self, rom: Rom) -> None:
        if self.bank is None:
            return
        ends = self.address, self.address + self.size - 1
        banks = next((area.banks for area in rom.areas if all(end in area.addresses for end in ends)), range(0))
        if self.bank not in banks:
            has = f"the banks {banks[0]} to {banks[-1]}" if banks else "no banks"
            raise ValueError(f"bad rule {self.name!r}: bank={self.bank}, but {rom.path} has {has} at this address")


_KEYS = [field.name for field in dataclasses.fields(Rule)]


def parse_rule(given: Any, where: str = "") -> Rule:
    """From a dict of a rule's fields, or the tuple (address, type, value[, label])."""
    if isinstance(given, Rule):
        return given
    if isinstance(given, list | tuple) and len(given) in (3, 4):
        given = dict(zip(_KEYS, given, strict=False))
    if not isinstance(given, Mapping):
        raise refused(f"a rule{where}", "a dict, or (address, type, value, label)", given)
    fields = given
    try:
        fields = lower_keys(given)
        for key in fields:
            if key not in _KEYS:
                raise unknown("key", key, _KEYS)
        for key in _KEYS[:3]:
            if key not in fields:
                raise ValueError(f"it has no {key}")
        return Rule(**fields)
    except ValueError as error:
        address = fields.get("address")
        shown = [reprlib.repr(fields[key]) for key in ("label", "type") if fields.get(key) is not None]
        shown += [f"at {address:#06x}"] if isinstance(address, int) and abs(address) < 2**64 else []
        raise ValueError(f"bad rule {' '.join(shown)}".strip() + f"{where}: {error}") from None


def lower_keys(table: Mapping[Any, Any]) -> dict[str, Any]:
    lowered = {str(key).strip().lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise ValueError(f"a key is there twice, in different case, among {reprlib.repr(list(table))}")
    return lowered
