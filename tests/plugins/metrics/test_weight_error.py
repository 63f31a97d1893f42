import numpy as np
import pytest

from netsim import EdgeScores, Graph, Operator, Truth
from netsim_plugins.metrics.weight_error import WeightError

RNG = np.random.default_rng(0)
WEIGHTS = RNG.random((9, 9)) * (RNG.random((9, 9)) < 0.4) * (1 - np.eye(9))
NODES = np.array([7, 0, 4, 2, 5, 8])
BLOCK = WEIGHTS[np.ix_(NODES, NODES)]


def error(estimate, weights=WEIGHTS, **keywords):
    truth = Truth(Graph(weights, directed=True), Operator(np.ones((9, 9))), NODES)
    return WeightError().measure(truth, EdgeScores(estimate, NODES, **keywords), None)[
        "weight_error"
    ]


def test_it_is_the_residual_of_least_squares_on_the_graphs_own_weights():
    estimate, pairs = 40 * (BLOCK + 0.2 * RNG.normal(size=BLOCK.shape)), ~np.eye(6, dtype=bool)
    _, [squares], *_ = np.linalg.lstsq(estimate[pairs][:, None], BLOCK[pairs])
    assert error(estimate) == pytest.approx(np.sqrt(squares) / np.linalg.norm(BLOCK))


def test_its_ends():
    assert error(3 * BLOCK) == pytest.approx(0, abs=1e-12)
    assert error(BLOCK + BLOCK.T, symmetric=True) == pytest.approx(0, abs=1e-12)
    assert error(-BLOCK) == error(0 * BLOCK) == 1
    assert np.isnan(error(BLOCK, 0 * WEIGHTS))
