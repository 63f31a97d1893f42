"""auto with its shipped model, on series that no training system made."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import netsim
from netsim_plugins.estimators.edges import auto
from tests.inference import accuracy, nuisances

pytestmark = pytest.mark.filterwarnings("ignore::netsim.NetsimWarning")


def found(series, **options):
    """The selected edges' rows, by (source, target)."""
    table = netsim.ranked(netsim.infer_edges(series, **options))
    return {(row.source, row.target): row for row in table.itertuples()}


def noise(seed, rows, names="abcd"):
    values = np.random.default_rng(seed).normal(size=(rows, len(names)))
    return pd.DataFrame(values, columns=list(names))


def test_an_edge_has_a_probability_a_lag_a_direction_and_a_weight_in_its_units():
    frame = noise(0, 1000)
    frame["b"] = 50 * (frame.b + 0.6 * frame.a.shift(3, fill_value=0))
    [(pair, edge)] = found(frame).items()
    assert (pair, edge.lag, bool(edge.directed)) == (("a", "b"), 3, True)
    assert edge.probability > 0.9 and edge.q_value < 0.1
    assert edge.weight == pytest.approx(30, abs=5)  # Three standard errors.


def test_lags_bounds_how_far_back_it_looks():
    frame = noise(1, 1500)
    frame["b"] += 0.6 * frame.a.shift(30, fill_value=0)
    assert not found(frame)
    assert found(frame, estimator={"lags": 30})["a", "b"].lag == 30


def test_neither_many_lags_nor_long_gaps_make_edges():
    assert not found(noise(9, 100), estimator={"lags": 30})
    frame = noise(10, 400)
    frame["b"] += 0.6 * frame.a.shift(1, fill_value=0)
    frame.loc[:199, "a"] = frame.loc[200:, "c"] = np.nan
    assert found(frame).keys() == {("a", "b")}


def test_it_finds_bent_effects_and_products():
    frame = noise(2, 800, "abcdef")
    frame["b"] += frame.a.shift(1, fill_value=0).abs()
    frame["e"] += (frame.c * frame.d).shift(1, fill_value=0)
    assert found(frame).keys() == {("a", "b"), ("c", "e"), ("d", "e")}


def test_an_effect_at_the_same_time_has_a_direction_only_if_the_noise_shows_it():
    gaussian = noise(3, 2000)
    skewed = pd.DataFrame(
        np.random.default_rng(3).exponential(size=(2000, 4)), columns=list("abcd")
    )
    edges = found(gaussian.assign(b=gaussian.b + 0.7 * gaussian.a))
    assert edges and edges.keys() <= {("a", "b"), ("b", "a")}
    assert all(edge.lag == 0 and not edge.directed for edge in edges.values())
    [(pair, edge)] = found(skewed.assign(b=skewed.b + 0.7 * skewed.a)).items()
    assert (pair, edge.lag, bool(edge.directed)) == (("a", "b"), 0, True)


@pytest.mark.parametrize("kind", ["gaps", "binary", "counts", "recordings", "wide"])
def test_it_finds_a_chain_in_awkward_series(kind):
    rng = np.random.default_rng(4)
    values = nuisances.noise(rng, *((120, 150) if kind == "wide" else (900, 5)), True, 0.5)
    frame = pd.DataFrame(values).add_prefix("x")
    frame = {
        "gaps": frame.mask(rng.random(frame.shape) < 0.1),
        "binary": 1 * (frame > 0.5),
        "counts": pd.DataFrame(rng.poisson(np.exp(values))).add_prefix("x"),
        "recordings": frame.assign(subject=np.arange(len(frame)) // 15),
    }.get(kind, frame)
    table = netsim.ranked(netsim.infer_edges(frame)).head(2)
    assert set(zip(table.source, table.target, strict=True)) == {("x0", "x1"), ("x1", "x2")}


@pytest.mark.parametrize("binary", [False, True])
def test_the_answer_is_the_same_in_any_order_units_and_names(binary):
    rng = np.random.default_rng(5)
    values = nuisances.noise(rng, 300, 16, True, 0.5) + 0.3 * rng.exponential(size=(300, 16))
    values = 1.0 * (values > 0.7) if binary else values
    values[rng.random(values.shape) < 0.02] = np.nan
    order, units = rng.permutation(16), 10 ** rng.uniform(-6, 6, 16) * rng.choice([-1, 1], 16)
    first = netsim.infer_edges(values)
    other = pd.DataFrame(((values + 40) * units)[:, order]).add_prefix("x")
    second = netsim.infer_edges(other, seed=9)
    for name in ("probability", "lag", "directed", "selected"):
        expected = first[name].to_numpy().astype(float)[np.ix_(order, order)]
        np.testing.assert_allclose(second[name].to_numpy().astype(float), expected, atol=1e-3)


def test_a_constant_series_of_a_simulation_has_no_edges():
    values = nuisances.noise(np.random.default_rng(6), 300, 4, True)
    values[:, 3] = 1
    answer = netsim.learn(netsim.ArraySignal(values).probe(np.arange(4)), "auto")
    probability = answer.scores.unflatten(answer.scores.arrays["probability"])
    assert probability[1, 0] > 0.9
    assert max(np.nanmax(probability[3]), np.nanmax(probability[:, 3])) < 1e-9


def test_it_prepares_simulated_series_itself():
    values = lfilter([1], [1, -0.3], np.random.default_rng(7).normal(size=(600, 4)), axis=0)
    values += 3 * np.sin(np.arange(600)[:, None] / 3 + np.arange(4))
    answer = netsim.learn(netsim.ArraySignal(values).probe(np.arange(4)), "auto")
    assert not answer.decision.selected.any()
    assert "cycle" in " ".join(answer.notes)


def test_it_seldom_invents_an_edge():
    names = ["short", "ar-0.99", "band-passed", "outliers", "rare-counts", "shift"]
    files = [nuisances.selected(name, seed, False) for name in names for seed in range(4)]
    # A tenth of 24 is allowed, with a standard error of 1.5; this is one error more.
    assert sum(each.any() for each in files) <= 4


def test_the_older_clusterers_take_its_p_values():
    frame = noise(8, 500)
    frame["b"] += 0.6 * frame.a.shift(1, fill_value=0)
    assert found(frame, clusterer="fdr").keys() == {("a", "b")}


def test_the_shipped_model_is_small_and_needs_neither_numba_nor_scikit_learn():
    assert Path(auto.__file__).with_name("model.npz").stat().st_size < 10**6
    program = (
        "import sys, numpy, netsim;"
        "netsim.infer_edges(numpy.random.default_rng(0).normal(size=(99, 3)));"
        "sys.exit(bool({'numba', 'sklearn'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-W", "ignore", "-c", program]).returncode == 0


def test_the_public_benchmarks(data):
    means = accuracy.on_benchmarks(data / "benchmarks").groupby("family")[["ap", "f1"]].mean()
    assert means.ap.mean() > 0.75 and means.f1.mean() > 0.66
    assert means.f1["finance"] > 0.85
