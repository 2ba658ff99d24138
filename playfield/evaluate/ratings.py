"""Ratings from the results of a round robin."""

import math

import numpy as np

from playfield._engine.layout import Array
from playfield.evaluate.intervals import Estimate, Z

_ELO = 400 / math.log(10)  # rating points for each unit of log-odds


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
    halves = Z * np.sqrt(np.diag(covariance))
    rows = (_ELO * np.stack([strengths, strengths - halves, strengths + halves], 1)).round(6) + 0.0
    return [Estimate(value=value, low=low, high=high) for value, low, high in rows.tolist()]
