"""The Metropolis combination rule."""

import attrs
import numpy as np
from numpy.random import Generator

from netsim import CombinationPolicy, Graph, Operator
from netsim_plugins.policies.averaging import averaging_operator, rho_parameter


@attrs.frozen(kw_only=True)
class Metropolis(CombinationPolicy):
    """Weigh each edge by the busier of its two ends, and give each node the rest of ``rho``.

    ``a_kl = rho / max(d_k + 1, d_l + 1)`` for neighbours. The graph's own weights are ignored, and
    in a directed graph the degree is the in-degree.
    """

    type_name = "metropolis"

    rho: float = rho_parameter()

    def combine(self, graph: Graph, rng: Generator) -> Operator:
        degree = graph.degree
        weights = self.rho / (
            np.maximum(degree.repeat(degree), degree[graph.adjacency.indices]) + 1
        )
        return averaging_operator(graph, weights, self.rho, symmetric=not graph.directed or None)
