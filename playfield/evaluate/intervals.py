"""95% intervals for means and rates. SciPy's statistics are slow to import, so each function imports its own."""

import itertools
import math
import statistics
from collections.abc import Sequence
from typing import TypedDict

LEVEL = 0.95
Range = tuple[float, float]  # the least and the most that a figure can be; infinite where that is not known


class Estimate(TypedDict):
    value: float
    low: float | None  # None where the samples do not give this end
    high: float | None


def mean(samples: Sequence[float]) -> Estimate:
    """Student's interval."""
    from scipy import stats

    value = statistics.fmean(samples)
    if len(samples) < 2:
        return Estimate(value=value, low=None, high=None)
    low, high = stats.t.interval(LEVEL, len(samples) - 1)
    error = stats.sem(samples)
    return Estimate(value=value, low=float(value + low * error), high=float(value + high * error))


def rate(hits: int, count: int) -> Estimate:
    """Wilson's interval, which stays honest at no hits and at all hits."""
    from scipy import stats

    low, high = stats.binomtest(int(hits), int(count)).proportion_ci(LEVEL, "wilson")
    return Estimate(value=hits / count, low=float(low), high=float(high))


def of_episodes(episodes: Sequence[float], possible: Range) -> Estimate:
    """The mean of a figure of each episode. One that is always at an end of its range is a rate in other units."""
    least, most = possible
    found = mean(episodes)
    if 0 < most - least < math.inf and set(episodes) <= {least, most}:
        share = rate(episodes.count(most), len(episodes))
        low, high = (least + (most - least) * (end or 0) for end in (share["low"], share["high"]))
        return Estimate(value=found["value"], low=low, high=high)
    if len(set(episodes)) == 1:  # No spread has been seen, which does not show that there is none.
        return Estimate(value=found["value"], low=None, high=None)
    return _within(possible, found, episodes)


def of_runs(runs: Sequence[Sequence[float]], possible: Range) -> Estimate:
    """Each run's mean is one sample. Runs may agree by chance, so the interval holds that of all their episodes too."""
    episodes = list(itertools.chain(*runs))
    between = _within(possible, mean([statistics.fmean(run) for run in runs]), episodes)
    pooled = of_episodes(episodes, possible)
    low = None if between["low"] is None or pooled["low"] is None else min(between["low"], pooled["low"])
    high = None if between["high"] is None or pooled["high"] is None else max(between["high"], pooled["high"])
    return Estimate(value=between["value"], low=low, high=high)


def _within(possible: Range, found: Estimate, episodes: Sequence[float]) -> Estimate:
    """An end stops at the figure's limit. If that is not known, an end beyond every episode is left open.

    Either way the interval holds the true mean whenever Student's does. Stopping at the last episode would not.
    """
    least, most = possible
    low, high = found["low"], found["high"]
    if low is not None and low < min(episodes):
        low = max(low, least) if math.isfinite(least) else None
    if high is not None and high > max(episodes):
        high = min(high, most) if math.isfinite(most) else None
    return Estimate(value=found["value"], low=low, high=high)
