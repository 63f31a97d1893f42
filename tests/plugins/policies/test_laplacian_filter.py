import math

import networkx as nx
import numpy as np
import pytest
from scipy.linalg import expm

import netsim
from netsim import Graph, InputError
from netsim.logbook import Logbook
from netsim_plugins.policies.filter import Filter

pytestmark = pytest.mark.filterwarnings("ignore:the filter is not low-pass")

FILTERS = {
    "resolvent": ({"alpha": 2.0}, lambda L: np.linalg.inv(np.eye(len(L)) + 2 * L)),
    "heat": ({"alpha": 0.7}, lambda L: expm(-0.7 * L)),
    "polynomial": (
        {"coefficients": (1, -0.1, 0.002)},
        lambda L: np.eye(len(L)) - 0.1 * L + 0.002 * L @ L,
    ),
}


def weighted(n):
    graph, rng = nx.connected_watts_strogatz_graph(n, 4, 0.2, seed=n), np.random.default_rng(n)
    nx.set_edge_attributes(graph, {edge: rng.uniform(0.5, 2) for edge in graph.edges}, "weight")
    return Graph.from_networkx(graph, "weight"), nx.laplacian_matrix(graph).toarray()


def combine(graph, **parameters):
    with Logbook() as logbook:
        operator = Filter(shift="laplacian", **parameters).combine(graph, None)
    return operator, logbook.recorded["low_pass_ratio"]


@pytest.mark.parametrize("n", [40, 310], ids=["formed", "applied"])
@pytest.mark.parametrize("response", FILTERS)
def test_it_is_the_matrix_function_of_networkx_laplacian(response, n):
    (graph, laplacian), (parameters, function) = weighted(n), FILTERS[response]
    operator, ratio = combine(graph, response=response, **parameters)
    expected = function(laplacian)
    assert operator @ np.eye(n, 5) == pytest.approx(expected[:, :5], abs=1e-9)
    second, first = np.sort(np.abs(np.linalg.eigvalsh(expected)))[-2:]
    assert (operator.spectral_radius, ratio) == pytest.approx((first, second / first), rel=1e-5)


def test_the_root_squares_to_the_pseudo_inverse_of_a_graph_in_two_parts():
    graph = nx.disjoint_union(nx.path_graph(5), nx.complete_graph(4))
    root = combine(Graph.from_networkx(graph), response="pseudo_inverse")[0] @ np.eye(9)
    assert root @ root == pytest.approx(np.linalg.pinv(nx.laplacian_matrix(graph).toarray()))


@pytest.mark.parametrize(
    ("samples", "sampler"), [(20_000, "path"), (20_000, "moments"), (math.inf, "path")]
)
def test_its_signal_has_the_covariance_of_the_pseudo_inverse(samples, sampler):
    graph, laplacian = weighted(10)
    process = netsim.component("signal", "graph_filter", samples=samples, sampler=sampler)
    operator, _ = combine(graph, response="pseudo_inverse")
    found = process.simulate(operator, graph, np.random.default_rng(0)).probe(np.arange(10))
    true = np.linalg.pinv(laplacian)
    errors = np.sqrt((np.outer(true.diagonal(), true.diagonal()) + true**2) / samples)
    assert (np.abs(found.covariance() - true) <= 4 * errors + 1e-12).all()


def test_what_has_no_smooth_filter_is_refused():
    with pytest.raises(InputError, match="is directed"):
        combine(Graph.from_edges(2, [0], [1], directed=True))
    with pytest.raises(InputError, match="has a negative weight"):
        combine(Graph.from_edges(2, [0], [1], [-1.0]))
    with pytest.raises(InputError, match="no edges"):
        combine(Graph(np.zeros((3, 3))), response="pseudo_inverse")
    with pytest.raises(InputError, match='needs shift = "laplacian"'):
        Filter(response="pseudo_inverse")
