import networkx as nx
import numpy as np
import pytest

from netsim import Graph, InputError, read_graph
from netsim_plugins.centrality import eigenvector_centrality
from netsim_plugins.spectrum import oriented


def centrality(graph, weight=None):
    return eigenvector_centrality(Graph.from_networkx(graph, weight))


@pytest.mark.parametrize(
    ("graph", "weight"),
    [
        (nx.les_miserables_graph(), None),
        (nx.les_miserables_graph(), "weight"),
        (nx.star_graph(5), None),
        (nx.path_graph(2), None),
        (nx.barabasi_albert_graph(600, 2, seed=1), None),
        (nx.gnp_random_graph(40, 0.2, seed=1, directed=True), None),
        (nx.gnp_random_graph(400, 0.005, seed=1, directed=True), None),
        (nx.DiGraph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (5, 0)]), None),
    ],
)
def test_equals_networkx(graph, weight):
    expected = nx.eigenvector_centrality(graph, max_iter=5000, tol=1e-13, weight=weight)
    found = centrality(graph, weight)
    assert found.vector == pytest.approx([expected[node] for node in graph], abs=1e-8)
    assert not found.tied


def test_equals_networkx_on_a_real_graph(data):
    graph = read_graph(data / "graphs/tech-routers-rf.mtx")
    expected = nx.eigenvector_centrality_numpy(graph.to_networkx())
    assert eigenvector_centrality(graph).vector == pytest.approx(list(expected.values()), abs=1e-9)


def test_a_long_path_has_its_closed_form():
    n = 4000
    wave = np.sin(np.pi * np.arange(1, n + 1) / (n + 1))
    assert centrality(nx.path_graph(n)).vector == pytest.approx(oriented(wave), abs=1e-7)


@pytest.mark.parametrize("leaves", [8, 300])
def test_a_disconnected_graph_gives_the_leading_component_not_the_largest(leaves):
    found = centrality(nx.disjoint_union(nx.star_graph(leaves), nx.complete_graph(20)))
    assert found.eigenvalue == pytest.approx(19)
    assert found.vector[-20:] == pytest.approx(20**-0.5)
    assert not found.vector[:-20].any()
    assert not found.tied


@pytest.mark.parametrize("copies", [2, 200])
def test_twin_components_are_tied_and_the_first_is_given(copies):
    found = centrality(nx.disjoint_union_all([nx.cycle_graph(3)] * copies))
    assert found.tied
    assert np.flatnonzero(found.vector).tolist() == [0, 1, 2]


def test_of_tied_directed_cycles_the_one_downstream_leads():
    found = centrality(nx.DiGraph([(0, 1), (1, 0), (1, 2), (2, 3), (3, 2)]))
    assert found.tied
    assert found.vector == pytest.approx([0, 0, 0.5**0.5, 0.5**0.5])


@pytest.mark.parametrize("n", [30, 300])
def test_negative_weights_give_the_greatest_eigenvalue_not_the_largest_modulus(n):
    upper = np.triu(np.random.default_rng(0).normal(-0.5, 1, (n, n)), 1)
    values, vectors = np.linalg.eigh(upper + upper.T)
    found = eigenvector_centrality(Graph(upper + upper.T))
    assert found.eigenvalue == pytest.approx(values[-1])
    assert abs(found.vector @ vectors[:, -1]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("adjacency", "directed", "cause"),
    [
        (np.zeros((3, 3)), False, "no edges"),
        (np.eye(3, k=1), True, "no cycle"),
        ([[0, 1], [-1, 0]], True, "complex"),
    ],
)
def test_names_why_a_graph_has_no_centrality(adjacency, directed, cause):
    with pytest.raises(InputError, match=cause):
        eigenvector_centrality(Graph(np.array(adjacency), directed=directed))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_sign_makes_the_sum_positive_or_else_the_largest_entry(sign):
    assert oriented(sign * np.array([-2.0, 1, 2])) == pytest.approx([-2 / 3, 1 / 3, 2 / 3])
    assert oriented(sign * np.array([1.0, -2, 1]))[1] > 0
