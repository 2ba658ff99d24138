import math

import numpy as np
import pytest
from scipy import optimize

from playfield.evaluate import intervals
from playfield.evaluate.ratings import ratings

UNKNOWN, OUTCOME = (-math.inf, math.inf), (-1.0, 1.0)


def ends(estimate):
    return estimate["low"], estimate["high"]


def test_the_intervals_are_students_and_wilsons():
    assert ends(intervals.mean([1, 2, 6])) == pytest.approx((-3.5724, 9.5724), abs=1e-4)
    assert ends(intervals.mean([4])) == (None, None)
    assert ends(intervals.rate(81, 263)) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert ends(intervals.rate(0, 20)) == pytest.approx((0, 0.1611), abs=1e-4)


def test_a_return_that_is_only_won_or_lost_has_the_interval_of_the_wins():
    for wins in 0, 99, 100:
        found = intervals.of_episodes([1.0] * wins + [-1.0] * (100 - wins), OUTCOME)
        assert ends(found) == pytest.approx([2 * end - 1 for end in ends(intervals.rate(wins, 100))])


def test_an_end_stops_at_a_known_limit_and_is_left_open_past_every_episode_otherwise():
    runs = [[1.0] * 95 + [0.0] * 5, [1.0] * 80 + [0.0] * 20]
    student = intervals.mean([0.95, 0.8])
    assert student["high"] > 1.8
    assert ends(intervals.of_runs(runs, OUTCOME)) == pytest.approx((student["low"], 1))
    assert ends(intervals.of_runs(runs, UNKNOWN)) == (None, None)
    assert ends(intervals.of_episodes([0.0] * 99 + [5.0], UNKNOWN)) == (None, pytest.approx(0.1492, abs=1e-4))


def test_runs_that_agree_by_chance_have_the_interval_of_their_episodes():
    run = [0.1, 0.5, 0.6, 0.9] * 5
    assert intervals.of_runs([run, run], UNKNOWN) == pytest.approx(intervals.mean(run + run))
    assert ends(intervals.of_runs([[0.5] * 9] * 2, OUTCOME)) == (None, None)


def test_the_interval_of_two_runs_stays_possible_and_holds_the_truth():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        chances = rng.beta(8, 2, (2, 1))  # The true mean return is 0.6.
        low, high = ends(intervals.of_runs(np.where(rng.random((2, 50)) < chances, 1.0, -1.0).tolist(), OUTCOME))
        assert -1 <= low < high <= 1
        covered.append(low <= 0.6 <= high)
    assert np.mean(covered) >= 0.93


def test_ratings_are_found_where_one_player_wins_a_million_games():
    lead = 200 * math.log10(2e6 + 1)
    assert [each["value"] for each in ratings(np.array([[0, 1e6], [0, 0]]))] == pytest.approx([lead, -lead], abs=0.01)


def test_ratings_are_the_most_likely_ones():
    points = np.array([[0, 70, 100], [30, 0, 80.5], [0, 19.5, 0]])

    def surprise(elo):
        return ((points + 0.5) * np.log1p(10 ** ((elo[None] - elo[:, None]) / 400))).sum()

    best = optimize.minimize(surprise, np.zeros(3), tol=1e-9).x
    assert [each["value"] for each in ratings(points)] == pytest.approx(best - best.mean(), abs=0.1)


def test_a_ratings_interval_holds_the_truth_nineteen_times_in_twenty():
    rng, truth = np.random.default_rng(0), np.array([150, 0, -150])
    covered = []
    for _ in range(300):
        wins = np.triu(rng.binomial(100, 1 / (1 + 10 ** ((truth[None] - truth[:, None]) / 400))), 1)
        found = ratings(wins + np.tril(100 - wins.T, -1))
        covered += [each["low"] < rating < each["high"] for each, rating in zip(found, truth, strict=True)]
    assert 0.92 < np.mean(covered) < 0.98
