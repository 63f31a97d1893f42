"""What a noise of unit variance that all the nodes share adds to the process.

Its impulse response is ``g_k = A^k 1``. Where the rows of ``A`` all sum to ``s``, that is ``s^k``
on every node, and so one first-order process is added to them all.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netsim import Floats, Indices, Operator, require_memory
from netsim_plugins.chebyshev import product_cost
from netsim_plugins.signals.autoregression.decay import (
    ROUNDING,
    Decay,
    doubling_cost,
    doublings,
    modes,
)


def common_columns(operator: Operator, decay: Decay) -> Callable[[Indices], Floats]:
    """A function that gives the columns ``nodes`` of ``Σ g_k g_kᵀ``, the part of ``R_0``."""
    n = operator.n
    if (total := _row_sum(operator)) is not None:
        return lambda nodes: np.full((n, len(nodes)), 1 / (1 - total**2))
    if decay.steps * product_cost(operator, 1) < doubling_cost(operator, decay.steps):
        responses = _impulse_response(operator, decay.steps, np.arange(n))
        return lambda nodes: responses.T @ responses[:, nodes]
    sums = doublings(operator, np.ones((n, n)))
    steady = next(each for power, each in sums if np.vdot(power, power) < ROUNDING)
    return lambda nodes: steady.take(nodes, axis=1)


def common_spectra(
    operator: Operator, decay: Decay, nodes: Indices, frequencies: Floats
) -> NDArray[Any]:
    """``h hᴴ`` among ``nodes`` at each frequency, where ``h = Σ g_k e^{−ikω}``.

    The operator must be symmetric. Where its rows sum equally, the result is real and ``1 × 1``.
    """
    n, delay = operator.n, np.exp(-1j * frequencies)[:, None]
    if (total := _row_sum(operator)) is not None:
        return np.abs(1 - total * delay[:, None]) ** -2
    if decay.steps * product_cost(operator, 1) < 10 * n**3:
        transfer = delay ** np.arange(decay.steps) @ _impulse_response(operator, decay.steps, nodes)
    else:
        eigenvalues, vectors = modes(operator)
        transfer = vectors.sum(axis=0) / (1 - eigenvalues * delay) @ vectors[nodes].T
    return transfer[:, :, None] * transfer[:, None, :].conj()


def _row_sum(operator: Operator) -> float | None:
    """What every row sums to, if they agree to rounding."""
    sums = operator.sparse @ np.ones(operator.n)
    return float(sums.mean()) if np.ptp(sums) < 1e-13 else None


def _impulse_response(operator: Operator, steps: int, nodes: Indices) -> Floats:
    """``g_k`` at ``nodes``, steps × nodes."""
    require_memory(16 * steps * len(nodes), f"common noise over {steps:,} steps")
    responses, state = np.empty((steps, len(nodes))), np.ones(operator.n)
    for response in responses:
        response[:], state = state[nodes], operator.sparse @ state
    return responses
