"""Where the external sources act: the sparse matrix ``B``."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from netsim import Floats, Graph, Indices, InputError
from netsim_plugins.centrality import eigenvector_centrality
from netsim_plugins.clusterers.top import largest

_NODES_PER_SOURCE = 3
_CENTRAL_NODES = {"central": 3, "mixed": 1, "regular": 0}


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
