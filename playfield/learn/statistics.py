"""95% intervals for means, rates and ratings."""

import math
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from playfield.layout import Array

_Z = 1.959963984540054  # the normal distribution's 97.5% point
_ELO = 400 / math.log(10)  # rating points for each unit of log-odds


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
    middle = (hits + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    return Estimate(value=hits / count, low=middle - half if hits else 0.0, high=middle + half if hits < count else 1.0)


def ratings(points: Array) -> list[Estimate]:
    """Bradley-Terry ratings on the Elo scale, with mean 0. `points[i, j]` is what player i took from player j.

    Each pair is given one more game, a draw, so that a player who wins everything has a finite rating.
    """
    size = len(points)
    points = points + 0.5 * (1 - np.eye(size))
    games, strengths = points + points.T, np.zeros(size)
    for _ in range(200):  # Newton's method, in steps of at most 1
        chances = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))
        weights = games * chances * (1 - chances)
        covariance = np.linalg.inv(np.diag(weights.sum(1)) - weights + 1 / size) - 1 / size
        step = covariance @ (points - games * chances).sum(1)
        strengths += step / max(1, np.abs(step).max())
    halves = _Z * np.sqrt(np.diag(covariance))
    rows = (_ELO * np.stack([strengths, strengths - halves, strengths + halves], 1)).round(6) + 0.0
    return [Estimate(value=value, low=low, high=high) for value, low, high in rows.tolist()]


def _student(freedom: int) -> float:
    """The 97.5% point of Student's t. With t = sqrt(freedom) tan(angle), the density is cos(angle)^(freedom - 1)."""
    angles = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(freedom)), 20_001)
    mass = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(0.95 * mass[-1], mass, angles[1:]))
