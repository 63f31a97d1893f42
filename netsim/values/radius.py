"""The spectral radius of a sparse matrix."""

from contextlib import suppress

import numpy as np
from scipy import sparse

from netsim.errors import InputError
from netsim.memory import require_memory

_DENSE_EIGENVALUES = 200


def spectral_radius(matrix: sparse.csr_array, *, symmetric: bool) -> float:
    """The largest modulus of an eigenvalue."""
    if not np.isfinite(matrix.data).all():
        raise InputError("the operator's entries must be finite numbers")
    if not matrix.data.any():
        return 0.0
    if symmetric:
        return _radius(matrix, symmetric)
    from scipy.sparse.csgraph import connected_components

    # The eigenvalues are those of the strong components. Taking each alone keeps the long Jordan
    # chains of a directed graph, whose computed eigenvalues are noise, from the solver.
    count, component = connected_components(matrix != 0, connection="strong")
    if count == 1:
        return _radius(matrix, symmetric)
    sizes = np.bincount(component)
    radius = float(np.abs(matrix.diagonal()[sizes[component] == 1]).max(initial=0))
    order, ends = np.argsort(component, kind="stable"), np.cumsum(sizes)
    grouped = matrix[order][:, order]
    for start, end in zip((ends - sizes)[sizes > 1], ends[sizes > 1], strict=True):
        radius = max(radius, _radius(grouped[start:end, start:end], symmetric))
    return radius


def _radius(matrix: sparse.csr_array, symmetric: bool) -> float:
    n = matrix.shape[0]
    if n > _DENSE_EIGENVALUES and (found := _sparse_radius(matrix, symmetric)) is not None:
        return found
    require_memory(24 * n**2, f"the spectral radius of this operator on {n:,} nodes")
    values = (np.linalg.eigvalsh if symmetric else np.linalg.eigvals)(matrix.toarray())
    return float(np.abs(values).max())


def _sparse_radius(matrix: sparse.csr_array, symmetric: bool) -> float | None:
    from scipy.sparse.linalg import ArpackNoConvergence, eigs, eigsh

    start = np.random.default_rng(0).uniform(0.5, 1, matrix.shape[0])  # ARPACK's isn't repeatable.

    def largest(**options: object) -> float:
        values = (eigsh if symmetric else eigs)(
            matrix, v0=start, tol=1e-11, return_eigenvectors=False, **options
        )
        return float(np.abs(values).max())

    positive = matrix.data.min() >= 0
    with suppress(ArpackNoConvergence):
        if positive:  # Perron and Frobenius: the radius is itself an eigenvalue.
            return largest(k=1, ncv=30, maxiter=60, which="LA" if symmetric else "LR")
        # Complex eigenvalues crowd the rim of a disc, and the first to converge may not be on it.
        return largest(k=1 if symmetric else 12, ncv=80, maxiter=500)
    if positive:
        # On a ring or a lattice they crowd the radius. It is the nearest to any bound above it.
        with suppress(ArpackNoConvergence):
            return largest(k=1, ncv=30, maxiter=60, sigma=matrix.sum(axis=1).max() * (1 + 1e-9))
    return None
