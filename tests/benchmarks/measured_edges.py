"""auto, stepwise and lasso, against tigramite's PCMCI and scikit-learn. Needs plugins/peers."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn import linear_model

import netsim
from tests.benchmarks.harness import Comparison
from tests.plugins.estimators.edge_series import driven, observed, sparse_weights

LAGS = 3


def strengths(series, estimator):
    return lambda: netsim.learn(observed(series), estimator).scores.strength


def regressed(series, model):
    """Each pair's largest weight, from one regression for each target."""
    n = series.shape[1]
    past = sliding_window_view(series[:-1], LAGS, axis=0).reshape(-1, n * LAGS)

    def weights():
        fitted = [model.fit(past, target).coef_ for target in series[LAGS:].T]
        return np.abs(fitted).reshape(n, n, LAGS).max(axis=2)[~np.eye(n, dtype=bool)]

    return weights


def comparisons():
    rng, n = np.random.default_rng(0), 25
    weights = sparse_weights(rng, n, 1 / n)
    series, edges = (
        driven([weights], rng.normal(size=(4000, n))),
        weights[~np.eye(n, dtype=bool)] != 0,
    )

    def both_rank_the_edges_first(*answers):
        for strength in answers:
            assert edges[np.argsort(-strength)[: edges.sum()]].mean() > 0.9

    peers = [
        ("auto", {}, "tigramite PCMCI", strengths(series, {"type": "pcmci", "lags": LAGS}), 10),
        ("lasso", {"lags": LAGS}, "sklearn LassoCV", regressed(series, linear_model.LassoCV()), 2),
        (
            "stepwise",
            {"lags": LAGS, "nonlinear": False},
            "sklearn OrthogonalMatchingPursuitCV",
            regressed(series, linear_model.OrthogonalMatchingPursuitCV()),
            2,
        ),
    ]
    for estimator, settings, name, peer, target in peers:
        work = f"{estimator}, 25 series × 4,000 rows"
        ours = strengths(series, {"type": estimator, **settings})
        yield Comparison(work, name, ours, peer, both_rank_the_edges_first, target)
