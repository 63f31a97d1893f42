"""Running a system on a matrix that a test gives."""

import numpy as np

import netsim
from netsim_plugins.signals.systems import (
    delayed,
    gene_circuit,
    hawkes,
    ising,
    kuramoto,
    linear_flow,
    lotka_volterra,
    neural_rate,
    sis,
)

SYSTEMS = [
    delayed.Delayed,
    linear_flow.LinearFlow,
    kuramoto.Kuramoto,
    lotka_volterra.LotkaVolterra,
    gene_circuit.GeneCircuit,
    neural_rate.NeuralRate,
    sis.Sis,
    ising.Ising,
    hawkes.Hawkes,
]

# Directed, of mixed sign, with a cycle and a node of three parents.
W = np.array([[0, 0.3, -0.2, 0.25], [0, 0, 0.4, 0], [-0.35, 0, 0, 0], [0, 0.3, 0, 0]])


def signal_of(system, matrix=W, seed=0):
    graph = netsim.Graph.from_edges(len(matrix), *np.nonzero(np.transpose(matrix)), directed=True)
    return system.simulate(netsim.Operator(matrix), graph, np.random.default_rng(seed))


def observed(system, matrix=W, seed=0):
    return signal_of(system, matrix, seed).probe(np.arange(len(matrix)))


def series(system, matrix=W, seed=0):
    return observed(system, matrix, seed).series()


def assert_mean(values, expected, errors=4.5, bias=0.0):
    """The mean over time is within that many standard errors, which 40 batches estimate."""
    batches = np.array([each.mean(axis=0) for each in np.array_split(values, 40)])
    error = batches.std(axis=0, ddof=1) / np.sqrt(len(batches))
    np.testing.assert_array_less(
        np.abs(batches.mean(axis=0) - expected), errors * error + bias + 1e-12
    )


def products(values, lag=0):
    """``y_t y_{t−lag}ᵀ`` at each time."""
    return values[lag:, :, None] * values[: len(values) - lag, None, :]
