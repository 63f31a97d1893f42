"""The tests of the edge estimators allow for band-passed series, and change for no others."""

import numpy as np
import pytest
from scipy.signal import butter, sosfiltfilt

import netsim
from netsim_plugins.estimators.edges.partial_correlation import partial_correlations
from netsim_plugins.estimators.series.filtering import Spectra
from tests.plugins.estimators.edge_series import autoregressive, observed, with_holes

ESTIMATORS = ["granger_test", "correlation", "partial_correlation", "graphical_lasso"]
pytestmark = pytest.mark.filterwarnings("ignore::netsim.NetsimWarning")


def band_passed(series, order=3):
    return sosfiltfilt(butter(order, (0.2, 0.45), "bandpass", output="sos"), series, axis=0)


def answer(series, name, **parameters):
    return netsim.learn(observed(series), {"type": name, **parameters})


@pytest.mark.parametrize("given", [0, 58])
def test_the_independent_share_gives_the_variance_of_chance_correlations(given):
    series = band_passed(np.random.default_rng(0).normal(size=(1000, 60)), 2)[100:-100]
    found = np.corrcoef(series.T)
    found = partial_correlations(np.linalg.inv(found)) if given else found
    share = Spectra.of(observed(series)).independent_share(given / 800)
    pairs = np.triu_indices(60, 1)
    # Three standard errors of a mean of 1,770 squares.
    assert np.mean(found[pairs] ** 2 * 800 * share[pairs]) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_independent_band_passed_series_seldom_get_an_edge(name):
    files = band_passed(np.random.default_rng(1).normal(size=(600, 16, 8))).swapaxes(0, 1)
    found, unguarded = (
        sum(answer(each, name, detect_filters=detect).decision.selected.any() for each in files)
        for detect in (True, False)
    )
    assert found <= 16 * 0.05 + 3 * np.sqrt(16 * 0.05 * 0.95) < unguarded


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_link_survives_the_filter(name):
    series = np.random.default_rng(2).normal(size=(3000, 5))
    series[1:, 1] += series[:-1, 0]
    found = answer(band_passed(series), name)
    assert found.scores.unflatten(found.decision.selected)[1, 0]
    assert "band-passed" in " ".join(found.notes)


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize(("pole", "weekends"), [(0, 0), (0.9, 0), (0, 5)])
def test_ordinary_series_keep_their_numbers(name, pole, weekends):
    rng = np.random.default_rng(3)
    series = with_holes(rng, autoregressive(rng, 300, 6, pole, 0.5), 0.02)
    series += weekends * (np.arange(300)[:, None] % 7 > 4)
    on, off = (answer(series, name, detect_filters=detect).scores for detect in (True, False))
    np.testing.assert_array_equal(on.strength, off.strength)
    np.testing.assert_array_equal(on.p_values, off.p_values)
