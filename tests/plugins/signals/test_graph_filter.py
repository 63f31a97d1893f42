import math

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from scipy.sparse.linalg import LinearOperator

from netsim import ArraySignal, Graph, InputError, Needs, Operator
from netsim_plugins.graphs.core_periphery import CorePeriphery
from netsim_plugins.signals import graph_filter
from netsim_plugins.signals.filtered.gain import source_matrix
from netsim_plugins.signals.graph_filter import GraphFilter

GRAPH = Graph.from_networkx(nx.path_graph(6))
H = np.random.default_rng(0).normal(size=(6, 6))
NODES = np.array([4, 0, 3])


def simulate(seed=0, operator=None, **parameters):
    operator = operator or Operator(H)
    return GraphFilter(**parameters).simulate(operator, GRAPH, np.random.default_rng(seed))


def moments(observation):
    parts = observation.covariance(), observation.covariance(1), observation.variances()
    parts += observation.cross_covariance(), observation.input_covariance()
    return np.concatenate([part.ravel() for part in parts])


@pytest.mark.parametrize(
    ("placement", "inside"), [("central", 3), ("mixed", 1), ("regular", 0), ("random", 0.3)]
)
def test_places_three_nodes_a_source_evenly(placement, inside):
    rng = np.random.default_rng(0)
    graph = CorePeriphery().generate(rng)
    matrix, core = source_matrix(graph, 3000, placement, rng), graph.attributes["core"]
    assert (np.count_nonzero(matrix, axis=0) == 3).all()
    assert stats.kstest(matrix[matrix > 0], stats.uniform(0.1, 0.9).cdf).pvalue > 1e-3
    expected = 3000 * np.where(core, inside / 10, (3 - inside) / 90)
    assert (np.abs(np.count_nonzero(matrix, axis=1) - expected) <= 4 * np.sqrt(expected)).all()


def test_the_most_central_tenth_stands_in_for_a_core():
    graph = nx.les_miserables_graph()
    nx.set_node_attributes(graph, nx.core_number(graph), "core")  # Not a mark of the core.
    centrality = nx.eigenvector_centrality_numpy(graph)
    converted = Graph.from_networkx(graph)
    matrix = source_matrix(converted, 50, "central", np.random.default_rng(0))
    # By value, since Joly and Bahorel tie for seventh place.
    chosen = sorted(map(centrality.get, converted.labels[matrix.any(axis=1)]))
    assert chosen == pytest.approx(sorted(centrality.values())[-7:])


@pytest.mark.parametrize("sources", [None, 2])
@pytest.mark.parametrize(("noise", "probe_noise"), [(0, 0), (0.5, 0), (0, 0.5)])
def test_the_path_has_the_moments_of_its_own_series(sources, noise, probe_noise):
    signal = simulate(samples=5001, sources=sources, noise=noise, distribution="sparse")
    observation = signal.probe(NODES, noise=probe_noise, rng=np.random.default_rng(1))
    found = moments(observation)
    inputs = np.concatenate(list(signal.input_blocks()))
    copy = ArraySignal(observation.series(), inputs=inputs).probe(np.arange(3))
    assert found == pytest.approx(moments(copy), abs=1e-10)
    placed = (
        np.eye(6)
        if sources is None
        else source_matrix(GRAPH, sources, "random", np.random.default_rng(0))
    )
    gain = H @ placed
    rest = observation.series() - inputs @ gain[NODES].T
    assert rest.std() == pytest.approx(noise + probe_noise, abs=4 * 0.5 / math.sqrt(2 * rest.size))


def test_a_node_has_the_same_series_whichever_others_are_probed():
    signal = simulate(samples=3000, sources=2, noise=1)
    whole = signal.probe(np.arange(6)).series()
    assert signal.probe(NODES).series() == pytest.approx(whole[:, NODES])


