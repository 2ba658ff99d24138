"""Ratings from the results of a round robin."""

import math

import numpy as np
from scipy import optimize, special

from playfield._engine.layout import Array
from playfield.evaluate.intervals import LEVEL, Estimate

_ELO = 400 / math.log(10)  # rating points for each unit of log-odds


def ratings(points: Array) -> list[Estimate]:
    """Bradley-Terry ratings on the Elo scale, with mean 0. `points[i, j]` is what player i took from player j.

    Each pair is given one more game, a draw, so that a player who wins everything has a finite rating.
    """
    size = len(points)
    points = points + 0.5 * (1 - np.eye(size))
    games = points + points.T

    def excess(strengths: Array) -> tuple[Array, Array]:
        """Each player's expected points less the real ones, and their Jacobian. The mean strength is held at 0."""
        chances = special.expit(strengths[:, None] - strengths[None, :])
        weights = games * chances * (1 - chances)
        return (games * chances - points).sum(1) + strengths.mean(), np.diag(weights.sum(1)) - weights + 1 / size

    strengths = optimize.root(excess, np.zeros(size), jac=True, method="lm").x
    covariance = np.linalg.inv(excess(strengths)[1]) - 1 / size
    halves = special.ndtri((1 + LEVEL) / 2) * np.sqrt(np.diag(covariance))
    rows = (_ELO * np.stack([strengths, strengths - halves, strengths + halves], 1)).round(3) + 0.0
    return [Estimate(value=value, low=low, high=high) for value, low, high in rows.tolist()]
