"""95% intervals for means and rates."""

import math
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

Z = 1.959963984540054  # the normal distribution's 97.5% point


class Estimate(TypedDict):
    value: float
    low: float | None  # None where one sample gives no interval
    high: float | None


def mean(samples: Sequence[float]) -> Estimate:
    """Student's interval."""
    count, value = len(samples), math.fsum(samples) / len(samples)
    if count < 2:
        return Estimate(value=value, low=None, high=None)
    half = _student(count - 1) * math.sqrt(math.fsum((x - value) ** 2 for x in samples) / (count - 1) / count)
    return Estimate(value=value, low=value - half, high=value + half)


def rate(hits: int, count: int) -> Estimate:
    """Wilson's interval, which stays honest at no hits and at all hits."""
    middle = (hits + Z**2 / 2) / (count + Z**2)
    half = Z * math.sqrt(hits * (count - hits) / count + Z**2 / 4) / (count + Z**2)
    return Estimate(value=hits / count, low=middle - half if hits else 0.0, high=middle + half if hits < count else 1.0)


def _student(freedom: int) -> float:
    """The 97.5% point of Student's t. With t = sqrt(freedom) tan(angle), the density is cos(angle)^(freedom - 1).

    SciPy has it too, but would be the largest dependency of a game that needs nothing else from it.
    """
    angles = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(freedom)), 20_001)
    mass = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(0.95 * mass[-1], mass, angles[1:]))
