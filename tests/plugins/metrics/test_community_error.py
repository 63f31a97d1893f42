from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from netsim import Graph, InputError, NetsimWarning, Partition, Truth
from netsim_plugins.metrics.community_error import CommunityError


def measure(found, attributes, nodes=None, **parameters):
    n = len(next(iter(attributes.values())))
    nodes = np.arange(n) if nodes is None else np.array(nodes)
    graph = Graph(np.zeros((n, n)), attributes={k: np.array(x) for k, x in attributes.items()})
    return CommunityError(**parameters).measure(
        Truth(graph, None, nodes), Partition(found, nodes), None
    )


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=12))
def test_it_matches_sklearn_and_the_best_of_all_pairings(pairs):
    true, found = np.array(pairs).T
    least = min(np.mean(np.array(names)[found] != true) for names in permutations(range(4)))
    assert measure(found, {"block": true}) == pytest.approx(
        {"misplaced": least, "adjusted_rand": adjusted_rand_score(true, found)}
    )


def test_a_named_attribute_may_hold_text_and_only_probed_nodes_count():
    attributes = {"club": ["a", "b", "a", "b", "c"], "block": [0, 0, 1, 1, 1]}
    assert measure([5, 7, 5], attributes, [3, 0, 1], attribute="club")["misplaced"] == 0


def test_an_attribute_that_is_missing():
    with pytest.raises(InputError, match="did you mean 'club'"):
        measure([0, 1], {"club": [0, 1]}, attribute="clubs")
    with pytest.warns(NetsimWarning, match="true communities are unknown"):
        assert np.isnan(measure([0, 1], {"club": [0, 1]})["misplaced"])
