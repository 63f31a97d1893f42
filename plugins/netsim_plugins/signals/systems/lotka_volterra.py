"""Populations that help, harm or eat one another."""

import math

import attrs
import numpy as np
from attrs.validators import ge, le
from numpy.random import Generator
from scipy import sparse

from netsim import Coupling, DynamicalSystem, Floats, Flow, Operator, parameter
from netsim_plugins.signals.systems import shared

# Past this, populations are taken to be running away, which no finer step would cure.
_LARGEST_EXPECTED = 20


def drift(
    t: float, logs: Floats, coupling: Coupling, constants: Floats, scratch: Floats, out: Floats
) -> None:
    """Of ``log x``, which keeps ``x`` positive and makes the noise additive."""
    x, growth, immigration, ito = scratch[0], constants[0], constants[1], constants[2]
    for k in range(len(x)):
        x[k] = math.exp(logs[0, k])
    coupling.apply(x, out[0])
    for k in range(len(x)):
        out[0, k] += growth[k] * (1 - x[k]) + immigration[k] / x[k] - ito[k]


def populations(
    t: float, logs: Floats, coupling: Coupling, constants: Floats, scratch: Floats, out: Floats
) -> None:
    for k in range(logs.shape[1]):
        # A step that overshoots can land far below any extinction, and must not pass for one.
        out[0, k] = math.exp(logs[0, k]) if logs[0, k] > -1e9 else math.inf


@attrs.frozen(kw_only=True)
class LotkaVolterra(DynamicalSystem):
    """Populations that grow to a capacity of 1, which their neighbours raise or lower.

    ``dx_k = x_k (r_k (1 − x_k) + Σ_l W_kl x_l) dt + x_k dξ``. Positive weights are mutual help,
    and negative ones competition, which can drive a population out.
    """

    type_name = "lotka_volterra"

    coupling: float = shared.coupling_parameter(1.0)
    step: float = shared.step_parameter(0.3)
    substeps: int | None = shared.substeps_parameter()
    noise: float = shared.noise_parameter(0.2)
    growth: float = shared.rate_parameter(1.0, "The typical r.")
    heterogeneity: float = shared.heterogeneity_parameter(0.0, "their growth rate")
    predation: bool = parameter(
        False, "Rank the nodes at random: each gains from lower neighbours and loses to higher."
    )
    immigration: float = parameter(
        0.0, "Arrivals from outside in unit time, which prevent extinction.", ge(0), le(10)
    )

    def equations(self, operator: Operator, rng: Generator) -> Flow:
        n = operator.n
        growth = self.growth * shared.factors(self.heterogeneity, n, rng)
        matrix = shared.scaled(operator, self.coupling)
        if self.predation:
            rank = rng.permutation(n)
            above = rank.repeat(np.diff(matrix.indptr)) > rank[matrix.indices]
            matrix.data = np.where(above, 1, -1) * np.abs(matrix.data)
        sizes = _expected_sizes(matrix, growth)
        return Flow(
            drift=drift,
            output=populations,
            coupling=matrix,
            start=lambda rng: 0.3 * rng.standard_normal(n),
            constants=[growth, self.immigration, self.noise**2 / 2],
            scratch=1,
            noise=self.noise,
            step=self.step,
            substeps=self.substeps,
            fastest=(growth * sizes + abs(matrix) @ sizes).max() + self.immigration + self.noise**2,
            settling=2 * shared.settling(growth.min()),
            if_unbounded=f"mutual help outruns crowding; raise signal.growth, or {shared.WEAKEN}",
            if_still="a population is driven out, or nothing moves it; set signal.immigration, "
            "lower signal.coupling, or keep signal.noise between 0 and √(2 growth)",
        )


def _expected_sizes(matrix: sparse.csr_array, growth: Floats) -> Floats:
    """Roughly where the populations settle, and at least 1. Larger ones move faster."""
    sizes = np.ones(len(growth))
    for _ in range(12):
        sizes = (sizes + (1 + matrix @ sizes / growth).clip(0, _LARGEST_EXPECTED)) / 2
    return sizes.clip(1)
