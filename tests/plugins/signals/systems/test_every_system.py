"""What all nine systems promise."""

import tracemalloc

import attrs
import numpy as np
import pytest
from scipy import stats

import netsim
from netsim.dynamics import trajectory
from netsim_plugins.graphs.erdos_renyi import ErdosRenyi
from netsim_plugins.policies.weighted import Weighted
from tests.plugins.signals.systems.running import SYSTEMS, W, observed, series, signal_of

Delayed, LinearFlow, Kuramoto, LotkaVolterra, GeneCircuit, NeuralRate, Sis, Ising, Hawkes = SYSTEMS
each_system = pytest.mark.parametrize("system", SYSTEMS, ids=lambda system: system.type_name)
MUTUAL = np.array([[0, 0.5], [0.5, 0]])


def sparse_matrix(seed, n=25):
    rng = np.random.default_rng(seed)
    return Weighted().combine(ErdosRenyi(n=n, p=3 / n).generate(rng), rng).sparse.toarray()


def auc(system, seed):
    """Of a regression on three lags."""
    matrix = sparse_matrix(seed)
    values = stats.zscore(series(system, matrix, seed))
    past = np.hstack([values[3 - lag : -lag] for lag in (1, 2, 3)])
    inverse = np.linalg.inv(past.T @ past)
    effects = (inverse @ past.T @ values[3:]).reshape(3, 25, 25)
    spreads = np.linalg.inv(np.einsum("ikjk->kij", inverse.reshape(3, 25, 3, 25)))
    scores = np.einsum("ilk,lij,jlk->kl", effects, spreads, effects)
    joined, unjoined = scores[matrix != 0], scores[(matrix == 0) & ~np.eye(25, dtype=bool)]
    return stats.mannwhitneyu(joined, unjoined).statistic / (len(joined) * len(unjoined))


@each_system
def test_its_defaults_show_the_graph_and_halving_the_integration_step_changes_nothing(system):
    usual = [auc(system(), seed) for seed in range(4)]
    assert min(usual) > 0.85
    if hasattr(system, "substeps"):
        operator, rng = netsim.Operator(sparse_matrix(0)), np.random.default_rng(0)
        finer = system(substeps=2 * system().equations(operator, rng).steps_per_sample)
        # One AUC has a standard error of at most 0.015, so this is three of the difference's.
        assert np.mean([auc(finer, seed) for seed in range(4)]) == pytest.approx(
            np.mean(usual), abs=0.03
        )


@each_system
def test_the_series_depends_on_neither_the_probe_nor_the_blocks(system, monkeypatch):
    signal = signal_of(system(samples=5000, recordings=2))
    whole = signal.probe(np.arange(4)).recordings()
    monkeypatch.setattr(trajectory, "_BLOCK_ROWS", 10**6)
    assert np.array_equal(signal.probe([3, 1]).recordings(), np.array(whole)[:, :, [3, 1]])
    assert (signal.samples, np.shape(whole)) == (10_000, (2, 5000, 4))
    assert not np.array_equal(*whole)


@each_system
def test_it_runs_on_a_graph_with_no_edge(system):
    values = series(system(heterogeneity=1, samples=500), np.zeros((3, 3)))
    assert (values.std(axis=0) > 0.01).all()


def test_a_longer_run_begins_with_the_shorter_one():
    assert np.array_equal(series(Kuramoto(samples=50)), series(Kuramoto(samples=9000))[:50])


def test_a_recording_is_in_steady_state_from_its_first_sample():
    slow = 1.9 * MUTUAL
    firsts = np.array(observed(LinearFlow(samples=2, recordings=300), slow).recordings())[:, 0, 0]
    variance = np.linalg.inv(np.eye(2) - slow)[0, 0] / 2
    assert np.mean(firsts**2) == pytest.approx(variance, rel=4 * np.sqrt(2 / 300))


def test_memory_does_not_grow_with_the_samples():
    def peak(samples):
        seen = observed(Delayed(samples=samples), sparse_matrix(0))
        tracemalloc.start()
        seen.covariance(1)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(20_000) * 1.2 > peak(200_000)


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (Delayed(memory=0.6), "would blow up.*signal.memory"),
        (Delayed(memory=-0.6, max_delay=1), "would blow up.*signal.memory"),
        (Delayed(coupling=2, function="rectified"), "would blow up.*signal.coupling"),
        (LinearFlow(coupling=2), "would blow up.*signal.coupling"),
        (Hawkes(self_excitation=0.5), "would blow up.*signal.self_excitation"),
        (LotkaVolterra(coupling=3), "blew up before its first sample.*signal.coupling"),
        (LotkaVolterra(coupling=3, burn_in=0), r"blew up at sample \d+, at node"),
        (LotkaVolterra(noise=2), "the system died out.*signal.noise"),
        (Sis(outside=0), "the system died out.*signal.outside"),
        (Hawkes(baseline=1e-9), "died out, with no change in all 4,000 samples.*signal.baseline"),
        (Ising(coupling=30), "the system froze.*signal.coupling"),
        (Kuramoto(noise=0, output="steps"), "the system froze.*locked"),
        (LinearFlow(noise=0), "died out.*signal.noise"),
        (NeuralRate(noise=0, forcing=1), "the system froze.*signal.noise"),
        (GeneCircuit(noise=0, coupling=1), "the system froze.*signal.noise"),
        (NeuralRate(step=1000, coupling=100), "integration steps, and at most 10,000"),
    ],
    ids=lambda value: getattr(value, "type_name", ""),
)
def test_a_run_that_goes_wrong_is_reported_with_its_cause(system, message):
    with pytest.raises(netsim.InputError, match=message):
        observed(system, MUTUAL).covariance()


def test_too_long_an_integration_step_is_named_as_the_cause():
    with (
        pytest.warns(netsim.NetsimWarning, match="substeps = 1 is too few"),
        pytest.raises(netsim.InputError, match=r"blew up.*raise substeps to 38"),
    ):
        series(LinearFlow(step=5, substeps=1), MUTUAL)


def test_a_population_that_is_driven_out_is_named_even_if_it_is_hidden():
    system, matrix = LotkaVolterra(), W.copy()
    matrix[2, 0] = -3
    with pytest.warns(netsim.NetsimWarning, match=r"1 of 4 nodes \(2\) died out.*immigration"):
        signal_of(system, matrix).probe([0, 1]).series()
    assert series(attrs.evolve(system, immigration=0.05), matrix).min() > 1e-3
