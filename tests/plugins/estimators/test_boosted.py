"""The three boosted estimators."""

import math

import networkx as nx
import numpy as np
import pytest

from netsim import ArraySignal, Graph, InputError, NetsimWarning
from netsim_plugins.centrality import eigenvector_centrality
from netsim_plugins.estimators.nodes.boosting import adaptive_split
from netsim_plugins.estimators.nodes.boosting.adaptive_boosted import AdaptiveBoosted
from netsim_plugins.estimators.nodes.boosting.blind_boosted import BlindBoosted
from netsim_plugins.estimators.nodes.boosting.boosted import Boosted
from netsim_plugins.estimators.nodes.boosting.factors import blind_responses
from netsim_plugins.estimators.nodes.boosting.input_regression import regress
from netsim_plugins.estimators.nodes.pca import Pca
from netsim_plugins.graphs.core_periphery import CorePeriphery
from netsim_plugins.metrics.centrality_error import vector_error
from netsim_plugins.policies.filter import Filter
from netsim_plugins.signals.graph_filter import GraphFilter

pytestmark = pytest.mark.filterwarnings("ignore:the filter is not low-pass")

WEAK = Filter(alpha=0.02)


def trial(seed=0, graph=None, policy=WEAK, **signal):
    rng = np.random.default_rng(seed)
    graph = graph or CorePeriphery().generate(rng)
    process = GraphFilter(**{"sources": 10, "placement": "mixed", "samples": 500, **signal})
    return graph, process.simulate(policy.combine(graph, rng), graph, rng)


def error(estimator, graph, signal):
    scores = estimator.estimate(signal.probe(np.arange(graph.n)), np.random.default_rng(0))
    return vector_error(eigenvector_centrality(graph).vector, scores.values)


def arrays(signal):
    return np.concatenate(list(signal.blocks(np.arange(100)))), np.vstack([*signal.input_blocks()])


def observe(series, inputs=None):
    return ArraySignal(series, inputs=inputs).probe(np.arange(series.shape[1]))


def test_the_regression_equals_statsmodels():
    from statsmodels.api import OLS, add_constant

    series, inputs = arrays(trial(noise=0.3, sources=3)[1])
    inputs *= [1, 10, 1e-3]
    fits = [OLS(each, add_constant(inputs)).fit() for each in series.T]
    responses = regress(observe(series, inputs), False)
    assert responses.matrix == pytest.approx(np.array([fit.params[1:] for fit in fits]))
    assert responses.errors**2 == pytest.approx(np.mean([fit.bse[1:] ** 2 for fit in fits], axis=0))


def test_the_weights_as_the_slides_print_them_give_pca():
    observation = trial(policy=Filter(), samples=math.inf)[1].probe(np.arange(100))
    scores = Boosted(lambda_l=0.1, lambda_s=0.2 + 2 / math.sqrt(10)).estimate(observation, None)
    assert not scores.influence.any()
    assert scores.values == pytest.approx(Pca().estimate(observation, None).values, abs=1e-6)


def test_a_zero_low_rank_part_is_reported():
    with pytest.raises(InputError, match="low-rank part is zero"):
        error(Boosted(lambda_l=100), *trial())
    with pytest.warns(NetsimWarning, match="low-rank part is zero"):
        error(Boosted(lambda_l=100, threshold=0.1), *trial())


@pytest.mark.parametrize("estimator", [Boosted(), AdaptiveBoosted()])
def test_influence_is_where_each_input_acts(estimator):
    graph, signal = trial(samples=math.inf, sources=20)
    influence = estimator.estimate(signal.probe(np.arange(100)), None).influence
    undone = np.eye(100) - WEAK.alpha * graph.adjacency.toarray()  # The resolvent's inverse.
    assert influence == pytest.approx(undone @ signal.gain.rows(np.arange(100)), abs=0.15)


@pytest.mark.parametrize(
    "estimator", [AdaptiveBoosted(), AdaptiveBoosted(standardize=True), Boosted(standardize=True)]
)
def test_rescaling_an_input_changes_nothing(estimator):
    series, inputs = arrays(trial(noise=0.02)[1])
    scales = np.logspace(-9, 9, 10) * np.resize([1, -1], 10)
    before = estimator.estimate(observe(series, inputs), None)
    after = estimator.estimate(observe(series * 1e6, inputs * scales), None)
    assert after.values == pytest.approx(before.values, abs=1e-8)
    units = 1 if estimator.standardize else 1e6
    assert after.influence / units * np.sign(scales) == pytest.approx(before.influence, abs=1e-8)


