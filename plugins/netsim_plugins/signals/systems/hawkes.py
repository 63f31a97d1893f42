"""Counts of events that set off further events."""

import math

import attrs
from attrs.validators import ge, lt
from numpy.random import Generator

from netsim import Chain, Coupling, DynamicalSystem, Floats, InputError, Operator, parameter
from netsim_plugins.signals.systems import shared

_FEW = 8


def poisson_if_few(mean: float, chance: float) -> float:
    """The lesser of ``poisson`` and 8. With no branch, it runs on several nodes at once."""
    count, beyond, mass = 0.0, 1.0, math.exp(-mean)
    for below in range(_FEW):
        beyond -= mass
        count += beyond >= chance
        mass *= mean * (1 / (below + 1))
    return count


def poisson(mean: float, chance: float) -> float:
    """The least count whose probability of being exceeded is below ``chance``."""
    count, mass = 0.0, math.exp(-mean)
    if mean > 100:  # The search starts 8 deviations below the mean, under which there is nothing.
        if mean > 1e7:
            return math.inf
        count = float(math.floor(mean - 8 * math.sqrt(mean)))
        mass = math.exp(count * math.log(mean) - mean - math.lgamma(count + 1))
    beyond = 1 - mass
    while beyond >= chance and (count < mean or mass > 1e-16):
        count += 1
        mass *= mean / count
        beyond -= mass
    return count


def update(
    t: float, counts: Floats, coupling: Coupling, constants: Floats, scratch: Floats, chance: Floats
) -> None:
    recent, mean = scratch[0], scratch[1]
    baseline, memory, own = constants[0], constants[1, 0], constants[2, 0]
    for k in range(len(mean)):
        # The small term keeps a long silence from reaching subnormal numbers, which are slow.
        recent[k] = memory * recent[k] + (1 - memory) * counts[0, k] + 1e-100
    coupling.apply(recent, mean)
    for k in range(len(mean)):
        mean[k] = max(baseline[k] + own * recent[k] + mean[k], 0.0)
        counts[0, k] = poisson_if_few(mean[k], chance[0, k])
    for k in range(len(mean)):
        if counts[0, k] == _FEW:
            counts[0, k] = poisson(mean[k], chance[0, k])


@attrs.frozen(kw_only=True)
class Hawkes(DynamicalSystem):
    """Poisson counts whose mean rises with the parents' recent counts.

    The mean at node ``k`` is ``baseline + Σ_l W_kl r_l``, or 0 if that is negative. ``r`` averages
    the earlier counts, with weights that fall by the factor ``memory`` at each step. So one event
    at ``l`` sets off ``W_kl`` events at ``k``, and the mean counts are ``(I − W)⁻¹ baseline``.
    """

    type_name = "hawkes"

    coupling: float = shared.coupling_parameter(1.0)
    baseline: float = shared.rate_parameter(0.5, "The typical mean count with no excitation.")
    memory: float = parameter(0.3, "Share of an event's effect left after a step.", ge(0), lt(1))
    self_excitation: float = parameter(0.0, "Added to the diagonal of W.", ge(0), lt(1))
    heterogeneity: float = shared.heterogeneity_parameter(0.0, "their baseline")

    def equations(self, operator: Operator, rng: Generator) -> Chain:
        matrix = shared.scaled(operator, self.coupling)
        baseline = self.baseline * shared.factors(self.heterogeneity, operator.n, rng)
        exciting = operator if matrix.data.min(initial=0) >= 0 else None
        exciting = exciting or Operator(operator.sparse.maximum(0))
        offspring = self.coupling * exciting.spectral_radius + self.self_excitation
        unstable = f"each event sets off one or more others; {shared.WEAKEN}"
        unstable += " or signal.self_excitation" * (self.self_excitation > 0)
        if offspring >= 1 - 1e-9:
            raise InputError(f"the counts would blow up: {unstable}")
        return Chain(
            update=update,
            kicks=shared.chances,
            coupling=matrix,
            start=baseline,
            constants=[baseline, self.memory, self.self_excitation],
            scratch=2,
            settling=shared.settling((1 - offspring) * (1 - self.memory)),
            if_unbounded=unstable,
            if_still="events are too rare; raise signal.baseline or signal.samples",
        )
