import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from netsim import InputError, NetsimWarning, NodeScores
from netsim_plugins.clusterers import kmeans
from netsim_plugins.clusterers.kmeans import KMeans, ModifiedKMeans

lists = st.lists(st.integers(-30, 30), min_size=2, max_size=25).map(lambda x: np.array(x, float))


def split(clusterer, values):
    return clusterer.split(NodeScores(values, np.arange(len(values)))).selected


def every_cut(values):
    return [(values[values <= cut], values[values > cut]) for cut in np.unique(values)[:-1]]


def squared_error(lower, upper):
    return len(lower) * lower.var() + len(upper) * upper.var()


@given(lists)
def test_modified_kmeans_matches_brute_force(values):
    assume(np.ptp(values) > 0)
    distances = [
        upper.mean() - lower.mean()
        for lower, upper in every_cut(values)
        if lower.max() <= (lower.mean() + upper.mean()) / 2 <= upper.min()
    ]
    chosen = split(ModifiedKMeans(), values)
    assert values[chosen].mean() - values[~chosen].mean() == pytest.approx(max(distances))


@given(lists)
def test_kmeans_matches_brute_force(values):
    assume(np.ptp(values) > 0)
    chosen = split(KMeans(), values)
    least = min(squared_error(*cut) for cut in every_cut(values))
    assert squared_error(values[~chosen], values[chosen]) == pytest.approx(least, abs=1e-9)


def test_only_the_modified_rule_finds_rare_edges():
    values = np.r_[np.linspace(-1, 1, 2000), 4, 4.1]
    assert split(ModifiedKMeans(), values).sum() == 2
    assert split(KMeans(), values).sum() > 900


@pytest.mark.parametrize("clusterer", [KMeans(), ModifiedKMeans()])
@pytest.mark.parametrize("n", [7, 8, 9, 200])
def test_neither_chunks_nor_an_offset_move_the_cut(clusterer, n, monkeypatch):
    values = np.random.default_rng(n).exponential(size=n)
    whole = split(clusterer, values)
    monkeypatch.setattr(kmeans, "_CUTS_AT_ONCE", 4)
    assert (split(clusterer, values + 1e9) == whole).all()


def test_one_score_is_refused():
    with pytest.raises(InputError, match="use threshold"):
        split(KMeans(), np.ones(1))


def test_equal_scores_select_nothing():
    with pytest.warns(NetsimWarning, match="all scores are equal"):
        assert not split(ModifiedKMeans(), np.ones(4)).any()


@pytest.mark.parametrize("clusterer", [KMeans(), ModifiedKMeans()])
def test_nan_is_in_neither_cluster(clusterer):
    scores = NodeScores([0, np.nan, 5, 0.1, 6], np.arange(5))
    assert clusterer.split(scores).selected.tolist() == [False, False, True, False, True]
