import weakref

import numpy as np
import pytest
from scipy import stats

from netsim import InputError, Needs
from netsim.logbook import Logbook
from netsim_plugins.signals.autoregression import spectral_density
from netsim_plugins.signals.autoregression.bands import graded_bands, mode_spectra


def drawn(made, nodes, lag, **settings):
    """Covariances that are known not to have come from the path."""
    with Logbook() as logbook:
        found = made.measure(nodes, lag, sampler="moments", **settings)
    assert logbook.recorded == {"moments_drawn": 1}
    return found


@pytest.mark.parametrize("rho", [0, 0.1, 0.5, 0.9, 0.999, 0.999999])
def test_graded_bands_integrate_every_mode(rho):
    frequencies, shares, _ = graded_bands(rho, 1e-6, 8)
    modes, lags = np.tanh(np.linspace(-1, 1, 101) * np.arctanh(rho)), np.arange(17)[:, None]
    spectra, waves = mode_spectra(modes, frequencies), shares * np.cos(lags * frequencies)
    variances = 1 / (1 - modes**2)
    assert np.abs(waves @ spectra / variances - modes**lags)[:9].max() < 3e-6
    # The variances of sample covariances are made of these sums.
    sums = modes**lags * (lags + (1 + modes**2) * variances) * variances**2
    assert np.abs((waves @ spectra**2 - sums) / sums[0]).max() < 0.03
    assert len(shares) < 70


@pytest.mark.parametrize(
    "case",
    [
        ("undirected", 10, 0.5),
        ("undirected", 30, 0.999),
        ("undirected", 300, 0.5),
        ("undirected", 600, 0.9),
        ("weighted", 30, 0.99),
        ("weighted", 300, 0.5),
        ("directed", 30, 0.9),
        ("chain", 40, 0),
        ("chain", 40, 0.5),
        ("amplifier", 12, 0.5),
    ],
)
@pytest.mark.parametrize(("common", "lags"), [(0, (1, 8, 50)), (3, (8, 50))])
def test_a_draw_is_unbiased_even_at_a_trillion_samples(system, case, common, lags):
    made, nodes, samples = system(*case), np.linspace(0, case[1] - 1, 6, dtype=int), 1e12
    true = made.covariances(nodes, 3000, common)
    power = 2 * np.square(true.diagonal(axis1=1, axis2=2)).sum(axis=0)
    errors = np.sqrt(2 * np.sqrt(np.outer(power, power)) / samples)  # A bound on each one.
    for lag in lags:
        found = drawn(made, nodes, lag, samples=samples, common_noise=common, max_lag=lag)
        assert np.abs((found - true[: lag + 1]) / errors).max() < 4


def bartlett(true, entries):
    """``T`` times the covariance of these ``(lag, row, column)`` of the sample covariances."""
    both = np.concatenate([true[:0:-1].mT, true])

    def term(a, b, c, d, shift):
        return np.roll(both[:, a, b], -shift) @ both[:, c, d]

    return np.array(
        [
            [term(a, c, b, d, i - j) + term(a, d, b, c, i + j) for j, c, d in entries]
            for i, a, b in entries
        ]
    )


@pytest.mark.parametrize("sampler", ["path", "moments"])
@pytest.mark.parametrize(
    ("case", "noise", "common"),
    [
        (("undirected", 6, 0.5), 0, 0),
        (("undirected", 6, 0.95), 0, 0),
        (("chain", 8, 0.3), 0, 0),
        (("chain", 4, 0.3), 1.5, 0),
        (("weighted", 6, 0.5), 0, 2),
    ],
)
def test_both_samplers_have_bartletts_mean_and_covariance(system, case, noise, common, sampler):
    made, nodes, samples, draws = system(*case), np.array([1, 2]), 10_000, 400
    entries = [
        (0, 0, 0),
        (0, 0, 1),
        (1, 0, 1),
        (1, 1, 0),
        (1, 1, 1),
        (3, 1, 0),
        (8, 0, 1),
        (8, 1, 0),
    ]
    true, at = made.covariances(nodes, 400, common), tuple(zip(*entries, strict=True))
    true[0] += noise**2 * np.eye(2)
    measure = drawn if sampler == "moments" else system.measure
    found = [
        measure(made, nodes, 8, samples=samples, seed=s, noise=noise, common_noise=common)[at]
        for s in range(draws)
    ]
    root = np.linalg.cholesky(bartlett(true, entries) / samples)
    white = np.linalg.solve(root, (found - true[at]).T)
    assert np.abs(white.mean(axis=1)).max() < 4 / np.sqrt(draws)
    errors = np.sqrt((1 + np.eye(len(entries))) / draws)
    assert np.abs((np.cov(white) - np.eye(len(entries))) / errors).max() < 4


