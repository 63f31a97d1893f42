"""The parameters, noises and time scales that several systems have."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from attrs.validators import ge, gt, le
from numpy.random import Generator
from scipy import sparse

from netsim import Floats, Innovations, Operator, parameter

WEAKEN = "lower signal.coupling or policy.rho"
# A system this near the edge of stability would otherwise take for ever to settle.
_SLOWEST_DECAY = 1e-3


def coupling_parameter(default: float) -> Any:
    return parameter(default, "W is the policy's matrix times this.", ge(0), le(1000))


def step_parameter(default: float) -> Any:
    return parameter(default, "Time between two samples.", ge(1e-4), le(1000))


def substeps_parameter() -> Any:
    return parameter(
        None, "Integration steps for each sample; by default, set by the fastest rate.", ge(1)
    )


def noise_parameter(default: float) -> Any:
    return parameter(default, "Size of the noise that drives each node.", ge(0), le(1e6))


def heterogeneity_parameter(default: float, of: str) -> Any:
    doc = f"Nodes differ in {of}, by factors from 1 / (1 + this) to 1 + this."
    return parameter(default, doc, ge(0), le(10))


def rate_parameter(default: float, doc: str) -> Any:
    return parameter(default, doc, gt(0), le(1000))


def share_parameter(default: float, doc: str) -> Any:
    return parameter(default, doc, ge(0), le(1))


def factors(heterogeneity: float, n: int, rng: Generator) -> Floats:
    """One for each node, uniform in its logarithm."""
    return (1 + heterogeneity) ** rng.uniform(-1, 1, n)


def scaled(operator: Operator, by: Floats | float) -> sparse.csr_array:
    """The policy's matrix times a number, or with each row times its own."""
    matrix = operator.sparse.copy()
    matrix.data *= np.broadcast_to(by, operator.n).repeat(np.diff(matrix.indptr))
    return matrix


def gain(operator: Operator) -> float:
    """A bound on how much the matrix can lengthen a vector."""
    if operator.symmetric:
        return operator.spectral_radius
    sizes = abs(operator.sparse)
    return math.sqrt(sizes.sum(axis=0).max() * sizes.sum(axis=1).max())


def settling(decay: float) -> float:
    """The time in which a start that fades at this rate loses all but e⁻¹⁰ of its size."""
    return 10 / max(decay, _SLOWEST_DECAY)


def chances(rng: Generator, dt: float) -> Callable[[int], Floats]:
    """Kicks that are uniform on ``(0, 1]``."""
    return Innovations("uniform", None, rng).chances
