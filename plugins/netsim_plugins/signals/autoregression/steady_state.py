"""The true covariances: ``R_0 = A R_0 Aᵀ + I`` and ``R_j = A^j R_0``."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy import sparse

from netsim import Floats, Indices, Operator, require_memory
from netsim_plugins.signals.autoregression.chebyshev import (
    chebyshev_terms,
    column_groups,
    convergence,
    doubled,
    product_cost,
    unit_columns,
)
from netsim_plugins.signals.autoregression.memory import Memory

_ROUNDING = 1e-16


def true_covariances(operator: Operator, memory: Memory, nodes: Indices, lag: int) -> Floats:
    """``R_0 … R_lag`` among ``nodes``, stacked."""
    covariances = np.empty((lag + 1, len(nodes), len(nodes)))
    for group, columns in _steady_columns(operator, memory, nodes):
        covariances[0][:, group] = columns[nodes]
        for later in covariances[1:]:
            columns = operator.sparse @ columns
            later[:, group] = columns[nodes]
    for index, row in enumerate(covariances[0]):  # Symmetric to the last bit, with no copy.
        row[:index] = covariances[0, :index, index]
    return covariances


def _steady_columns(
    operator: Operator, memory: Memory, nodes: Indices
) -> Iterator[tuple[slice, Floats]]:
    """The columns ``nodes`` of ``R_0``, a group at a time, by the cheapest way."""
    n, rho = operator.n, operator.spectral_radius
    groups, step = column_groups(n, len(nodes)), product_cost(operator, len(nodes))
    if operator.symmetric:
        degree = math.ceil(math.log(_ROUNDING) / math.log(convergence(rho))) if rho else 0
        if degree * step < n**2 * (n + 2 * len(nodes) + 500):
            matrix = doubled(operator)
            return ((g, _chebyshev_series(matrix, rho, degree, nodes[g])) for g in groups)
    elif 2 * memory.steps * step < 6 * n**3 * math.log2(memory.steps + 1):
        require_memory(8 * n * 32 * memory.steps, f"the true covariances of {n:,} nodes")
        matrix, steps = operator.sparse, int(memory.steps)
        transpose = matrix.T.tocsr()
        return ((g, _power_series(matrix, transpose, steps, nodes[g])) for g in groups)
    columns = dense_steady_columns(operator, nodes)
    return ((group, columns[:, group]) for group in groups)


def _chebyshev_series(matrix: sparse.csr_array, rho: float, degree: int, nodes: Indices) -> Floats:
    """``(I − A²)⁻¹ = (I + 2 Σ r^k T_k(A / ρ)) / √(1 − ρ²)``, over even ``k > 0``."""
    terms, ratio = chebyshev_terms(matrix, nodes), convergence(rho)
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


def dense_steady_columns(operator: Operator, nodes: Indices) -> Floats:
    """The columns ``nodes`` of ``R_0``, at a cost that hardly depends on ρ."""
    from scipy.linalg import cho_factor, cho_solve

    n = operator.n
    require_memory(40 * n**2, f"the steady state of so slow a system on {n:,} nodes")
    power = operator.sparse.toarray()
    if operator.symmetric:
        square = (operator.sparse if product_cost(operator, n) < 2 * n**3 else power) @ power
        factor = cho_factor(np.eye(n) - square, overwrite_a=True, check_finite=False)
        return cho_solve(factor, unit_columns(n, nodes), check_finite=False)
    total = np.eye(n)
    while np.vdot(power, power) > _ROUNDING:  # Smith's iteration doubles the terms summed.
        total += power @ total @ power.T
        power = power @ power
    return total[:, nodes]
