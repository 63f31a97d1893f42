import numpy as np
import pytest
from scipy import stats

from netsim import Innovations
from netsim.dynamics.noise_kernel import box_muller, sfc64

LAWS = {
    "gaussian": stats.norm(),
    "uniform": stats.uniform(-np.sqrt(3), 2 * np.sqrt(3)),
    "laplace": stats.laplace(scale=np.sqrt(0.5)),
    "student_t": stats.t(7, scale=np.sqrt(5 / 7)),
}


def test_the_bits_are_those_of_numpys_sfc64():
    generators = [np.random.SFC64(seed) for seed in range(37)]
    streams = np.array([each.state["state"]["state"] for each in generators]).T.copy()
    words = np.vstack([sfc64(streams, 5), sfc64(streams, 95)])
    assert ([each.random_raw(100) for each in generators] == words.T).all()


def test_box_muller_matches_the_transform_in_double_precision():
    words = np.random.default_rng(0).integers(-(2**31), 2**31, (2, 100_000), np.int32)
    words[:, :3] = [[0, 1, -(2**31)], [0, -(2**31), 2**31 - 1]]  # The farthest tails.
    radial, angular = words.astype(np.int64)
    uniform = ((radial & 0x7FFFFFFF) * 256 + (angular & 255) + 0.5) / 2**39
    radius = np.where(radial < 0, -1, 1) * np.sqrt(-2 * np.log(uniform))
    angle = np.pi * ((angular >> 8) + 0.5) / 2**24
    error = box_muller(words.ravel()).reshape(2, -1) - radius * [np.cos(angle), np.sin(angle)]
    assert (np.abs(error) < 4e-7 * (np.abs(radius) + 1 / np.abs(radius))).all()


@pytest.mark.parametrize("name", LAWS)
def test_innovations_are_independent_with_their_law_and_unit_variance(name):
    source, law, count = Innovations(name, 7, np.random.default_rng(1)), LAWS[name], 2**20
    values = np.concatenate([source(count // 2), source(count // 2)]).astype(float)
    assert law.var() == pytest.approx(1)
    edges = np.array([0, 1e-4, 1e-3, *np.linspace(0.01, 0.99, 99), 1 - 1e-3, 1 - 1e-4, 1])
    counts, _ = np.histogram(values, law.ppf(edges))
    assert stats.chisquare(counts, np.diff(edges) * count).pvalue > 0.001
    for series in (values, np.abs(values)):
        power = np.abs(np.fft.rfft((series - series.mean()) / series.std())) ** 2
        correlations = np.fft.irfft(power)[1:] / count
        assert np.abs(correlations).max() < 6 / np.sqrt(count)  # The worst of half a million lags.
