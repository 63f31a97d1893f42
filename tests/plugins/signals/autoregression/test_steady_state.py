import tracemalloc

import numpy as np
import pytest
from scipy.sparse.linalg import aslinearoperator

from netsim import Operator
from netsim_plugins.graphs.erdos_renyi import ErdosRenyi
from netsim_plugins.policies.laplacian import Laplacian
from netsim_plugins.signals.var import Var


@pytest.mark.parametrize(
    "case",
    [
        ("undirected", 8, 0.5),
        ("undirected", 30, 0.5),
        ("undirected", 30, 0.99999),
        ("undirected", 300, 0.3),
        ("directed", 8, 0.5),
        ("directed", 30, 0.99999),
        ("directed", 300, 0.3),
        ("chain", 40, 0),
        ("chain", 300, 0.2),
        ("amplifier", 12, 0.5),
    ],
)
def test_true_covariances_match_scipys_lyapunov_solver(system, case):
    made = system(*case)
    nodes = np.random.default_rng(0).permutation(case[1])[:5]
    found, expected = made.measure(nodes, 3, samples=np.inf), made.covariances(nodes, 3)
    assert np.abs(found - expected).max() < 1e-13 / (1 - case[2]) * expected.max()
    assert (found[0] == found[0].T).all()
    assert (made.measure(nodes, 1, samples=np.inf) == found[:2]).all()


@pytest.mark.parametrize(
    "case",
    [
        ("undirected", 30, 0.9),
        ("directed", 30, 0.9),
        ("weighted", 30, 0.999),
        ("weighted", 300, 0.5),
        ("chain", 300, 0.2),
        ("amplifier", 12, 0.5),
    ],
)
def test_common_noise_matches_it_too(system, case):
    made, nodes = system(*case), np.arange(case[1])[::-2]
    found = made.measure(nodes, 3, samples=np.inf, common_noise=2.5)
    expected = made.covariances(nodes, 3, common_noise=2.5)
    assert np.abs(found - expected).max() < 1e-12 / (1 - case[2]) * expected.max()


def test_every_node_of_a_directed_graph_can_be_probed(system):
    made, nodes = system("directed", 200, 0.7), np.arange(200)
    found = made.measure(nodes, 1, samples=np.inf)
    np.testing.assert_allclose(found, made.covariances(nodes, 1), rtol=0, atol=1e-13)


def test_an_operator_need_not_be_formed(system):
    made = system("directed", 10, 0.7)
    made.operator, nodes = Operator(aslinearoperator(made.matrix)), np.arange(10)
    assert made.measure(nodes, 1, samples=np.inf) == pytest.approx(made.covariances(nodes, 1))


def test_measurement_noise_adds_to_the_variances_alone(system):
    made, nodes = system("directed", 10, 0.7), np.arange(4)
    expected = made.covariances(nodes, 1)
    expected[0] += 9 * np.eye(4)
    assert made.measure(nodes, 1, samples=np.inf, noise=3) == pytest.approx(expected)


@pytest.mark.parametrize("directed", [False, True])
def test_a_large_graph_needs_no_square_array(directed):
    n, rng = 10_000, np.random.default_rng(0)
    graph = ErdosRenyi(n=n, p=4 / n, directed=directed).generate(rng)
    operator = Laplacian().combine(graph, rng)
    # With all its neighbours probed, a node's row of A R_0 = R_1 can be checked.
    nodes = np.concatenate([[0], np.setdiff1d([*operator.sparse[[0]].indices, *range(50)], [0])])
    tracemalloc.start()
    observation = Var(samples=np.inf).simulate(operator, graph, rng).probe(nodes)
    later, now = observation.covariance(1), observation.covariance(0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n * n / 5
    row = operator.block(nodes)[0]
    assert row @ now == pytest.approx(later[0], abs=1e-14)
    assert now[0, 0] == pytest.approx(row @ now @ row + 1, abs=1e-14)
