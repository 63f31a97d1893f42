import numpy as np
import pytest

from netsim import Graph, InputError, Operator
from netsim_plugins.signals.var import Var


def simulate(matrix, **settings):
    graph = Graph.from_edges(len(matrix), [], [])
    return Var(**settings).simulate(Operator(matrix), graph, np.random.default_rng(0))


@pytest.mark.parametrize(
    "matrix", [np.diag([0.5, -1.2]), np.full((7, 7), 1 / 7), np.roll(np.eye(5), 1, axis=0)]
)
def test_an_unstable_operator_is_refused_at_once(matrix):
    with pytest.raises(InputError, match="unstable"):
        simulate(matrix)


def test_a_stable_operator_that_amplifies_past_rounding_is_refused_at_once():
    with pytest.raises(InputError, match="amplifies"):
        simulate(10 * np.eye(400, k=-1))


def test_moments_need_gaussian_innovations():
    with pytest.raises(InputError, match="needs Gaussian innovations, got laplace"):
        Var(sampler="moments", distribution="laplace")


@pytest.mark.parametrize("settings", [{}, {"sampler": "moments"}, {"samples": np.inf}])
@pytest.mark.parametrize("weight", [0, 1e-200, -0.5])
def test_nodes_with_no_edges_are_independent(weight, settings):
    observation = simulate(weight * np.eye(2), **settings).probe([0, 1])
    for lag in (0, 1):
        expected = weight**lag / (1 - weight**2) * np.eye(2)
        # A standard error is at most 0.008.
        assert observation.covariance(lag) == pytest.approx(expected, abs=0.032)


def test_true_covariances_come_with_no_series():
    with pytest.raises(InputError, match="finite number of samples"):
        simulate(np.zeros((2, 2)), samples=np.inf).probe([0, 1]).series()


def test_recordings_are_independent_and_each_starts_in_steady_state():
    count = 400
    observation = simulate(0.9 * np.eye(2), samples=3, recordings=count).probe([0, 1])
    values = np.array(observation.recordings()) * np.sqrt(1 - 0.81)
    assert values.shape == (count, 3, 2)
    error = np.sqrt(1 / (2 * count))
    assert np.mean(values[:, 0] ** 2) == pytest.approx(1, abs=4 * np.sqrt(2) * error)
    assert np.mean(values[1:, 0] * values[:-1, -1]) == pytest.approx(0, abs=4 * error)


def test_moments_are_of_one_recording():
    with pytest.raises(InputError, match="one long recording"):
        Var(sampler="moments", recordings=2)
