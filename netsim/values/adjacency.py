"""Assembling and comparing sparse matrices, with little overhead on small ones."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from netsim.errors import InputError


def as_csr(matrix: Any) -> sparse.csr_array:
    """The matrix as float CSR, with no copy if it already is."""
    if isinstance(matrix, sparse.csr_array) and matrix.dtype == np.float64:
        return matrix
    return sparse.csr_array(matrix, dtype=np.float64)


def adjacency_of(
    n: int, sources: ArrayLike, targets: ArrayLike, weights: ArrayLike | None, *, directed: bool
) -> sparse.csr_array:
    """The matrix of these edges, with sorted rows and no loops, repeats or zeros.

    Each entry is one integer key, row then column, and one sort orders them all. That is several
    times faster than scipy's conversion from coordinates, on small graphs and on large ones.
    """
    columns, rows = np.asarray(sources, np.int64), np.asarray(targets, np.int64)
    low, high = np.minimum(rows, columns), np.maximum(rows, columns)
    if low.min(initial=0) < 0 or high.max(initial=-1) >= n:
        raise InputError(f"the ends of an edge must be node positions, from 0 to {n - 1}")
    kept = low != high
    if directed:
        keys = (rows << 32 | columns)[kept]
    else:
        keys = np.concatenate([(low << 32 | high)[kept], (high << 32 | low)[kept]])
    if weights is None:
        keys.sort()
        keys = keys[_first_of_each(keys)]
        data = np.ones(len(keys))
    else:
        keys, data = _add_up(keys, np.tile(np.asarray(weights, float)[kept], 1 if directed else 2))
    index = np.int32 if len(keys) < 2**31 else np.int64
    indptr = np.zeros(n + 1, index)
    indptr[1:] = np.bincount(keys >> 32, minlength=n).cumsum()
    return sparse.csr_array((data, (keys & 0xFFFFFFFF).astype(index), indptr), shape=(n, n))


def _first_of_each(ordered: np.ndarray) -> np.ndarray:
    first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first


def _add_up(keys: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys whose weights don't add up to zero, and those sums."""
    if not np.isfinite(weights).all():
        raise InputError("the weights of the edges must be finite numbers")
    distinct, which = np.unique(keys, return_inverse=True)
    sums = np.bincount(which, weights).astype(float)
    return distinct[sums != 0], sums[sums != 0]


def is_symmetric(matrix: sparse.csr_array) -> bool:
    """Whether the matrix equals its transpose, up to rounding."""
    if (n := matrix.shape[0]) <= 128 or matrix.nnz > n * n / 4:
        dense = matrix.toarray()
        difference = dense - dense.T
    else:
        difference = (matrix - matrix.T).data
    return bool(np.abs(difference).max(initial=0) <= 1e-13 * np.abs(matrix.data).max(initial=0))
