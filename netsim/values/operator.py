"""The matrix that a policy makes of a graph, and the truth that the two are together."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from netsim.memory import require_memory
from netsim.values.adjacency import as_csr, is_symmetric
from netsim.values.arrays import Floats, Indices
from netsim.values.graph import Graph, dense_block
from netsim.values.radius import spectral_radius


class Operator:
    """A square matrix whose entry ``[k, l]`` is the effect of node ``l`` on node ``k``.

    ``matrix`` is a sparse or dense array, or a scipy ``LinearOperator``, which is applied without
    being formed. A policy that knows ``spectral_radius`` or ``symmetric`` saves their computation.

    >>> operator = netsim.Operator(np.array([[0, 0.5], [0.5, 0]]))
    >>> operator.spectral_radius, operator.symmetric
    (0.5, True)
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


@attrs.frozen(eq=False)
class Truth:
    """The whole graph, the operator (measured data has none) and the probed nodes' positions.

    >>> chain = netsim.Graph.from_edges(3, [0, 1], [1, 2], directed=True)
    >>> netsim.Truth(chain, None, np.array([1, 2])).joined()
    array([[False, False],
           [ True, False]])
    """

    graph: Graph
    operator: Operator | None
    nodes: Indices

    def joined(self, *, symmetric: bool = False) -> NDArray[np.bool_]:
        """Whether probed node ``l`` influences ``k``, at ``[k, l]``; or either does the other."""
        joined: NDArray[Any] = dense_block(self.graph.adjacency, self.nodes, bool)
        return joined | joined.T if symmetric and self.graph.directed else joined
