import math

import numpy as np
import pytest

import netsim
from netsim import ArraySignal, Declined, Graph, NetsimWarning, Operator
from netsim.logbook import Logbook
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
from netsim_plugins.signals.graph_filter import GraphFilter
from netsim_plugins.signals.var import Var
from tests.plugins.estimators.edge_series import correlated_noise, driven, observed
from tests.studies import small

pytestmark = pytest.mark.filterwarnings("error::netsim.NetsimWarning", "ignore:under common noise")

HUBS, DENSE = BollobasRiordan(n=100, eta=3), ErdosRenyi(n=100, p=0.3)
PAPER, STRONG = Laplacian(rho=0.5, lambda_=0.75), Laplacian(rho=0.9, lambda_=1)


def trials(model, policy, samples, runs, fraction=0.2, noise=0.0, sampler="moments", **settings):
    """Observations, each with the true weights among its nodes."""
    rng = np.random.default_rng(5)
    for _ in range(runs):
        graph = model.generate(rng)
        operator = policy.combine(graph, rng)
        signal = Var(samples=samples, sampler=sampler, **settings).simulate(operator, graph, rng)
        observation = RandomSubset(fraction=fraction, noise=noise).observe(signal, graph, rng)
        yield observation, operator.block(observation.labels)


def recovered(observation, weights):
    scores = Blend().estimate(observation, None)
    return (GapMixture().split(scores).selected == scores.flatten(weights != 0)).all()


def spread(some_trials):
    """The root mean square of the actual errors over the stated ones."""
    z = []
    for observation, weights in some_trials:
        scores = Blend().estimate(observation, None)
        z += list((scores.values - scores.flatten(weights)) / scores.errors)
    return np.sqrt(np.mean(np.square(z)))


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
    assert spread(trials(*setting, runs=30)) == pytest.approx(1, abs=0.1)  # Its own error is 0.01.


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
def test_declines_weights_that_are_not_symmetric(samples):
    [(observation, _)] = trials(HUBS, Uniform(rho=0.5), samples, 1)
    with pytest.raises(Declined, match="some nodes lead others"):
        Blend().estimate(observation, None)


RING = 0.25 * (np.roll(np.eye(8), 1, axis=0) + np.roll(np.eye(8), -1, axis=0))


def test_declines_correlated_or_very_unequal_noise():
    rng = np.random.default_rng(0)
    two_groups = np.hstack([correlated_noise(rng, 5000, 4, 0.3) for _ in range(2)])
    with pytest.raises(Declined, match="noise is correlated"):
        Blend().estimate(observed(driven([0.5 * np.eye(8)], two_groups)), None)
    unequal = rng.normal(size=(5000, 8)) * np.tile([1, 2], 4)
    with pytest.raises(Declined, match="unequal noise"):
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


