"""Eigenvector centrality: the truth that the estimators of nodes aim at."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from netsim import Floats, Graph, Indices, InputError
from netsim_plugins.reuse import reused
from netsim_plugins.spectrum import DENSE, TIE, oriented, top_eigenpairs


class Centrality(NamedTuple):
    """The top eigenvalue of an adjacency matrix, its unit vector, and whether another ties it."""

    eigenvalue: float
    vector: Floats
    tied: bool


# The policy, the placement of sources and each learner's metric all ask about the same graph.
@reused
def eigenvector_centrality(graph: Graph) -> Centrality:
    """Solve ``A v = λ v`` for the greatest ``λ``: a node is central if central nodes influence it.

    The vector is that of the leading component, and zero on the nodes that it doesn't reach.
    """
    centrality = _centrality(graph.adjacency, not graph.directed)
    centrality.vector.flags.writeable = False
    return centrality


def has_cycle(graph: Graph) -> bool:
    """Whether some node reaches itself. If none does, every eigenvalue is zero."""
    from scipy.sparse.csgraph import connected_components

    return bool(connected_components(graph.adjacency, connection="strong")[0] < graph.n)


def _centrality(adjacency: sparse.csr_array, symmetric: bool) -> Centrality:
    if symmetric and adjacency.nnz and adjacency.shape[0] <= DENSE:
        whole = _of_block(adjacency, symmetric)
        if not whole.tied:
            return whole
    leaders = _leading_components(adjacency, symmetric)
    if not leaders:
        why = "no cycle" if adjacency.nnz else "no edges"
        raise InputError(f"a graph with {why} has no eigenvector centrality")
    nodes, top = leaders[0]
    if not symmetric:
        # Of tied components, only one that reaches no other has an eigenvector of its own.
        nodes = min((_reached_from(adjacency, each[0]) for each, _ in leaders), key=len)
        top = _of_block(_among(adjacency, nodes), symmetric)
    vector = np.zeros(adjacency.shape[0])
    vector[nodes] = top.vector
    return Centrality(top.eigenvalue, vector, top.tied or len(leaders) > 1)


def _leading_components(
    adjacency: sparse.csr_array, symmetric: bool
) -> list[tuple[Indices, Centrality]]:
    """The strong component with the greatest eigenvalue, and any that were found to tie with it."""
    from scipy.sparse.csgraph import connected_components

    # The strong components of a symmetric matrix are its components, and need no transpose.
    count, component = connected_components(adjacency, connection="strong")
    bounds = np.zeros(count)  # No eigenvalue exceeds the greatest row sum.
    np.maximum.at(bounds, component, abs(adjacency) @ np.ones(len(component)))
    bounds[np.bincount(component) == 1] = 0
    leaders: list[tuple[Indices, Centrality]] = []
    best = 0.0
    for each in np.argsort(-bounds, kind="stable"):
        settled = symmetric and len(leaders) > 1  # One tie says all that more of them would.
        if bounds[each] <= best * (1 + TIE if settled else 1 - TIE):
            break
        nodes = np.flatnonzero(component == each)
        top = _of_block(_among(adjacency, nodes), symmetric)
        if top.eigenvalue > best * (1 + TIE):
            leaders, best = [(nodes, top)], top.eigenvalue
        elif top.eigenvalue >= best * (1 - TIE):
            leaders.append((nodes, top))
    return leaders


def _of_block(block: Any, symmetric: bool) -> Centrality:
    # Perron and Frobenius rule out a tie within a component, unless some weight is negative.
    count = 2 if symmetric and block.data.min() < 0 else 1
    values, vectors = top_eigenpairs(block, count, symmetric=symmetric)
    if abs(values[0].imag) > TIE * abs(values[0]):
        raise InputError(
            "this directed graph has no eigenvector centrality: its negative weights make the "
            "top eigenvalue complex"
        )
    vector = oriented((vectors[:, 0] / vectors[np.abs(vectors[:, 0]).argmax(), 0]).real)
    vector[np.abs(vector) < 1e-14] = 0  # Rounding would otherwise rank the nodes out of reach.
    tied = len(values) > 1 and abs(values[0] - values[1]) <= TIE * abs(values[0])
    return Centrality(float(values[0].real), vector, bool(tied))


def _among(adjacency: sparse.csr_array, nodes: Indices) -> sparse.csr_array:
    return adjacency if len(nodes) == adjacency.shape[0] else adjacency[nodes][:, nodes]


def _reached_from(adjacency: sparse.csr_array, node: int) -> Indices:
    from scipy.sparse.csgraph import breadth_first_order

    return np.sort(breadth_first_order(abs(adjacency).T, node, return_predecessors=False))
