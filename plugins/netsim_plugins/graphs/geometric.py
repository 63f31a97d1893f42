"""The random geometric graph."""

import math
from itertools import product

import attrs
import numpy as np
from attrs.validators import ge, gt, le
from numpy.random import Generator

from netsim import Floats, Graph, GraphModel, Indices, parameter
from netsim_plugins.graphs.draws import connected_parameter, first_fit, require_room

_MOST_STRIPS = 2000  # On each axis, so that a key keeps the position along its strip to 10⁻⁸.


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
        positions = rng.random((self.n, self.dimensions)).T
        attributes = dict(zip("xyz", positions, strict=False))
        return Graph.from_edges(self.n, *near_pairs(positions, self.radius), attributes=attributes)


def near_pairs(positions: Floats, radius: float) -> tuple[Indices, Indices]:
    """Each pair within ``radius`` once, among points in the unit cube, given as axes × points.

    Space is cut into strips along the first axis, and the points are sorted along each strip in
    turn. A point's neighbours in its own strip, or in one beside it, then lie in one run.
    """
    radius, n = min(radius, 2), positions.shape[1]
    width = max(radius, 1 / _MOST_STRIPS)
    strides = 4.0 * (_MOST_STRIPS + 2) ** np.arange(len(positions) - 1)  # No run spans two strips.
    keys = strides @ np.floor(positions[1:] / width) + positions[0]
    order = keys.argsort()
    keys, ordered, reach = keys[order], positions.take(order, axis=1), radius + 1e-6
    sources, targets = [], []
    for step in product((-1, 0, 1), repeat=len(strides)):
        if (shift := strides @ step) < 0:
            continue
        first = keys.searchsorted(keys + (shift - reach)) if shift else np.arange(1, n + 1)
        counts = keys.searchsorted(keys + (shift + reach)) - first
        others = np.arange(counts.sum()) + (first + counts - counts.cumsum()).repeat(counts)
        squares = sum(np.square(axis.repeat(counts) - axis.take(others)) for axis in ordered)
        near = np.flatnonzero(squares <= radius**2)
        sources.append(order.repeat(counts).take(near))
        targets.append(order.take(others.take(near)))
    return np.concatenate(sources), np.concatenate(targets)
