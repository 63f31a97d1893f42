import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import Graph, InputError

node = st.integers(0, 5)


@given(st.lists(st.tuples(node, node, st.integers(-2, 2))), st.booleans(), st.booleans())
def test_edges_are_merged_as_a_plain_loop_merges_them(edges, directed, weighted):
    expected = np.zeros((6, 6))
    for source, target, weight in edges:
        expected[target, source] += (weight if weighted else 1) * (source != target)
    expected = expected if directed else expected + expected.T
    expected = expected if weighted else expected > 0
    sources, targets, weights = np.reshape(edges, (-1, 3)).T
    graph = Graph.from_edges(6, sources, targets, weights if weighted else None, directed=directed)
    assert (graph.adjacency.toarray() == expected).all()
    assert (graph.degree == np.count_nonzero(expected, axis=1)).all()
    assert graph.adjacency.has_canonical_format


def test_a_matrix_loses_its_loops():
    graph = Graph(np.array([[5, 2], [2, 0]]))
    assert graph.adjacency.toarray().tolist() == [[0, 2], [2, 0]]
    assert graph.edge_count == 1


def test_networkx_round_trip_keeps_direction_weights_and_attributes():
    original = nx.DiGraph([("a", "b", {"weight": 2.0}), ("b", "c", {"weight": -1.0})])
    nx.set_node_attributes(original, {"a": 1, "b": 2, "c": 3}, "size")
    graph = Graph.from_networkx(original, "weight")
    assert graph.adjacency[1, 0] == 2
    assert nx.utils.graphs_equal(graph.to_networkx(), original)


def test_a_subgraph_follows_the_order_of_its_nodes():
    whole, nodes = Graph.from_networkx(nx.karate_club_graph(), "weight"), np.array([33, 2, 8, 0])
    part = whole.subgraph(nodes)
    assert (part.adjacency.toarray() == whole.adjacency.toarray()[np.ix_(nodes, nodes)]).all()
    assert (part.attributes["club"] == whole.attributes["club"][nodes]).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Graph(np.zeros((2, 3))), "square"),
        (lambda: Graph(np.eye(3, k=1)), "directed=True"),
        (lambda: Graph(np.zeros((2, 2)), labels=["a"]), "1 values of labels"),
        (lambda: Graph.from_edges(3, [0], [3]), "from 0 to 2"),
        (lambda: Graph.from_edges(3, [-1], [2]), "from 0 to 2"),
        (lambda: Graph.from_edges(3, [0], [1], [np.nan]), "finite"),
    ],
)
def test_bad_graphs_name_the_cause(make, message):
    with pytest.raises(InputError, match=message):
        make()
