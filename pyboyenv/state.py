"""A game in progress, and the parameters as the kernels read them. The machine itself lies in PyBoy's memory."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from playfield.kernels import Array, Field, Layout, Record, record
from pyboyenv.pyboy_internals import SEGMENTS, Console

MAX_VISITS = 2**18  # for each rule, in one episode


class Ending(IntEnum):
    """`progress.ending` is one of these, or the index of a done rule."""

    NONE = -1
    LOCKED_UP = -2
    TOO_MANY_VISITS = -3
    RESTORED = -4  # A snapshot names it, and these rules need not have it.


class Observation(IntEnum):
    RGB = 0
    GRAY = 1
    RAM = 2
    TILES = 3


class Kind(IntEnum):
    INCREASE = 0
    DECREASE = 1
    CHANGED = 2
    SMALLER = 3
    BIGGER = 4
    IN = 5
    EQUALS = IN
    NEW = 6  # Such a number is only read: it is a coordinate of a visit, or a named value.


SETTINGS = record(
    **dict.fromkeys(("frame_skip", "hold_frames", "noop_max", "observation", "block", "channels"), np.int64),
    **dict.fromkeys(("stickiness", "divisor", "rounding"), np.float64),
    **dict.fromkeys(("clock_runs", "as_floats"), np.bool_),
)
# A number in memory, and the comparison that it is read for. That has a range of `Rules.constants`.
NUMBER = record(
    **dict.fromkeys(("address", "length", "bank", "mask", "highest"), np.int64),
    **dict.fromkeys(("kind", "first_constant", "end_constant"), np.int64),
    **dict.fromkeys(("big_endian", "bcd", "count_bits", "negated", "new_max"), np.bool_),
)
# A rule has a range of the numbers: its own, which are several for a visit, and then those of `when`.
RULE = record(
    **dict.fromkeys(("first_number", "first_condition", "end_number", "visit_row"), np.int64),
    value=np.float64,
    **dict.fromkeys(("done", "scaled", "once"), np.bool_),
)
READING = record(now=np.int64, before=np.int64, best=np.int64)  # `best` is the episode's highest before this frame


class Rules(NamedTuple):
    settings: Record
    controls: Array  # (actions, 2): the buttons that stay as they are, and those that go down
    numbers: Array  # the named values, and then each rule's
    constants: Array
    rules: Array
    observed: Array  # (values, 2): the index of each observed value, and its highest
    starts: Array  # an image of the machine in each row
    dice: Array  # the addresses of the bytes that a reset draws


class State(NamedTuple):
    rng: Array
    clock: Record
    progress: Record
    readings: Array  # of each number
    spent: Array  # for each rule: whether it has `once`, and has fired
    visits: Array  # for each rule of the type "new": how many places it has seen
    frames: Array  # with `frame_stack`: the latest observations, the oldest first
    # Scratch
    visited: Array  # for each rule of the type "new": those places, sorted
    machine: Record
    segments: Array
    report: Record  # on the last step, as are the rest
    events: Array  # (frames times rules, 2): the index of a rule or an `Ending`, and the amount
    fired: Array
    paid: Array


class LiveGame(NamedTuple):
    """A game in progress, as scripted players, pictures and controls see it."""

    rng: Array
    clock: Record
    console: Console
    ending: Callable[[], str | None]


def layout(rules: Rules, frames: tuple[int, int], dtype: Any, events: int) -> Layout:
    """No array is empty, so `fired` has an element even where there is no rule."""
    count, visit_rules = max(len(rules.rules), 1), int(np.count_nonzero(rules.rules["visit_row"] >= 0))
    return Layout(
        State,
        progress=Field(record(ending=np.int64, frames_due=np.int64)),
        readings=Field(READING, (max(len(rules.numbers), 1),)),
        spent=Field(np.bool_, (count,)),
        visits=Field(np.int64, (max(visit_rules, 1),)),
        frames=Field(dtype, frames),
        visited=Field(np.int64, (visit_rules, MAX_VISITS) if visit_rules else (1, 1), scratch=True),
        machine=Field(record(board=np.intp), scratch=True),
        segments=Field(np.intp, (SEGMENTS, 2), scratch=True),
        report=Field(record(events=np.int64), scratch=True),
        events=Field(np.int64, (events, 2), scratch=True, capacity=True),
        fired=Field(np.int64, (count,), scratch=True),
        paid=Field(np.float64, (count,), scratch=True),
    )
