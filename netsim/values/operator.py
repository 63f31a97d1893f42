"""The matrix that a policy makes of a graph."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from netsim.memory import require_memory
from netsim.values.arrays import Floats, Indices
from netsim.values.graph import as_csr, dense_block

_DENSE_EIGENVALUES = 500


class Operator:
    """A square matrix whose entry ``[k, l]`` is the effect of node ``l`` on node ``k``.

    ``matrix`` is a sparse or dense array, or a scipy ``LinearOperator``, which is applied without
    being formed. A policy that knows ``spectral_radius`` or ``symmetric`` saves their computation.
    """

    def __init__(
        self, matrix: Any, *, spectral_radius: float | None = None, symmetric: bool | None = None
    ) -> None:
        self.formed = not hasattr(matrix, "matvec")
        self.matrix = as_csr(matrix) if self.formed else matrix
        self.n: int = self.matrix.shape[0]
        if spectral_radius is not None:
            self.spectral_radius = spectral_radius
        if symmetric is not None:
            self.symmetric = symmetric

    def __matmul__(self, vectors: Floats) -> Floats:
        """Apply the operator to a vector, or to each column of an array."""
        return self.matrix @ vectors

    @cached_property
    def sparse(self) -> sparse.csr_array:
        """The entries. An operator that is not formed pays ``n²`` for them."""
        if self.formed:
            return self.matrix
        require_memory(32 * self.n**2, f"forming an operator on {self.n:,} nodes")
        return as_csr(self @ np.eye(self.n))

    def block(self, nodes: Indices) -> Floats:
        """The entries among ``nodes``, as a dense array."""
        if self.formed:
            return dense_block(self.matrix, nodes)
        units = np.zeros((self.n, len(nodes)))
        units[nodes, np.arange(len(nodes))] = 1
        return (self @ units)[nodes]

    @cached_property
    def symmetric(self) -> bool:
        """Whether the matrix equals its transpose, up to rounding."""
        return bool(abs(self.sparse - self.sparse.T).max() <= 1e-13 * abs(self.sparse).max())

    @cached_property
    def spectral_radius(self) -> float:
        """The largest modulus of an eigenvalue."""
        from scipy.sparse.csgraph import connected_components

        # The eigenvalues are those of the strong components. Taking each alone keeps the long
        # Jordan chains of a directed graph, whose computed eigenvalues are noise, from the solver.
        matrix = self.sparse
        _, component = connected_components(matrix, connection="strong")
        sizes = np.bincount(component)
        radius = float(np.abs(matrix.diagonal()[sizes[component] == 1]).max(initial=0))
        order, ends = np.argsort(component, kind="stable"), np.cumsum(sizes)
        grouped = matrix[order][:, order]
        for start, end in zip((ends - sizes)[sizes > 1], ends[sizes > 1], strict=True):
            radius = max(radius, _radius(grouped[start:end, start:end], self.symmetric))
        return radius

    def __repr__(self) -> str:
        return f"<Operator on {self.n} nodes>"


def _radius(matrix: sparse.csr_array, symmetric: bool) -> float:
    from scipy.sparse.linalg import ArpackNoConvergence, eigs, eigsh

    n = matrix.shape[0]
    if n > _DENSE_EIGENVALUES:
        start = np.random.default_rng(0).uniform(0.5, 1, n)  # ARPACK's own start is not repeatable.
        try:
            values = (eigsh if symmetric else eigs)(
                matrix, k=1, v0=start, ncv=40, tol=1e-10, maxiter=500, return_eigenvectors=False
            )
            return float(abs(values[0]))
        except ArpackNoConvergence:  # As on a long ring, where many eigenvalues share a modulus.
            require_memory(24 * n**2, f"the spectral radius of this operator on {n:,} nodes")
    values = (np.linalg.eigvalsh if symmetric else np.linalg.eigvals)(matrix.toarray())
    return float(np.abs(values).max())
