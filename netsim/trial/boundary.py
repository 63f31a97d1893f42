"""Checking what a component returns, and widening the short forms that a plugin may use.

Each function raises ``InputError`` with a sentence whose subject is the component.
"""

import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import sparse

from netsim.errors import InputError
from netsim.interfaces import Metric, SignalProcess
from netsim.scores.scores import Decision, Scores
from netsim.values.array_signal import ArraySignal
from netsim.values.arrays import Floats, Indices, Labels
from netsim.values.graph import Graph
from netsim.values.observation import Observation
from netsim.values.operator import Operator
from netsim.values.signal import Signal

_MOST_HELD = 2**21  # Values.


def _unexpected(result: Any, wanted: str) -> InputError:
    found = "None" if result is None else f"a {type(result).__name__}"
    if hasattr(result, "shape") and hasattr(result, "dtype"):
        found = f"an array of {result.dtype} with shape {result.shape}"
    return InputError(f"it returned {found}, not {wanted}")


def checked_graph(result: Any) -> Graph:
    if not isinstance(result, Graph):
        import networkx as nx

        if not isinstance(result, nx.Graph):
            raise _unexpected(result, "a netsim.Graph or a networkx graph")
        result = Graph.from_networkx(result)
    if result.n == 0:
        raise InputError("it returned a graph with no nodes")
    if not np.isfinite(result.adjacency.data).all():
        raise InputError("it returned a graph with a weight that is not finite")
    return result


def checked_operator(result: Any, graph: Graph) -> Operator:
    matrix = result.matrix if isinstance(result, Operator) else result
    is_matrix = isinstance(matrix, np.ndarray) or sparse.issparse(matrix)
    if not (is_matrix or hasattr(matrix, "matvec")) or matrix.shape != (graph.n, graph.n):
        raise _unexpected(matrix, f"a netsim.Operator or a matrix on the {graph.n} nodes")
    operator = result if isinstance(result, Operator) else Operator(result)
    if operator.formed and not np.isfinite(operator.matrix.data).all():
        raise InputError("it returned a matrix with an entry that is not finite")
    return operator


def simulated(process: SignalProcess, operator: Operator, graph: Graph, rng: Generator) -> Signal:
    """Run a signal process, and make a ``Signal`` of what it returns."""
    result: Any = process.simulate(operator, graph, rng)
    if isinstance(result, Signal):
        if len(result.labels) != graph.n:
            raise InputError(f"it returned a signal on {len(result.labels)} of {graph.n} nodes")
        if result.labels is not graph.labels and _is_reordered(result, graph.labels):
            raise InputError("it returned a signal whose labels are not in the graph's order")
        return result
    if inspect.isgeneratorfunction(process.simulate):
        return _signal_of(lambda: process.simulate(operator, graph, rng), graph.labels, rng)
    if callable(result):
        return _signal_of(result, graph.labels, rng)
    return ArraySignal(_checked_block(result, graph.n), labels=graph.labels)


def _is_unlabelled(signal: Signal) -> bool:
    return isinstance(signal, ArraySignal) and signal.unlabelled


def _is_reordered(signal: Signal, labels: Labels) -> bool:
    own, given = signal.labels.tolist(), labels.tolist()
    return own != given and set(own) == set(given) and own != list(range(len(own)))


def _checked_block(block: Any, n: int) -> Floats:
    is_real = isinstance(block, np.ndarray) and block.dtype.kind in "fiub"
    if not is_real or block.shape[1:] != (n,):
        raise _unexpected(block, f"a real array of time × {n} nodes")
    if not np.isfinite(block).all():
        raise InputError("it returned a signal with a value that is not finite")
    return block.astype(float, copy=False)


def _signal_of(function: Callable[[], Any], labels: Labels, rng: Generator) -> Signal:
    """A short signal is held whole. A long one is streamed, going on from the start made here."""
    signal, size = BlockSignal(function, labels, rng), 0
    head: list[Floats] = [np.empty((0, len(labels)))]
    for block in (reading := signal.afresh()):
        head.append(block.copy())  # The plugin may fill the same array again.
        if (size := size + block.size) > _MOST_HELD:
            signal.begun = itertools.chain(head, reading)
            return signal
    return ArraySignal(np.concatenate(head), labels=labels)


