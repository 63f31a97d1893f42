"""A connected sample of a graph's nodes."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.random import Generator
from scipy import sparse

from netsim import Graph, Indices, InputError

_PATIENCE = 200


def random_walk_sample(graph: Graph, size: int, rng: Generator) -> Indices:
    """The sorted positions of the first ``size`` nodes that a random walk meets.

    The walk ignores weights and direction, and starts at a uniform node of the components that are
    large enough. After ``_PATIENCE`` steps with nothing new, as on a long path or in a clique, it
    goes on from an unmet neighbour of the earliest node that has one.
    """
    links, starts = _links_and_starts(graph, size)
    first, neighbours = links.indptr.data, links.indices.data  # These index faster than arrays.
    node = int(starts[rng.integers(len(starts))])
    met, order, idle = {node}, [node], 0
    exits = (each for old in order for each in neighbours[first[old] : first[old + 1]])
    draws = _uniforms(rng)
    while len(order) < size:
        if idle < _PATIENCE:
            node = neighbours[first[node] + int(next(draws) * (first[node + 1] - first[node]))]
        else:
            node = next(each for each in exits if each not in met)
        idle += 1
        if node not in met:
            met.add(node)
            order.append(node)
            idle = 0
    return np.sort(order)


@lru_cache(maxsize=4)
def _links_and_starts(graph: Graph, size: int) -> tuple[sparse.csr_array, Indices]:
    from scipy.sparse.csgraph import connected_components

    links = abs(graph.adjacency) + abs(graph.adjacency.T) if graph.directed else graph.adjacency
    _, component = connected_components(links, connection="strong")
    sizes = np.bincount(component)
    if sizes.max() < size:
        raise InputError(
            f"extract is {size:,}, but the graph's largest connected part has {sizes.max():,} nodes"
        )
    return links, np.flatnonzero(sizes[component] >= size)


def _uniforms(rng: Generator) -> Iterator[float]:
    while True:
        yield from rng.random(256).tolist()
