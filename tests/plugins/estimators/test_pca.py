import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from netsim import ArraySignal, InputError, NetsimWarning
from netsim_plugins.estimators.nodes.pca import Pca


def estimate(series, **parameters):
    return Pca(**parameters).estimate(ArraySignal(series).probe(np.arange(len(series.T))), None)


def factor_series(samples, nodes):
    rng = np.random.default_rng(0)
    common = np.outer(rng.normal(size=samples), rng.normal(0.5, 1, nodes))
    return (common + rng.normal(size=(samples, nodes))) * rng.uniform(1, 5, nodes) + 100


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("shape", [(200, 20), (400, 300), (40, 300)])
def test_equals_scikit_learn_and_a_constant_series_scores_zero(shape, standardize):
    series = factor_series(*shape)
    series[:, 1] = 0.1
    prepared = scale(series) if standardize else series
    expected = PCA(1, svd_solver="full").fit(prepared).components_[0]
    values = estimate(series, standardize=standardize).values
    assert values == pytest.approx(expected * np.sign(expected.sum()), abs=1e-9)


def test_ranks_by_magnitude_or_by_value():
    scores = estimate(factor_series(200, 20))
    assert scores.values.min() < 0
    assert (scores.strength == np.abs(scores.values)).all()
    assert (estimate(factor_series(200, 20), absolute=False).strength == scores.values).all()


@pytest.mark.parametrize("shape", [(400, 20), (100, 300)])
def test_gaps_give_nearly_the_vector_of_pandas_pairwise_covariance(shape):
    series = factor_series(*shape)
    series[np.random.default_rng(1).random(shape) < 0.1] = np.nan
    expected = np.linalg.eigh(pd.DataFrame(series).cov())[1][:, -1]
    assert abs(estimate(series).values @ expected) > 0.9999


def test_says_when_there_is_no_first_component():
    with pytest.warns(NetsimWarning, match="tied"), pytest.warns(match="within chance"):
        estimate(np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]))
    with pytest.raises(InputError, match="constant"):
        estimate(np.ones((5, 3)))