@pytest.mark.parametrize("transposable", [True, False])
def test_infinite_samples_give_the_closed_form(transposable):
    back = H.T.__matmul__ if transposable else None
    unformed = Operator(LinearOperator((6, 6), H.__matmul__, back, dtype=float))
    signal = simulate(operator=unformed, samples=math.inf, noise=0.3)
    observation = signal.probe(NODES, noise=0.4, rng=np.random.default_rng(0))
    assert observation.covariance() == pytest.approx(H[NODES] @ H[NODES].T + 0.25 * np.eye(3))
    assert observation.variances() == pytest.approx(observation.covariance().diagonal())
    assert observation.cross_covariance() == pytest.approx(H[NODES])
    assert not observation.covariance(2).any()


@pytest.mark.parametrize(
    ("distribution", "fourth", "eighth"),
    [("gaussian", 3, 105), ("laplace", 6, 2520), ("sparse", 2.4 / 0.19**2, 4032 / 0.19**4)],
)
def test_inputs_have_unit_variance_and_their_distribution(distribution, fourth, eighth):
    signal = simulate(samples=100_000, distribution=distribution)
    values = np.concatenate(list(signal.input_blocks())).ravel()
    assert values.var() == pytest.approx(1, abs=4 * math.sqrt(fourth / len(values)))
    assert (values**4).mean() == pytest.approx(fourth, abs=4 * math.sqrt(eighth / len(values)))


def agree_in_law(path, drawn):
    """Means and products of each pair of statistics agree within 4.5 standard errors."""
    centre = path.mean(axis=0)
    for power in (lambda x: x, lambda x: x[:, :, None] * x[:, None]):
        first, second = power(path - centre), power(drawn - centre)
        error = np.sqrt((first.var(axis=0) + second.var(axis=0)) / len(path))
        assert (np.abs(first.mean(axis=0) - second.mean(axis=0)) <= 4.5 * error).all()


@pytest.mark.parametrize("samples", [4, 9, 200])
def test_drawn_moments_have_the_law_of_the_path(samples):
    def draws(sampler, seeds):
        rng = np.random.default_rng(0)
        signals = (simulate(seed, samples=samples, noise=1, sampler=sampler) for seed in seeds)
        return np.array([moments(signal.probe(NODES, noise=1, rng=rng)) for signal in signals])

    lag_one = range(9, 18) if samples < 100 else []  # Exact only in the limit.
    both = draws("path", range(700)), draws("moments", range(700, 1400))
    agree_in_law(*(np.delete(each[:, :46], lag_one, axis=1) for each in both))


def test_white_inputs_of_a_large_graph_are_unknown_and_keep_their_law(monkeypatch):
    monkeypatch.setattr(graph_filter, "_MOST_WHITE_INPUTS", 5)
    assert simulate().input_labels is None

    def draws(sampler):
        signals = (simulate(seed, samples=8, sampler=sampler) for seed in range(500))
        return np.array([signal.probe(NODES).covariance().ravel() for signal in signals])

    agree_in_law(draws("path"), draws("moments"))


@pytest.mark.parametrize("sampler", ["path", "moments"])
def test_no_statistic_depends_on_what_else_was_asked(sampler):
    signal = simulate(samples=100, sources=2, noise=0.5, sampler=sampler)
    first, second = signal.probe(NODES), signal.probe(NODES)
    second.variances(), second.covariance(3)
    assert (moments(first) == moments(second)).all()
    assert first.variances() == pytest.approx(first.covariance().diagonal())


def test_drawn_moments_have_no_series_and_say_the_way_out():
    observation = simulate(samples=1e12, sampler="moments").probe(NODES)
    assert observation.covariance() == pytest.approx(H[NODES] @ H[NODES].T, abs=1e-3)
    assert 'sampler = "path"' in observation.lacks(Needs(series=True))


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"sources": 7}, "more sources than nodes"),
        ({"sources": 5, "samples": 5}, "more samples than sources"),
        ({"placement": "central"}, "no sources to place"),
        ({"sampler": "moments", "distribution": "laplace"}, "needs Gaussian inputs"),
    ],
)
def test_names_what_cannot_be_simulated(parameters, cause):
    with pytest.raises(InputError, match=cause):
        simulate(**parameters)
