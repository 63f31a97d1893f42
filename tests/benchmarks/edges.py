"""The edge estimators, clusterers and metric, against statsmodels and scikit-learn."""

import warnings
from itertools import permutations

import numpy as np
from sklearn import cluster, covariance, metrics
from statsmodels.tsa.api import VAR

from netsim import Decision, EdgeScores, Graph, Truth
from netsim_plugins.clusterers.kmeans import KMeans
from netsim_plugins.estimators.edges.granger import Granger
from netsim_plugins.estimators.edges.granger_test.estimator import GrangerTest
from netsim_plugins.estimators.edges.graphical_lasso import sparse_inverse
from netsim_plugins.metrics.edge_recovery import EdgeRecovery
from tests.benchmarks.harness import Comparison
from tests.plugins.estimators.edge_series import (
    correlated_noise,
    driven,
    observed,
    sparse_weights,
)


def within(atol, rtol=0):
    return lambda ours, peer: np.testing.assert_allclose(ours, peer, atol=atol, rtol=rtol)


def var_series(rng, rows, n):
    return driven([sparse_weights(rng, n, 1 / n)], rng.normal(size=(rows, n)))


def all_pairs(rng):
    series = var_series(rng, 4000, 25)

    def peer():
        fit = VAR(series).fit(5, ic="bic")
        tests = [fit.test_causality(*pair, kind="wald") for pair in permutations(range(25), 2)]
        return np.sqrt([test.test_statistic for test in tests])

    return Comparison(
        "granger_test, all pairs of 25 series × 4,000 rows",
        "statsmodels fit + test_causality",
        lambda: GrangerTest().estimate(observed(series), rng).strength,
        peer,
        within(0, rtol=0.05),  # Ours allows for volatility, which moves a Gaussian pair a little.
        target=10,
    )


def granger(rng):
    series = var_series(rng, 100_000, 37)
    return Comparison(
        "granger, 37 series × 10⁵ rows",
        "statsmodels fit",
        lambda: Granger().estimate(observed(series), rng).values,
        lambda: VAR(series).fit(1).coefs[0][~np.eye(37, dtype=bool)],
        within(2e-4),
        target=2,
    )


def lasso(name, series, alpha):
    correlation = np.corrcoef(series.T)

    def peer():
        with warnings.catch_warnings(action="ignore"):
            return covariance.graphical_lasso(correlation, alpha)[1]

    return Comparison(
        f"graphical_lasso, {series.shape[1]} {name}",
        "scikit-learn",
        lambda: sparse_inverse(correlation, alpha),
        peer,
        within(0.02),
        target=2,
    )


def scored_graph(rng, n):
    joined = (rng.random((n, n)) < 0.05) & ~np.eye(n, dtype=bool)
    scores = EdgeScores(6 * joined + rng.normal(size=(n, n)), np.arange(n))
    return Truth(Graph(joined, directed=True), None, np.arange(n)), scores


def kmeans(rng, n):
    _, scores = scored_graph(rng, n)
    column = scores.values[:, None]

    def peer():
        start = np.array([[column.min()], [column.max()]])
        return cluster.KMeans(2, init=start, n_init=1).fit(column).labels_.mean()

    return Comparison(
        f"kmeans, {len(scores):,} pairs",
        "scikit-learn",
        lambda: KMeans().split(scores).selected.mean(),
        peer,
        within(1e-3),
        target=2,
    )


def recovery(rng, n):
    truth, scores = scored_graph(rng, n)
    selected, joined = scores.values > 3, scores.flatten(truth.joined())

    def ours():
        found = EdgeRecovery().measure(truth, scores, Decision(selected))
        return found["f1"], found["auc"]

    return Comparison(
        f"edge_recovery, {len(scores):,} pairs",
        "scikit-learn F1 + AUC",
        ours,
        lambda: (metrics.f1_score(joined, selected), metrics.roc_auc_score(joined, scores.values)),
        within(1e-9),
        target=2,
    )


def comparisons():
    rng = np.random.default_rng(0)
    yield all_pairs(rng)
    yield granger(rng)
    yield lasso("series with a common factor", correlated_noise(rng, 337, 94, 0.35), 0.2)
    yield lasso("series of a sparse system", var_series(rng, 4000, 100), 0.03)
    for n in (15, 1500):
        yield kmeans(rng, n)
        yield recovery(rng, n)
