import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from netsim import EdgeScores, NodeScores
from netsim_plugins.clusterers.top import Top


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=12), st.integers(1, 14))
def test_equals_a_stable_sort(values, count):
    selected = Top(count=count).split(NodeScores(values, range(len(values)))).selected
    expected = sorted(range(len(values)), key=lambda node: -values[node])[:count]
    assert np.flatnonzero(selected).tolist() == sorted(expected)


def test_selects_pairs_by_strength():
    values = np.array([[9, -5, 1], [2, 9, 3], [0, 4, 9]])
    scores = EdgeScores(values, range(3), strength=np.abs(values))
    assert scores.values[Top(count=2).split(scores).selected].tolist() == [-5, 4]


def test_never_selects_nan():
    scores = NodeScores([np.nan, 1, 2], range(3))
    assert Top(count=1).split(scores).selected.tolist() == [False, False, True]
    assert Top(count=3).split(scores).selected.tolist() == [False, True, True]
