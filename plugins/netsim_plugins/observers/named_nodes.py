"""Probing chosen nodes."""

from collections import Counter

import attrs
from numpy.random import Generator

from netsim import Graph, InputError, Observation, Observer, Signal, parameter
from netsim_plugins.observers.noise import noise_parameter


@attrs.frozen(kw_only=True)
class NamedNodes(Observer):
    """Probe the nodes with these labels, in this order.

    Generated graphs label their nodes from 0; a file's nodes keep the labels that it gives them.
    """

    type_name = "nodes"

    nodes: tuple[int | str, ...] = parameter(..., "Labels of the nodes to probe.")
    noise: float = noise_parameter()

    def __attrs_post_init__(self) -> None:
        if len(self.nodes) < 2:
            raise InputError(f"at least two nodes must be probed, got {len(self.nodes)}")
        [(commonest, times)] = Counter(map(str, self.nodes)).most_common(1)
        if times > 1:
            raise InputError(f"nodes lists {commonest} more than once")

    def observe(self, signal: Signal, graph: Graph, rng: Generator) -> Observation:
        position = {str(label): index for index, label in enumerate(graph.labels.tolist())}
        if absent := [str(node) for node in self.nodes if str(node) not in position]:
            raise InputError(
                f"the graph has no node labelled {', '.join(absent[:5])}; "
                f"its labels begin {', '.join(map(str, graph.labels[:5]))}"
            )
        nodes = [position[str(node)] for node in self.nodes]
        return signal.probe(nodes, noise=self.noise, rng=rng)
