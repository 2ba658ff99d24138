"""The statistics of Agarwal et al. (2021), "Deep reinforcement learning at the edge of the statistical precipice".

`Scores` has an array for each task, with a score for each run. The tasks need not have as many runs.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import stats

from playfield._engine.layout import Array
from playfield.evaluate.intervals import LEVEL, Estimate

Scores = Sequence[Array]
_RESAMPLES = 5000


def iqm(scores: Scores) -> Estimate:
    """The interquartile mean: that of the middle half of all runs."""
    return _bootstrapped(lambda *tasks: stats.trim_mean(np.concatenate(tasks, -1), 0.25, -1), scores)


def improvement(scores: Scores, others: Scores) -> Estimate:
    """The chance that, on a task drawn at random, a run beats one of the `others`. A tie counts a half."""

    def chance(*tasks: Array) -> Array:
        pairs = zip(tasks[: len(scores)], tasks[len(scores) :], strict=True)
        return np.mean([np.sign(x[..., None] - y[..., None, :]).mean((-2, -1)) for x, y in pairs], 0) / 2 + 0.5

    return _bootstrapped(chance, [*scores, *others])


def share_above(scores: Scores, threshold: float) -> Estimate:
    """A point of the performance profile: the share of runs that score more, with the same weight for each task."""
    return _bootstrapped(lambda *tasks: np.mean([(task > threshold).mean(-1) for task in tasks], 0), scores)


def _bootstrapped(statistic: Callable[..., Array], samples: Scores) -> Estimate:
    """SciPy resamples each sample by itself, which is the stratified bootstrap. A single run gives no interval."""
    value = float(statistic(*samples))
    if min(map(len, samples)) < 2:
        return Estimate(value=value, low=None, high=None)
    low, high = stats.bootstrap(
        samples,
        lambda *resampled, axis: statistic(*resampled),
        n_resamples=_RESAMPLES,
        confidence_level=LEVEL,
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(value=value, low=float(low), high=float(high))
