"""A filter as a scipy ``LinearOperator``."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from netsim import Floats, Graph
from netsim_plugins.policies.filters.eigenvalues import span
from netsim_plugins.policies.filters.responses import Response, Span

# Columns are filtered this many at a time, which bounds the memory of an iteration.
_COLUMNS = 32


def formed_filter(graph: Graph, response: Response) -> tuple[Any, Floats]:
    """``h(A)`` as a dense matrix, and ``|h|`` at each eigenvalue, from the top one down."""
    from scipy.sparse.linalg import aslinearoperator

    adjacency = graph.adjacency.toarray()
    eigenvalues = (np.linalg.eigvals if graph.directed else np.linalg.eigvalsh)(adjacency)
    gains = np.abs(response(np.sort(eigenvalues)[::-1]))
    # An Operator would store a bare array as a sparse one, which is slow when it is full.
    return aslinearoperator(response.form(adjacency)), gains


def unformed_filter(graph: Graph, response: Response) -> Any:
    """``h(A)``, applied through products with the sparse ``A``."""
    from scipy.sparse.linalg import LinearOperator

    forward = partial(_apply, response, graph.adjacency, None if graph.directed else span(graph))
    backward = partial(_apply, response, graph.adjacency.T, None) if graph.directed else forward
    return LinearOperator(
        graph.adjacency.shape, forward, backward, matmat=forward, rmatmat=backward, dtype=float
    )


def _apply(
    response: Response, adjacency: sparse.csr_array, bounds: Span, vectors: Floats
) -> Floats:
    columns = vectors.reshape(len(vectors), -1)
    filtered = np.empty(columns.shape)
    for start in range(0, columns.shape[1], _COLUMNS):
        group = np.ascontiguousarray(columns[:, start : start + _COLUMNS], float)
        filtered[:, start : start + _COLUMNS] = response.apply(adjacency, group, bounds)
    return filtered.reshape(vectors.shape)
