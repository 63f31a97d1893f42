"""The uniform combination rule."""

import attrs
from numpy.random import Generator

from netsim import CombinationPolicy, Graph, Operator
from netsim_plugins.policies.averaging import averaging_operator, rho_parameter


@attrs.frozen(kw_only=True)
class Uniform(CombinationPolicy):
    """Let each node average itself and its neighbours equally.

    ``a_kl = rho / (d_k + 1)`` for ``k`` itself and each neighbour ``l``, so ``A`` is not symmetric
    where neighbours differ in degree. The graph's own weights are ignored, and in a directed graph
    the degree is the in-degree.
    """

    type_name = "uniform"

    rho: float = rho_parameter()

    def combine(self, graph: Graph, rng: Generator) -> Operator:
        degree = graph.degree
        weights = (self.rho / (degree + 1)).repeat(degree)
        return averaging_operator(graph, weights, self.rho, symmetric=None)
