"""Full observability."""

import attrs
import numpy as np
from numpy.random import Generator

from netsim import Graph, Observation, Observer, Signal
from netsim_plugins.observers.noise import noise_parameter


@attrs.frozen(kw_only=True)
class AllNodes(Observer):
    """Probe every node."""

    type_name = "all"

    noise: float = noise_parameter()

    def observe(self, signal: Signal, graph: Graph, rng: Generator) -> Observation:
        return signal.probe(np.arange(graph.n), noise=self.noise, rng=rng)
