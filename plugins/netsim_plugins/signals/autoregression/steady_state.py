"""The true covariances: ``R_0 = A R_0 Aᵀ + I + β 1 1ᵀ`` and ``R_j = A^j R_0``."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy import sparse

from netsim import Floats, Indices, Operator, require_memory
from netsim_plugins.chebyshev import (
    chebyshev_terms,
    column_groups,
    convergence,
    doubled,
    product_cost,
    unit_columns,
)
from netsim_plugins.signals.autoregression.common_noise import common_columns
from netsim_plugins.signals.autoregression.decay import ROUNDING, Decay, doubling_cost, doublings


def true_covariances(
    operator: Operator, decay: Decay, common: float, nodes: Indices, lag: int
) -> Floats:
    """``R_0 … R_lag`` among ``nodes``, stacked. ``common`` is ``β``."""
    covariances = np.empty((lag + 1, len(nodes), len(nodes)))
    shared = common_columns(operator, decay) if common else None
    for group, columns in _steady_columns(operator, decay, nodes):
        if shared:
            columns += common * shared(nodes[group])
        covariances[0][:, group] = columns.take(nodes, axis=0)
        for later in covariances[1:]:
            columns = operator.sparse @ columns
            later[:, group] = columns.take(nodes, axis=0)
    _mirror(covariances[0])  # Rounding leaves it not quite symmetric.
    return covariances


def _steady_columns(
    operator: Operator, decay: Decay, nodes: Indices
) -> Iterator[tuple[slice, Floats]]:
    """The columns ``nodes`` of ``R_0`` at ``β = 0``, a group at a time, by the cheapest way."""
    n, rho, steps = operator.n, operator.spectral_radius, decay.steps
    groups, step = column_groups(n, len(nodes)), product_cost(operator, len(nodes))
    if operator.symmetric:
        degree = math.ceil(math.log(ROUNDING) / math.log(convergence(rho))) if rho else 0
        if degree * step < n**2 * (n + min(2 * len(nodes), n) + 500):
            matrix = doubled(operator)
            return ((g, _chebyshev_series(matrix, rho, degree, nodes[g])) for g in groups)
    elif decay.covariance is None and 2 * steps * step < doubling_cost(operator, steps):
        matrix = operator.sparse
        require_memory(8 * n * groups[0].stop * steps, f"the true covariances of {n:,} nodes")
        transpose = matrix.T.tocsr()
        return ((g, _power_series(matrix, transpose, steps, nodes[g])) for g in groups)
    columns = dense_steady_columns(operator, decay, nodes)
    return iter([(slice(None), columns)])


def _chebyshev_series(
    matrix: sparse.csr_array | Floats, rho: float, degree: int, nodes: Indices
) -> Floats:
    """``(I − A²)⁻¹ = (I + 2 Σ r^k T_k(A / ρ)) / √(1 − ρ²)``, over even ``k > 0``."""
    terms, ratio = chebyshev_terms(matrix, unit_columns(matrix.shape[0], nodes)), convergence(rho)
    total = next(terms).copy()
    for k, term in islice(enumerate(terms, 1), 1, degree, 2):
        total += 2 * ratio**k * term
    return total / math.sqrt(1 - rho**2)


def _power_series(
    matrix: sparse.csr_array, transpose: sparse.csr_array, steps: int, nodes: Indices
) -> Floats:
    """``Σ A^k (Aᵀ)^k``, by Horner's rule."""
    terms = [unit_columns(matrix.shape[0], nodes)]
    for _ in range(steps):
        terms.append(transpose @ terms[-1])
    total = terms.pop()
    while terms:
        total = matrix @ total
        total += terms.pop()
    return total


def dense_steady_columns(operator: Operator, decay: Decay, nodes: Indices) -> Floats:
    """The columns ``nodes`` of ``R_0`` at ``β = 0``, at a cost that hardly depends on ρ."""
    if decay.covariance is not None:
        return decay.covariance.take(nodes, axis=1)
    if not operator.symmetric:
        sums = (total for power, total in doublings(operator) if np.vdot(power, power) < ROUNDING)
        return next(sums).take(nodes, axis=1)
    from scipy.linalg import cho_factor, cho_solve, lapack

    n, matrix = operator.n, operator.sparse
    require_memory(40 * n**2, f"the steady state of so slow a system on {n:,} nodes")
    dense = matrix.toarray()
    system = (matrix if product_cost(operator, n) < 2 * n**3 else dense) @ np.negative(dense)
    system.flat[:: n + 1] += 1
    factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
    if 2 * len(nodes) < n:
        return np.ascontiguousarray(cho_solve(factor, unit_columns(n, nodes), check_finite=False))
    inverse, _ = lapack.dpotri(factor[0], overwrite_c=True)
    return _mirror(inverse).T.take(nodes, axis=1)


def _mirror(matrix: Floats) -> Floats:
    """Copy the upper triangle onto the lower, in place."""
    for index, row in enumerate(matrix):
        row[:index] = matrix[:index, index]
    return matrix
