import warnings

import networkx as nx
import numpy as np
import pytest
from scipy.linalg import expm

from netsim import Graph, InputError, NetsimWarning
from netsim.logbook import Logbook
from netsim_plugins.graphs.core_periphery import CorePeriphery
from netsim_plugins.policies import filter as module
from netsim_plugins.policies.filter import Filter

pytestmark = pytest.mark.filterwarnings("ignore:the filter is not low-pass")

FILTERS = {
    "stable": (Filter(alpha=0.02), lambda a, one: np.linalg.inv(one - 0.02 * a)),
    "past the pole": (Filter(alpha=0.17), lambda a, one: np.linalg.inv(one - 0.17 * a)),
    "heat": (Filter(response="heat", alpha=0.4), lambda a, one: expm(0.4 * a)),
    "polynomial": (
        Filter(response="polynomial", coefficients=(1, -0.5, 0.2)),
        lambda a, one: one - 0.5 * a + 0.2 * a @ a,
    ),
}


def drawn(n, kind):
    rng = np.random.default_rng(n)
    adjacency = nx.to_numpy_array(nx.barabasi_albert_graph(n, 3, seed=n))
    if kind == "signed":
        adjacency = np.triu(adjacency * rng.normal(size=(n, n)))
        adjacency += adjacency.T
    if kind == "directed":
        adjacency *= rng.random((n, n)) < 0.7
    return Graph(adjacency, directed=kind == "directed")


def combine(policy, graph):
    with Logbook() as logbook:
        return policy.combine(graph, None), logbook.recorded["low_pass_ratio"]


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize(
    ("n", "kind"),
    [(50, "plain"), (50, "signed"), (50, "directed"), (320, "plain"), (320, "signed")],
)
def test_equals_the_dense_definition(name, n, kind):
    (policy, dense), graph = FILTERS[name], drawn(n, kind)
    adjacency = graph.adjacency.toarray()
    expected = dense(adjacency, np.eye(n))
    operator, ratio = combine(policy, graph)
    found = operator @ np.eye(n, 40)
    assert np.abs(found - expected[:, :40]).max() < 1e-8 * np.abs(expected).max()
    assert operator @ np.eye(n)[0] == pytest.approx(found[:, 0], abs=1e-8 * np.abs(expected).max())
    values = np.sort(np.linalg.eigvals(adjacency))
    gains = np.abs(np.diag(dense(np.diag(values), np.eye(n))))
    assert ratio == pytest.approx(gains[:-1].max() / gains[-1], rel=1e-3)
    assert operator.spectral_radius == pytest.approx(gains.max(), rel=1e-3)


@pytest.mark.parametrize("name", FILTERS)
def test_a_large_directed_graph_is_filtered_both_ways_with_no_ratio(name, monkeypatch):
    monkeypatch.setattr(module, "_DENSE_DIRECTED", 10)
    (policy, dense), graph = FILTERS[name], drawn(60, "directed")
    with pytest.warns(NetsimWarning, match="low_pass_ratio is unknown"):
        operator, ratio = combine(policy, graph)
    expected = dense(graph.adjacency.toarray(), np.eye(60))
    assert np.isnan(ratio)
    assert operator @ np.eye(60, 3) == pytest.approx(expected[:, :3], abs=1e-7)
    assert operator.matrix.T @ np.eye(60, 3) == pytest.approx(expected[:3].T, abs=1e-7)


def test_solves_on_a_random_graph_too_large_to_factor():
    rng = np.random.default_rng(0)
    graph = CorePeriphery(n=50_000, core=20, p=1e-4).generate(rng)
    right = rng.normal(size=(graph.n, 2))
    solved = Filter(alpha=0.1).combine(graph, rng) @ right
    assert np.abs(solved - 0.1 * (graph.adjacency @ solved) - right).max() < 1e-8


def test_solves_where_conjugate_gradients_break_down():
    graph = Graph.from_networkx(nx.disjoint_union(nx.star_graph(100), nx.path_graph(300)))
    graph = Graph(graph.adjacency + Graph.from_edges(401, [1], [101]).adjacency)
    hub = np.eye(401)[0]  # 1 − α² · degree is 0.
    solved = Filter(alpha=0.1).combine(graph, None) @ hub
    assert solved - 0.1 * (graph.adjacency @ solved) == pytest.approx(hub, abs=1e-8)


@pytest.mark.parametrize("n", [11, 400])
def test_names_a_pole(n):
    graph = Graph.from_networkx(nx.random_regular_graph(10, n, seed=0))
    with pytest.raises(InputError, match="at its pole"):
        Filter(alpha=0.1).combine(graph, None)


def test_refuses_a_pole_deep_in_the_spectrum_of_a_large_graph():
    with pytest.raises(InputError, match="past the resolvent's pole"):
        Filter(alpha=5.1).combine(drawn(400, "plain"), None)


@pytest.mark.parametrize(
    "policy",
    [Filter(response="heat", alpha=100), Filter(response="polynomial", coefficients=(1,) * 400)],
)
def test_refuses_a_gain_that_would_overflow(policy):
    with pytest.raises(InputError, match="past 1e"):
        policy.combine(drawn(50, "plain"), None)


@pytest.mark.parametrize("n", [4, 400])
@pytest.mark.parametrize("response", ["resolvent", "heat"])
def test_with_no_edges_it_is_the_identity_and_not_low_pass(n, response):
    with warnings.catch_warnings(action="always"), pytest.warns(NetsimWarning, match="low-pass"):
        operator, ratio = combine(Filter(response=response), Graph(np.zeros((n, n))))
    assert ratio == 1
    assert operator @ np.eye(n, 2) == pytest.approx(np.eye(n, 2))


@pytest.mark.parametrize(
    "parameters",
    [
        {"response": "polynomial"},
        {"coefficients": (1.0,)},
        {"response": "polynomial", "coefficients": (0.0,)},
    ],
)
def test_coefficients_belong_to_a_polynomial(parameters):
    with pytest.raises(InputError, match="coefficients"):
        Filter(**parameters)


@pytest.mark.parametrize("n", [50, 320])
def test_filters_that_share_a_graph_are_the_same_to_the_bit_as_on_their_own(n):
    shared = drawn(n, "signed")
    for policy, _ in [*FILTERS.values()] * 2:
        (warm, ratio), (cold, alone) = combine(policy, shared), combine(policy, drawn(n, "signed"))
        assert ratio == alone
        assert (warm @ np.eye(n, 2) == cold @ np.eye(n, 2)).all()
