"""Rules on memory: their meaning, and what makes one bad."""

import dataclasses
import math
import re
import reprlib
import zlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

from playfield.plugin import flag, number, optional, param, refused, sequence, unknown
from pyboyenv.addresses import READING_KEYS, Names, Number, built, checked_name, literal, lower_keys

DONE = "Done"  # the value of a done rule
NEW = "new"  # the type of a rule that pays for first visits
CHANGES = ("increase", "decrease", "changed")
KINDS = {kind: kind for kind in (*CHANGES, "smaller", "bigger", "equals", "in")}
KINDS |= {"equal": "equals", "less": "smaller", "greater": "bigger"}
_MOST_CONDITIONS, _MOST_COORDINATES = 32, 8
_FIRST_KEYS = ("address", "type", "value", "label")  # as in a tuple
_KEYS_OF_VERSION_1 = (*_FIRST_KEYS, "size", "order", "bcd", "mask", "bank", "scaled", "new_max", "once")


class Comparison(NamedTuple):
    """A rule's `type`."""

    kind: str
    numbers: tuple[int, ...] = ()
    negated: bool = False

    @classmethod
    def parse(cls, text: Any, kinds: Mapping[str, str] = KINDS | {NEW: NEW}) -> Self:
        if not isinstance(text, str):
            raise refused("type", "text, such as 'increase' or 'equals 3'", text)
        negation, word, rest = re.findall(r"\s*(not\s*)?([a-z]*)(.*)", text.lower(), re.DOTALL)[0]
        if negation and not word and rest:
            word = "in" if "," in rest else "equals"
        if word not in kinds:
            raise unknown("type", word or text, kinds)
        kind, items = kinds[word], rest.split(",") if rest.strip() else []
        numbers = tuple(each for each in map(literal, items) if each is not None)
        wanted = {"in": max(len(items), 1), "smaller": 1, "bigger": 1, "equals": 1}.get(kind, 0)
        if not len(items) == len(numbers) == wanted:
            form = "numbers with commas between them" if kind == "in" else ("no number", "one number")[wanted]
            raise ValueError(f"{word!r} takes {form}" + " (decimal or 0x hex, with no sign)" * bool(wanted))
        return cls(kind, numbers, bool(negation))

    def __str__(self) -> str:
        return f"{'not ' * self.negated}{self.kind} {','.join(map(str, self.numbers))}".strip()


@dataclasses.dataclass(frozen=True)
class Condition(Number):
    type: str = param(None, lambda name, text: str(Comparison.parse(text)))

    def __post_init__(self) -> None:
        super().__post_init__()
        kind, numbers, negated = self.comparison
        if kind == NEW and (negated or not isinstance(self, Rule)):
            raise ValueError(f"{NEW!r} is the type of a whole rule, and takes no 'not'")
        if kind == "smaller" and numbers[0] == 0:
            raise ValueError("no value is ever below 0, so the comparison can never hold")
        if kind != "smaller" and numbers and max(numbers) + (kind == "bigger") > self.highest:
            raise ValueError("the value never gets that high: see size, bcd and mask")
        is_masked = self.mask and not (self.bcd or self.count_bits)
        if kind in ("equals", "in") and is_masked and any(each & ~self.highest for each in numbers):
            raise ValueError("the number has bits outside the mask; a masked value is not shifted")

    @property
    def comparison(self) -> Comparison:
        return Comparison.parse(self.type)


def _value(name: str, value: Any) -> float | str:
    if isinstance(value, str) and value.strip().lower() == "done":
        return DONE
    amount = number()(name, value)
    return int(amount) if isinstance(value, int) else amount


