import weakref

import numpy as np
import pytest

from netsim import Graph, Operator
from netsim_plugins.policies.filter import Filter
from netsim_plugins.reuse import reused
from netsim_plugins.signals.graph_filter import GraphFilter


def test_a_result_is_kept_for_equal_arguments_and_dies_with_its_owner():
    calls = []

    @reused
    def picked(operator, nodes):
        calls.append(nodes.tolist())
        return operator.block(nodes)

    first, second, nodes = Operator(np.diag([1, 2, 3])), Operator(np.eye(3)), np.array([0, 1])
    assert picked(first, nodes) is picked(first, nodes.copy())
    assert picked(second, nodes).trace() == 2
    nodes[1] = 2
    result = weakref.ref(picked(first, nodes))
    assert result().trace() == 4
    assert calls == [[0, 1], [0, 1], [0, 2]]
    del first
    assert result() is None


@pytest.mark.parametrize("sources", [None, 3])
def test_graph_filter_gives_the_same_bits_on_an_operator_that_has_been_used(sources):
    graph = Graph.from_edges(9, np.arange(8), np.arange(1, 9))

    def covariance(operator, seed, samples, nodes):
        process = GraphFilter(samples=samples, sources=sources, sampler="moments")
        signal = process.simulate(operator, graph, np.random.default_rng(seed))
        return signal.probe(nodes).covariance()

    used = Filter().combine(graph, None)
    for trial in [(1, 50, [0, 1]), (1, 500, [0, 1]), (2, 500, [0, 1]), (2, 500, [4, 1])]:
        assert (covariance(used, *trial) == covariance(Filter().combine(graph, None), *trial)).all()
