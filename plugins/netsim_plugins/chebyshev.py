"""Chebyshev polynomials of a symmetric operator, which give its functions from sparse products."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from netsim import Floats, Indices, Operator


def convergence(rho: float) -> float:
    """By what factor each term shrinks, on ``[−ρ, ρ]``, in a series with a pole at ``±1``."""
    return rho / (1 + math.sqrt(1 - rho**2))


def doubled(operator: Operator) -> sparse.csr_array | Floats:
    """``2A / ρ``, the matrix of the three-term recurrence; dense where that is faster."""
    matrix, n = operator.sparse, operator.n
    dense = n <= 128 or matrix.nnz > n * n / 12
    return (matrix.toarray() if dense else matrix) * (2 / (operator.spectral_radius or 1))


def chebyshev_terms(matrix: sparse.csr_array | Floats, vectors: Floats) -> Iterator[Floats]:
    """``T_k(matrix / 2) vectors``, for ``k = 0, 1, …``."""
    previous = vectors
    del vectors  # Or a large first term would live as long as the series.
    yield previous
    current = matrix @ previous
    current /= 2
    while True:
        yield current
        following = matrix @ current
        following -= previous
        previous, current = current, following


def unit_columns(n: int, nodes: Indices) -> Floats:
    """The columns ``nodes`` of the identity."""
    units = np.zeros((n, len(nodes)))
    units[nodes, np.arange(len(nodes))] = 1
    return units


def column_groups(n: int, count: int) -> list[slice]:
    """Split ``count`` columns of length ``n`` into groups that stay in the processor's cache."""
    width = max(16, 32_000 // n)
    return [slice(start, start + width) for start in range(0, count, width)]


def product_cost(operator: Operator, columns: int) -> float:
    """The time of one sparse step on these columns, in flops of dense algebra."""
    return 25 * (operator.sparse.nnz + 3 * operator.n) * columns + 3e5
