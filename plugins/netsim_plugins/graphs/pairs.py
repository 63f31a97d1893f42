"""Joining pairs of nodes independently, in time proportional to the edges."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from netsim import Indices, InputError
from netsim_plugins.graphs.draws import count_parts, require_room


def block_edges(
    sizes: Sequence[int], probabilities: ArrayLike, rng: Generator, *, directed: bool = False
) -> tuple[Indices, Indices]:
    """Sources and targets, where ``probabilities[a, b]`` is that of an edge from block b to a.

    The blocks are consecutive. An undirected graph reads only the lower triangle.
    """
    chances, counts = np.asarray(probabilities, float), np.asarray(sizes, float)
    require_room(sum(sizes), float(counts @ chances @ counts) / (1 if directed else 2))
    edges = _lower_triangle(sizes, chances, rng)
    if directed:
        edges += [pair[::-1] for pair in _lower_triangle(sizes, chances.T, rng)]
    sources, targets = zip(*edges, strict=True)
    return np.concatenate(sources), np.concatenate(targets)


def require_joinable(probabilities: ArrayLike, remedy: str) -> None:
    """Raise ``InputError`` if no draw with these probabilities can be connected."""
    possible = np.asarray(probabilities) > 0
    if not possible.any() or count_parts(possible) > 1:
        raise InputError(
            f"connected is true, but a probability of 0 keeps some nodes apart; {remedy}"
        )


def _lower_triangle(
    sizes: Sequence[int], chances: np.ndarray, rng: Generator
) -> list[tuple[Indices, Indices]]:
    """The edges whose source is before their target, as columns and rows of each rectangle."""
    starts, edges = [0, *accumulate(sizes)], []
    for block, size in enumerate(sizes):
        # Neighbouring blocks of one probability make one rectangle, so many blocks stay cheap.
        row = chances[block, :block]
        cuts = [0, *(np.flatnonzero(row[1:] != row[:-1]) + 1).tolist(), block] if block else []
        for first, last in pairwise(cuts):
            width = starts[last] - starts[first]
            columns, rows = np.divmod(successes(width * size, row[first], rng), size)
            edges.append((starts[first] + columns, starts[block] + rows))
        within = successes(size * (size - 1) // 2, chances[block, block], rng)
        # Pair number i joins a node to the one 1 + i // size further round a ring of the block.
        gaps, nodes = np.divmod(within, size)
        others = (nodes + gaps + 1) % size
        edges.append(
            (starts[block] + np.minimum(nodes, others), starts[block] + np.maximum(nodes, others))
        )
    return edges


def successes(trials: int, p: float, rng: Generator) -> Indices:
    """Which of these independent trials succeed, found by their geometric gaps."""
    if p in (0, 1):
        return np.arange(trials if p else 0)
    found, last = [np.empty(0)], -1.0
    while last < trials - 1:
        expected = (trials - last) * p
        waits = rng.standard_exponential(int(expected + 3 * math.sqrt(expected)) + 1)
        # The rate has a floor only so that the gaps stay finite.
        found.append(last + np.cumsum(np.floor(waits / max(-math.log1p(-p), 1e-300)) + 1))
        last = found[-1][-1]
    positions = np.concatenate(found)
    return positions[: np.searchsorted(positions, trials)].astype(np.int64)
