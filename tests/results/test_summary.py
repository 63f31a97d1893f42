import tracemalloc

import numpy as np
import pytest
import xarray as xr
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import netsim


def results_of(values, share, dims=("learner", "run"), **coords):
    values = np.asarray(values, float)
    status = np.zeros(values.shape, np.int8)
    return xr.Dataset(
        {"x": (dims, values, {"share": int(share)}), "status": (dims, status)}, coords
    )


def covered(summary, truth):
    low, high = (summary.x.sel(statistic=end) for end in ("low", "high"))
    return float(((low <= truth) & (truth <= high)).mean())


@pytest.mark.parametrize("successes", [0, 1, 13, 40])
def test_shares_have_wilsons_interval(successes):
    summary = netsim.summarize(results_of([np.arange(40) < successes], share=True))
    expected = [successes / 40, *proportion_confint(successes, 40, method="wilson"), 40]
    np.testing.assert_allclose(summary.x[0], expected, atol=1e-12)


def test_other_figures_have_students_interval_over_the_trials_that_count():
    values = np.random.default_rng(0).normal(size=12)
    results = results_of([[*values, np.nan, 99, 99, 99]], share=False)
    results.status[0, -3:] = [1, 2, 3]
    summary = netsim.summarize(results)
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    np.testing.assert_allclose(summary.x[0], [values.mean(), *interval, 12])
    assert [summary[name].item() for name in ("failed", "skipped", "pending")] == [1, 1, 1]


def test_the_interval_of_a_fractional_share_covers_95_percent():
    values = np.random.default_rng(1).beta(2, 6, size=(4000, 30))
    coverage = covered(netsim.summarize(results_of(values, share=True)), 0.25)
    assert coverage == pytest.approx(0.95, abs=4 * np.sqrt(0.05 * 0.95 / 4000))


def test_differences_are_paired():
    first, change = np.random.default_rng(2).normal(size=(2, 25))
    results = results_of([first, first + 0.1 * change], share=False, learner=["a", "b"])
    interval = stats.ttest_rel(first + 0.1 * change, first).confidence_interval()
    summary = netsim.summarize(results, baseline="a").x.sel(learner="b")
    np.testing.assert_allclose(summary[1:3], interval)


def test_the_interval_of_paired_shares_covers_even_when_few_pairs_disagree():
    draws = np.random.default_rng(3).random((4000, 1, 50)) < np.array([[0.90], [0.93]])
    results = results_of(draws, True, ("copy", "learner", "run"), learner=["a", "b"])
    assert covered(netsim.summarize(results, baseline="a").sel(learner="b"), 0.03) > 0.94


def logistic_study(copies, runs, seed):
    """Shares whose logit is 2·log(samples / 1000), so that they reach 0.9 at 3,000."""
    samples = np.array([250, 1000, 2000, 4000, 16000, np.inf])
    chance = 1 / (1 + (1000 / samples) ** 2)
    draws = np.random.default_rng(seed).random((copies, 1, runs)) < chance[:, None]
    return results_of(draws, True, ("copy", "samples", "run"), samples=samples)


def test_a_crossing_is_right_and_its_interval_covers():
    found = netsim.crossing(logistic_study(200, 400, seed=4), "x", along="samples", level=0.9)
    assert found.value.median() == pytest.approx(3000, rel=0.03)
    coverage = ((found.low <= 3000) & (found.high >= 3000)).mean()
    assert coverage == pytest.approx(0.95, abs=3 * np.sqrt(0.05 * 0.95 / 200))


def test_a_crossing_that_is_not_bracketed_is_nan():
    results = logistic_study(1, 400, seed=5)
    for part in ([250, 1000, np.inf], [16000, np.inf], [4000, 16000]):
        found = netsim.crossing(results.sel(samples=part), "x", along="samples", level=0.8)
        assert found.to_dataarray().isnull().all()


def test_a_falling_figure_is_interpolated_along_a_formulas_values():
    results = results_of([[1, 1], [9, 9], [5, 5]], False, ("c", "run"), c=[3, 1, 2])
    results = results.assign_coords(cost=results.c * 10)
    assert netsim.crossing(results, "x", along="cost", level=2).value == pytest.approx(27.5)
    with pytest.raises(netsim.InputError, match="did you mean 'cost'"):
        netsim.crossing(results, "x", along="cots", level=2)


def test_a_crossing_between_none_and_all_may_lie_anywhere_in_its_bracket():
    results = results_of([[0] * 100, [1] * 100], True, ("n", "run"), n=[10, 100])
    found = netsim.crossing(results, "x", along="n", level=0.9)
    assert (found.low, found.high) == (pytest.approx(10), pytest.approx(100))


