"""Scaling a weighted adjacency matrix."""

from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge, le
from numpy.random import Generator
from scipy import sparse

from netsim import CombinationPolicy, Graph, Operator, parameter
from netsim_plugins.policies.averaging import rho_parameter

# Weights of mixed sign can cancel round a cycle. The computed radius is then rounding error.
_NO_RADIUS = 1e-4


@attrs.frozen(kw_only=True)
class Weighted(CombinationPolicy):
    """Scale the graph's own weights, or random ones, to the spectral radius ``rho``.

    No node acts on itself. An undirected graph gives a symmetric matrix. A graph with no cycle,
    such as a directed chain, has spectral radius 0 at any scale: it is scaled so that the largest
    sum of magnitudes along a row is ``rho``.
    """

    type_name = "weighted"

    rho: float = rho_parameter()
    weights: Literal["graph", "random", "signed"] = parameter(
        "graph", "The graph's own weights; random ones; or random ones with random signs."
    )
    smallest: float = parameter(
        0.5, "Before scaling, random magnitudes are uniform from this to 1.", ge(0), le(1)
    )

    def combine(self, graph: Graph, rng: Generator) -> Operator:
        matrix = graph.adjacency.copy() if self.weights == "graph" else self._drawn(graph, rng)
        if not matrix.nnz:
            return Operator(matrix, spectral_radius=0.0, symmetric=True)
        symmetric = not graph.directed or None
        matrix.data /= np.abs(matrix.data).max()
        radius = Operator(matrix, symmetric=symmetric).spectral_radius
        if radius > _NO_RADIUS or (radius > 0 and matrix.data.min() > 0):
            matrix.data *= self.rho / radius
            return Operator(matrix, spectral_radius=self.rho, symmetric=symmetric)
        scale = self.rho / abs(matrix).sum(axis=1).max()
        matrix.data *= scale
        return Operator(matrix, spectral_radius=radius * scale, symmetric=False)

    def _drawn(self, graph: Graph, rng: Generator) -> sparse.csr_array:
        matrix = graph.adjacency.copy()
        matrix.data = rng.uniform(self.smallest, 1, matrix.nnz)
        if self.weights == "signed":
            matrix.data *= rng.choice([-1, 1], matrix.nnz)
        if not graph.directed:
            below = matrix.indices < np.arange(graph.n).repeat(graph.degree)
            # The pattern is symmetric, so the columns list each entry's mirror in the same order.
            matrix.data[below] = matrix.tocsc().data[below]
        return matrix
