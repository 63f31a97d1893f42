"""Preferential attachment with direction."""

import math

import attrs
import numpy as np
from attrs.validators import ge, le, lt
from numpy.random import Generator
from numpy.typing import NDArray

from netsim import Graph, GraphModel, Indices, InputError, parameter
from netsim_plugins.graphs.draws import require_room

_CYCLE = 3  # The nodes, and so the edges, that the growth starts from.


@attrs.frozen(kw_only=True)
class DirectedBollobas(GraphModel):
    """Grow a directed scale-free graph, one edge at a time, from a cycle of three nodes.

    An edge leads from a new node to an old one with probability ``alpha``, joins two old nodes
    with probability ``beta``, and leads from an old node to a new one with probability ``gamma``.
    An old source is drawn in proportion to its out-degree plus ``delta_out``, and an old target to
    its in-degree plus ``delta_in``. The source influences the target. Loops and repeated edges are
    dropped at the end. After Bollobás, Borgs, Chayes and Riordan, "Directed scale-free graphs"
    (2003); the defaults are those of networkx's ``scale_free_graph``.
    """

    type_name = "directed_bollobas"

    n: int = parameter(100, "Number of nodes.", ge(_CYCLE))
    alpha: float = parameter(0.41, "Probability that an edge's source is new.", ge(0), le(1))
    beta: float = parameter(0.54, "Probability that an edge joins two old nodes.", ge(0), lt(1))
    gamma: float | None = parameter(
        None, "Probability that its target is new; 1 - alpha - beta if left out.", ge(0), le(1)
    )
    delta_in: float = parameter(0.2, "Added to each in-degree.", ge(0), lt(math.inf))
    delta_out: float = parameter(0.0, "Added to each out-degree.", ge(0), lt(math.inf))
    connected: bool = parameter(
        False, "Changes nothing: ignoring direction, this graph is always connected."
    )

    def __attrs_post_init__(self) -> None:
        gamma = max(1 - self.alpha - self.beta, 0) if self.gamma is None else self.gamma
        if not math.isclose(self.alpha + self.beta + gamma, 1):
            raise InputError(
                "alpha, beta and gamma must add up to 1, "
                f"got {self.alpha:g} + {self.beta:g} + {gamma:g}"
            )

    def generate(self, rng: Generator) -> Graph:
        require_room(self.n, self.n / (1 - self.beta))
        # The edge with which each node after the cycle arrives.
        arrivals = _CYCLE - 1 + rng.geometric(1 - self.beta, self.n - _CYCLE).cumsum()
        as_source = rng.random(len(arrivals)) * (1 - self.beta) < self.alpha
        cycle = np.arange(_CYCLE)
        sources = _ends(cycle, arrivals, as_source, self.delta_out, rng)
        targets = _ends(np.roll(cycle, -1), arrivals, ~as_source, self.delta_in, rng)
        return Graph.from_edges(self.n, sources, targets, directed=True)


def _ends(
    first: Indices, arrivals: Indices, here: NDArray[np.bool_], delta: float, rng: Generator
) -> Indices:
    """One end of every edge, given the cycle's, and which new nodes arrive at this end.

    A node is among these ends once for each unit of its degree. So edge ``e``, with ``m`` nodes
    before it, copies an earlier end with weight ``e`` and takes a uniform node with weight
    ``delta * m``. Copies of copies are then followed back, twice as far in each round.
    """
    waits = np.diff(arrivals, prepend=-1)
    nodes = np.repeat(_CYCLE + np.arange(len(arrivals)), waits) if len(arrivals) else first + 1
    edges = np.arange(len(nodes))
    place = rng.random(len(edges)) * (edges + delta * nodes)
    copied = np.minimum(place, edges).astype(np.int64)  # An edge that copies itself is settled.
    ends = (rng.random(len(edges)) * nodes).astype(np.int64)
    ends[:_CYCLE], copied[:_CYCLE] = first, edges[:_CYCLE]
    ends[arrivals[here]], copied[arrivals[here]] = _CYCLE + np.flatnonzero(here), arrivals[here]
    while not np.array_equal(further := copied[copied], copied):
        copied = further
    return ends[copied]
