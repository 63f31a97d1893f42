"""What the averaging rules share: each node keeps the weight that its neighbours don't get."""

from typing import Any

import numpy as np
from attrs.validators import gt, lt
from scipy import sparse

from netsim import Floats, Graph, Operator, parameter


def rho_parameter() -> Any:
    return parameter(0.5, "Spectral radius of A.", gt(0), lt(1))


def averaging_operator(
    graph: Graph, weights: Floats | float, rho: float, *, symmetric: bool | None
) -> Operator:
    """Put ``weights`` on the edges, in the adjacency's order, and fill each row up to ``rho``.

    A non-negative matrix whose rows all add up to ``rho`` has that spectral radius.
    """
    n, adjacency = graph.n, graph.adjacency
    nodes = np.arange(n + 1, dtype=adjacency.indptr.dtype)
    rows, indptr = nodes[:n].repeat(graph.degree), adjacency.indptr + nodes
    # The diagonal is slotted into the sorted rows by hand: a sparse sum is slow on small graphs.
    slots = np.arange(len(rows)) + rows + (adjacency.indices > rows)
    indices = nodes[:n].repeat(graph.degree + 1)
    own = np.ones(len(indices), bool)
    data = np.zeros(len(indices))
    indices[slots], data[slots], own[slots] = adjacency.indices, weights, False
    data[own] = np.maximum(rho - np.add.reduceat(data, indptr[:n]), 0)
    matrix = sparse.csr_array((data, indices, indptr), shape=(n, n))
    return Operator(matrix, spectral_radius=rho, symmetric=symmetric)