def _label(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise refused(name, "text", value)
    return value


def _as_given(name: str, value: Any) -> Any:
    return value


@dataclasses.dataclass(frozen=True)
class Rule(Condition):
    value: Any = param(None, _value)
    label: str | None = param(None, optional(_label))
    scaled: bool = param(False, flag)
    new_max: bool = param(False, flag)
    once: bool = param(False, flag)
    when: tuple[Condition, ...] = param((), sequence(_as_given, 0, _MOST_CONDITIONS))
    later_coordinates: tuple[Number, ...] = param((), _as_given)  # of a visit, after the rule's own number

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scaled and (self.type not in CHANGES or self.value == DONE):
            raise ValueError("scaled needs a reward rule of the type 'increase', 'decrease' or 'changed'")
        if self.new_max and self.type != "increase":
            raise ValueError("new_max needs the type 'increase'")
        if self.type == NEW:
            checked_name("the label, under which info counts the visits,", self.name)
            if math.prod(each.highest + 1 for each in self.coordinates) > 2**63:
                raise ValueError("the numbers of a visit may have 63 bits in all: narrow them with size or mask")

    @cached_property
    def name(self) -> str:
        if self.label is not None:
            return self.label
        return "visits" if self.type == NEW else f"0x{self.address:04X} {self.type}"

    @property
    def coordinates(self) -> tuple[Number, ...]:
        return (self, *self.later_coordinates)

    @cached_property
    def checksum(self) -> str:
        """What a snapshot knows the rule by. For a rule that version 1 had, it is what that version wrote."""
        text = ", ".join(f"{key}={getattr(self, key)!r}" for key in _KEYS_OF_VERSION_1)
        more = {key: value for key, value in self.plain().items() if key not in _KEYS_OF_VERSION_1}
        more |= {"at": self.plain()["address"]} if self.later_coordinates else {}
        return f"{zlib.crc32((f'Rule({text})' + repr(more) * bool(more)).encode()):08x}"

    def plain(self) -> dict[str, Any]:
        """As JSON values, which `parse_rule` takes."""
        changed = self.changed()
        fields = {key: changed[key] for key in (*_FIRST_KEYS, *changed) if key in changed}
        if self.when:
            fields["when"] = [each.changed() for each in self.when]
        if fields.pop("later_coordinates", None):
            fields = {key: value for key, value in fields.items() if key not in READING_KEYS}
            return {"address": [each.reading() for each in self.coordinates], **fields}
        return fields


def parse_rule(given: Any, names: Names = Names(), where: str = "") -> Rule:  # noqa: B008
    """From a dict of a rule's keys, or the tuple (address, type, value[, label])."""
    if isinstance(given, Rule):
        return given
    if isinstance(given, list | tuple) and len(given) in (3, 4):
        given = dict(zip(_FIRST_KEYS, given, strict=False))
    if not isinstance(given, Mapping):
        raise refused(f"a rule{where}", "a dict, or (address, type, value, label)", given)
    fields = given
    try:
        fields = lower_keys(given)
        return _rule(fields, names)
    except ValueError as error:
        address = fields.get("address")
        shown = [reprlib.repr(fields[key]) for key in ("label", "type") if fields.get(key) is not None]
        shown += [f"at {address:#06x}"] if isinstance(address, int) and abs(address) < 2**64 else []
        raise ValueError(f"bad rule {' '.join(shown)}".strip() + f"{where}: {error}") from None


def _rule(fields: dict[str, Any], names: Names) -> Rule:
    later: list[Number] = []
    if isinstance(fields.get("address"), list | tuple):
        if Comparison.parse(fields.get("type")).kind != NEW or fields.keys() & set(READING_KEYS[1:]):
            raise ValueError(f"a list of addresses needs the type {NEW!r}, and each says itself how it is read")
        first, *later = map(names.number, sequence(_as_given, 1, _MOST_COORDINATES)("address", fields["address"]))
        fields = fields | first.reading()
    when = [fields["when"]] if isinstance(fields.get("when"), Mapping) else fields.get("when", ())
    conditions = sequence(lambda name, each: _condition(name, each, names), 0, _MOST_CONDITIONS)("when", when)
    rule = built(Rule, names.resolve(fields) | {"when": conditions}, _FIRST_KEYS[:3], hidden=["later_coordinates"])
    return dataclasses.replace(rule, later_coordinates=tuple(later)) if later else rule


def _condition(name: str, given: Any, names: Names) -> Condition:
    if isinstance(given, list | tuple) and len(given) == 2:
        given = dict(zip(_FIRST_KEYS, given, strict=False))
    if not isinstance(given, Mapping):
        raise refused(name, "a table with an address and a type, or (address, type)", given)
    try:
        return built(Condition, names.resolve(given), _FIRST_KEYS[:2])
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
