"""Apply the rules to one machine, frame by frame."""

import functools
import operator
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pyboyenv.rules import DONE, Rule, decode, memory_keys

Event = list[Any]  # [label, value]


class _Watch:
    """One rule, and what it remembers of the episode."""

    __slots__ = ("best", "change", "data", "holds", "key", "name", "number", "place", "rule", "spent", "test", "value")

    def __init__(self, rule: Rule, index: int, first: int) -> None:
        """The rule's bytes begin at `first` in each reading."""
        self.rule, self.name = rule, rule.name
        self.key = f"{index}:{zlib.crc32(repr(rule).encode()):08x}"  # names it in a snapshot
        self.place: Any = first if rule.size == 1 else slice(first, first + rule.size)
        self.number: Any = functools.partial(decode, order=rule.order, bcd=rule.bcd, mask=rule.mask)
        if rule.size == 1:
            self.number = [self.number((byte,)) for byte in range(256)].__getitem__
        kind, numbers = rule.condition
        self.change = {"increase": 1, "decrease": -1}.get(kind, 0)
        self.test: Callable[[int], bool] = frozenset(numbers).__contains__
        if kind in ("smaller", "bigger"):
            self.test = functools.partial(operator.gt if kind == "smaller" else operator.lt, numbers[0])

    def begin(self, reading: tuple[int, ...]) -> None:
        self.data = reading[self.place]
        self.value = self.best = self.number(self.data)
        self.holds, self.spent = self.test(self.value), False

    def gain(self, value: int) -> int:
        """How far the number has moved in the rule's direction, if that counts."""
        before, self.value = self.value, value
        if self.rule.new_max:
            before, self.best = self.best, max(self.best, value)
        return max((value - before) * self.change, 0)


class Referee:
    """Most frames change few of the watched bytes, so it reads them all in one call and decodes what changed."""

    def __init__(self, memory: Any, rules: Iterable[Rule]) -> None:
        self.ending: str | None = None  # the label of the done rule that fired
        self._memory = memory
        self._keys: list[Any] = [0, 0]  # With two keys or more, an `itemgetter` gives a tuple.
        self._read = operator.itemgetter(*self._keys)
        self._watches: list[_Watch] = []
        for rule in rules:
            self.add(rule)

    def add(self, rule: Rule) -> None:
        keys = memory_keys(rule.address, rule.size, rule.bank)
        first = next((i for i in range(len(self._keys)) if self._keys[i : i + rule.size] == keys), len(self._keys))
        self._keys[first : first + rule.size] = keys  # Rules on the same bytes share them.
        self._read = operator.itemgetter(*self._keys)
        watch = _Watch(rule, len(self._watches), first)
        watch.begin(self._read(self._memory))
        self._watches.append(watch)

    def begin(self, ending: str | None = None, notes: Mapping[str, Any] | None = None) -> None:
        """Take memory as it stands for the last frame's: after a reset, or with a snapshot's `notes`."""
        self.ending, reading = ending, self._read(self._memory)
        for watch in self._watches:
            watch.begin(reading)
            if notes and watch.key in notes:
                watch.best, watch.spent = notes[watch.key]

    def notes(self) -> dict[str, Any]:
        """What the rules remember that memory does not show."""
        return {each.key: [each.best, each.spent] for each in self._watches if each.rule.new_max or each.rule.once}

    def judge(self, events: list[Event]) -> float:
        """The reward for the frame just played. Each rule that fires is added to `events`."""
        amount: int
        reading, reward = self._read(self._memory), 0.0
        for watch in self._watches:
            data = reading[watch.place]
            if data == watch.data:
                amount = watch.holds
            elif watch.change:
                watch.data, amount = data, watch.gain(watch.number(data))
            else:
                watch.data = data
                watch.holds = amount = watch.test(watch.number(data))
            if amount and not watch.spent:
                rule = watch.rule
                watch.spent = rule.once
                value = rule.value * amount if rule.scaled else rule.value
                events.append([watch.name, value])
                if value != DONE:
                    reward += value
                elif self.ending is None:
                    self.ending = watch.name
        return reward
