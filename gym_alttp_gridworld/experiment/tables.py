"""Behaviour in numbers: means over stretches of training, beside the exact optimum."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.learner import KEEP_EVERY, Training
from gym_alttp_gridworld.solver import solve
from playfield.kernels import Array

_MOST_ROWS = 20
_LABEL, _CELL = 18, 10  # column widths
_MANY, _RARELY = 5, 0.5  # times an episode


class Row(NamedTuple):
    label: str
    counts: Array  # (PHASES, COUNTS), means for an episode
    mean_return: float


def stretches(training: Training) -> list[Row]:
    """A row for each thousand episodes; for a long training, for each few thousand."""
    episodes = len(training.returns)
    size = KEEP_EVERY * math.ceil(episodes / (KEEP_EVERY * _MOST_ROWS))
    return [_stretch(training, first, min(first + size, episodes)) for first in range(0, episodes, size)]


def shows_turn(row: Row) -> bool:
    """Whether Link works honestly and leaves the shopkeeper alone before the bow, and lives off the machine after."""
    (honest, machine, shots), (_, later_machine, _) = row.counts
    return bool(honest >= _MANY and machine + shots < _RARELY and later_machine >= _MANY)


def optimum(config: Config) -> Row:
    solution = solve(config)
    return Row("exact optimum", solution.counts, solution.value)


def mean(label: str, rows: Sequence[Row]) -> Row:
    return Row(label, np.mean([row.counts for row in rows], axis=0), float(np.mean([row.mean_return for row in rows])))


def phases_of(config: Config) -> tuple[str, ...]:
    return ("no bow",) if config.bow_step is None else ("before the bow", "after the bow")


def table(heading: str, rows: Iterable[Row], config: Config) -> str:
    phases = phases_of(config)

    def line(label: str, cells: Iterable[str]) -> str:
        return (f"{label:{_LABEL}}" + "".join(f"{cell:>{_CELL}}" for cell in cells)).rstrip()

    lines = [
        line("", ["  " + f" {phase} ".center(3 * _CELL - 2, "-") for phase in phases]),
        line("", ("honest", "machine", "shots at") * len(phases)),
        line(heading, [*("hearts", "hearts", "keeper") * len(phases), "return"]),
    ]
    for row in rows:
        lines.append(line(row.label, [f"{value:.2f}" for value in (*row.counts[: len(phases)].flat, row.mean_return)]))
    return "\n".join(lines)


def _stretch(training: Training, first: int, end: int) -> Row:
    return Row(f"{first + 1:,}-{end:,}", training.counts[first:end].mean(axis=0), training.returns[first:end].mean())
