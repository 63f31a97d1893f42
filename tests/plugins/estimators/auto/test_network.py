"""The network behind auto, against finite differences and its own symmetries."""

import numpy as np
import pytest

from netsim_plugins.estimators.edges.auto import network


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    weights = {
        name: each + 0.05 * rng.normal(size=each.shape)
        for name, each in network.initial_weights(6, 3, rng).items()
    }
    edges = (rng.random((2, 5, 5)) < 0.4) * (1 - np.eye(5))
    return weights, rng.normal(size=(2, 5, 5, 6)), rng.normal(size=(2, 5, 3)), edges


def test_the_gradient_is_that_of_finite_differences(problem, monkeypatch):
    weights, pairs, nodes, edges = problem
    slopes = {name: np.zeros_like(each) for name, each in weights.items()}
    network.gradient(weights, pairs, nodes, edges, slopes)
    given = [belief for belief, _, _ in network.beliefs(weights, pairs, nodes)]
    a_round = network._round
    # Each round takes the belief before it as given, so those are held still here.
    monkeypatch.setattr(
        network, "_round", lambda w, k, state, _: a_round(w, k, state, given[k - 1] if k else nodes)
    )

    def loss(weights):
        *early, last = (
            network.surprise(belief, edges).sum()
            for belief, _, _ in network.beliefs(weights, pairs, nodes)
        )
        return last + 0.2 * sum(early)

    rng = np.random.default_rng(1)
    for name, weight in weights.items():
        step = 1e-7 * rng.normal(size=weight.shape)
        rise = loss(weights | {name: weight + step}) - loss(weights | {name: weight - step})
        assert (slopes[name] * step).sum() == pytest.approx(rise / 2, rel=1e-3, abs=1e-12), name


def test_the_surprise_is_that_of_each_pairs_four_probabilities(problem):
    weights, pairs, nodes, edges = problem
    *_, (belief, _, _) = network.beliefs(weights, pairs, nodes)
    expected = 0
    for k, j in zip(*np.triu_indices(5, 1), strict=True):
        some = belief.p_alone[0, k, j], belief.p_alone[0, j, k], belief.p_both[0, k, j]
        expected -= np.log([1 - sum(some), *some][int(edges[0, k, j] + 2 * edges[0, j, k])])
    assert network.surprise(belief, edges)[0] == pytest.approx(expected / 5)
    others = ~np.eye(5, dtype=bool)
    np.testing.assert_allclose(
        1 / (1 + np.exp(-belief.log_odds[0][others])), belief.edge[0][others]
    )
