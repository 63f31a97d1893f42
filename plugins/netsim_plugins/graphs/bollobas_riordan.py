"""Preferential attachment, as Bollobás and Riordan define it."""

import attrs
import numpy as np
from attrs.validators import ge
from numpy.random import Generator

from netsim import Graph, GraphModel, Indices, parameter
from netsim_plugins.graphs.draws import connected_parameter, first_fit, require_room


@attrs.frozen(kw_only=True)
class BollobasRiordan(GraphModel):
    """Grow a scale-free graph: each new node adds ``eta`` edges, by preferential attachment.

    The far end of each edge is drawn from all the nodes, the new one included, in proportion to
    their degrees at that moment. Loops and repeated edges are dropped at the end, so a node may be
    left with fewer than ``eta`` neighbours. After Bollobás and Riordan, "The diameter of a
    scale-free random graph" (2004).
    """

    type_name = "bollobas_riordan"

    n: int = parameter(100, "Number of nodes.", ge(2))
    eta: int = parameter(3, "Edges that each new node adds.", ge(1))
    connected: bool = connected_parameter()

    def generate(self, rng: Generator) -> Graph:
        return first_fit(lambda: self._draw(rng), self.connected, "raise eta")

    def _draw(self, rng: Generator) -> Graph:
        require_room(self.n, self.n * self.eta)
        edges = np.arange(self.n * self.eta)
        return Graph.from_edges(self.n, edges // self.eta, attach(edges, rng) // self.eta)


def attach(edges: Indices, rng: Generator) -> Indices:
    """For each edge, the edge whose near end is its far end.

    List the ends in order of arrival, near then far. A node appears there once for each unit of
    degree, so edge ``e`` copies one of the ``2e + 1`` entries before its own far end. An odd entry
    is itself a copy, and is followed back; half of those that remain settle in each round.
    """
    copied = (rng.random(len(edges)) * (2 * edges + 1)).astype(edges.dtype)
    unsettled = np.flatnonzero(copied & 1 == 1)
    while len(unsettled):
        copied[unsettled] = earlier = copied[copied[unsettled] >> 1]
        unsettled = unsettled.compress(earlier & 1 == 1)
    return copied >> 1
