"""Splitting a matrix into a low-rank part and a sparse one."""

import warnings
from typing import NamedTuple

import numpy as np

from netsim import Floats, NetsimWarning

# The duality gap costs about as much as a step.
_STEPS_PER_CHECK = 4


class Split(NamedTuple):
    """``X ≈ L + S``."""

    low_rank: Floats
    sparse: Floats


def split(
    matrix: Floats,
    shrink: float,
    bounds: tuple[float, float],
    tolerance: float,
    max_iterations: int = 10_000,
) -> Split:
    """Minimise ``½‖X − L − S‖² + shrink ‖L‖_* + high ΣS₊ − low ΣS₋``, for bounds ``low, high``.

    The best ``S`` leaves ``X − L`` clipped to the bounds, so what remains is a Huber loss in ``L``.
    That is solved by FISTA with restarts, until the duality gap is ``tolerance`` of the objective.
    """
    if matrix.shape[0] < matrix.shape[1]:
        wide = split(matrix.T, shrink, bounds, tolerance, max_iterations)
        return Split(wide.low_rank.T, wide.sparse.T)
    low_rank = ahead = _start(matrix, bounds)
    momentum = 1.0
    for iteration in range(1, max_iterations + 1):
        target = ahead + (matrix - ahead).clip(*bounds)
        previous, (low_rank, nuclear_norm) = low_rank, shrink_singular_values(target, shrink)
        if iteration % _STEPS_PER_CHECK == 0:
            objective, bound = _objective_and_bound(matrix, low_rank, nuclear_norm, shrink, bounds)
            if objective - bound <= tolerance * objective:
                break
        step = low_rank - previous
        if np.vdot(ahead, step) > np.vdot(low_rank, step):
            momentum = 1.0
        last, momentum = momentum, (1 + (1 + 4 * momentum**2) ** 0.5) / 2
        ahead = low_rank + (last - 1) / momentum * step
    else:
        message = f"the low-rank and sparse split did not converge in {max_iterations:,} iterations"
        warnings.warn(message, NetsimWarning, stacklevel=2)
    rest = matrix - low_rank
    return Split(low_rank, rest - rest.clip(*bounds))


def _start(matrix: Floats, bounds: tuple[float, float]) -> Floats:
    return np.zeros_like(matrix)


def shrink_singular_values(matrix: Floats, shrink: float) -> tuple[Floats, float]:
    """A tall matrix with ``shrink`` taken off each singular value, and the sum of what is left."""
    from scipy.linalg import lapack

    gram = matrix.T @ matrix
    if gram.trace() < 1e8 * shrink**2:
        squares, right, _ = lapack.dsyevd(gram.T, overwrite_a=True)
        first = squares.searchsorted(shrink**2, "right")
        values, right = np.sqrt(squares[first:]), right[:, first:]
    else:  # Squaring has rounded away the values near the threshold.
        _, values, rows = np.linalg.svd(matrix, full_matrices=False)
        values, right = values[values > shrink], rows[values > shrink].T
    shrunk = (matrix @ (right * (1 - shrink / values))) @ right.T
    return shrunk, float(values.sum()) - shrink * len(values)


def spectral_norm(matrix: Floats) -> float:
    """The largest singular value."""
    from scipy.linalg import lapack

    gram = matrix.T @ matrix if matrix.shape[0] >= matrix.shape[1] else matrix @ matrix.T
    return float(np.sqrt(lapack.dsyev(gram.T, compute_v=False, overwrite_a=True)[0][-1]))


def _objective_and_bound(
    matrix: Floats,
    low_rank: Floats,
    nuclear_norm: float,
    shrink: float,
    bounds: tuple[float, float],
) -> tuple[float, float]:
    """The objective, and a lower bound on its minimum: the dual at the residual, made feasible."""
    rest = matrix - low_rank
    residual = rest.clip(*bounds)
    squares = np.vdot(residual, residual)
    objective = np.vdot(residual, rest) - squares / 2 + shrink * nuclear_norm
    scale = shrink / max(spectral_norm(residual), shrink)
    return float(objective), float(scale * np.vdot(residual, matrix) - scale**2 * squares / 2)
