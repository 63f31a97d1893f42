"""The top of a matrix's spectrum, and the one rule for an eigenvector's sign."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from netsim import Floats

# Up to this many rows, LAPACK is quicker than an iteration.
DENSE = 250

# Two eigenvalues this close, relative to their size, are tied.
TIE = 1e-9


def oriented(vector: Floats) -> Floats:
    """At unit length, with a positive sum; if the sum is zero, with its largest entry positive."""
    vector = vector / np.abs(vector).max()
    total = vector.sum()
    if abs(total) < 1e-9:
        total = vector[np.argmax(np.abs(vector) > 1 - 1e-9)]
    return vector / np.copysign(np.sqrt(vector @ vector), total) + 0.0  # Adding 0 clears a −0.


def top_eigenpairs(
    matrix: Any, count: int, *, symmetric: bool = True, tolerance: float = 1e-12
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The ``count`` eigenvalues of greatest real part, in falling order, and their vectors.

    A small matrix may give more than were asked for.
    """
    n = matrix.shape[0]
    if n > DENSE:
        values, vectors = _iterated(matrix, count, symmetric, tolerance)
    else:
        from scipy.linalg import lapack

        dense = matrix.toarray() if sparse.issparse(matrix) else matrix
        found = 0
        if symmetric:
            lowest = max(n - max(count, 2), 0) + 1
            values, vectors, found, *_ = lapack.dsyevr(dense, range="I", il=lowest, iu=n)
            values = values[:found]
        if found < min(count, n):  # LAPACK can come back empty from a cluster of equal values.
            values, vectors = (np.linalg.eigh if symmetric else np.linalg.eig)(dense)
    order = np.argsort(-values.real, kind="stable")
    return values[order], vectors[:, order]


def _iterated(
    matrix: Any, count: int, symmetric: bool, tolerance: float
) -> tuple[NDArray[Any], NDArray[Any]]:
    from scipy.sparse.linalg import ArpackNoConvergence, eigs, eigsh

    solve, which = (eigsh, "LA") if symmetric else (eigs, "LR")
    start = np.random.default_rng(0).uniform(0.5, 1, matrix.shape[0])  # ARPACK's isn't repeatable.
    with suppress(ArpackNoConvergence):
        return solve(matrix, count, which=which, v0=start, tol=tolerance, maxiter=300)
    # Crowded eigenvalues come from long chains and grids, and those are cheap to factor.
    above = abs(matrix).sum(axis=1).max() * (1 + 1e-9)
    return solve(matrix, count, sigma=above, v0=start, tol=tolerance)


def top_singular_vector(matrix: Floats) -> Floats:
    """The top left singular vector, through the Gram matrix of the columns."""
    scaled = matrix / np.abs(matrix).max()
    return oriented(scaled @ top_eigenpairs(scaled.T @ scaled, 1)[1][:, 0])
