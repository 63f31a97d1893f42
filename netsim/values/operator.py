"""The matrix that a policy makes of a graph."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from netsim.memory import require_memory
from netsim.values.adjacency import as_csr, is_symmetric
from netsim.values.arrays import Floats, Indices
from netsim.values.graph import dense_block
from netsim.values.radius import spectral_radius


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
        return is_symmetric(self.sparse)

    @cached_property
    def spectral_radius(self) -> float:
        """The largest modulus of an eigenvalue."""
        return spectral_radius(self.sparse, symmetric=self.symmetric)

    def __repr__(self) -> str:
        return f"<Operator on {self.n} nodes>"
