"""The eigenvalues of a graph at which a filter's response can peak."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from netsim import Graph, InputError
from netsim_plugins.centrality import eigenvector_centrality, has_cycle
from netsim_plugins.policies.filters.responses import Polynomial, Resolvent, Response
from netsim_plugins.reuse import reused
from netsim_plugins.spectrum import top_eigenpairs

# A Ritz value's error goes as the square of this, its residual.
_TOLERANCE = 1e-3


@reused
def all_eigenvalues(graph: Graph) -> NDArray[Any]:
    """Of a small graph, from the top one down."""
    solve = np.linalg.eigvals if graph.directed else np.linalg.eigvalsh
    return np.sort(solve(graph.adjacency.toarray()))[::-1]


def deciding_eigenvalues(graph: Graph, response: Response) -> NDArray[Any]:
    """``λ₁``, then those others among which ``|h|`` is greatest.

    A polynomial is taken to reach each of its peaks between ``λ₂`` and the least eigenvalue.
    """
    if not graph.edge_count:
        return np.zeros(2)
    if graph.directed:
        return _of_directed(graph)
    top = _top_two(graph)
    if isinstance(response, Resolvent):
        # So many eigenvalues past the pole are slow to find, and the solve is slower still.
        most = 128 if graph.n <= 5000 else 32
        while response.alpha * top[-1] > 1:
            if len(top) >= most:
                raise InputError(
                    f"{most} or more eigenvalues lie past the resolvent's pole, so it "
                    "is no low-pass filter on this graph; lower alpha"
                )
            top = _top(graph, 4 * len(top))
    elif isinstance(response, Polynomial):
        least = _least(graph)
        return np.concatenate([top, [least], response.turning_points().clip(least, top[1])])
    return top


def span(graph: Graph) -> tuple[float, float]:
    """An interval that holds every eigenvalue of an undirected graph."""
    if not graph.edge_count:
        return 0.0, 0.0
    top = eigenvector_centrality(graph).eigenvalue
    return -top if graph.adjacency.data.min() > 0 else _least(graph) * (1 + 10 * _TOLERANCE), top


@reused
def _least(graph: Graph) -> float:
    return float(-top_eigenpairs(-graph.adjacency, 1, tolerance=_TOLERANCE)[0][0])


@reused
def _top_two(graph: Graph) -> NDArray[Any]:
    """Kept apart from the longer lists that a pole calls for, which would displace them."""
    return _top(graph, 2)


def _of_directed(graph: Graph) -> NDArray[Any]:
    """The top eigenvalue alone. The rest fill a disc, where an iteration can't single one out."""
    if not has_cycle(graph):
        return np.zeros(2)
    return np.array([eigenvector_centrality(graph).eigenvalue])


@reused
def _top(graph: Graph, count: int) -> NDArray[Any]:
    centrality = eigenvector_centrality(graph)
    values = top_eigenpairs(graph.adjacency, count, tolerance=_TOLERANCE)[0]
    values[: 1 + centrality.tied] = centrality.eigenvalue  # Lanczos sees a repeated value once.
    return values
