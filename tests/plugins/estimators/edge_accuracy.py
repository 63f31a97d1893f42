"""Prints the figures of docs/methods-edges.md that no scenario gives.

Run it as ``python -m tests.plugins.estimators.edge_accuracy``.
"""

import warnings

import numpy as np
from sklearn.metrics import f1_score

from netsim import NetsimWarning
from netsim_plugins.clusterers.evidence import Evidence
from netsim_plugins.clusterers.fdr import Fdr
from netsim_plugins.estimators.edges.granger_test.estimator import GrangerTest
from tests.plugins.estimators.edge_series import (
    autoregressive,
    driven,
    observed,
    sparse_weights,
)

SEED = 2024


def system(rng, n=25, rows=4000, density=0.04, hidden=0, delays=1):
    weights = sparse_weights(rng, n + hidden, density)
    delay = rng.integers(delays, size=weights.shape) * (1 - np.eye(len(weights)))
    noise = rng.normal(size=(rows, len(weights)))
    series = driven([weights * (delay == lag) for lag in range(delays)], noise)
    return series[:, :n], weights[:n, :n] != 0


def with_shared_volatility(rng, rows):
    return rng.normal(size=(rows, 25)) * np.exp(0.15 * autoregressive(rng, rows, 1, 0.95))


WITH_EDGES = {
    "clean": {},
    "delays of 1 to 3": {"delays": 3},
    "15% edges, 25 more nodes hidden": {"density": 0.15, "hidden": 25},
}

WITHOUT_EDGES = {
    "Student's t(3), 25 × 1,000": lambda rng: rng.standard_t(3, (1000, 25)),
    "shared volatility, 25 × 1,000": lambda rng: with_shared_volatility(rng, 1000),
    "shared volatility, 25 × 337": lambda rng: with_shared_volatility(rng, 337),
}


def f1_scores(rng, settings):
    series, joined = system(rng, **settings)
    scores = GrangerTest().estimate(observed(series), rng)
    return [f1_score(scores.flatten(joined), c.split(scores).selected) for c in (Fdr(), Evidence())]


def invents(rng, draw):
    return Evidence().split(GrangerTest().estimate(observed(draw(rng)), rng)).selected.any()


def main():
    warnings.simplefilter("ignore", NetsimWarning)
    rng = np.random.default_rng(SEED)
    for name, settings in WITH_EDGES.items():
        fdr, evidence = np.mean([f1_scores(rng, settings) for _ in range(100)], axis=0)
        print(f"{name:35} F1 of fdr {fdr:.2f}, of evidence {evidence:.2f} (100 files)")
    for name, draw in WITHOUT_EDGES.items():
        invented = np.mean([invents(rng, draw) for _ in range(400)])
        print(f"{name:35} an edge in {invented:.1%} of 400 files")


if __name__ == "__main__":
    main()
