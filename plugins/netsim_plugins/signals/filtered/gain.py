"""Where the sources act, the sparse matrix ``B``, and the gain ``H B`` from them to the nodes."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from netsim import Floats, Graph, Indices, InputError, Operator, require_memory
from netsim_plugins.centrality import eigenvector_centrality
from netsim_plugins.chebyshev import unit_columns
from netsim_plugins.clusterers.top import largest
from netsim_plugins.reuse import reused

_NODES_PER_SOURCE = 3
_CENTRAL_NODES = {"central": 3, "mixed": 1, "regular": 0}


class Gain:
    """``H B``, computed when it is first read. With no ``sources``, ``B`` is the identity."""

    def __init__(self, operator: Operator, sources: Floats | None) -> None:
        self._operator = operator
        self.inputs = operator.n if sources is None else sources.shape[1]
        self._entries = None
        if sources is not None:
            rows, columns = sources.nonzero()
            self._entries = rows, columns, sources[rows, columns]

    def rows(self, nodes: Indices) -> Floats:
        """``nodes × inputs``."""
        if self._entries is None:
            return _rows_of(self._operator, nodes)
        return _applied(self._operator, self.inputs, *self._entries)[nodes]


@reused
def _applied(
    operator: Operator, width: int, rows: Indices, columns: Indices, weights: Floats
) -> Floats:
    """The operator times the matrix with these entries."""
    matrix = np.zeros((operator.n, width))
    matrix[rows, columns] = weights
    return operator @ matrix


@reused
def _rows_of(operator: Operator, nodes: Indices) -> Floats:
    what = f"white excitation of {operator.n:,} nodes with {len(nodes):,} probed"
    require_memory(24 * operator.n * len(nodes), what)
    if not operator.formed:
        try:
            return operator.matrix.rmatmat(unit_columns(operator.n, nodes)).T
        except (NotImplementedError, TypeError):  # A LinearOperator need not have a transpose.
            pass
    return operator.sparse[nodes].toarray()


def source_matrix(graph: Graph, sources: int, placement: str, rng: Generator) -> Floats:
    """``nodes × sources``: each column has three nodes, with weights uniform on [0.1, 1]."""
    if placement == "random":
        nodes = _distinct(np.arange(graph.n), _NODES_PER_SOURCE, sources, rng)
    else:
        central, count = central_nodes(graph), _CENTRAL_NODES[placement]
        inside = _distinct(np.flatnonzero(central), count, sources, rng)
        outside = _distinct(np.flatnonzero(~central), _NODES_PER_SOURCE - count, sources, rng)
        nodes = np.vstack([inside, outside])
    matrix = np.zeros((graph.n, sources))
    matrix[nodes, np.arange(sources)] = rng.uniform(0.1, 1, nodes.shape)
    return matrix


def central_nodes(graph: Graph) -> NDArray[np.bool_]:
    """The nodes that the attribute ``core`` marks, or else the most central tenth."""
    core = graph.attributes.get("core")
    # A file's `core` may be something else, such as each node's k-core number.
    if core is not None and core.dtype.kind in "biuf" and np.array_equal(np.unique(core), [0, 1]):
        return core.astype(bool)
    if graph.n < 2:
        raise InputError("a graph of one node has no central and regular nodes to place sources on")
    return largest(eigenvector_centrality(graph).vector, max(graph.n // 10, 1))


def _distinct(pool: Indices, count: int, sources: int, rng: Generator) -> Indices:
    """``count × sources`` nodes of the pool, or all of a smaller one. No column repeats a node."""
    picks = np.empty((min(count, len(pool)), sources), int)
    for taken, pick in enumerate(picks):
        pick[:] = rng.integers(len(pool) - taken, size=sources)
        for earlier in np.sort(picks[:taken], axis=0):
            pick += pick >= earlier
    return pool[picks]
