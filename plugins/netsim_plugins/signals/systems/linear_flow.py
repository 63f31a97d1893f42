"""A linear system in continuous time."""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal

import attrs
import numpy as np
from numpy.random import Generator
from scipy import sparse

from netsim import (
    Coupling,
    DynamicalSystem,
    Floats,
    Flow,
    Innovations,
    InputError,
    Operator,
    parameter,
)
from netsim_plugins.signals.systems import shared

_DENSE_EIGENVALUES = 1000


def drift(
    t: float, y: Floats, coupling: Coupling, constants: Floats, scratch: Floats, out: Floats
) -> None:
    coupling.apply(y, out)
    for k in range(y.shape[1]):
        out[0, k] -= constants[0, k] * y[0, k]


def white(n: int, rate: float, rng: Generator, dt: float) -> Callable[[int], Floats]:
    return Innovations("gaussian", None, rng)


def shots(n: int, rate: float, rng: Generator, dt: float) -> Callable[[int], Floats]:
    """Jumps of exponential size at random times. Their skew doesn't fade as ``dt`` shrinks."""
    draw, chance = shared.chances(rng, dt), -math.expm1(-rate * dt)
    deviation = math.sqrt(2 * chance - chance**2)
    return lambda count: (np.log(chance / draw(count)).clip(0) - chance) / deviation


def switches(n: int, rate: float, rng: Generator, dt: float) -> Callable[[int], Floats]:
    """An input of +1 or −1, which changes sign at random times."""
    draw, chance = shared.chances(rng, dt), -math.expm1(-2 * rate * dt) / 2
    on = rng.random(n) < 0.5

    def kicks(count: int) -> Floats:
        flips = draw(count).reshape(-1, n) <= chance
        flips[0] ^= on
        states = np.logical_xor.accumulate(flips)
        on[:] = states[-1]
        # The loop multiplies a kick by √dt, and a steady input acts for dt.
        return (states - np.float32(0.5)) * (2 * math.sqrt(dt))

    return kicks


_INPUTS = {"white": white, "skewed": shots, "on_off": switches}


@attrs.frozen(kw_only=True)
class LinearFlow(DynamicalSystem):
    """Each node relaxes towards its parents' weighted sum: ``dy = (W − I) y dt + dξ``.

    With white input this is the Ornstein–Uhlenbeck process. A ``skewed`` input comes in upward
    jumps, and an ``on_off`` input switches between two levels, as in simulations of fMRI. The real
    part of every eigenvalue of ``W`` must be below 1.
    """

    type_name = "linear_flow"

    coupling: float = shared.coupling_parameter(1.0)
    step: float = shared.step_parameter(0.5)
    substeps: int | None = shared.substeps_parameter()
    noise: float = shared.noise_parameter(1.0)
    input: Literal["white", "skewed", "on_off"] = parameter("white", "What drives each node.")
    input_rate: float = shared.rate_parameter(0.4, "Jumps or switches of the input in unit time.")
    heterogeneity: float = shared.heterogeneity_parameter(0.0, "their speed and their noise")

    def equations(self, operator: Operator, rng: Generator) -> Flow:
        n = operator.n
        speeds, sizes = (shared.factors(self.heterogeneity, n, rng) for _ in range(2))
        matrix = shared.scaled(operator, self.coupling * speeds)
        decay = _slowest_decay(matrix, speeds, self.coupling * operator.spectral_radius)
        unstable = f"W has an eigenvalue whose real part is 1 or more; {shared.WEAKEN}"
        if decay <= 1e-9:
            raise InputError(f"the system would blow up: {unstable}")
        fastest = speeds.max() * (1 + self.coupling * shared.gain(operator))
        return Flow(
            drift=drift,
            coupling=matrix,
            start=np.zeros(n),
            constants=[speeds],
            noise=self.noise * sizes,
            kicks=partial(_INPUTS[self.input], n, self.input_rate),
            step=self.step,
            substeps=self.substeps,
            fastest=max(fastest, self.input_rate * (self.input != "white")),
            settling=shared.settling(decay),
            if_unbounded=unstable,
            if_still="nothing drives it; raise signal.noise",
        )


def _slowest_decay(matrix: sparse.csr_array, speeds: Floats, radius: float) -> float:
    """The radius settles most cases. With mixed signs it can mislead, in either direction."""
    plain = radius < 1 and np.ptp(speeds) == 0
    if plain or matrix.data.min(initial=0) >= 0 or len(speeds) > _DENSE_EIGENVALUES:
        return speeds.min() * (1 - radius)
    return -np.linalg.eigvals(matrix.toarray() - np.diag(speeds)).real.max()
