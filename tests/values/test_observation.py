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


@pytest.mark.parametrize("missing", [0, 0.1])
def test_recordings_are_a_value_and_act_as_if_empty_rows_lay_between(values, missing):
    values[np.random.default_rng(2).random(values.shape) < missing] = np.nan
    observation = netsim.ArraySignal(values, lengths=[5000, 3, 3997]).probe([0, 3])
    for found, rows in zip(observation.recordings(), np.split(values, [5000, 5003]), strict=True):
        np.testing.assert_array_equal(found, rows[:, [0, 3]])
    assert observation.series().shape == (9060, 2)
    joined = netsim.ArraySignal(observation.series()).probe([0, 1])
    np.testing.assert_allclose(observation.covariance(4), joined.covariance(4), atol=1e-12)


def test_a_transformed_observation_keeps_its_nodes_recordings_and_inputs(values):
    signal = netsim.ArraySignal(values, labels=list("abcd"), inputs=values, lengths=[10, 8990])
    observation = signal.probe([3, 1])
    doubled, thinned = map(observation.transformed, (lambda x: 2 * x, lambda x: x[::3]))
    assert thinned.labels.tolist() == ["d", "b"]
    np.testing.assert_array_equal(thinned.recordings()[1], values[10::3, [3, 1]])
    np.testing.assert_allclose(doubled.cross_covariance(), 2 * observation.cross_covariance())
    assert thinned.input_labels is None
    with pytest.raises(netsim.InputError, match="must be time × 2 nodes"):
        observation.transformed(np.transpose)


class ClosedForm(netsim.Signal):
    """Two series with memory 0.8 and unit variance, whose own moments know nothing of noise."""

    labels, input_labels, why_no_series = np.arange(2), np.arange(1), "it is in closed form"
    samples = np.inf

    def blocks(self, nodes):
        raise NotImplementedError

    def covariances(self, probe, lag):
        return [0.8**j * np.eye(2) for j in range(lag + 1)]

    def input_moments(self, probe):
        return netsim.InputMoments(np.ones(2), np.zeros((2, 1)), np.eye(1))


def test_noise_is_added_to_a_signals_own_moments():
    observation = ClosedForm().probe([0, 1], noise=2, rng=np.random.default_rng(0))
    np.testing.assert_allclose(observation.covariance(1), 0.8 * np.eye(2))
    np.testing.assert_allclose(observation.covariance(0), 5 * np.eye(2))
    np.testing.assert_allclose(observation.variances(), [5, 5])


def test_with_a_series_the_noise_in_the_covariances_is_that_in_the_series(values):
    class Own(netsim.Signal):
        labels, samples = np.arange(4), 9000

        def blocks(self, nodes):
            yield values[:, nodes]

        def covariances(self, probe, lag):
            return [np.cov(values[:, probe.nodes].T, bias=True)]

    observation = Own().probe([0, 1], noise=2, rng=np.random.default_rng(0))
    expected = np.cov(observation.series().T, bias=True)
    np.testing.assert_allclose(observation.covariance(), expected)


def test_without_a_series_the_noise_has_the_sampling_error_of_a_real_record():
    from scipy.signal import lfilter

    rng, signal, draws = np.random.default_rng(3), ClosedForm(), 600
    signal.samples = 2000
    path = netsim.ArraySignal(lfilter([0.6], [1, -0.8], rng.normal(size=(2000, 2)), axis=0))

    def spreads(of):
        seen = [of.probe([0, 1], noise=1, rng=rng) for _ in range(draws)]
        return np.std(
            [[(x.covariance(3) - x.covariance(1))[0, 1], *x.covariance(0)[0]] for x in seen], axis=0
        )

    # The ratio of two standard deviations has a standard error of 1 / √draws.
    np.testing.assert_allclose(spreads(signal), spreads(path), rtol=4 / np.sqrt(draws))
