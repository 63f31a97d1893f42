"""Kuramoto's coupled oscillators."""

import math
from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge, le
from numpy.random import Generator

from netsim import Coupling, DynamicalSystem, Floats, Flow, Operator, parameter
from netsim_plugins.signals.systems import shared


def drift(
    t: float, phase: Floats, coupling: Coupling, constants: Floats, scratch: Floats, out: Floats
) -> None:
    """``sin(θ_l − θ_k)`` is expanded, so that the sines are taken for nodes and not for edges."""
    sines, cosines, pull = scratch[0], scratch[1], scratch[2]
    for k in range(len(sines)):
        sines[k], cosines[k] = math.sin(phase[0, k]), math.cos(phase[0, k])
    coupling.apply(sines, out[0])
    coupling.apply(cosines, pull)
    for k in range(len(sines)):
        out[0, k] = constants[0, k] + cosines[k] * out[0, k] - sines[k] * pull[k]


def sine(
    t: float, phase: Floats, coupling: Coupling, constants: Floats, scratch: Floats, out: Floats
) -> None:
    for k in range(phase.shape[1]):
        out[0, k] = math.sin(phase[0, k])


def steps(
    t: float, phase: Floats, coupling: Coupling, constants: Floats, scratch: Floats, out: Floats
) -> None:
    for k in range(phase.shape[1]):
        out[0, k] = phase[0, k] - scratch[3, k]
        scratch[3, k] = phase[0, k]


@attrs.frozen(kw_only=True)
class Kuramoto(DynamicalSystem):
    """Oscillators that pull on one another's phase.

    ``dθ_k = (ω_k + Σ_l W_kl sin(θ_l − θ_k)) dt + dξ``. Each starts at a random phase. Strong
    coupling with little noise locks them together, which hides who pulls on whom.
    """

    type_name = "kuramoto"

    coupling: float = shared.coupling_parameter(1.0)
    step: float = shared.step_parameter(0.5)
    substeps: int | None = shared.substeps_parameter()
    noise: float = shared.noise_parameter(0.5)
    frequency: float = parameter(1.0, "The typical ω, in radians in unit time.", ge(0), le(1000))
    heterogeneity: float = shared.heterogeneity_parameter(0.3, "their frequency")
    output: Literal["sine", "steps"] = parameter(
        "sine", "Record sin θ, or how far θ has moved since the sample before."
    )

    def equations(self, operator: Operator, rng: Generator) -> Flow:
        frequencies = self.frequency * shared.factors(self.heterogeneity, operator.n, rng)
        matrix = shared.scaled(operator, self.coupling)
        pull = abs(matrix).sum(axis=1).max()
        return Flow(
            drift=drift,
            output=sine if self.output == "sine" else steps,
            coupling=matrix,
            start=lambda rng: rng.uniform(0, 2 * math.pi, (1, operator.n)),
            constants=[frequencies],
            scratch=4,
            noise=self.noise,
            step=self.step,
            substeps=self.substeps,
            # Only differences of phase enter, so the common rotation costs no accuracy.
            fastest=max(np.ptp(frequencies), pull, self.noise**2),
            if_still="the phases have locked; raise signal.noise or lower signal.coupling",
        )