class BlockSignal(Signal):
    """The blocks that a function yields. ``rng`` is wound back for each reading of them."""

    def __init__(self, function: Callable[[], Any], labels: Labels, rng: Generator) -> None:
        self._function, self._labels = function, labels
        self._rng, self._state = rng, rng.bit_generator.state
        self._samples: int | None = None
        self.begun: Iterator[Floats] | None = None

    @property
    def labels(self) -> Labels:
        return self._labels

    @property
    def samples(self) -> float:
        if self._samples is None:
            return sum(len(block) for block in self.blocks(np.arange(0)))
        return self._samples

    def blocks(self, nodes: Indices) -> Iterator[Floats]:
        reading, self.begun = self.begun or self.afresh(), None
        return (block.take(nodes, axis=1) for block in reading)

    def afresh(self) -> Iterator[Floats]:
        self._rng.bit_generator.state = self._state
        blocks, samples = self._function(), 0
        if not isinstance(blocks, Iterable) or isinstance(blocks, np.ndarray):
            raise _unexpected(blocks, "blocks, from its function")
        for block in blocks:
            yield _checked_block(block, len(self._labels))
            samples += len(block)
        self._samples = samples


def checked_observation(result: Any) -> Observation:
    if not isinstance(result, Observation):
        raise _unexpected(result, "signal.probe(nodes)")
    return result


def probed_nodes(observation: Observation, signal: Signal, graph: Graph) -> Indices:
    """The positions in the graph of the nodes that an observation's labels name."""
    seen, nodes = observation._probe.signal, observation._probe.nodes
    while seen is not signal and (origin := getattr(seen, "origin", None)):
        seen, nodes = origin[0], origin[1][nodes]
    if seen is signal:
        return nodes.copy()
    if _is_unlabelled(seen):
        raise InputError(
            "it returned an observation that doesn't say which nodes it holds; use "
            "observation.transformed(function), or give ArraySignal the labels of its columns"
        )
    position = {str(label): index for index, label in enumerate(signal.labels.tolist())}
    if len(position) < graph.n:
        raise InputError("it names nodes by their labels, but two nodes of the graph share one")
    names = list(map(str, observation.labels.tolist()))
    if unknown := [name for name in names if name not in position]:
        raise InputError(f"it returned an observation of {unknown[0]!r}, which is not a node")
    if len(set(names)) < len(names):
        raise InputError("it returned an observation that names a node twice")
    return np.array([position[name] for name in names])


def checked_scores(result: Any, observation: Observation) -> Scores:
    if not isinstance(result, Scores):
        raise _unexpected(result, "netsim.EdgeScores, netsim.NodeScores or other scores")
    labels = observation.labels
    if result.labels is not labels and not np.array_equal(result.labels, labels):
        raise InputError("it returned scores whose labels are not observation.labels")
    if not np.isfinite(result.values).all() or np.isnan(result.strength).any():
        raise InputError("it returned a score that is not finite")
    return result


def checked_decision(result: Any, scores: Scores) -> Decision:
    given = result.selected if isinstance(result, Decision) else result
    selected = np.asarray(given)
    if selected.dtype != bool or selected.shape != (len(scores),):
        raise _unexpected(given, f"one boolean for each of the {len(scores)} scores")
    decision = Decision(selected.copy(), result.q_values if isinstance(result, Decision) else None)
    decision.selected.flags.writeable = False  # Every metric is given the same.
    if decision.q_values is not None and np.shape(decision.q_values) != selected.shape:
        raise _unexpected(decision.q_values, f"one q-value for each of the {len(scores)} scores")
    return decision


def checked_measures(result: Any, metric: Metric) -> dict[str, float]:
    if not isinstance(result, Mapping):
        raise _unexpected(result, "a dict of numbers")
    declared = [variable.name for variable in metric.variables]
    if result.keys() != set(declared):
        raise InputError(
            f"it returned {list(result)}, but declares {declared}; "
            "declare each as in variables = [netsim.Variable(name, long_name)]"
        )
    try:
        return {name: float(result[name]) for name in declared}
    except (TypeError, ValueError):
        raise InputError("it returned a value that is not a number") from None
