"""The Laplacian ``L = D − A`` of a graph, the ends of its spectrum, and the root of its inverse."""

import numpy as np
from scipy import sparse

from netsim import Floats, Graph, InputError, require_memory
from netsim_plugins.reuse import reused
from netsim_plugins.spectrum import top_eigenpairs


@reused
def laplacian(graph: Graph) -> sparse.csr_array:
    """Of a graph whose Laplacian has real eigenvalues, from 0 up."""
    if graph.directed or (graph.adjacency.data < 0).any():
        fault = "is directed" if graph.directed else "has a negative weight"
        raise InputError(
            f'shift = "laplacian" needs an undirected graph of positive weights; this one {fault}'
        )
    return sparse.csr_array(sparse.diags_array(graph.adjacency.sum(axis=1)) - graph.adjacency)


def ceiling(graph: Graph) -> float:
    """No eigenvalue exceeds twice the greatest degree."""
    return 2 * float(laplacian(graph).diagonal().max())


def _components(graph: Graph) -> int:
    """How many eigenvalues are zero. Rounding would blur them with those of a weak link."""
    from scipy.sparse.csgraph import connected_components

    return int(connected_components(graph.adjacency, directed=False)[0])


@reused
def eigenpairs(graph: Graph) -> tuple[Floats, Floats]:
    """Every eigenvalue, from 0 up, and their vectors."""
    require_memory(40 * graph.n**2, f"the eigenvectors of a Laplacian on {graph.n:,} nodes")
    values, vectors = np.linalg.eigh(laplacian(graph).toarray())
    values = np.maximum(values, np.finfo(float).eps * values[-1])
    values[: _components(graph)] = 0
    return values, vectors


@reused
def second_eigenvalue(graph: Graph) -> float:
    """The least but one: the algebraic connectivity."""
    if _components(graph) > 1:
        return 0.0
    turned = ceiling(graph) * sparse.eye_array(graph.n) - laplacian(graph)
    return ceiling(graph) - float(top_eigenpairs(turned, 2, tolerance=1e-6)[0][1])


@reused
def last_eigenvalue(graph: Graph) -> float:
    """The greatest."""
    if not graph.edge_count:
        return 0.0
    return float(top_eigenpairs(laplacian(graph), 1, tolerance=1e-6)[0][0])


def pseudo_inverse_root(graph: Graph) -> tuple[Floats, Floats]:
    """``(L⁺)^½``, and its gains from the greatest down. It takes out each component's mean."""
    values, vectors = eigenpairs(graph)
    if not graph.edge_count:
        raise InputError("the pseudo-inverse is zero on a graph with no edges")
    gains, vectors = values[values > 0] ** -0.5, vectors[:, values > 0]
    return (vectors * gains) @ vectors.T, np.append(gains, 0)
