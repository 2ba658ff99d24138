"""Find where a game keeps a number, by saying what the number does while the game is played."""

import re
from typing import Any, NamedTuple

import numpy as np

from playfield.plugin import Array
from pyboyenv.rules import KINDS, Comparison

_KINDS = {**KINDS, "same": "same"}
_FORMS = [(size, order) for size in (1, 2, 3) for order in ("little", "big")[:size]]


class Candidate(NamedTuple):
    """A place and a way to read it. All but `now` are a rule's keys."""

    address: int
    size: int
    order: str
    bcd: bool
    bank: int | None
    now: int  # the number that is there

    @property
    def where(self) -> dict[str, Any]:
        """As in `env.set_reward_rule(type="increase", value=1, **candidate.where)`."""
        return {key: value for key, value in self._asdict().items() if key != "now"}


class Search:
    """Starts from every number of one to three bytes, binary or BCD, in every bank of an environment's RAM."""

    def __init__(self, env: Any) -> None:
        self._console = env.unwrapped.batch.state().console
        rom = self._console.rom
        self._blocks: list[tuple[int | None, range]] = [(None, range(0xC000, 0xD000 if rom.color else 0xE000))]
        self._blocks.append((None, range(0xFF80, 0xFFFF)))
        for area in (rom.upper_work_ram, rom.cartridge_ram):
            self._blocks += [(bank, area.addresses) for bank in area.banks]
        self._places = [(bank, address) for bank, addresses in self._blocks for address in addresses]
        room = np.concatenate([np.arange(len(addresses), 0, -1) for _, addresses in self._blocks])
        self._values = self._read()
        self._alive = np.array([room >= size for size, _ in _FORMS for _ in range(2)]) & (self._values >= 0)
        self._earlier: list[tuple[Array, Array]] = []  # who was alive, and their values

    def __len__(self) -> int:
        return int(np.count_nonzero(self._alive))

    def narrow(self, what: str) -> int:
        """Keep the candidates that fit `what`, and return how many they are.

        `what` is a rule's type, or "same". A change is counted from the last call. If nothing fits,
        ValueError is raised and the search stays as it was.
        """
        (kind, numbers, negated), now, before = Comparison.parse(what, _KINDS), self._read(), self._values
        if kind in ("equals", "in"):
            fits = np.isin(now, [number for number in numbers if number < 2**24])
        elif numbers:
            fits = now < numbers[0] if kind == "smaller" else now > numbers[0]
        else:
            compare = {"increase": np.greater, "decrease": np.less, "same": np.equal, "changed": np.not_equal}[kind]
            fits = compare(now, before)
        alive = self._alive & (fits != negated) & (now >= 0)
        if not alive.any():
            raise ValueError(f"no candidate fits {what!r}; the search is as it was")
        self._earlier.append((np.packbits(self._alive), before[self._alive]))
        self._alive, self._values = alive, now
        return len(self)

    def undo(self) -> None:
        """Take back the last `narrow`: its candidates return, and a change is counted from the call before it."""
        if not self._earlier:
            raise ValueError("there is nothing to undo")
        alive, values = self._earlier.pop()
        self._alive = np.unpackbits(alive, count=self._alive.size).reshape(self._alive.shape) > 0
        self._values[self._alive] = values

    def candidates(self, limit: int | None = 20) -> list[Candidate]:
        """The first of those that are left, the narrowest first."""
        found = []
        for index in np.flatnonzero(self._alive)[:limit].tolist():
            form, place = divmod(index, len(self._places))
            (size, order), (bank, address) = _FORMS[form // 2], self._places[place]
            places = range(address, address + size)[:: 1 if order == "big" else -1]
            data = bytes(self._console.memory[each if bank is None else (bank, each)] for each in places)
            now = int(re.sub("[a-f]", "0", data.hex())) if form % 2 else int.from_bytes(data)
            found.append(Candidate(address, size, order, bool(form % 2), bank, now))
        return found

    def _read(self) -> Array:
        """A row for each form, binary and then BCD, and a column for each place. What is not BCD is negative."""
        memory, data = self._console.memory, []
        for bank, addresses in self._blocks:
            if bank is None:
                data += memory[addresses.start : addresses.stop]
            else:  # PyBoy refuses a slice that reaches the end of a bank.
                data += [*memory[bank, addresses.start : addresses[-1]], memory[bank, addresses[-1]]]
        binary = np.array(data, np.int32)
        decimal = np.where((binary >> 4 < 10) & (binary & 15 < 10), 10 * (binary >> 4) + (binary & 15), -1)
        rows = []
        for size, order in _FORMS:
            for base, digits in ((256, binary), (100, decimal)):
                parts = [np.roll(digits, -i) for i in range(size)][:: -1 if order == "big" else 1]
                value = sum(part * base**i for i, part in enumerate(parts))
                rows.append(np.where(np.min(parts, axis=0) < 0, -1, value))
        return np.array(rows)
