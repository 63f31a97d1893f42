"""Measured series are prepared by their dates, and what is not interaction gives no answer."""

import tracemalloc
import warnings

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import netsim
from netsim.measured.data import MeasuredData
from tests.inference import nuisances


def noted(function, *arguments, **keys):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", netsim.NetsimWarning)
        result = function(*arguments, **keys)
    return result, "\n".join(str(each.message) for each in caught)


def loaded(series, **keys):
    (signal, _), notes = noted(MeasuredData(series=series, **keys).load)
    return signal.probe(np.arange(len(signal.labels))).series(), notes


def seldom(count, files):
    """At most one in twenty, within three standard errors."""
    return count <= 0.05 * files + 3 * np.sqrt(files * 0.05 * 0.95)


@pytest.mark.parametrize(
    ("dates", "shape", "name"),
    [
        (nuisances.working_days, nuisances.mondays, "weekly"),
        (nuisances.days, nuisances.weekends, "weekly"),
        (nuisances.days, nuisances.yearly, "yearly"),
        (nuisances.hours, nuisances.daily, "daily"),
    ],
)
def test_the_calendar_names_a_cycle_and_follows_it_past_holidays(dates, shape, name):
    rng = np.random.default_rng(0)
    index, plain = dates(rng, 1500), rng.normal(size=(1500, 3))
    values, notes = loaded(pd.DataFrame(plain + 2 * shape(rng, index, 3), index))
    assert (values - plain).var(axis=0).max() < 0.03  # Up to 24 terms in 1,500 rows.
    assert f"took out a {name} cycle from '0', '1', '2' (" in notes


def test_the_switch_keeps_the_series_and_an_explicit_transform_keeps_walks():
    steps = np.random.default_rng(0).normal(size=(500, 3))
    trending = steps + np.arange(500)[:, None] / 100
    np.testing.assert_array_equal(loaded(trending, prepare=False)[0], trending)
    walks = steps.cumsum(axis=0)
    np.testing.assert_array_equal(loaded(walks, transform="none")[0], walks)
    np.testing.assert_allclose(loaded(walks)[0], steps[1:], atol=1e-12)


def test_prices_are_all_differenced(data):
    returns = pd.read_csv(data / "series/stocks/sp100-daily-returns.csv", index_col=0)
    prices = (1 + returns).cumprod()
    values, notes = loaded(prices)
    assert "random walks: all 94 series" in notes
    np.testing.assert_allclose(values, prices.diff()[1:], atol=1e-12)


@pytest.mark.parametrize(
    "name", ["yearly", "working-days", "line", "curved", "shift", "walks", "recordings"]
)
def test_a_nuisance_makes_no_edge_and_hides_no_chain(name):
    seeds = [seed for seed in range(14) if seed % 5 < 3]  # Up to ten series.
    found = nuisances.tally(name, seeds, estimator="granger_test")
    assert seldom(found["false"], len(seeds))
    assert seldom(len(seeds) - found["chain"], len(seeds))


def test_the_nuisances_do_make_edges_without_the_preparation():
    found = nuisances.tally("shift", range(8), estimator="granger_test", prepare=False)
    assert not seldom(found["false"], 8)


@pytest.mark.parametrize("with_inputs", [False, True])
def test_centrality_has_no_units_and_finds_the_hub_of_a_star(with_inputs):
    rng = np.random.default_rng(0)
    spread = np.linalg.inv(np.eye(12) - 0.25 * nx.to_numpy_array(nx.star_graph(11)))
    sources = rng.normal(size=(800, 4 if with_inputs else 12))
    series = sources @ spread[-sources.shape[1] :] + rng.normal(0, 0.1, (800, 12))
    units = 10 ** rng.uniform(-4, 4, 12)
    plain, scaled = (
        netsim.infer_centrality(series * x + 5, inputs=sources * x[:4] if with_inputs else None)
        for x in (np.ones(12), units)
    )
    assert scaled.strength.to_numpy().argmax() == 0
    np.testing.assert_allclose(scaled.score, plain.score, atol=1e-6)


def test_very_wide_series_need_no_table_of_pairs():
    rng = np.random.default_rng(0)
    loadings = rng.random(60_000)
    series = np.outer(rng.normal(size=60), loadings) + rng.normal(size=(60, 60_000))
    tracemalloc.start()
    result = noted(netsim.infer_centrality, series)[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * series.nbytes
    assert np.corrcoef(result.strength, loadings)[0, 1] > 0.7


@pytest.mark.parametrize("shape", [nuisances.straight, nuisances.shift])
def test_inputs_that_only_share_a_trend_or_a_shift_are_doubted(shape):
    believed = 0
    for seed in range(15):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(300, 11)) + shape(rng, np.linspace(0, 1, 300)[:, None], 11)
        notes = noted(netsim.infer_centrality, values[:, :8], inputs=values[:, 8:])[1]
        believed += "than chance" not in notes
    assert seldom(believed, 15)


def test_the_first_component_of_slow_series_is_within_chance_unless_they_share_one():
    def doubted(seed, shared):
        shocks = np.random.default_rng(seed).normal(size=(700, 16))
        series = lfilter([1], [1, -0.9], shocks[:, 1:] + shared * shocks[:, :1], axis=0)[100:]
        return "within chance" in noted(netsim.infer_centrality, series)[1]

    assert seldom(sum(not doubted(seed, 0) for seed in range(15)), 15)
    assert not any(doubted(seed, 0.8) for seed in range(5))
