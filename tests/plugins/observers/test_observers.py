import numpy as np
import pytest

import netsim
from netsim_plugins.observers.named_nodes import NamedNodes
from netsim_plugins.observers.random_subset import RandomSubset


def probed(observer, labels, seed=0):
    graph = netsim.Graph.from_edges(len(labels), [], [], labels=labels)
    signal = netsim.ArraySignal(np.zeros((2, graph.n)), labels=labels)
    return observer.observe(signal, graph, np.random.default_rng(seed)).labels.tolist()


@pytest.mark.parametrize(("fraction", "n", "count"), [(0.29, 100, 29), (0.15, 50, 7), (1, 3, 3)])
def test_a_fraction_is_rounded_down_but_not_by_rounding_error(fraction, n, count):
    assert len(set(probed(RandomSubset(fraction=fraction), np.arange(n)))) == count


def test_every_node_is_as_likely_to_be_probed():
    draws = [probed(RandomSubset(count=3), np.arange(10), seed) for seed in range(1000)]
    shares = np.bincount(np.ravel(draws)) / 1000
    np.testing.assert_allclose(shares, 0.3, atol=4 * np.sqrt(0.3 * 0.7 / 1000))


def test_nodes_are_named_by_label():
    labels = np.array(["007", "7", "b"], object)
    assert probed(NamedNodes(nodes=("b", 7)), labels) == ["b", "7"]
    with pytest.raises(netsim.InputError, match="no node labelled c"):
        probed(NamedNodes(nodes=("b", "c")), labels)
