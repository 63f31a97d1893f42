import networkx as nx
import numpy as np
import pytest

from netsim import Graph
from netsim_plugins.policies.laplacian import Laplacian
from netsim_plugins.policies.metropolis import Metropolis
from netsim_plugins.policies.uniform import Uniform
from netsim_plugins.policies.weighted import Weighted

GRAPHS = {
    "no edges": Graph(np.zeros((3, 3))),
    "two nodes": Graph.from_networkx(nx.path_graph(2)),
    "star": Graph.from_networkx(nx.star_graph(7)),
    "disconnected": Graph.from_edges(6, [1, 3, 3], [2, 4, 2]),
    "weighted": Graph.from_networkx(nx.les_miserables_graph(), "weight"),
    "negative": Graph.from_edges(4, [0, 1, 2, 0], [1, 2, 0, 3], [-2, -1, -3, 0.5]),
    "directed": Graph.from_networkx(nx.gnp_random_graph(12, 0.2, seed=1, directed=True)),
    "unsorted": Graph.from_networkx(nx.karate_club_graph()).subgraph(np.arange(34)[::-1]),
}
each_graph = pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)


def combine(policy, graph):
    """The dense matrix, once what the operator declares is held against it."""
    operator = policy.combine(graph, np.random.default_rng(0))
    matrix = operator.sparse.toarray()
    assert operator.sparse.has_canonical_format
    assert operator.symmetric == np.allclose(matrix, matrix.T)
    assert operator.spectral_radius == pytest.approx(np.abs(np.linalg.eigvals(matrix)).max())
    return matrix


def pattern(graph):
    joined = (graph.adjacency.toarray() != 0).astype(float)
    return joined, joined.sum(axis=1)


@each_graph
def test_laplacian(graph):
    joined, degree = pattern(graph)
    expected = 0.9 * (np.eye(graph.n) - 0.75 * (np.diag(degree) - joined) / max(degree.max(), 1))
    assert combine(Laplacian(rho=0.9), graph) == pytest.approx(expected)


@each_graph
def test_metropolis(graph):
    joined, degree = pattern(graph)
    edges = 0.9 * joined / np.maximum.outer(degree + 1, degree + 1)
    expected = edges + np.diag(0.9 - edges.sum(axis=1))
    assert combine(Metropolis(rho=0.9), graph) == pytest.approx(expected)


@each_graph
def test_uniform(graph):
    joined, degree = pattern(graph)
    expected = 0.9 * (joined + np.eye(graph.n)) / (degree[:, None] + 1)
    assert combine(Uniform(rho=0.9), graph) == pytest.approx(expected)


@each_graph
def test_weighted_scales_the_graphs_own_weights(graph):
    before = graph.adjacency.toarray()
    expected = 0.9 * before / (np.abs(np.linalg.eigvals(before)).max() or 1)
    assert combine(Weighted(rho=0.9), graph) == pytest.approx(expected)
    assert (graph.adjacency.toarray() == before).all()


@pytest.mark.parametrize("weights", ["random", "signed"])
@pytest.mark.parametrize("name", ["weighted", "directed"])
def test_random_weights_keep_the_edges_and_their_symmetry(name, weights):
    graph = GRAPHS[name]
    matrix = combine(Weighted(weights=weights, smallest=0.25), graph)
    assert ((matrix != 0) == pattern(graph)[0]).all()
    assert (matrix == matrix.T).all() != graph.directed
    assert (matrix < 0).any() == (weights == "signed")
    magnitudes = np.abs(matrix[matrix != 0])
    assert 0.25 <= magnitudes.min() / magnitudes.max() < 0.4


def test_a_graph_with_no_cycle_is_scaled_by_its_strongest_row():
    graph = Graph.from_edges(3, [0, 0, 1], [1, 2, 2], [2, -1, 3], directed=True)
    expected = [[0, 0, 0], [0.25, 0, 0], [-0.125, 0.375, 0]]
    assert combine(Weighted(), graph) == pytest.approx(np.array(expected))


def test_cycles_that_cancel_are_not_scaled_up_from_rounding():
    graph = Graph(np.array([[0, 1, 1], [1, 0, 0], [-1, 0, 0]]), directed=True)
    operator = Weighted().combine(graph, np.random.default_rng(0))
    assert abs(operator.sparse).sum(axis=1).max() == pytest.approx(0.5)
