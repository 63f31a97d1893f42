"""The Erdős–Rényi graph."""

import attrs
from attrs.validators import ge, le
from numpy.random import Generator

from netsim import Graph, GraphModel, parameter
from netsim_plugins.graphs.draws import connected_parameter, first_fit
from netsim_plugins.graphs.pairs import block_edges, require_joinable

_REMEDY = "raise p to about log(n) / n or more"


@attrs.frozen(kw_only=True)
class ErdosRenyi(GraphModel):
    """Join each pair of nodes independently, with probability ``p``."""

    type_name = "erdos_renyi"

    n: int = parameter(100, "Number of nodes.", ge(2))
    p: float = parameter(0.1, "Probability of each edge.", ge(0), le(1))
    directed: bool = parameter(False, "Draw the two directions of a pair separately.")
    connected: bool = connected_parameter()

    def __attrs_post_init__(self) -> None:
        if self.connected:
            require_joinable([[self.p]], _REMEDY)

    def generate(self, rng: Generator) -> Graph:
        return first_fit(lambda: self._draw(rng), self.connected, _REMEDY)

    def _draw(self, rng: Generator) -> Graph:
        edges = block_edges([self.n], [[self.p]], rng, directed=self.directed)
        return Graph.from_edges(self.n, *edges, directed=self.directed)
