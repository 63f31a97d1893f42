"""Prints the figures of docs/methods-edges.md that no scenario gives.

Run it as ``python -m tests.plugins.estimators.edge_accuracy``.
"""

import warnings

import numpy as np
from sklearn.metrics import f1_score

from netsim import InputError, NetsimWarning
from netsim_plugins.clusterers.evidence import Evidence
from netsim_plugins.clusterers.fdr import Fdr
from netsim_plugins.estimators.granger_test import GrangerTest
from tests.plugins.estimators.edge_series import (
    autoregressive,
    correlated_noise,
    driven,
    observed,
    sparse_weights,
    with_holes,
)

SEED = 2024


def system(rng, n=25, rows=4000, density=0.04, correlation=0.0, hidden=0, holes=0.0, delays=1):
    weights = sparse_weights(rng, n + hidden, density)
    delay = rng.integers(delays, size=weights.shape) * (1 - np.eye(len(weights)))
    noise = correlated_noise(rng, rows, len(weights), correlation)
    series = driven([weights * (delay == lag) for lag in range(delays)], noise)
    return with_holes(rng, series[:, :n], holes), weights[:n, :n] != 0


WITH_EDGES = {
    "clean": (100, {}),
    "noise correlated at 0.5": (100, {"correlation": 0.5}),
    "delays of 1 to 3": (100, {"delays": 3}),
    "15% edges, 25 more nodes hidden": (100, {"density": 0.15, "hidden": 25}),
    "200 × 10,000, 1% empty": (5, {"n": 200, "rows": 10_000, "density": 0.01, "holes": 0.01}),
}

WITHOUT_EDGES = {
    "white, 25 × 4,000": lambda rng: rng.normal(size=(4000, 25)),
    "white, 50 × 260": lambda rng: rng.normal(size=(260, 50)),
    "white, 94 × 337": lambda rng: rng.normal(size=(337, 94)),
    "AR(1) 0.9, 25 × 260": lambda rng: autoregressive(rng, 260, 25, 0.9),
    "AR(1) 0.99, 25 × 260": lambda rng: autoregressive(rng, 260, 25, 0.99),
    "AR(1) 0.99, 25 × 4,000": lambda rng: autoregressive(rng, 4000, 25, 0.99),
    "random walks, 25 × 260": lambda rng: rng.normal(size=(260, 25)).cumsum(axis=0),
    "random walks, 25 × 4,000": lambda rng: rng.normal(size=(4000, 25)).cumsum(axis=0),
    "Student's t(3), 25 × 1,000": lambda rng: rng.standard_t(3, (1000, 25)),
    "shared volatility, 25 × 1,000": lambda rng: (
        rng.normal(size=(1000, 25)) * np.exp(0.15 * autoregressive(rng, 1000, 1, 0.95))
    ),
}


def f1_scores(rng, settings):
    series, joined = system(rng, **settings)
    scores = GrangerTest().estimate(observed(series), rng)
    return [f1_score(scores.flatten(joined), c.split(scores).selected) for c in (Fdr(), Evidence())]


def invented_and_refused(rng, draw):
    try:
        scores = GrangerTest().estimate(observed(draw(rng)), rng)
    except InputError:
        return False, True
    return Evidence().split(scores).selected.any(), False


def main():
    warnings.simplefilter("ignore", NetsimWarning)
    rng = np.random.default_rng(SEED)
    for name, (files, settings) in WITH_EDGES.items():
        fdr, evidence = np.mean([f1_scores(rng, settings) for _ in range(files)], axis=0)
        print(f"{name:35} F1 of fdr {fdr:.2f}, of evidence {evidence:.2f} ({files} files)")
    for name, draw in WITHOUT_EDGES.items():
        invented, refused = np.mean([invented_and_refused(rng, draw) for _ in range(400)], axis=0)
        print(f"{name:35} an edge in {invented:.1%} of 400 files, {refused:.1%} refused")


if __name__ == "__main__":
    main()
