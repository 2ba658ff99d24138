"""Apply the rules to one machine, frame by frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playfield.kernels import Array, Record, filled, inline, kernel, wide
from pyboyenv.addresses import Number
from pyboyenv.pyboy_internals import NO_BANK, read_byte
from pyboyenv.rom import Rom
from pyboyenv.rules import DONE, NEW, Comparison, Condition, Rule
from pyboyenv.state import NUMBER, RULE, Ending, Kind, Rules, State


def number_record(number: Number, rom: Rom, first_constant: int = 0) -> Record:
    kind, constants, negated = number.comparison if isinstance(number, Condition) else Comparison(NEW)
    bank = number.bank_in(rom)
    place = {"address": number.address, "length": number.size, "bank": NO_BANK if bank is None else bank}
    form = {"big_endian": number.order == "big", "bcd": number.bcd, "count_bits": number.count_bits}
    test = {"kind": Kind[kind.upper()], "negated": negated, "new_max": isinstance(number, Rule) and number.new_max}
    test |= {"first_constant": first_constant, "end_constant": first_constant + len(constants)}
    return filled(NUMBER, **place, **form, **test, mask=number.mask or -1, highest=number.highest)


def tables(values: Sequence[Number], rules: Sequence[Rule], rom: Rom) -> tuple[Array, Array, Array]:
    """The `numbers`, `constants` and `rules` of `Rules`. A further rule only adds to their ends."""
    numbers: list[Record] = []
    constants: list[int] = []
    records, visit_rules = [], 0

    def add(number: Number, owner: Any) -> None:
        try:
            numbers.append(number_record(number, rom, len(constants)))
        except ValueError as error:
            raise ValueError(f"bad {type(owner).__name__.lower()} {owner.name!r}: {error}") from None
        constants.extend(number.comparison.numbers if isinstance(number, Condition) else ())

    for value in values:
        add(value, value)
    for rule in rules:
        first, done = len(numbers), rule.value == DONE
        for number in (*rule.coordinates, *rule.when):
            add(number, rule)
        ranges = first, first + len(rule.coordinates), len(numbers), visit_rules if rule.type == NEW else -1
        records.append((*ranges, 0 if done else rule.value, done, rule.scaled, rule.once))
        visit_rules += rule.type == NEW
    return np.array(numbers, NUMBER), np.array(constants, np.int64), np.array(records, RULE)


@kernel
def read_number(board: int, number: Record) -> int:
    total = 0
    for i in range(number.length):
        place = number.length - 1 - i if number.big_endian else i  # of the byte that is worth 256 ** i
        byte = read_byte(board, number.bank, number.address + place) & wide(number.mask) >> 8 * min(i, 7)
        if number.count_bits:
            while byte:
                total, byte = total + 1, byte & byte - 1
        elif number.bcd:
            total += (10 * _digit(byte >> 4) + _digit(byte & 15)) * 100**i
        else:
            total += byte << 8 * i
    return total


@inline
def _digit(bits: int) -> int:
    return bits if bits <= 9 else 0  # Any other is often a blank.


@kernel
def read_numbers(state: State, rules: Rules) -> None:
    for index in range(len(rules.numbers)):
        reading = state.readings[index]
        reading.before, reading.best = reading.now, max(reading.best, reading.now)
        reading.now = read_number(state.machine.board, rules.numbers[index])


@kernel
def begin(state: State, rules: Rules, first_number: int, first_rule: int) -> None:
    """From these on, take memory as it stands for the last frame's. The place where the player stands is visited."""
    for index in range(first_number, len(rules.numbers)):
        reading = state.readings[index]
        reading.now = reading.before = reading.best = read_number(state.machine.board, rules.numbers[index])
    for index in range(first_rule, len(rules.rules)):
        rule = rules.rules[index]
        state.spent[index] = False
        if rule.visit_row >= 0:
            state.visits[rule.visit_row] = 0
            _amount(state, rules, rule)


@kernel
def judge(state: State, rules: Rules) -> float:
    """The reward for the frame just played."""
    read_numbers(state, rules)
    reward = 0.0
    for index in range(len(rules.rules)):
        rule = rules.rules[index]
        amount = 0 if state.spent[index] else _amount(state, rules, rule)
        if amount:
            paid = rule.value * amount if rule.scaled else rule.value
            reward += paid
            state.spent[index] = rule.once
            state.fired[index] += 1
            state.paid[index] += paid
            note(state, index, amount, rule.done)
            if rule.visit_row >= 0 and state.visits[rule.visit_row] == state.visited.shape[1]:
                note(state, Ending.TOO_MANY_VISITS.value, 1, True)
    return reward


@kernel
def note(state: State, cause: int, amount: int, ends: bool) -> None:
    """There is room for every event of a step, unless `info` does not list them."""
    count = state.report.events
    if count < len(state.events):
        state.events[count, 0], state.events[count, 1] = cause, amount
        state.report.events = count + 1
    if ends and not state.clock.terminated:
        state.clock.terminated, state.progress.ending = True, cause


@kernel
def _amount(state: State, rules: Rules, rule: Record) -> int:
    """0 unless the rule fires. Then the size of the change that it looks for, or else 1."""
    for index in range(rule.first_condition, rule.end_number):
        if not _compared(state.readings[index], rules.numbers[index], rules.constants):
            return 0
    if rule.visit_row < 0:
        return _compared(state.readings[rule.first_number], rules.numbers[rule.first_number], rules.constants)
    place = 0
    for index in range(rule.first_number, rule.first_condition):
        place = place * (wide(rules.numbers[index].highest) + 1) + wide(state.readings[index].now)
    return _visit(state, rule.visit_row, place)


@kernel
def _compared(reading: Record, number: Record, constants: Array) -> int:
    now, amount = wide(reading.now), 0
    if number.kind == Kind.INCREASE:
        amount = max(now - wide(reading.best if number.new_max else reading.before), 0)
    elif number.kind == Kind.DECREASE:
        amount = max(wide(reading.before) - now, 0)
    elif number.kind == Kind.CHANGED:
        amount = now - wide(reading.before)
    elif number.kind == Kind.SMALLER:
        amount = wide(now < constants[number.first_constant])
    elif number.kind == Kind.BIGGER:
        amount = wide(now > constants[number.first_constant])
    else:
        for i in range(number.first_constant, number.end_constant):
            amount |= wide(now == constants[i])
    return wide(amount == 0) if number.negated else amount


@kernel
def _visit(state: State, row: int, place: int) -> int:
    """1 if the place is new."""
    visited, count = state.visited[row], wide(state.visits[row])
    low, high = 0, count
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if visited[middle] < place else (low, middle)
    if count == len(visited) or (low < count and visited[low] == place):
        return 0
    for i in range(count, low, -1):
        visited[i] = visited[i - 1]
    visited[low], state.visits[row] = place, count + 1
    return 1
