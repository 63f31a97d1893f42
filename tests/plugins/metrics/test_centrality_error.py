import networkx as nx
import numpy as np
import pytest
from scipy.stats import spearmanr

from netsim import Graph, InputError, NetsimWarning, NodeScores, Truth
from netsim_plugins.clusterers.top import Top
from netsim_plugins.metrics.centrality_error import CentralityError

KARATE = nx.karate_club_graph()
TRUE = np.array(list(nx.eigenvector_centrality_numpy(KARATE).values()))


def measure(graph, values, top, nodes=None, **parameters):
    nodes = np.arange(len(graph)) if nodes is None else nodes
    truth, scores = Truth(Graph.from_networkx(graph), None, nodes), NodeScores(values, nodes)
    return CentralityError(**parameters).measure(truth, scores, Top(count=top).split(scores))


@pytest.mark.parametrize("nodes", [np.arange(34), np.arange(33, 0, -2)])
def test_equals_the_definitions_on_the_probed_nodes(nodes):
    true = TRUE[nodes] / np.linalg.norm(TRUE[nodes])
    values = 7 * (true + np.random.default_rng(0).normal(0, 0.15, len(nodes))).round(2)
    missed = set(np.argsort(-true)[:5]) - set(np.argsort(-values, kind="stable")[:5])
    assert missed
    assert measure(KARATE, values, 5, nodes) == pytest.approx(
        {
            "error_rate": len(missed) / 5,
            "vector_error": np.linalg.norm(true - values / np.linalg.norm(values)),
            "rank_correlation": spearmanr(true.round(9), values).statistic,
        }
    )
    truth = Truth(Graph.from_networkx(KARATE), None, nodes)
    assert CentralityError().target(truth, NodeScores(values, nodes)) == pytest.approx(true)


def test_vector_error_takes_the_better_sign():
    assert measure(KARATE, -TRUE, 5)["vector_error"] == pytest.approx(0, abs=1e-9)


def test_any_tied_node_will_do_but_none_stands_in_for_the_hub():
    assert measure(nx.star_graph(4), [9, 0, 1, 2, 3], 3)["error_rate"] == 0
    assert measure(nx.star_graph(4), [0, 1, 2, 3, 4], 3)["error_rate"] == pytest.approx(1 / 3)


def test_count_fixes_the_number_to_find():
    assert measure(KARATE, TRUE, 2, count=5)["error_rate"] == pytest.approx(0.6)


def test_reports_a_tied_eigenvalue():
    with pytest.warns(NetsimWarning, match="top eigenvalue is tied"):
        measure(nx.disjoint_union(nx.star_graph(2), nx.star_graph(2)), np.arange(6), 2)


def test_says_why_a_figure_is_undefined():
    with pytest.warns(NetsimWarning, match="error_rate is undefined"):
        assert np.isnan(measure(nx.star_graph(4), np.arange(5), 10)["error_rate"])
    with pytest.warns(NetsimWarning, match="rank_correlation is undefined"):
        assert np.isnan(measure(nx.cycle_graph(5), np.arange(5), 2)["rank_correlation"])


def test_refuses_probed_nodes_that_all_lie_outside_the_leading_component():
    graph = nx.disjoint_union(nx.complete_graph(4), nx.path_graph(3))
    with pytest.raises(InputError, match="leading component"):
        measure(graph, [1, 2, 3], 1, np.arange(4, 7))
