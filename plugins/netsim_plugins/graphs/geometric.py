"""The random geometric graph."""

import math

import attrs
from attrs.validators import ge, gt, le
from numpy.random import Generator

from netsim import Graph, GraphModel, parameter
from netsim_plugins.graphs.draws import connected_parameter, first_fit, require_room


@attrs.frozen(kw_only=True)
class Geometric(GraphModel):
    """Scatter the nodes uniformly over the unit square, and join those within ``radius``.

    Away from the sides, a node has ``π n radius²`` neighbours on average. The node attributes
    ``x`` and ``y`` hold the positions; a line has only ``x``, and a cube also ``z``.
    """

    type_name = "geometric"

    n: int = parameter(100, "Number of nodes.", ge(2))
    radius: float = parameter(0.2, "The greatest distance that an edge spans.", gt(0))
    dimensions: int = parameter(2, "1 for a line, 2 for a square, 3 for a cube.", ge(1), le(3))
    connected: bool = connected_parameter()

    def generate(self, rng: Generator) -> Graph:
        ball = (2, math.pi, 4 * math.pi / 3)[self.dimensions - 1]
        chance = min(ball * min(self.radius, 1) ** self.dimensions, 1)
        require_room(self.n, chance * self.n**2 / 2)
        return first_fit(lambda: self._draw(rng), self.connected, "raise radius")

    def _draw(self, rng: Generator) -> Graph:
        from scipy.spatial import KDTree

        positions = rng.random((self.n, self.dimensions))
        # Uniform points gain nothing from a tree that is fitted to them.
        tree = KDTree(positions, balanced_tree=False, compact_nodes=False)
        pairs = tree.query_pairs(self.radius, output_type="ndarray")
        attributes = dict(zip("xyz", positions.T, strict=False))
        return Graph.from_edges(self.n, pairs[:, 0], pairs[:, 1], attributes=attributes)
