"""Probing nodes at random."""

import math

import attrs
import numpy as np
from attrs.validators import ge, gt, le
from numpy.random import Generator

from netsim import Graph, InputError, Observation, Observer, Signal, parameter
from netsim_plugins.observers.noise import noise_parameter


@attrs.frozen(kw_only=True)
class RandomSubset(Observer):
    """Probe ``⌊fraction · N⌋`` nodes, or ``count`` nodes, drawn without replacement.

    In one run, a larger subset holds every smaller one.
    """

    type_name = "random_subset"

    fraction: float | None = parameter(None, "Share of the nodes to probe.", gt(0), le(1))
    count: int | None = parameter(None, "Number of nodes to probe, in place of fraction.", ge(2))
    noise: float = noise_parameter()

    def __attrs_post_init__(self) -> None:
        if (self.fraction is None) == (self.count is None):
            raise InputError("give either fraction or count")

    def observe(self, signal: Signal, graph: Graph, rng: Generator) -> Observation:
        # Rounded first, since 0.29 × 100 is 28.999….
        count = self.count or math.floor(round((self.fraction or 0) * graph.n, 6))
        if count > graph.n:
            raise InputError(f"count is {count}, but the graph has only {graph.n} nodes")
        nodes = np.sort(rng.permutation(graph.n)[:count])
        return signal.probe(nodes, noise=self.noise, rng=rng)
