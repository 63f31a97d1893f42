import numpy as np
import pytest
from sklearn import mixture

from netsim import NetsimWarning, NodeScores
from netsim_plugins.clusterers.gaussian_mixture import GaussianMixture


def split(values):
    return GaussianMixture().split(NodeScores(values, np.arange(len(values)))).selected


@pytest.mark.parametrize("count", [400, 12_000], ids=["one by one", "in runs"])
def test_it_selects_as_sklearn_does_but_for_the_far_tail(count):
    rng = np.random.default_rng(0)
    values = np.r_[rng.normal(0, 1, count), rng.normal(5, 2.5, count // 5)]
    fit = mixture.GaussianMixture(2, tol=1e-9, max_iter=5000, random_state=0).fit(values[:, None])
    theirs = (fit.predict(values[:, None]) == fit.means_.argmax()) & (values > 0)
    assert (split(values) == theirs).all()
    assert (split(1e-9 * values + 1) == split(values)).all()


def test_a_narrow_upper_gaussian_keeps_what_lies_above_it():
    rng = np.random.default_rng(1)
    selected = split(np.r_[rng.normal(0, 1, 500), rng.normal(6, 0.05, 200), 7.0, np.inf])
    assert selected.tolist() == [False] * 500 + [True] * 202


def test_exact_zeros_and_equal_scores():
    assert split([0, 0, 0, 0, 0.9, 1.0]).tolist() == [False] * 4 + [True] * 2
    with pytest.warns(NetsimWarning, match="all scores are equal"):
        assert not split([2.0, 2.0, 2.0]).any()