def test_reciprocity_helps_when_the_sources_sit_on_hubs(monkeypatch):
    graphs = [Graph.from_networkx(nx.barabasi_albert_graph(100, 3, seed)) for seed in range(12)]
    trials = [trial(*each, Filter(alpha=0.04), placement="central") for each in enumerate(graphs)]
    gains = -np.array([error(AdaptiveBoosted(), *each) for each in trials])
    monkeypatch.setattr(adaptive_split, "reciprocal", lambda vector, *_: vector)
    gains += [error(AdaptiveBoosted(), *each) for each in trials]
    assert gains.mean() > 4 * gains.std() / math.sqrt(len(gains))


def test_reciprocity_is_not_assumed_of_a_directed_graph(monkeypatch):
    graph = Graph.from_networkx(nx.gnp_random_graph(100, 0.1, seed=0, directed=True))
    drawn = trial(graph=graph, sources=30)
    found = error(AdaptiveBoosted(), *drawn)
    monkeypatch.setattr(adaptive_split, "reciprocal", lambda vector, *_: vector)
    assert found == error(AdaptiveBoosted(), *drawn)


def test_adaptive_finds_a_small_core_in_a_large_graph():
    graph = CorePeriphery(n=5000, core=20, p=0.001).generate(np.random.default_rng(0))
    drawn = trial(graph=graph, sources=20)
    assert error(AdaptiveBoosted(), *drawn) < error(Boosted(threshold=0.1), *drawn) < 0.5


def test_one_input_gives_its_response_and_says_so():
    series, inputs = arrays(trial(sources=1)[1])
    with pytest.warns(NetsimWarning, match="with one input"):
        scores = AdaptiveBoosted().estimate(observe(series, inputs), None)
    assert scores.values == pytest.approx(Pca().estimate(observe(series), None).values)


@pytest.mark.parametrize("estimator", [Boosted(), AdaptiveBoosted()])
def test_names_what_is_wrong_with_the_inputs(estimator):
    series, inputs = arrays(trial()[1])
    for observation, cause in [
        (observe(series), "no known inputs"),
        (observe(series[:10], inputs[:10]), "10 inputs needs more samples"),
        (observe(series, np.c_[inputs, inputs[:, 2] - inputs[:, 4]]), "dependent.*'10'.*'2', '4'"),
        (observe(series, np.c_[inputs, np.full(500, 0.1)]), "constant input.*'10'"),
        (observe(0 * series, inputs), "every probed series is constant"),
    ]:
        with pytest.raises(InputError, match=cause):
            estimator.estimate(observation, None)


@pytest.mark.parametrize("distribution", ["laplace", "sparse"])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_blind_responses_are_the_true_ones_up_to_order_and_sign(distribution, noise):
    _, signal = trial(samples=10_000, placement="regular", distribution=distribution, noise=noise)
    series, true = arrays(signal)[0], signal.gain.rows(np.arange(100))
    found, level = blind_responses(series - series.mean(axis=0), None, np.random.default_rng(0))
    assert found.shape == true.shape
    assert level == pytest.approx(noise, abs=1e-3)
    cosines = (true / np.linalg.norm(true, axis=0)).T @ (found / np.linalg.norm(found, axis=0))
    assert np.abs(cosines).max(axis=1).min() > 0.99


def test_blind_leaves_out_time_steps_with_gaps():
    series = arrays(trial(samples=3000, distribution="laplace", noise=0.05)[1])[0]
    expected = BlindBoosted().estimate(observe(series[50:].copy()), np.random.default_rng(0))
    series[np.arange(50), np.arange(50)] = np.nan
    found = BlindBoosted().estimate(observe(series), np.random.default_rng(0))
    assert found.values == pytest.approx(expected.values)


def test_blind_says_what_it_cannot_identify():
    with pytest.raises(InputError, match="looks Gaussian"):
        error(BlindBoosted(), *trial(samples=5000))
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="no factor stands above the noise"):
        BlindBoosted().estimate(observe(rng.laplace(size=(2000, 30))), rng)
    partly = np.c_[rng.laplace(size=(5000, 3)), rng.normal(size=(5000, 3))]
    with pytest.warns(NetsimWarning, match="could not be separated"):
        BlindBoosted().estimate(observe(partly @ rng.random((6, 30))), rng)


@pytest.mark.filterwarnings("error:the factors are not independent")
@pytest.mark.parametrize("distribution", ["laplace", "sparse"])
def test_blind_says_when_its_factors_are_not_independent(distribution):
    settings = {"samples": 10_000, "distribution": distribution, "sources": 30, "noise": 0.1}
    assert error(BlindBoosted(), *trial(**settings)) < 0.3
    with pytest.warns(NetsimWarning, match="not independent"):
        error(BlindBoosted(), *trial(**settings, placement="central"))
