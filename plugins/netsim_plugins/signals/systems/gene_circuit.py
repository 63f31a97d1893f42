"""Genes that switch one another on and off."""

import math

import attrs
import numpy as np
from attrs.validators import ge, le
from numpy.random import Generator

from netsim import Coupling, DynamicalSystem, Floats, Flow, Operator, parameter
from netsim_plugins.signals.systems import shared


def drift(
    t: float, x: Floats, coupling: Coupling, constants: Floats, scratch: Floats, out: Floats
) -> None:
    hill, decay = scratch[0], constants[0]
    bias = constants[2] if 0 <= t < constants[3, 0] else constants[1]
    for k in range(len(hill)):
        hill[k] = x[0, k] * x[0, k] / (0.25 + x[0, k] * x[0, k])
    coupling.apply(hill, out[0])
    for k in range(len(hill)):
        out[0, k] = decay[k] * (1 / (1 + math.exp(-bias[k] - out[0, k])) - x[0, k])


def diffusion(
    t: float, x: Floats, coupling: Coupling, constants: Floats, scratch: Floats, out: Floats
) -> None:
    for k in range(x.shape[1]):
        out[0, k] = constants[4, k] * math.sqrt(x[0, k])


@attrs.frozen(kw_only=True)
class GeneCircuit(DynamicalSystem):
    """Genes whose products raise or lower the production of others.

    ``dx_k = δ_k (σ(b_k + Σ_l W_kl h(x_l)) − x_k) dt + √x_k dξ``, where ``σ`` is the logistic
    function and ``h(x) = x² / (¼ + x²)``. Each ``b_k`` is set so that a gene is half on when its
    parents are. Each recording perturbs ``b`` on some genes at first, and then lets them go.
    """

    type_name = "gene_circuit"

    coupling: float = shared.coupling_parameter(5.0)
    step: float = shared.step_parameter(0.5)
    substeps: int | None = shared.substeps_parameter()
    noise: float = shared.noise_parameter(0.1)
    heterogeneity: float = shared.heterogeneity_parameter(0.3, "their decay δ and in exp(b)")
    perturbation: float = parameter(
        1.0, "Standard deviation of the change to a perturbed gene's b.", ge(0), le(100)
    )
    perturbed: float = shared.share_parameter(
        1 / 3, "Share of the genes that a recording perturbs."
    )
    perturbed_for: float = shared.share_parameter(0.5, "Share of a recording that it lasts.")

    def equations(self, operator: Operator, rng: Generator) -> Flow:
        n, matrix = operator.n, shared.scaled(operator, self.coupling)
        decay, odds = (shared.factors(self.heterogeneity, n, rng) for _ in range(2))
        bias = np.log(odds) - matrix.sum(axis=1) / 2

        def constants(rng: Generator) -> list[Floats | float]:
            chosen = rng.permutation(n) < math.ceil(round(self.perturbed * n, 6))
            perturbed = bias + chosen * self.perturbation * rng.standard_normal(n)
            until = self.perturbed_for * self.samples * self.step
            return [decay, bias, perturbed, until, self.noise]

        return Flow(
            drift=drift,
            diffusion=diffusion,
            floor=0.0,
            coupling=matrix,
            start=lambda rng: rng.uniform(0.25, 0.75, n),
            constants=constants,
            scratch=1,
            step=self.step,
            substeps=self.substeps,
            # The slope of σ is at most ¼, and that of h is 1 where a gene is half on.
            fastest=decay.max() * (1 + self.coupling * shared.gain(operator) / 4) + self.noise**2,
            settling=2 * shared.settling(decay.min()),
            if_still="a gene is switched off, or has settled; lower signal.coupling or "
            "signal.perturbation, or raise signal.noise",
        )
