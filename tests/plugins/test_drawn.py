"""The components that make varied trials for training."""

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import netsim
from netsim_plugins.drawn import draw


def test_draws_follow_their_laws():
    rng = np.random.default_rng(0)
    ranges = {
        "a": {"uniform": [1.0, 3.0]},
        "b": {"log_uniform": [0.1, 10.0]},
        "c": {"one_of": ["x", {"uniform": [1, 2]}], "odds": [1, 3], "chance": 0.5},
    }
    drawn = [draw(ranges, rng) for _ in range(1000)]
    assert stats.kstest([x["a"] for x in drawn], stats.uniform(1, 2).cdf).pvalue > 0.001
    assert stats.kstest([x["b"] for x in drawn], stats.loguniform(0.1, 10).cdf).pvalue > 0.001
    counts = [[x.get("c") for x in drawn].count(each) for each in (None, "x", 1, 2)]
    assert stats.chisquare(counts, [500, 125, 187.5, 187.5]).pvalue > 0.001


def scenario(signal):
    graph = {"type": "drawn", "base": "sparse_shape", "defaults": {"n": {"uniform": [3, 9]}}}
    return {"graph": graph, "policy": "random_weights", "signal": {"type": "drawn", **signal}}


def test_each_trial_has_its_own_draw_and_ranges_override_defaults():
    signal = {
        "base": "var",
        "defaults": {"samples": 9},
        "ranges": {"samples": {"uniform": [20, 99]}},
    }
    shapes = [x.observation.series().shape for x in netsim.trials(scenario(signal), runs=8)]
    assert len(set(shapes)) == 8 and min(shapes)[0] >= 20
    assert shapes == [x.observation.series().shape for x in netsim.trials(scenario(signal), runs=8)]


def test_a_system_that_blows_up_is_drawn_again():
    def trials(couplings):
        ranges = {"samples": 50, "coupling": {"one_of": couplings}}
        given = scenario({"base": "delayed", "ranges": ranges})
        return list(netsim.trials(given, runs=6, overrides={"graph.defaults.mutual": 1}))

    assert all(np.abs(x.observation.series()).max() < 20 for x in trials([0.1, 100]))
    with pytest.raises(netsim.InputError, match=r"30 draws in a row were refused.*blow up"):
        trials([100])


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        ({"sampels": 5}, "did you mean 'samples'"),
        ({"samples": {"uniform": [9, 3]}}, "a range is"),
        ({"samples": {"one_of": [9, 3], "odds": [1]}}, "odds for each option"),
    ],
)
def test_a_bad_range_is_named(ranges, message):
    with pytest.raises(netsim.InputError, match=message):
        list(netsim.trials(scenario({"base": "var", "ranges": ranges}), runs=1))


def shaped(shape, **more):
    model = netsim.component("graph", "sparse_shape", shape=shape, n=40, **more)
    return model.generate(np.random.default_rng(1)).to_networkx()


def test_sparse_shapes():
    assert nx.is_arborescence(shaped("tree", degree=39 / 40))
    assert nx.is_arborescence(shaped("river", degree=39 / 40).reverse())
    assert nx.dag_longest_path_length(shaped("chain")) == 39
    assert nx.is_directed_acyclic_graph(shaped("acyclic", degree=3))
    assert {degree for _, degree in shaped("ring", degree=3).in_degree} == {3}
    assert max(dict(shaped("hubs").out_degree).values()) > 10
    assert max(dict(shaped("sinks").in_degree).values()) > 10
    assert shaped("modules", degree=2).size() == 80
    assert shaped("tree", degree=0).size() == 0
    assert nx.reciprocity(shaped("random", mutual=1)) == 1


def test_random_weights_have_their_size_unless_they_would_be_unstable():
    graph, rng = (
        netsim.Graph.from_networkx(nx.cycle_graph(50, nx.DiGraph)),
        np.random.default_rng(2),
    )
    policy = netsim.component("policy", "random_weights", size=0.3, spread=4, negative=1)
    weights = policy.combine(graph, rng).matrix.data
    assert -0.6 <= weights.min() < -0.5 and -0.2 < weights.max() <= -0.15
    large = netsim.component("policy", "random_weights", size=3, max_rho=0.7).combine(graph, rng)
    assert np.abs(np.linalg.eigvals(large.matrix.toarray())).max() == pytest.approx(0.7)


def distorted(**settings):
    values = np.random.default_rng(3).normal(size=(4000, 3))
    observer = netsim.component("observer", "distortion", **settings)
    graph, signal = netsim.Graph.from_edges(3, [], []), netsim.ArraySignal(values)
    return values, observer.observe(signal, graph, np.random.default_rng(4)).series()


def test_distortions():
    values, spiky = distorted(skew=0.5)
    np.testing.assert_allclose(np.log(spiky), 0.5 * stats.zscore(values), atol=1e-12)
    np.testing.assert_allclose(np.diff(distorted(cumulative=True)[1].T).T, stats.zscore(values)[1:])
    np.testing.assert_allclose(distorted(binary=True, floor=0.9)[1].mean(axis=0), 0.1)
    assert distorted(counts=4)[1].mean() == pytest.approx(4, abs=3 * np.sqrt(4 / 12000))
    assert np.corrcoef(distorted(common=2)[1].T).min() > 0.2
    assert stats.kurtosis(distorted(common=2, bursts=0.7, memory=0)[1]).min() > 1
    assert abs(np.corrcoef(distorted(common=2, delay=999, memory=0)[1].T)[0, 1]) < 0.05
    added = distorted(levels=2, alike=1)[1] - stats.zscore(values)
    assert np.ptp(added) < 1e-12 < abs(added[0, 0])
    assert np.corrcoef(abs(distorted(volatility=0.8)[1].T)).min() > 0.2


def test_logistic_maps_follow_their_equation():
    signal = {"type": "logistic_maps", "noise": 0, "least_rate": 4, "samples": 50}
    [trial] = netsim.trials({"graph": "sparse_shape", "policy": "weighted", "signal": signal}, 1)
    x, weights = trial.observation.series(), 0.2 * trial.operator.matrix.toarray()
    mixed = (x + x @ weights.T - x * weights.sum(axis=1)).clip(0.01, 0.99)
    np.testing.assert_allclose(x[1:], (4 * mixed * (1 - mixed))[:-1], atol=1e-5)
