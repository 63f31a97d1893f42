"""Solving with a symmetric CSR matrix ``A``, for many columns in each pass over it.

scipy's ``minres`` takes one column at a time, and more than twice as long.
"""

import numpy as np

from netsim import Floats, Indices, compiled

_TOLERANCE = 1e-11
_MOST_STEPS = 20_000


@compiled(fastmath=True)
def minres(
    starts: Indices, neighbours: Indices, weights: Floats, alpha: float, right: Floats
) -> tuple[Floats, bool]:
    """Paige and Saunders' MINRES for ``(I − αA) X = right``, and whether all converged.

    Unlike conjugate gradients, it cannot break down past the pole, where ``I − αA`` is indefinite.
    """
    n, k = right.shape
    norms = np.sqrt((right * right).sum(axis=0))
    basis, before = right * _reciprocal(norms), np.zeros((n, k))
    solution, direction, older = np.zeros((n, k)), np.zeros((n, k)), np.zeros((n, k))
    residual, beta, row = norms.copy(), np.zeros(k), np.empty(k)
    cos, sin, last_cos, last_sin = np.ones(k), np.zeros(k), np.ones(k), np.zeros(k)
    for _ in range(_MOST_STEPS):
        # A Lanczos step, which leaves the next basis vector, unscaled, in `before`.
        diagonal, squares = np.zeros(k), np.zeros(k)
        for i in range(n):
            for j in range(k):
                row[j] = 0
            for edge in range(starts[i], starts[i + 1]):
                other, weight = neighbours[edge], weights[edge]
                for j in range(k):
                    row[j] += weight * basis[other, j]
            for j in range(k):
                before[i, j] = basis[i, j] - alpha * row[j] - beta[j] * before[i, j]
                diagonal[j] += before[i, j] * basis[i, j]
        for i in range(n):
            for j in range(k):
                before[i, j] -= diagonal[j] * basis[i, j]
                squares[j] += before[i, j] ** 2

        # The Givens rotations that keep the tridiagonal matrix triangular.
        far, near = last_sin * beta, cos * last_cos * beta + sin * diagonal
        pivot = cos * diagonal - sin * last_cos * beta
        beta = np.sqrt(squares)
        scale, shrink = _reciprocal(np.hypot(pivot, beta)), _reciprocal(beta)
        last_cos, last_sin, cos, sin = cos, sin, pivot * scale, beta * scale
        step, residual = cos * residual, -sin * residual
        for i in range(n):
            for j in range(k):
                older[i, j] = basis[i, j] - near[j] * direction[i, j] - far[j] * older[i, j]
                older[i, j] *= scale[j]
                solution[i, j] += step[j] * older[i, j]
                before[i, j] *= shrink[j]
        basis, before, direction, older = before, basis, older, direction
        if (np.abs(residual) <= _TOLERANCE * norms).all():
            return solution, True
    return solution, False


@compiled
def _reciprocal(values: Floats) -> Floats:
    """``1 / x``, and 0 for a column that is finished."""
    return np.array([1 / value if value else 0.0 for value in values])
