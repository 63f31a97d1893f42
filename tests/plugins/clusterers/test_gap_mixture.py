import numpy as np
import pytest

from netsim import EdgeScores
from netsim_plugins.clusterers.gap_mixture import GapMixture


def noisy(weights, rng, errors=1.0):
    errors = np.broadcast_to(errors, weights.shape)
    values = weights + errors * rng.normal(size=weights.shape)
    return EdgeScores(values, np.arange(len(weights)), errors=errors)


def mistakes(scores, weights):
    return (GapMixture().split(scores).selected != scores.flatten(weights != 0)).sum()


@pytest.fixture
def rng():
    return np.random.default_rng(2)


def test_finds_an_empty_graph_empty_at_its_level(rng):
    empty = np.zeros((8, 8))
    found = [GapMixture(level=0.1).split(noisy(empty, rng)).selected.any() for _ in range(1000)]
    assert np.mean(found) == pytest.approx(0.1, abs=3 * np.sqrt(0.1 * 0.9 / 1000))


@pytest.mark.parametrize(("n", "runs"), [(15, 200), (300, 1)])
def test_errs_hardly_more_than_the_rule_that_knows_the_mixture(rng, n, runs):
    ours = best = 0
    for _ in range(runs):
        weights, errors = 5.0 * (rng.random((n, n)) < 0.1), rng.uniform(0.7, 1.3, (n, n))
        scores = noisy(weights, rng, errors)
        bayes = scores.values > 5 / 2 + scores.errors**2 * np.log(9) / 5
        best += (bayes != scores.flatten(weights != 0)).sum()
        ours += mistakes(scores, weights)
    assert ours < 1.15 * best


@pytest.mark.parametrize(
    "edges",
    [[10] * 20 + [-10] * 20, [1e3] * 40 + [8], np.geomspace(8, 1e9, 40), [10] * 144],
    ids=["signed", "one weak edge", "of every size", "complete"],
)
def test_finds_clear_edges_of_any_kind(rng, edges):
    weights = np.r_[0, edges, np.zeros(144)][:144].reshape(12, 12)
    assert mistakes(noisy(weights, rng), weights) == 0


def test_without_errors_an_edge_is_a_score_above_rounding():
    values = np.array([[0, 0.3, 1e-17], [-1e-6, 0, 0], [0, 0, 0]])
    scores = EdgeScores(values, np.arange(3), errors=np.zeros((3, 3)))
    assert mistakes(scores, abs(values) > 1e-7) == 0


@pytest.mark.parametrize("unknown", [np.nan, np.inf])
@pytest.mark.parametrize("error", [0, 1])
def test_a_pair_with_no_error_is_left_out_and_hides_no_edge(rng, unknown, error):
    weights, errors = 10.0 * (rng.random((12, 12)) < 0.2), np.full((12, 12), float(error))
    values = weights + errors * rng.normal(size=weights.shape)
    values[0, 1], errors[0, 1], weights[0, 1] = 50, unknown, 0
    assert mistakes(EdgeScores(values, np.arange(12), errors=errors), weights) == 0
