"""Directed preferential attachment."""

import attrs
from attrs.validators import ge, gt, le, lt
from numpy.random import Generator

from netsim import Graph, GraphModel, parameter, require_memory


@attrs.frozen(kw_only=True)
class Price(GraphModel):
    """Each new node follows earlier ones, and prefers those with many followers (Price's model).

    It makes ``follows`` draws, each in proportion to a node's followers plus ``appeal``; a node
    that is drawn twice is followed once. An edge runs from a node to its follower, so the hubs
    influence many nodes and are influenced by few. The number of followers has a power-law tail
    with the exponent ``2 + appeal / follows``.
    """

    type_name = "price"

    n: int = parameter(50, "Number of nodes.", ge(2))
    follows: int = parameter(2, "Draws that each new node makes.", ge(1))
    appeal: float = parameter(1.0, "Weight of a node with no follower.", gt(0), lt(1e100))
    reciprocity: float = parameter(0.0, "Chance that a node follows back.", ge(0), le(1))

    def generate(self, rng: Generator) -> Graph:
        require_memory(200 * self.n * self.follows, f"a graph of {self.n:,} nodes")
        leaders, followers = attach(self.n, self.follows, self.appeal, rng)
        back = (rng.random(len(leaders)) < self.reciprocity).nonzero()[0].tolist()
        sources = leaders + [followers[edge] for edge in back]
        targets = followers + [leaders[edge] for edge in back]
        return Graph.from_edges(self.n, sources, targets, directed=True)


def attach(n: int, follows: int, appeal: float, rng: Generator) -> tuple[list[int], list[int]]:
    """The leader and the follower of each edge, in time proportional to their number."""
    leaders: list[int] = []
    followers: list[int] = []
    for node, draws in enumerate(rng.random((n - 1, follows)).tolist(), start=1):
        # A node is in `leaders` once for each follower, so a uniform entry is a preferential draw.
        edges = len(leaders)
        points = (draw * (edges + appeal * node) for draw in draws)
        chosen = {
            leaders[int(point)] if point < edges else min(int((point - edges) / appeal), node - 1)
            for point in points
        }
        leaders += sorted(chosen)
        followers += [node] * len(chosen)
    return leaders, followers
