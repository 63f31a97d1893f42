"""Small sparse graphs of several shapes, with one set of parameters."""

from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge, le
from numpy.random import Generator

from netsim import Floats, Graph, GraphModel, parameter, require_memory

_DENSEST = 0.6


@attrs.frozen(kw_only=True)
class SparseShape(GraphModel):
    """A directed graph of a given shape and mean degree, for varied training trials.

    In ``acyclic``, edges follow an order of the nodes. In ``hubs``, a few nodes are the source of
    most edges, and in ``sinks`` their target. In ``modules``, most edges stay within groups of
    about five. ``tree`` leads away from a root, ``river`` towards it, and ``chain`` is a line;
    these get acyclic shortcuts as far as ``degree`` exceeds 1. In ``ring``, each node hears from
    the same few places round a circle. With ``degree = 0`` there is no edge in any shape.
    """

    type_name = "sparse_shape"

    n: int = parameter(20, "Number of nodes.", ge(2))
    shape: Literal[
        "random", "acyclic", "hubs", "sinks", "modules", "tree", "river", "chain", "ring"
    ] = parameter("random", "How the edges are laid out.")
    degree: float = parameter(
        1.5, f"Edges for each node before any is made mutual, up to {_DENSEST:.0%} of pairs.", ge(0)
    )
    mutual: float = parameter(0.0, "Share of the edges that get their reverse too.", ge(0), le(1))

    def generate(self, rng: Generator) -> Graph:
        n = self.n
        require_memory(40 * n**2, f"a sparse_shape graph of {n:,} nodes")
        edges = self._backbone(rng)
        wanted = int(min(self.degree * n, _DENSEST * n * (n - 1)) + rng.random())
        odds = self._odds(rng) * ~(edges | np.eye(n, dtype=bool))
        if (more := min(wanted - edges.sum(), np.count_nonzero(odds))) > 0:
            edges.flat[rng.choice(n * n, more, replace=False, p=odds.ravel() / odds.sum())] = True
        elif more < 0:
            edges.flat[rng.choice(np.flatnonzero(edges), -more, replace=False)] = False
        edges |= (edges & (rng.random((n, n)) < self.mutual)).T
        order = rng.permutation(n)
        targets, sources = np.nonzero(edges)
        return Graph.from_edges(n, order[sources], order[targets], directed=True)

    def _backbone(self, rng: Generator) -> np.ndarray:
        n = self.n
        edges, nodes = np.zeros((n, n), bool), np.arange(n)
        if self.shape == "ring":
            offsets = np.unique(np.array([1, 2, 3, -1, -2, -3]) % n)
            offsets = rng.permutation(offsets[offsets > 0])[: int(np.ceil(self.degree))]
            edges[nodes, (nodes + offsets[:, None]) % n] = True
        elif self.shape == "chain":
            edges[nodes[1:], nodes[:-1]] = True
        elif self.shape in ("tree", "river"):
            edges[nodes[1:], rng.integers(nodes[1:])] = True
        return edges[::-1, ::-1].T.copy() if self.shape == "river" else edges

    def _odds(self, rng: Generator) -> Floats:
        """Of each further edge, target × source."""
        nodes, even = np.arange(self.n), np.ones((self.n, self.n))
        if self.shape in ("hubs", "sinks"):
            popular = even * (nodes + 1.0) ** -rng.uniform(0.8, 1.8)
            return popular if self.shape == "hubs" else popular.T
        if self.shape == "modules":
            return np.where(nodes[:, None] // 5 == nodes // 5, 1, 0.5 / self.n)
        return even if self.shape in ("random", "ring") else np.tril(even)
