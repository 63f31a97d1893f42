"""A small trial, made without any built-in, that gives a component of any kind its inputs."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from netsim.scores.edges import EdgeScores
from netsim.scores.scores import KINDS, Decision, Scores
from netsim.values.array_signal import ArraySignal
from netsim.values.arrays import Indices
from netsim.values.graph import Graph
from netsim.values.observation import Needs, Observation
from netsim.values.operator import Operator, Truth
from netsim.values.signal import Probe

_NODES, _INPUTS, _SAMPLES = 30, 6, 600


@attrs.frozen(slots=False)
class Specimen:
    """The values of one trial. The same component and seed give the same values."""

    graph: Graph
    operator: Operator
    signal: ArraySignal
    nodes: Indices
    scores: Scores

    @classmethod
    def made(
        cls, component: Any, seed: int, graph: Graph | None, series: ArrayLike | None
    ) -> "Specimen":
        rng = np.random.default_rng([seed, 0])
        if graph is None:
            graph = _ring_with_chords(_NODES if series is None else np.shape(series)[1], rng)
        graph = graph.subgraph(np.arange(graph.n))  # A copy, in case the component changes it.
        links = abs(graph.adjacency)
        matrix = 0.4 * links / max(links.sum(axis=1).max(), 1) + 0.2 * sparse.eye_array(graph.n)
        # Two thirds of the nodes, not in order, so that a position is not mistaken for a label.
        nodes = rng.permutation(graph.n)[: max(2, 2 * graph.n // 3)]
        if series is None:
            signal = _signal(component, matrix, graph, rng)
        else:
            signal = ArraySignal(np.array(series), labels=graph.labels)
        scores = _scores(Operator(matrix), graph, nodes, getattr(component, "requires", ()), rng)
        return cls(graph, Operator(matrix), signal, nodes, scores)

    @cached_property
    def truth(self) -> Truth:
        return Truth(self.graph, self.operator, self.nodes)

    @cached_property
    def decision(self) -> Decision:
        return Decision(self.scores.strength > np.quantile(self.scores.strength, 0.8))

    def contents(self) -> dict[str, Any]:
        """All that a component could change, by name."""
        scores = self.scores
        return {
            "graph": self.graph,
            "operator": self.operator.matrix,
            "signal": list(self.signal.blocks(np.arange(self.graph.n))),
            "truth": self.nodes,
            "scores": [
                scores.labels,
                scores.values,
                scores.strength,
                scores.errors,
                scores.p_values,
            ],
            "decision": self.decision,
        }


class Watched(Observation):
    """An observation that remembers what was read of it."""

    def __init__(self, probe: Probe) -> None:
        super().__init__(probe)
        self.lags: set[int] = set()

    def covariance(self, lag: int = 0) -> Any:
        self.lags.add(abs(lag))
        return super().covariance(lag)

    @property
    def is_held(self) -> bool:
        return False  # As in a simulation, where what is read has to be declared.

    @property
    def series_read(self) -> bool:
        return "_stacked" in vars(self)

    @property
    def inputs_read(self) -> bool:
        return "_input_moments" in vars(self)


def _ring_with_chords(n: int, rng: np.random.Generator) -> Graph:
    ring, hubs = np.arange(n), rng.integers(min(n, 5), size=n)
    return Graph.from_edges(n, np.r_[ring, hubs], np.r_[np.roll(ring, 1), ring])


def _signal(component: Any, matrix: Any, graph: Graph, rng: np.random.Generator) -> ArraySignal:
    """An autoregression. A few inputs drive it too for an estimator of nodes, as those expect."""
    needs = getattr(component, "needs", Needs())
    samples = max(_SAMPLES, 2 * needs.fewest_samples(graph.n))
    values, inputs = rng.standard_normal((samples, graph.n)), None
    if needs.inputs or "nodes" in getattr(component, "gives", ()):
        inputs = rng.laplace(size=(samples, _INPUTS))
        values += inputs @ rng.random((_INPUTS, graph.n))
    for step in range(1, samples):
        values[step] += matrix @ values[step - 1]
    return ArraySignal(values, labels=graph.labels, inputs=inputs)


def _scores(
    operator: Operator, graph: Graph, nodes: Indices, requires: Any, rng: np.random.Generator
) -> Scores:
    """The truth plus noise, of the kind and with the arrays that a component requires."""
    from scipy.special import ndtr

    kind = next((KINDS[each] for each in requires if each in KINDS), EdgeScores)
    truth, error = operator.block(nodes), 0.005
    if len(kind.dims) != 2:
        truth = np.resize(truth.sum(axis=1), (len(nodes),) * len(kind.dims))
    values = truth + error * rng.standard_normal(truth.shape)
    p_values = 2 * ndtr(-np.abs(values) / error)
    arrays: Any = {each: 1 - p_values for each in requires if each not in KINDS}
    arrays |= {"errors": np.full(truth.shape, error), "p_values": p_values}
    return kind(values, graph.labels[nodes], **arrays)
