"""Apply the rules to one machine, frame by frame."""

import operator
import zlib
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Any

import numpy as np

from playfield.kernels import Array, Record, compiled, filled, inline, kernel, record, wide
from pyboyenv.rules import DONE, Rule, memory_keys

Event = list[Any]  # [label, value]


class Kind(IntEnum):
    INCREASE = 0
    DECREASE = 1
    SMALLER = 2
    BIGGER = 3
    IN = 4
    EQUALS = IN


WATCH = record(
    # The rule. Its bytes, the lowest first, and the numbers of its condition are ranges of two shared arrays.
    **dict.fromkeys(("kind", "first_byte", "end_byte", "first_number", "end_number", "mask"), np.int64),
    **dict.fromkeys(("bcd", "new_max", "once"), np.bool_),
    # The episode: the number on the last frame, its highest so far, and whether a `once` rule has fired.
    value=np.int64,
    best=np.int64,
    spent=np.bool_,
)


@inline
def _number(watch: Record, reading: Array) -> int:
    bits = 0
    for i in range(watch.end_byte - watch.first_byte):
        bits |= wide(reading[watch.first_byte + i]) << 8 * i
    bits &= wide(watch.mask)
    if not watch.bcd:
        return bits
    number, weight = 0, 1
    while bits:
        if bits & 15 <= 9:  # Any other digit, often a blank, counts as 0.
            number += (bits & 15) * weight
        bits, weight = bits >> 4, weight * 10
    return number


@inline
def _amount(watch: Record, value: int, numbers: Array) -> int:
    """The size of the change that the rule looks for, or 1 if its comparison holds; otherwise 0."""
    if watch.kind == Kind.INCREASE:
        return max(value - (watch.best if watch.new_max else watch.value), 0)
    if watch.kind == Kind.DECREASE:
        return max(watch.value - value, 0)
    if watch.kind == Kind.SMALLER:
        return 1 if value < numbers[watch.first_number] else 0
    if watch.kind == Kind.BIGGER:
        return 1 if value > numbers[watch.first_number] else 0
    for i in range(watch.first_number, watch.end_number):
        if value == numbers[i]:
            return 1
    return 0


@kernel
def _judge(watches: Array, numbers: Array, reading: Array, fired: Array) -> int:
    """Put the index and the amount of each rule that fires into a row of `fired`, and return how many did."""
    count = 0
    for index in range(len(watches)):
        watch = watches[index]
        value = _number(watch, reading)
        amount = 0 if watch.spent else _amount(watch, value, numbers)
        watch.value, watch.best = value, max(watch.best, value)
        if amount:
            watch.spent = watch.once
            fired[count, 0], fired[count, 1] = index, amount
            count += 1
    return count


class Referee:
    def __init__(self, memory: Any, rules: Iterable[Rule]) -> None:
        self.ending: str | None = None  # the label of the done rule that fired
        self._memory = memory
        self._rules: list[Rule] = []
        self._keys: list[Any] = [0, 0]  # With two keys or more, an `itemgetter` gives a tuple.
        self._watches, self._numbers = np.zeros(0, WATCH), np.zeros(0, np.int64)
        self.add(rules)
        self._judge = compiled(_judge, self._watches, self._numbers, self._reading, self._fired, brief=True).unchecked

    def add(self, rules: Iterable[Rule]) -> None:
        known = len(self._rules)
        self._rules += rules
        self._watches = np.array([*self._watches, *map(self._watch, self._rules[known:])], WATCH)
        self._read, self._bytes = operator.itemgetter(*self._keys), bytearray(len(self._keys))
        self._reading, self._fired = np.frombuffer(self._bytes, np.uint8), np.zeros((len(self._rules), 2), np.int64)
        self.counts, self.paid = np.zeros(len(self._rules), np.int64), np.zeros(len(self._rules))  # in this step
        self._look(self._watches[known:])

    def begin(self, ending: str | None = None, notes: Mapping[str, Any] | None = None) -> None:
        """Take memory as it stands for the last frame's: after a reset, or with a snapshot's `notes`."""
        self.ending = ending
        self._look(self._watches)
        if notes:
            for key, watch in self._remembering():
                watch.best, watch.spent = notes.get(key, (watch.best, False))

    def notes(self) -> dict[str, Any]:
        """What the rules remember that memory does not show."""
        return {key: [int(watch.best), bool(watch.spent)] for key, watch in self._remembering()}

    def judge(self, events: list[Event]) -> float:
        """The reward for the frame just played. Each rule that fires is added to `events`."""
        self._bytes[:], reward = self._read(self._memory), 0.0
        if count := self._judge(self._watches, self._numbers, self._reading, self._fired):
            for index, amount in self._fired[:count].tolist():
                rule = self._rules[index]
                value = rule.value * amount if rule.scaled else rule.value
                events.append([rule.name, value])
                self.counts[index] += 1
                if value != DONE:
                    self.paid[index] += value
                    reward += value
                elif self.ending is None:
                    self.ending = rule.name
        return reward

    def _watch(self, rule: Rule) -> Record:
        (kind, numbers), first_byte, first_number = rule.condition, len(self._keys), len(self._numbers)
        self._keys += memory_keys(rule.address, rule.size, rule.order, rule.bank)
        self._numbers = np.append(self._numbers, np.array(numbers, np.int64))
        fields = vars(rule) | {
            "kind": Kind[kind.upper()],
            "mask": rule.mask or -1,
            "value": 0,
            "best": 0,
            "spent": False,
        }
        ranges = {"first_byte": first_byte, "end_byte": len(self._keys)}
        return filled(WATCH, **fields, **ranges, first_number=first_number, end_number=len(self._numbers))

    def _look(self, watches: Array) -> None:
        self._bytes[:] = self._read(self._memory)
        for watch in watches:
            watch.value = watch.best = _number(watch, self._reading)
            watch.spent = False

    def _remembering(self) -> list[tuple[str, Record]]:
        """The rules that have notes, each under a name that no other rule is likely to have."""
        return [
            (f"{index}:{zlib.crc32(repr(rule).encode()):08x}", self._watches[index])
            for index, rule in enumerate(self._rules)
            if rule.new_max or rule.once
        ]
