"""Weights of a given size."""

import attrs
import numpy as np
from attrs.validators import ge, gt, le
from numpy.random import Generator

from netsim import CombinationPolicy, Graph, Operator, parameter


@attrs.frozen(kw_only=True)
class RandomWeights(CombinationPolicy):
    """Give each direction of each edge its own weight, of about ``size`` however large the graph.

    A node with ``d`` parents has its weights divided by ``d^¼``. If the spectral radius then
    exceeds ``max_rho``, all the weights are scaled down to it.
    """

    type_name = "random_weights"

    size: float = parameter(0.3, "The typical magnitude.", gt(0))
    spread: float = parameter(2.0, "The largest magnitude over the smallest.", ge(1))
    negative: float = parameter(0.0, "Share of the weights that are negative.", ge(0), le(1))
    max_rho: float = parameter(0.9, "The largest spectral radius.", gt(0))

    def combine(self, graph: Graph, rng: Generator) -> Operator:
        matrix, count = graph.adjacency.copy(), graph.adjacency.nnz
        sizes = self.size * self.spread ** rng.uniform(-0.5, 0.5, count)
        signs = np.where(rng.random(count) < self.negative, -1, 1)
        matrix.data = signs * sizes / graph.degree.repeat(graph.degree) ** 0.25
        radius = Operator(matrix).spectral_radius
        if radius > self.max_rho:
            matrix.data *= self.max_rho / radius
        return Operator(matrix, spectral_radius=min(radius, self.max_rho))
