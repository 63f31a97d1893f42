import math

import numpy as np
import pytest

import netsim
from netsim import InputError, NetsimWarning
from netsim_plugins.clusterers.gap_mixture import GapMixture
from netsim_plugins.estimators.edges.blend.estimator import Blend
from netsim_plugins.estimators.edges.granger import Granger
from netsim_plugins.graphs.bollobas_riordan import BollobasRiordan
from netsim_plugins.graphs.erdos_renyi import ErdosRenyi
from netsim_plugins.observers.random_subset import RandomSubset
from netsim_plugins.policies.laplacian import Laplacian
from netsim_plugins.policies.metropolis import Metropolis
from netsim_plugins.policies.uniform import Uniform
from netsim_plugins.policies.weighted import Weighted
from netsim_plugins.signals.var import Var
from tests.plugins.estimators.edge_series import correlated_noise, driven, observed
from tests.studies import small

pytestmark = pytest.mark.filterwarnings("error::netsim.NetsimWarning")

HUBS, DENSE = BollobasRiordan(n=100, eta=3), ErdosRenyi(n=100, p=0.3)
PAPER, STRONG = Laplacian(rho=0.5, lambda_=0.75), Laplacian(rho=0.9, lambda_=1)


def trials(model, policy, samples, runs, fraction=0.2, noise=0.0):
    """Observations, each with the true weights among its nodes."""
    rng = np.random.default_rng(5)
    for _ in range(runs):
        graph = model.generate(rng)
        operator = policy.combine(graph, rng)
        signal = Var(samples=samples, sampler="moments").simulate(operator, graph, rng)
        observation = RandomSubset(fraction=fraction, noise=noise).observe(signal, graph, rng)
        yield observation, operator.block(observation.labels)


def recovered(observation, weights):
    scores = Blend().estimate(observation, None)
    return (GapMixture().split(scores).selected == scores.flatten(weights != 0)).all()


@pytest.mark.parametrize("policy", [STRONG, Metropolis(rho=0.99), Weighted(weights="signed")])
@pytest.mark.parametrize("n", [12, 100])
def test_true_covariances_give_the_weights_exactly(policy, n):
    for observation, weights in trials(BollobasRiordan(n=n, eta=3), policy, math.inf, 10):
        scores = Blend().estimate(observation, None)
        assert scores.values == pytest.approx(scores.flatten(weights), abs=1e-10)
        assert recovered(observation, weights)


def test_measurement_noise_shrinks_the_weights_and_keeps_the_edges():
    [(observation, weights)] = trials(HUBS, STRONG, math.inf, 1, noise=0.5)
    scores = Blend().estimate(observation, None)
    assert scores.values == pytest.approx(scores.flatten(weights) / 1.25, abs=1e-10)
    assert sum(recovered(*trial) for trial in trials(HUBS, STRONG, 1e6, 20, noise=1.0)) >= 19


@pytest.mark.parametrize(
    "setting", [(HUBS, PAPER, 2e5), (HUBS, Metropolis(rho=0.5), 1e7), (DENSE, STRONG, 5e4)]
)
def test_the_errors_are_calibrated(setting):
    z = []
    for observation, weights in trials(*setting, runs=30):
        scores = Blend().estimate(observation, None)
        z += list((scores.values - scores.flatten(weights)) / scores.errors)
    assert np.sqrt(np.mean(np.square(z))) == pytest.approx(1, abs=0.1)  # Its own error is 0.01.


@pytest.mark.parametrize(
    ("setting", "most"), [((HUBS, PAPER, 2e5), 1.05), ((DENSE, STRONG, 5e4), 0.4)]
)
def test_is_as_precise_as_granger_and_sheds_its_bias(setting, most):
    squares = np.zeros(2)
    for observation, weights in trials(*setting, runs=20):
        for k, estimator in enumerate([Blend(), Granger(symmetric=True)]):
            scores = estimator.estimate(observation, None)
            squares[k] += np.sum((scores.values - scores.flatten(weights)) ** 2)
    assert np.sqrt(squares[0] / squares[1]) < most


@pytest.mark.parametrize(
    ("setting", "rate"),
    [
        ((BollobasRiordan(n=25, eta=3), PAPER, 1e5, 100, 0.15), 0.98),
        ((DENSE, STRONG, 5e4, 100), 0.9),
    ],
)
def test_recovers_small_and_dense_graphs(setting, rate):
    found = np.mean([recovered(*trial) for trial in trials(*setting)])
    assert found >= rate - 3 * math.sqrt(rate * (1 - rate) / 100)  # Three standard errors.


@pytest.mark.parametrize("samples", [1e6, math.inf])
def test_refuses_weights_that_are_not_symmetric(samples):
    [(observation, _)] = trials(HUBS, Uniform(rho=0.5), samples, 1)
    with pytest.raises(InputError, match="some nodes lead others"):
        Blend().estimate(observation, None)


RING = 0.25 * (np.roll(np.eye(8), 1, axis=0) + np.roll(np.eye(8), -1, axis=0))


def test_refuses_correlated_or_very_unequal_noise():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="noise is correlated"):
        Blend().estimate(observed(driven([RING], correlated_noise(rng, 5000, 8, 0.3))), None)
    unequal = rng.normal(size=(5000, 8)) * np.tile([1, 2], 4)
    with pytest.raises(InputError, match="unequal noise"):
        Blend().estimate(observed(driven([RING], unequal)), None)


def test_columns_in_other_units_give_the_same_weights_and_a_warning():
    series = driven([RING], np.random.default_rng(0).normal(size=(5000, 8)))
    with pytest.warns(NetsimWarning, match="unequal"):
        rescaled = Blend().estimate(observed(series * np.arange(1, 9)), None)
    assert rescaled.values == pytest.approx(Blend().estimate(observed(series), None).values)


def test_a_short_record_of_slow_nodes_is_not_taken_for_a_broken_assumption():
    slow = trials(BollobasRiordan(n=20, eta=3), Laplacian(rho=0.99, lambda_=0.1), 200, 20, 0.5)
    for observation, _ in slow:
        assert np.isfinite(Blend().estimate(observation, None).errors).all()


def test_plainly_negative_weights_are_ranked_by_magnitude():
    signal = {"type": "var", "samples": 1e7, "sampler": "moments"}
    policy = {"type": "weighted", "weights": "signed", "rho": 0.8}
    scenario = small(policy=policy, signal=signal, learners={"blend": {"estimator": "blend"}})
    assert (netsim.run(scenario, overrides={"observer": "all"}, workers=1).auc == 1).all()
