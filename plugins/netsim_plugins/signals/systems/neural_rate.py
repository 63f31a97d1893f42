"""Firing rates of neurons, some of which gate one input by another."""

import math

import attrs
import numpy as np
from attrs.validators import ge, gt, le
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import sparse

from netsim import Coupling, DynamicalSystem, Floats, Flow, Indices, Operator, parameter
from netsim_plugins.signals.systems import shared


def drift(
    t: float, x: Floats, coupling: Coupling, constants: Floats, scratch: Floats, out: Floats
) -> None:
    """The coupling has two rows for each node: its plain inputs, and its gated ones."""
    rates, inputs = scratch[0], scratch[1:]
    speed, forcing, gate, saturation = constants[0], constants[1], constants[2], constants[3, 0]
    steepness = 1 / saturation
    for k in range(len(rates)):
        rates[k] = saturation * math.tanh(steepness * x[0, k])
    coupling.apply(rates, inputs)
    if len(inputs) > 1:
        for k in range(len(rates)):
            inputs[0, k] += inputs[1, k] * rates[np.uint32(gate[k])]
    for k in range(len(rates)):
        out[0, k] = speed[k] * (forcing[k] + inputs[0, k] - x[0, k])


@attrs.frozen(kw_only=True)
class NeuralRate(DynamicalSystem):
    """Leaky units that saturate: ``dx_k = (−x_k + F + Σ_l W_kl φ(x_l)) dt + dξ``.

    ``φ(x) = s tanh(x / s)``, where ``s`` is ``saturation``. At a node with ``products``, one parent
    is a gate: in place of its own term, its ``φ`` multiplies the terms of up to two other parents,
    as in the Lorenz-96 model. Strong weights of mixed sign give chaos.
    """

    type_name = "neural_rate"

    coupling: float = shared.coupling_parameter(2.0)
    step: float = shared.step_parameter(0.5)
    substeps: int | None = shared.substeps_parameter()
    noise: float = shared.noise_parameter(1.0)
    forcing: float = parameter(0.0, "The steady input F.", ge(-1000), le(1000))
    saturation: float = parameter(1.0, "The largest value of φ.", gt(0), le(100))
    products: float = shared.share_parameter(
        0.0, "Share of the nodes with several parents at which one gates others."
    )
    heterogeneity: float = shared.heterogeneity_parameter(0.0, "their speed and their forcing")

    def equations(self, operator: Operator, rng: Generator) -> Flow:
        n, matrix = operator.n, shared.scaled(operator, self.coupling)
        speeds, drives = (shared.factors(self.heterogeneity, n, rng) for _ in range(2))
        gates, slope = np.zeros(n, int), self.coupling * shared.gain(operator)
        if self.products:
            matrix, gates = _gated(matrix, rng.random(n) < self.products, rng)
            slope += self.saturation * abs(matrix[n:]).sum(axis=1).max()
        return Flow(
            drift=drift,
            coupling=matrix,
            start=lambda rng: rng.standard_normal(n),
            constants=[speeds, self.forcing * drives, gates, self.saturation],
            scratch=3 if self.products else 2,
            noise=self.noise,
            step=self.step,
            substeps=self.substeps,
            fastest=speeds.max() * (1 + slope),
            settling=2 * shared.settling(speeds.min()),
            if_still="it has settled at a fixed point; raise signal.noise",
        )


def _gated(
    matrix: sparse.csr_array, chosen: NDArray[np.bool_], rng: Generator
) -> tuple[sparse.csr_array, Indices]:
    """The plain terms stacked on the gated ones, and each node's gate."""
    n, edges = len(chosen), matrix.tocoo()
    own = edges.row == edges.col
    # Each node's parents take places 0, 1, 2… in a random order, before its effect on itself.
    order = np.lexsort((rng.random(edges.nnz), own, edges.row))
    targets, sources, weights, own = (x[order] for x in (edges.row, edges.col, edges.data, own))
    place = np.arange(edges.nnz) - matrix.indptr[targets]
    gating = (chosen & (np.bincount(targets[~own], minlength=n) > 1))[targets] & ~own
    is_gate, is_gated = gating & (place == 0), gating & (place <= 2)
    gates = np.zeros(n, int)
    gates[targets[is_gate]] = sources[is_gate]
    where = (targets + n * is_gated)[~is_gate], sources[~is_gate]
    return sparse.csr_array((weights[~is_gate], where), shape=(2 * n, n)), gates
