"""Splitting a matrix into a low-rank part and a sparse one."""

import warnings
from typing import NamedTuple

import numpy as np

from netsim import Floats, NetsimWarning
from netsim_plugins.spectrum import top_singular_vector

# The duality gap costs about half as much as a step.
_STEPS_PER_CHECK = 4
_RELAXATION = 1.6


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
    That is solved by ADMM, until the duality gap is ``tolerance`` of the objective.
    """
    if matrix.shape[0] < matrix.shape[1]:
        wide = split(matrix.T, shrink, bounds, tolerance, max_iterations)
        return Split(wide.low_rank.T, wide.sparse.T)
    dual = matrix.clip(*bounds)
    if spectral_norm(dual) <= shrink:  # The condition for L = 0 to be the minimum.
        return Split(np.zeros_like(matrix), matrix - dual)
    copy, penalty = _start(matrix, bounds)
    for iteration in range(1, max_iterations + 1):
        scaled = dual / penalty
        low_rank, nuclear_norm = shrink_singular_values(copy + scaled, shrink / penalty)
        copy += _RELAXATION * (low_rank - copy) - scaled
        dual = ((matrix - copy) * (penalty / (1 + penalty))).clip(*bounds)
        copy += dual / penalty
        if iteration % _STEPS_PER_CHECK == 0 and nuclear_norm:
            objective = _huber(matrix - low_rank, bounds) + shrink * nuclear_norm
            if objective - _lower_bound(matrix, dual, shrink) <= tolerance * objective:
                break
    else:
        message = f"the low-rank and sparse split did not converge in {max_iterations:,} iterations"
        warnings.warn(message, NetsimWarning, stacklevel=2)
    rest = matrix - low_rank
    return Split(low_rank, rest - rest.clip(*bounds))


def _start(matrix: Floats, bounds: tuple[float, float]) -> tuple[Floats, float]:
    """A first ``L`` and ADMM's penalty. Any converge; these are quick."""
    vector = top_singular_vector(matrix)
    first = np.outer(vector, vector @ matrix)
    if np.linalg.norm(matrix - first) > 0.2 * np.linalg.norm(matrix):
        first[:] = 0  # Unless the filter is strong, the top component is mostly spikes.
    rest = matrix - first
    unclipped = np.linalg.norm(rest.clip(*bounds)) / np.linalg.norm(rest) if rest.any() else 1
    return first, 0.6 * float(unclipped) ** 0.6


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


def _huber(rest: Floats, bounds: tuple[float, float]) -> float:
    clipped = rest.clip(*bounds)
    return float(np.vdot(clipped, rest) - np.vdot(clipped, clipped) / 2)


def _lower_bound(matrix: Floats, dual: Floats, shrink: float) -> float:
    """The dual objective ``⟨W, X⟩ − ½‖W‖²``, with ``dual`` scaled until it is feasible."""
    scale = shrink / max(spectral_norm(dual), shrink)
    return float(scale * np.vdot(dual, matrix) - scale**2 * np.vdot(dual, dual) / 2)
