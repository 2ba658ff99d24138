"""95% intervals for means and rates."""

import math
from collections.abc import Sequence
from typing import TypedDict

Z = 1.959963984540054  # the normal distribution's 97.5% point


class Estimate(TypedDict):
    value: float
    low: float | None  # None where one sample gives no interval
    high: float | None


def mean(samples: Sequence[float]) -> Estimate:
    """Student's interval."""
    from scipy.special import stdtrit  # It takes a quarter of a second to import.

    count, value = len(samples), math.fsum(samples) / len(samples)
    if count < 2:
        return Estimate(value=value, low=None, high=None)
    half = float(stdtrit(count - 1, 0.975)) * math.sqrt(
        math.fsum((x - value) ** 2 for x in samples) / (count - 1) / count
    )
    return Estimate(value=value, low=value - half, high=value + half)


def rate(hits: int, count: int) -> Estimate:
    """Wilson's interval, which stays honest at no hits and at all hits."""
    middle = (hits + Z**2 / 2) / (count + Z**2)
    half = Z * math.sqrt(hits * (count - hits) / count + Z**2 / 4) / (count + Z**2)
    return Estimate(value=hits / count, low=middle - half if hits else 0.0, high=middle + half if hits < count else 1.0)
