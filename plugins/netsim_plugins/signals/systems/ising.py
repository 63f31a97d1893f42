"""Spins under Glauber's dynamics."""

from collections.abc import Callable

import attrs
import numpy as np
from attrs.validators import ge, le
from numpy.random import Generator

from netsim import Chain, Coupling, DynamicalSystem, Floats, Operator, parameter
from netsim_plugins.signals.systems import shared


def sweep(
    t: float, spins: Floats, coupling: Coupling, constants: Floats, scratch: Floats, noise: Floats
) -> None:
    """The state's second row is there only so that the noise has one, to toss a coin with."""
    order, field = constants[0] if noise[1, 0] > 0 else constants[1], constants[2]
    for place in range(len(order)):
        k = np.uint32(order[place])
        spins[0, k] = 1.0 if 2 * (field[k] + coupling.onto(k, spins)) > noise[0, k] else -1.0


def logistic(rng: Generator, dt: float) -> Callable[[int], Floats]:
    """A number exceeds such a variate with the probability ``σ`` of that number."""
    draw = shared.chances(rng, dt)

    def kicks(count: int) -> Floats:
        chance = draw(count)
        return np.log(chance / (1 - chance + 2.0**-25))

    return kicks


@attrs.frozen(kw_only=True)
class Ising(DynamicalSystem):
    """Spins of +1 or −1 that tend to agree with their neighbours.

    One sample is a sweep of the nodes, in which each in turn becomes +1 with the probability
    ``σ(2 (h_k + Σ_l W_kl s_l))``. A sweep runs forwards or backwards at random, through an order
    that is drawn once, so every edge acts within the sample half of the time. For symmetric ``W``
    the samples follow Boltzmann's law, ``P(s) ∝ exp(hᵀs + ½ sᵀWs)``. ``W``'s diagonal is left out.
    """

    type_name = "ising"

    coupling: float = shared.coupling_parameter(1.0)
    field: float = parameter(0.0, "The typical h, which favours +1.", ge(-100), le(100))
    heterogeneity: float = shared.heterogeneity_parameter(0.0, "exp(h)")
    sweeps: int = parameter(1, "Sweeps for each sample.", ge(1))

    def equations(self, operator: Operator, rng: Generator) -> Chain:
        n, matrix = operator.n, shared.scaled(operator, self.coupling)
        matrix.data[matrix.indices == np.arange(n).repeat(np.diff(matrix.indptr))] = 0
        fields = self.field + np.log(shared.factors(self.heterogeneity, n, rng))
        order = rng.permutation(n)
        return Chain(
            update=sweep,
            kicks=logistic,
            coupling=matrix,
            start=lambda rng: rng.choice([-1.0, 1.0], (2, n)),
            constants=[order, order[::-1], fields],
            substeps=self.sweeps,
            settling=100 / self.sweeps,
            if_still=f"the spins are held too firmly; {shared.WEAKEN}, or bring signal.field to 0",
        )