@pytest.mark.parametrize(
    ("case", "samples"),
    [
        (("undirected", 16, 0.5), 5000),
        (("undirected", 16, 0.9), 4500),
        (("chain", 12, 0.9), 12_000),
    ],
)
def test_both_samplers_recover_edges_alike(system, case, samples):
    made, nodes, draws = system(*case), np.arange(10), 150
    weights = made.matrix[np.ix_(nodes, nodes)]
    joined, pairs = weights > 0, ~np.eye(10, dtype=bool)

    def gaps(measure, seeds):
        found = np.array([measure(made, nodes, 1, samples=samples, seed=s) for s in seeds])
        granger = found[:, 1] @ np.linalg.inv(found[:, 0])
        return granger[:, joined & pairs].min(axis=1) - granger[:, ~joined & pairs].max(axis=1)

    path, moments = gaps(system.measure, range(draws)), gaps(drawn, range(draws, 2 * draws))
    assert stats.ks_2samp(path, moments).pvalue > 0.001


def test_a_draw_does_not_depend_on_the_lag_that_is_read(system):
    made, nodes = system("directed", 10, 0.5), np.arange(4)
    assert (drawn(made, nodes, 1) == drawn(made, nodes, 8)[:2]).all()


@pytest.mark.parametrize(
    ("case", "samples"),
    [(("undirected", 60, 0.5), 1000), (("chain", 60, 0.5), 5000), (("amplifier", 36, 0.2), 10**5)],
)
def test_where_the_approximation_fails_the_path_is_simulated(system, case, samples):
    made, nodes = system(*case), np.arange(case[1])
    with Logbook() as logbook:
        found = made.measure(nodes, 1, samples=samples, sampler="moments")
    assert logbook.recorded == {"moments_drawn": 0}
    assert (found == made.measure(nodes, 1, samples=samples)).all()


def test_the_series_and_long_lags_are_refused_with_the_way_out(system):
    observation = system("undirected", 6, 0.5).observe([0, 1], sampler="moments")
    assert 'set sampler = "path"' in observation.lacks(Needs(series=True))
    with pytest.raises(InputError, match=r'up to lag 8; raise max_lag, or set sampler = "path"'):
        observation.covariance(9)


@pytest.mark.parametrize(
    "case", [("undirected", 40, 0.5), ("undirected", 40, 0.99), ("chain", 9, 0.5)]
)
def test_a_draw_is_the_same_to_the_bit_whatever_came_before_on_its_operator(system, case):
    used, first, second = system(*case), np.arange(5), np.arange(3, 9)
    for nodes, samples in [(first, 1e7), (first, 1e12), (first, 1e6), (second, 1e6), (first, 1e6)]:
        fresh = drawn(system(*case), nodes, 2, samples=samples, noise=1)
        assert (drawn(used, nodes, 2, samples=samples, noise=1) == fresh).all()
    operator = weakref.ref(used.operator)
    del used
    assert operator() is None


@pytest.mark.parametrize("case", [("undirected", 600, 0.5), ("undirected", 40, 0.99)])
@pytest.mark.parametrize("probed", [5, 40])
def test_a_system_too_large_to_keep_anything_of_gives_the_same_draw(
    system, case, probed, monkeypatch
):
    kept = drawn(system(*case), np.arange(probed), 2, samples=1e7)
    monkeypatch.setattr(spectral_density, "_SMALL", 0)
    monkeypatch.setattr(spectral_density, "column_groups", lambda *_: [slice(3), slice(3, None)])
    assert drawn(system(*case), np.arange(probed), 2, samples=1e7) == pytest.approx(kept, abs=1e-12)
