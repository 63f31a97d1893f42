"""How fast an impulse dies away in the recursion ``y_t = A y_{t−1} + x_t``."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from netsim import Floats, InputError, Operator, require_memory
from netsim_plugins.chebyshev import product_cost
from netsim_plugins.reuse import reused

ROUNDING = 1e-16

_PROBES = 8
_LARGEST_VARIANCE = 1e15


class Decay(NamedTuple):
    """After ``steps``, ``‖A^k‖ · variance`` is down to about ``tolerance``."""

    steps: int
    variance: float
    """About the largest variance of a node in steady state."""
    tolerance: float
    covariance: Floats | None = None
    """``R_0``, if it was found on the way."""


@reused
def decay_of(operator: Operator, tolerance: float) -> Decay:
    """Measure a stable operator's decay, under independent noise of unit variance.

    ``‖A^k‖`` is ``ρ^k`` only for a normal matrix. Along a directed chain an impulse outlives that
    by the length of the chain, and it may grow on the way.
    """
    rho = operator.spectral_radius
    variance = 1 / (1 - rho**2)
    steps = math.ceil(math.log(tolerance / variance) / math.log(rho)) if rho else 1
    if operator.symmetric:
        return Decay(steps, variance, tolerance)
    if steps * product_cost(operator, _PROBES) < doubling_cost(operator, steps):
        return _follow_impulses(operator, tolerance)
    return _square_repeatedly(operator, tolerance)


def doubling_cost(operator: Operator, steps: int) -> float:
    """The flops that ``doublings`` takes to cover so many steps."""
    return (6 * operator.n**3 + 3e5) * math.log2(steps + 1)


def doublings(operator: Operator, noise: Floats | None = None) -> Iterator[tuple[Floats, Floats]]:
    """Smith's iteration: ``A^m`` and ``Σ_{k<m} A^k Q (Aᵀ)^k``, for ``m = 1, 2, 4, …``.

    ``Q``, the covariance of the ``noise``, is the identity if it is left out.
    """
    require_memory(80 * operator.n**2, f"so slow a system on {operator.n:,} nodes")
    power, total = operator.sparse.toarray(), np.eye(operator.n) if noise is None else noise
    while True:
        yield power, total
        total = total + power @ total @ power.T
        power = power @ power


def modes(operator: Operator) -> tuple[Floats, Floats]:
    """All the eigenvalues and eigenvectors of a symmetric operator."""
    require_memory(32 * operator.n**2, f"the modes of so slow a system on {operator.n:,} nodes")
    return np.linalg.eigh(operator.sparse.toarray())


def _follow_impulses(operator: Operator, tolerance: float) -> Decay:
    """Estimate the Frobenius norm of each ``A^k`` from its effect on a few random vectors."""
    impulses = np.random.default_rng(0).standard_normal((operator.n, _PROBES))
    variances, mean, steps = np.ones(operator.n), np.full(_PROBES, 1 / _PROBES), 0
    while True:
        impulses, steps = operator.sparse @ impulses, steps + 1
        energy = np.square(impulses) @ mean
        variances += energy
        if math.sqrt(energy.sum()) * (variance := _largest(variances)) <= tolerance:
            return Decay(steps, variance, tolerance)


def _square_repeatedly(operator: Operator, tolerance: float) -> Decay:
    """Double the steps until they are enough, then see which eighth of the last doubling was."""
    recent: list[Floats] = []
    for doubled, (power, total) in enumerate(doublings(operator)):
        variance, steps = _largest(total.diagonal()), 2**doubled
        if np.linalg.norm(power) * variance <= tolerance:
            break
        recent = [*recent[-3:], power]
    if len(recent) == 4:
        power, stride, steps = recent[-1], steps // 16, steps // 2
        while np.linalg.norm(power) * variance > tolerance:
            power, steps = power @ recent[0], steps + stride
    return Decay(steps, variance, tolerance, total)


def _largest(variances: Floats) -> float:
    if not (largest := float(variances.max())) <= _LARGEST_VARIANCE:
        raise InputError(
            "the operator is stable, but amplifies the noise to a variance above "
            f"{_LARGEST_VARIANCE:.0e}, at which the covariances lose it in rounding"
        )
    return largest
