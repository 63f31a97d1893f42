"""An epidemic that gives no immunity."""

import math

import attrs
from attrs.validators import ge, le
from numpy.random import Generator

from netsim import Chain, Coupling, DynamicalSystem, Floats, Operator, parameter
from netsim_plugins.signals.systems import shared


def update(
    t: float, sick: Floats, coupling: Coupling, constants: Floats, scratch: Floats, chance: Floats
) -> None:
    """Each node moves exactly as it would in ``dt`` if its neighbours stood still."""
    pressure, outside, recovery, dt = scratch[0], constants[0], constants[1], constants[2, 0]
    coupling.apply(sick[0], pressure)
    for k in range(len(pressure)):
        infection = max(outside[k] + pressure[k], 0.0)
        both = infection + recovery[k]
        steady = infection / both
        risk = steady + (sick[0, k] - steady) * math.exp(-both * dt)
        sick[0, k] = 1.0 if chance[0, k] <= risk else 0.0


@attrs.frozen(kw_only=True)
class Sis(DynamicalSystem):
    """An epidemic in which each node is healthy, 0, or sick, 1, and can fall sick again.

    A healthy node ``k`` is infected at the rate ``outside + Σ_l W_kl x_l``, and a sick one recovers
    at the rate ``recovery``. A negative weight protects, down to a rate of 0.
    """

    type_name = "sis"

    coupling: float = shared.coupling_parameter(3.0)
    step: float = shared.step_parameter(0.5)
    substeps: int | None = shared.substeps_parameter()
    recovery: float = shared.rate_parameter(1.0, "The typical rate of recovery.")
    outside: float = parameter(0.1, "Rate of infection from outside the graph.", ge(0), le(1000))
    heterogeneity: float = shared.heterogeneity_parameter(0.0, "their rate of recovery")

    def equations(self, operator: Operator, rng: Generator) -> Chain:
        recovery = self.recovery * shared.factors(self.heterogeneity, operator.n, rng)
        chain = Chain(
            update=update,
            kicks=shared.chances,
            coupling=shared.scaled(operator, self.coupling),
            start=lambda rng: rng.random(operator.n) < 0.5,
            scratch=1,
            step=self.step,
            substeps=self.substeps,
            fastest=recovery.max() + self.coupling * shared.gain(operator),
            settling=2 * shared.settling(recovery.min()),
            if_still="infections or recoveries are too rare; if nodes stay healthy, raise "
            "signal.outside or signal.samples, and if they stay sick, lower signal.coupling",
        )
        return attrs.evolve(chain, constants=[self.outside, recovery, chain.dt])
