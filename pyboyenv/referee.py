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

    __slots__ = ("best", "change", "data", "holds", "key", "name", "pick", "rule", "spent", "test", "value")

    def __init__(self, rule: Rule, number: int, places: list[int]) -> None:
        self.rule, self.name = rule, rule.name
        self.key = f"{number}:{zlib.crc32(repr(rule).encode()):08x}"  # names it in a snapshot
        self.pick = operator.itemgetter(*places)  # gives a tuple of bytes, or just the byte
        kind, numbers = rule.condition
        self.change = {"increase": 1, "decrease": -1}.get(kind, 0)
        self.test: Callable[[int], bool] = frozenset(numbers).__contains__
        if kind in ("smaller", "bigger"):
            self.test = functools.partial(operator.gt if kind == "smaller" else operator.lt, numbers[0])

    def begin(self, reading: tuple[int, ...]) -> None:
        self.data = self.pick(reading)
        self.value = self.best = self._decoded()
        self.holds, self.spent = self.test(self.value), False

    def fires(self, data: Any) -> int:
        """0 if the rule does not fire on this frame's bytes, and otherwise the size of the change, or 1."""
        before = self.value
        if data != self.data:
            self.data = data
            self.value = self._decoded()
        if not self.change:
            self.holds = self.test(self.value) and not self.spent
            return self.holds
        if self.rule.new_max:
            before, self.best = self.best, max(self.best, self.value)
        return 0 if self.spent else max((self.value - before) * self.change, 0)

    def _decoded(self) -> int:
        rule = self.rule
        if rule.size > 1:
            return decode(self.data, rule.order, rule.bcd, rule.mask)
        return decode((self.data,), rule.order, rule.bcd, rule.mask) if rule.bcd or rule.mask else self.data


class Referee:
    """Most frames change few of the watched bytes, so it reads them all in one call and decodes what changed."""

    def __init__(self, memory: Any, rules: Iterable[Rule]) -> None:
        self.ending: str | None = None  # the label of the done rule that fired
        self._memory = memory
        self._places: dict[Any, int] = {0: 0, 1: 1}  # With two keys or more, an `itemgetter` gives a tuple.
        self._read = operator.itemgetter(*self._places)
        self._watches: list[_Watch] = []
        for rule in rules:
            self.add(rule)

    def add(self, rule: Rule) -> None:
        keys = memory_keys(rule.address, rule.size, rule.bank)
        watch = _Watch(rule, len(self._watches), [self._places.setdefault(key, len(self._places)) for key in keys])
        self._read = operator.itemgetter(*self._places)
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
        reading, reward = self._read(self._memory), 0.0
        for watch in self._watches:
            data = watch.pick(reading)
            if (data != watch.data or watch.holds) and (change := watch.fires(data)):
                rule = watch.rule
                watch.spent = rule.once
                value = rule.value * change if rule.scaled else rule.value
                events.append([watch.name, value])
                if value != DONE:
                    reward += value
                elif self.ending is None:
                    self.ending = watch.name
        return reward
