import numpy as np
import pytest
from scipy import signal as filters
from scipy import stats

import netsim
from netsim_plugins.observers.instrument import Instrument
from netsim_plugins.observers.named_nodes import NamedNodes
from netsim_plugins.signals.var import Var

GRAPH = netsim.Graph.from_edges(3, [0, 1], [1, 2])
ROWS = 20_000
VALUES = 5 + np.random.default_rng(0).normal(size=(ROWS, 3)) * [1, 10, 0.1]
UNITS = VALUES.std(axis=0)


def observe(signal, **settings):
    return Instrument(**settings).observe(signal, GRAPH, np.random.default_rng(1))


def seen(values=VALUES, **settings):
    return observe(netsim.ArraySignal(values), **settings).series()


def added(**settings):
    """In standard deviations of each series."""
    return (seen(**settings) - VALUES) / UNITS


def test_it_samples_and_averages_each_recording_at_the_probes_nodes():
    signal = netsim.ArraySignal(VALUES[:23], lengths=(14, 9))
    observation = observe(signal, probe=NamedNodes(nodes=(2, 0)), every=4, average=True)
    first, second = observation.recordings()
    assert observation.labels.tolist() == [2, 0]
    assert first == pytest.approx(VALUES[:12, [2, 0]].reshape(3, 4, 2).mean(axis=1))
    assert second == pytest.approx(VALUES[14:22, [2, 0]].reshape(2, 4, 2).mean(axis=1))
    assert np.array_equal(seen(every=4), VALUES[3::4])
    assert seen(every=4, average=2) == pytest.approx((VALUES[2::4] + VALUES[3::4]) / 2)


def test_calcium_is_an_exponential_filter():
    keep, mean = np.exp(-1 / 3), VALUES.mean(axis=0)
    expected = mean + filters.lfilter([1 - keep], [1, -keep], VALUES - mean, axis=0)
    assert seen(smooth=3) == pytest.approx(expected, abs=1e-5)


def test_fmri_is_two_gamma_densities_whose_peak_may_differ_by_node():
    impulse = np.zeros((1000, 3))
    impulse[0], impulse[-1] = 1, -1
    seconds = np.arange(999) / 4
    expected = stats.gamma.pdf(seconds, 6) - stats.gamma.pdf(seconds, 16) / 6
    response = seen(impulse, smooth=20, response="fmri")[:-1, 0]
    assert response == pytest.approx(expected / expected.sum(), abs=1e-9)
    peaks = seen(impulse, smooth=20, response="fmri", heterogeneity=1).argmax(axis=0)
    assert len(set(peaks)) == 3
    assert ((peaks >= 10) & (peaks <= 40)).all()


@pytest.mark.parametrize("band", [(0.05, 0.2), (0, 0.1), (0.1, 0.5)])
def test_the_band_is_scipys_butterworth_filters_run_both_ways(band):
    expected = VALUES
    for edge, kind in zip(band, ("highpass", "lowpass"), strict=True):
        if 0 < edge < 0.5:
            sections = filters.butter(4, edge, kind, fs=1, output="sos")
            expected = filters.sosfiltfilt(sections, expected, axis=0)
    assert np.abs(seen(band=band) - expected)[300:-300].max() < 1e-8


def test_noise_is_in_the_signals_units_or_relative():
    error = 4 / np.sqrt(2 * ROWS)
    assert (added(noise=2) * UNITS).std(axis=0) == pytest.approx(2, rel=error)
    both = added(noise=0.1, relative_noise=0.5).std(axis=0)
    assert both == pytest.approx(np.hypot(0.1 / UNITS, 0.5), rel=error)


def test_noise_alone_needs_no_series_and_adds_to_the_probes():
    operator = netsim.Operator(0.3 * GRAPH.adjacency)
    signal = Var(samples=np.inf).simulate(operator, GRAPH, np.random.default_rng(0))
    observation = observe(signal, probe=NamedNodes(nodes=(0, 1), noise=3), noise=4)
    assert observation.covariance() == pytest.approx(
        signal.probe([0, 1]).covariance() + 25 * np.eye(2)
    )
    with pytest.raises(netsim.InputError, match=r"works on the series itself.*finite number"):
        observe(signal, every=2)


def test_a_season_has_its_period_and_size_and_is_shared_unless_told_otherwise():
    season = added(season=2, period=20)
    assert season == pytest.approx(season[:, [0, 0, 0]])
    amplitudes = np.abs(np.fft.rfft(season[:, 0])) * 2 / ROWS
    assert amplitudes == pytest.approx(2.0 * (np.arange(len(amplitudes)) == ROWS / 20), abs=1e-9)
    assert np.ptp(added(season=2, shared=())[0]) > 0.1
    week = added(season=1, period=7, season_shape="weekend")[:7, 0]
    assert sorted(week) == pytest.approx([-1, -1, 1, 1, 1, 1, 1])


@pytest.mark.parametrize(("shape", "degree"), [("straight", 1), ("curved", 3)])
def test_a_trend_is_a_polynomial_of_its_range(shape, degree):
    trend, time = added(trend=3, trend_shape=shape), np.linspace(-1, 1, ROWS)
    assert np.ptp(trend, axis=0) == pytest.approx(3)
    squares = [np.polyfit(time, trend, each, full=True)[1] for each in (degree - 1, degree)]
    assert squares[0].min() > 1e-3
    assert squares[1].max() < 1e-12


@pytest.mark.parametrize(("shared", "times"), [((), 3), (("shift",), 1)])
def test_a_level_shift_is_one_step(shared, times):
    steps = np.abs(np.diff(added(shift=4, shared=shared), axis=0))
    assert [*steps.max(axis=0), *steps.sum(axis=0)] == pytest.approx([4] * 6)
    assert len(set(steps.argmax(axis=0))) == times


def test_outliers_have_their_share_and_size():
    sizes = np.abs(added(outliers=0.02, outlier_size=8))
    hit = sizes[sizes > 0]
    assert stats.binomtest(len(hit), sizes.size, 0.02).pvalue > 0.001
    assert stats.kstest(hit, stats.uniform(4, 8).cdf).pvalue > 0.001


@pytest.mark.parametrize("gap", [1, 10])
def test_gaps_have_their_share_and_length(gap):
    gaps = np.isnan(seen(missing=0.2, gap=gap))
    assert gaps.mean() == pytest.approx(0.2, abs=4 * np.sqrt(0.16 * gap / gaps.size))
    [edges] = np.nonzero(np.diff(np.r_[0, gaps[:, 0], 0]))
    assert (edges[1::2] - edges[::2])[1:-1].min() == gap
    rows = np.isnan(seen(missing=0.2, gap=gap, shared=("missing",)))
    assert set(rows.sum(axis=1)) == {0, 3}


def test_one_fault_leaves_the_draws_of_another_as_they_were():
    assert added(trend=1, outliers=0.01) == pytest.approx(added(trend=1) + added(outliers=0.01))


def test_an_instrument_wraps_another_and_its_gaps_do_not_spread():
    inner = Instrument(missing=0.1)
    gaps = np.isnan(seen(probe=inner, smooth=2, average=3, band=(0.01, 0.3), trend=1))
    assert np.array_equal(gaps, np.isnan(seen(missing=0.1)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"band": (0.3, 0.1)}, "band must be a lower and a higher"),
        ({"band": (1, 40)}, "divide hertz by the sampling rate"),
        ({"smooth": 5001, "probe": Instrument(every=4)}, "wider than a recording of 5,000"),
        ({"every": ROWS}, "keeps under two of a recording's 20,000 samples"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(netsim.InputError, match=message):
        seen(**settings)