def test_a_variable_derived_from_a_share_is_summarized_as_a_number():
    shares = results_of([np.random.default_rng(6).random(20)], share=True).x
    interval = stats.ttest_1samp(100 * shares[0], 0).confidence_interval()
    percent = (100 * shares).assign_attrs(shares.attrs)
    np.testing.assert_allclose(netsim.summarize(percent).x[0, 1:3], interval)


def test_a_baseline_may_lie_along_any_dimension():
    values = np.random.default_rng(7).normal(size=(2, 25))
    results = results_of(values, False, ("graph_n", "run"), graph_n=[50, 100])
    summary = netsim.summarize(results, baseline={"graph.n": 100}).x.sel(graph_n=50)
    np.testing.assert_allclose(summary[1:3], stats.ttest_rel(*values).confidence_interval())


def noisy_curve(curve, axis, copies=200, runs=100):
    noise = np.random.default_rng(8).lognormal(-0.045, 0.3, (copies, 1, runs))
    return results_of(
        curve(np.array(axis, float))[:, None] * noise, False, ("copy", "n", "run"), n=axis
    )


@pytest.mark.parametrize(
    ("curve", "axis", "true"),
    [
        (lambda n: 1.6 / n**0.5, [1e3, 1e4, 1e5], 18_000),
        (lambda n: 1.6 / n**0.5 + 0.004, [1e3, 1e4, 1e5], 30_000),
        (lambda n: 1.6 / n**0.5, [1e4, 1e5], 18_000),
        (lambda n: np.exp(-n), [1, 2, 3, 4], 2.5),
        (lambda n: 1 + n**2, [0, 1, 2, 3], 1.4),
        (lambda n: 0.05 - 2 / n**0.5, [1e2, 1e3, 1e4, 1e5], 4000),
    ],
)
def test_a_crossing_on_a_coarse_grid_is_near_and_its_interval_holds_the_grids_error(
    curve, axis, true
):
    found = netsim.crossing(noisy_curve(curve, axis), "x", along="n", level=curve(true))
    assert found.value.median() == pytest.approx(true, rel=0.4)
    assert ((found.low <= true) & (true <= found.high)).mean() > 0.95 - 3 * np.sqrt(
        0.05 * 0.95 / 200
    )
    assert (found.high / found.low).median() < 4


@pytest.mark.parametrize(("failed", "expected"), [(20, [1000, 2000]), (64, [np.nan] * 2)])
def test_a_crossing_among_failed_trials_says_so(failed, expected):
    results = logistic_study(1, 100, seed=9)
    results.status[0, 2, :failed] = 1
    with pytest.warns(netsim.NetsimWarning, match=f"{failed}% of the trials failed"):
        found = netsim.crossing(results, "x", along="samples", level=0.65).squeeze()
    np.testing.assert_allclose([found.low, found.high], expected)


def test_a_crossing_of_many_runs_takes_little_memory():
    results = logistic_study(1, 20_000, seed=10)
    tracemalloc.start()
    netsim.crossing(results, "x", along="samples", level=0.9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * 20_000 * 4  # Less than the resamples' weights alone would take.


@pytest.mark.parametrize(
    "falls",
    [{0.03: 0.01}, {0.05: 0.1, 1: 0.01}, {0.1: 0.02, 0.5: 0.004}, {0.02: 0.5, 0.1: 0.1, 0.7: 0.01}],
)
def test_the_interval_of_a_share_near_one_covers(falls):
    """Each trial falls short of 1 by one of these amounts, with its chance, as an F1 score does."""
    chances = [*falls.values(), 1 - sum(falls.values())]
    draws = 1 - np.random.default_rng(11).choice([*falls, 0], (2000, 2, 200), p=chances)
    results = results_of(draws, True, ("copy", "learner", "run"), learner=["a", "b"])
    shortfall = sum(size * chance for size, chance in falls.items())
    assert covered(netsim.summarize(results), 1 - shortfall) > 0.93
    results.x[:, 0] = 1
    assert covered(netsim.summarize(results, baseline="a"), -shortfall) > 0.9


def test_a_mean_of_one_has_about_the_interval_of_a_mean_just_below():
    lows = netsim.summarize(results_of([[1] * 200, [1] * 199 + [0.98]], True)).x.sel(
        statistic="low"
    )
    assert 1 - lows.values[0] == pytest.approx(1 - lows.values[1], rel=0.05)


@pytest.mark.parametrize("runs", [2, 4])
def test_the_interval_of_a_crossing_covers_with_few_runs(runs):
    results = noisy_curve(lambda n: 1 / n, [1, 10, 100, 1000, 10_000], 400, runs)
    found = netsim.crossing(results, "x", along="n", level=0.01)
    assert ((found.low <= 100) & (found.high >= 100)).mean() > 0.9
    assert netsim.crossing(results.isel(run=[0]), "x", along="n", level=0.01).low.isnull().all()
