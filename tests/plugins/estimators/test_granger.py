import numpy as np
import pytest
from statsmodels.tsa.api import VAR

from netsim import ArraySignal, InputError
from netsim_plugins.estimators.edges.granger import Granger
from tests.plugins.estimators.edge_series import driven


def estimate(series, **parameters):
    observation = ArraySignal(series, labels=list("abcd")).probe(np.arange(4))
    return Granger(**parameters).estimate(observation, None)


@pytest.fixture
def series():
    rng = np.random.default_rng(0)
    return driven([rng.uniform(-0.3, 0.3, (4, 4))], rng.normal(size=(5000, 4))) + 7


def test_equals_statsmodels_up_to_end_effects(series):
    scores, fitted = estimate(series), VAR(series).fit(1).coefs[0]
    assert scores.values == pytest.approx(scores.flatten(fitted), abs=5 / len(series))


def test_symmetric_averages_and_absolute_ranks_by_magnitude(series):
    plain = estimate(series).to_xarray().values
    scores = estimate(series, symmetric=True, absolute=True)
    assert scores.values == pytest.approx(((plain + plain.T) / 2)[np.triu_indices(4, 1)])
    assert (scores.values < 0).any()
    assert (scores.strength == np.abs(scores.values)).all()


def test_names_a_constant_series(series):
    series[:, 2] = 3
    with pytest.raises(InputError, match=r"constant.*'c'"):
        estimate(series)


def test_names_collinear_series(series):
    series[:, 3] = series[:, 0] - 1000 * series[:, 2]
    with pytest.raises(InputError, match="'d' is a linear combination of 'a', 'c'"):
        estimate(series)
