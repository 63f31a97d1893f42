"""Searches on known curves, with no simulation: their cost, their coverage and their verdicts."""

import math

import numpy as np
import pytest
from scipy.special import expit

from netsim.search.line import Line
from tests.search.known_curves import CURVES, on_the_grid, repeated, search


def exactly(function):
    return lambda rng, x, runs: np.full(runs, function(x), float)


def coin(function):
    return lambda rng, x, runs: np.where(np.isnan(p := function(x)), np.nan, rng.random(runs) < p)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_it_matches_a_grid_of_11_000_trials_with_under_a_quarter_of_them(rng):
    scales = np.geomspace(0.6, 2.4, 100)
    grid_errors, grid_widths, _ = on_the_grid(rng, scales[::2])
    precision = np.expm1(grid_widths.mean())
    errors, widths, covers, trials = repeated("exact recovery", 100, rng, precision, scales)
    assert widths.max() <= grid_widths.mean()
    assert trials.mean() < 11_000 / 4
    assert covers.mean() >= 0.9  # 2.3 standard errors under 95%.
    # The logarithm of the ratio of these spreads has a standard error of 0.12.
    assert np.log(errors.std() / grid_errors.std()) < 3 * 0.12


def test_intervals_cover_on_curves_of_every_shape(rng):
    covers = np.array([repeated(name, 12, rng, 0.15, [0.7, 1, 1.9])[2] for name in CURVES])
    assert covers.mean() > 0.95 - 3 * math.sqrt(0.95 * 0.05 / covers.size)


@pytest.mark.parametrize("start", [3, 17, 400])
def test_a_whole_key_gives_the_first_value_that_is_past_the_level(rng, start):
    line = Line(start, 1, 1000, whole=True)
    for curve, level in ((lambda x: x**2, 40), (lambda x: 1 / x, 0.15)):
        plan, seen = search(exactly(curve), level, rng, share=False, line=line)
        assert (plan.verdict, plan.low, plan.value, plan.high) == ("found", 7, 7, 7)
        assert all(x % 1 == 0 for x in seen)


def test_a_range_that_holds_zero_is_searched_in_equal_steps(rng):
    line = Line(0, -20, 20)
    plan, _ = search(coin(lambda x: expit(x + 7)), 0.5, rng, line=line, precision=0.01)
    assert plan.verdict == "found"
    assert plan.high - plan.low <= 2 * 0.01 * 40
    assert abs(plan.value + 7) < 3 * 0.2  # Standard errors, at that precision.


@pytest.mark.parametrize(
    ("curve", "verdict"),
    [
        (lambda x: 0.7 * expit(np.log(x / 1e4)), "always below"),
        (lambda x: 1.0, "always above"),
        (lambda x: np.nan, "no answers"),
        (lambda x: 1.0 if x > 5000 else np.nan, "always above"),
    ],
)
def test_a_curve_that_never_gets_there_is_told_in_few_trials(rng, curve, verdict):
    plan, seen = search(coin(curve), 0.9, rng)
    assert plan.verdict == verdict
    assert math.isnan(plan.value)
    assert sum(map(len, seen.values())) < 2000


def test_it_stops_at_the_most_trials(rng):
    plan, seen = search(exactly(lambda x: 0.5), 0.5, rng, max_trials=500)
    assert plan.verdict == "undecided"
    assert sum(map(len, seen.values())) <= 500
    plan, seen = search(CURVES["logistic"][1], 0.9, rng, max_trials=500)
    assert plan.verdict == "imprecise"
    assert plan.low < plan.value < plan.high
    assert sum(map(len, seen.values())) <= 500


@pytest.mark.parametrize("void", [(0, 5e4), (1.3e5, 1e9), (6e4, 8e4)])
def test_it_works_around_values_with_no_answer(rng, void):
    curve = exactly(lambda x: np.nan if void[0] < x < void[1] else math.log10(x))
    plan, _ = search(curve, 5.02, rng, share=False)
    assert plan.verdict == "found"
    assert plan.low <= 10**5.02 <= plan.high


def test_a_crossing_among_values_with_no_answer_has_only_bounds(rng):
    curve = exactly(lambda x: np.nan if 6e4 < x < 2e5 else math.log10(x))
    plan, _ = search(curve, 5, rng, share=False)
    assert math.isnan(plan.value)
    assert (plan.low, plan.high) == pytest.approx((6e4, 2e5), rel=0.06)
