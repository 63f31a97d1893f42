"""How long the recursion ``y_t = A y_{t−1} + x_t`` remembers."""

import math
from typing import NamedTuple

import numpy as np

from netsim import InputError, Operator

_PROBES = 8
_LARGEST_VARIANCE = 1e15


class Memory(NamedTuple):
    """After ``steps``, ``‖A^k‖ · variance`` is below ``tolerance``."""

    steps: float
    """``inf`` if there are so many that dense algebra is cheaper than taking them."""
    variance: float
    """About the largest variance of a node in steady state."""
    tolerance: float


def memory_of(operator: Operator, tolerance: float) -> Memory:
    """Measure a stable operator's memory."""
    rho, most_steps = operator.spectral_radius, max(10_000, operator.n**2 // 10)
    variance = 1 / (1 - rho**2)
    steps: float = math.ceil(math.log(tolerance / variance) / math.log(rho)) if rho else 1
    if steps <= most_steps and not operator.symmetric:
        steps, variance = _follow_impulses(operator, tolerance, most_steps)
    return Memory(steps if steps <= most_steps else math.inf, variance, tolerance)


def _follow_impulses(operator: Operator, tolerance: float, most_steps: int) -> tuple[float, float]:
    """Estimate the Frobenius norm of each ``A^k`` from its effect on a few random vectors.

    ``‖A^k‖`` is ``ρ^k`` only for a normal matrix. Along a directed chain an impulse outlives that
    by the length of the chain, and it may grow on the way.
    """
    matrix, mean = operator.sparse, np.full(_PROBES, 1 / _PROBES)
    impulses = np.random.default_rng(0).standard_normal((operator.n, _PROBES))
    variances, largest = np.ones(operator.n), 1.0
    for step in range(1, most_steps + 1):
        impulses = matrix @ impulses
        energy = np.square(impulses) @ mean
        variances += energy
        if (largest := variances.max()) > _LARGEST_VARIANCE:
            raise InputError(
                f"the operator is stable, but amplifies the noise to a variance above "
                f"{_LARGEST_VARIANCE:.0e}, at which the covariances lose it in rounding"
            )
        if math.sqrt(energy.sum()) * largest <= tolerance:
            return step, largest
    return math.inf, largest
