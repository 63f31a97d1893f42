import numpy as np
import pytest

import netsim


class Counted(netsim.ArraySignal):
    readings = 0

    def blocks(self, nodes):
        self.readings += 1
        return super().blocks(nodes)


@pytest.fixture
def values():
    return np.random.default_rng(0).normal(size=(9000, 4))


def test_probing_is_lazy_and_one_reading_serves_series_and_covariances(values):
    signal = Counted(values, labels=list("abcd"))
    observation = signal.probe([3, 1])
    assert (observation.labels.tolist(), signal.readings) == (["d", "b"], 0)
    np.testing.assert_array_equal(observation.series(), values[:, [3, 1]])
    np.testing.assert_allclose(observation.covariance(), np.cov(values[:, [3, 1]].T, bias=True))
    assert signal.readings == 1


def test_no_statistic_depends_on_what_else_was_asked_for(values):
    plain, busy = (
        netsim.ArraySignal(values).probe([0, 2], noise=0.5, rng=np.random.default_rng(1))
        for _ in range(2)
    )
    busy.series(), busy.covariance(3)
    np.testing.assert_array_equal(plain.covariance(1), busy.covariance(1))


def test_measurement_noise_adds_its_variance(values):
    noisy = netsim.ArraySignal(values).probe([0, 1], noise=2, rng=np.random.default_rng(1))
    assert (noisy.series() - values[:, :2]).var() == pytest.approx(
        4, abs=4 * 4 * np.sqrt(2 / 18000)
    )


def test_input_moments_equal_numpys(values):
    observation = netsim.ArraySignal(values[:, :2], inputs=values[:, 2:]).probe([0, 1])
    joint = np.cov(values.T, bias=True)
    np.testing.assert_allclose(observation.cross_covariance(), joint[:2, 2:])
    np.testing.assert_allclose(observation.input_covariance(), joint[2:, 2:])
    np.testing.assert_allclose(observation.variances(), joint.diagonal()[:2])


def test_one_learner_cannot_change_what_another_reads(values):
    with pytest.raises(ValueError, match="read-only"):
        netsim.ArraySignal(values).probe([0, 1]).covariance()[0, 0] = 0


@pytest.mark.parametrize("nodes", [[0], [0, 0], [0, 4], [-1, 0]])
def test_bad_positions_are_refused(values, nodes):
    with pytest.raises(netsim.InputError, match="probed"):
        netsim.ArraySignal(values).probe(nodes)


def test_scores_are_flat_and_keep_their_direction():
    matrix = np.arange(9.0).reshape(3, 3)
    scores = netsim.EdgeScores(matrix, labels=list("abc"))
    assert scores.strength.tolist() == [1, 2, 3, 5, 6, 7] == matrix[scores.pairs()].tolist()
    assert scores.to_xarray().sel(target="a", source="c") == 2
    symmetric = netsim.EdgeScores(matrix + matrix.T, labels=list("abc"), symmetric=True)
    assert symmetric.values.tolist() == [4, 8, 12]
    assert symmetric.to_xarray().sel(target="c", source="a") == 8
