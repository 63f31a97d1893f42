"""The Laplacian combination rule."""

import attrs
from attrs.validators import gt, le
from numpy.random import Generator

from netsim import CombinationPolicy, Graph, Operator, parameter
from netsim_plugins.policies.averaging import averaging_operator, rho_parameter


@attrs.frozen(kw_only=True)
class Laplacian(CombinationPolicy):
    """Give every edge the same weight, and each node the rest of ``rho``.

    ``A = rho * (I - lambda * L / d_max)``, where ``L`` is the graph Laplacian. The graph's own
    weights are ignored, and in a directed graph the degree is the in-degree.
    """

    type_name = "laplacian"

    rho: float = rho_parameter()
    lambda_: float = parameter(
        0.75, "Share of a hub's weight that goes to its neighbours.", gt(0), le(1)
    )

    def combine(self, graph: Graph, rng: Generator) -> Operator:
        weight = self.rho * self.lambda_ / int(graph.degree.max(initial=1))
        return averaging_operator(graph, weight, self.rho, symmetric=not graph.directed or None)