SMALL = BollobasRiordan(n=30, eta=2)
GAPS = {
    "cells": lambda rng, rows, n: rng.random((rows, n)) < 0.3,
    "rows": lambda rng, rows, n: rng.random((rows, 1)) < 0.3,
    "stretches": lambda rng, rows, n: (rng.random((rows // 50, n)) < 0.3).repeat(50, axis=0),
    "late starts": lambda rng, rows, n: np.arange(rows)[:, None] < rng.integers(rows * 0.7, size=n),
}


def gapped(kind, policy, samples, runs, **settings):
    """Trials with 30% of the values or so missing, or cut into recordings of 20 rows."""
    rng = np.random.default_rng(6)
    for observation, weights in trials(
        SMALL, policy, samples, runs, 0.4, sampler="path", **settings
    ):
        series, n = observation.series(), len(weights)
        if kind == "recordings":
            pieces = rng.permutation(series.reshape(-1, 20, n))
            signal = ArraySignal(np.vstack(pieces), lengths=[20] * len(pieces))
        else:
            signal = ArraySignal(np.where(GAPS[kind](rng, samples, n), np.nan, series))
        yield signal.probe(np.arange(n)), weights


@pytest.mark.parametrize("kind", [*GAPS, "recordings"])
@pytest.mark.parametrize("policy", [PAPER, STRONG])
def test_the_errors_are_calibrated_where_there_are_gaps(kind, policy):
    # The spread's own error is 0.02, and the stated errors are good to a tenth.
    assert spread(gapped(kind, policy, 4000, 20)) == pytest.approx(1, abs=0.1 + 2 * 0.02)


@pytest.mark.parametrize("kind", [*GAPS, "recordings"])
def test_through_gaps_it_recovers_a_symmetric_system_and_declines_a_directed_one(kind):
    wrong = 0
    for observation, weights in gapped(kind, STRONG, 50_000, 4):
        scores = Blend().estimate(observation, None)
        wrong += (GapMixture().split(scores).selected != scores.flatten(weights != 0)).sum()
    assert wrong <= 3  # Of 264 pairs, some 30 of them joined.
    [(observation, _)] = gapped(kind, Uniform(), 50_000, 1)
    with pytest.raises(Declined, match="some nodes lead others"):
        Blend().estimate(observation, None)


def test_one_missing_cell_changes_the_answer_by_less_than_its_errors():
    [(observation, _)] = trials(SMALL, STRONG, 20_000, 1, 0.4, sampler="path")
    series = observation.series().copy()
    series[777, 3] = np.nan
    whole, holed = Blend().estimate(observation, None), Blend().estimate(observed(series), None)
    assert np.abs((holed.values - whole.values) / whole.errors).max() < 1
    assert holed.errors == pytest.approx(whole.errors, rel=0.3)


def test_series_that_are_never_seen_together_are_named():
    series = np.random.default_rng(0).normal(size=(400, 3))
    series[:200, 0] = series[205:, 2] = np.nan
    with pytest.raises(Declined, match="'s0', 's2' over four steps"):
        Blend().estimate(observed(series), None)


@pytest.mark.parametrize("policy", [STRONG, Metropolis(rho=0.99)])
@pytest.mark.parametrize("model", [HUBS, DENSE, ErdosRenyi(n=40, p=0.7)])
def test_true_covariances_give_the_weights_exactly_under_common_noise(model, policy):
    for observation, weights in trials(model, policy, math.inf, 5, common_noise=7):
        with Logbook() as logbook:
            scores = Blend().estimate(observation, None)
        assert scores.values == pytest.approx(scores.flatten(weights), abs=1e-9)
        assert logbook.recorded == {"common_noise_found": pytest.approx(7)}


@pytest.mark.parametrize("common", [0.05, 1, 50])
@pytest.mark.parametrize("setting", [(HUBS, PAPER, 5e5), (DENSE, STRONG, 1e5)])
def test_common_noise_costs_neither_calibration_nor_recovery(setting, common):
    some = list(trials(*setting, runs=30, common_noise=common))
    assert spread(some) == pytest.approx(1, abs=0.1)  # Its own error is 0.01.
    assert sum(recovered(*trial) for trial in some) >= 28


def test_a_hub_that_is_joined_to_most_nodes_is_not_taken_for_a_shift():
    some = trials(BollobasRiordan(n=25, eta=3), PAPER, 1.5e5, 30, 1, common_noise=50)
    assert sum(recovered(*trial) for trial in some) >= 28


@pytest.mark.parametrize("kind", ["cells", "recordings"])
def test_common_noise_is_removed_where_there_are_gaps(kind):
    found = spread(gapped(kind, STRONG, 10_000, 15, common_noise=0.5))
    assert found == pytest.approx(1, abs=0.1 + 2 * 0.025)


def test_signed_weights_whose_rows_sum_equally_survive_common_noise():
    ring = np.roll(np.eye(12), 1, axis=0)
    weights = 0.3 * np.eye(12) + 0.2 * (ring + ring.T) - 0.1 * (ring @ ring + ring.T @ ring.T)
    noise = correlated_noise(np.random.default_rng(1), 20_000, 12, 0.5)
    assert recovered(observed(driven([weights], noise)), weights)


@pytest.mark.parametrize("samples", [1e5, math.inf])
@pytest.mark.parametrize("policy", [Weighted(), Uniform()])
def test_declines_common_noise_in_unequal_rows_or_a_directed_system(policy, samples):
    for observation, _ in trials(HUBS, policy, samples, 3, common_noise=1):
        with pytest.raises(Declined, match="some nodes lead others"):
            Blend().estimate(observation, None)


def test_says_that_common_noise_hides_a_complete_graph():
    [(observation, _)] = trials(ErdosRenyi(n=30, p=1), STRONG, 1e7, 1, common_noise=1)
    with pytest.warns(NetsimWarning, match="all are joined alike"):
        Blend().estimate(observation, None)


@pytest.mark.parametrize("kind", ["cells", "rows", "stretches"])
@pytest.mark.parametrize("common", [0, 2])
def test_short_records_with_gaps_are_not_declined(kind, common):
    for observation, _ in gapped(kind, STRONG, 1000, 25, common_noise=common):
        assert np.isfinite(Blend().estimate(observation, None).errors).all()


@pytest.mark.parametrize("samples", [5000, math.inf])
@pytest.mark.parametrize("sign", [1, -1])
def test_declines_noise_that_only_neighbours_share(samples, sign):
    mixing, graph = Operator(np.eye(8) + sign * RING), Graph(RING)
    signal = GraphFilter(samples=samples).simulate(mixing, graph, np.random.default_rng(0))
    with pytest.raises(Declined, match="noise is correlated"):
        Blend().estimate(signal.probe(np.arange(8)), None)


def test_declines_a_series_with_no_noise_of_its_own():
    series = np.random.default_rng(0).normal(size=(100, 3))
    series[:, 1] = np.arange(100) % 2
    series[50, 0] = np.nan
    with pytest.raises(Declined, match="no noise of its own"):
        Blend().estimate(observed(series), None)
