"""Where a trial's signal and truth come from: a simulation, or measured data."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any, NamedTuple, Protocol

import attrs
from numpy.random import Generator
from scipy import sparse

from netsim.errors import NetsimWarning
from netsim.interfaces import CombinationPolicy, Component, GraphModel, SignalProcess
from netsim.logbook import Logbook, record
from netsim.measured.data import MeasuredData
from netsim.trial import boundary
from netsim.trial.conduct import Caller
from netsim.values.graph import Graph
from netsim.values.operator import Operator
from netsim.values.signal import Signal

Streams = Callable[[str], Generator]
"""Gives the random numbers of a stage, from their start."""


class Network(NamedTuple):
    """What a source supplies. ``known`` is the true graph, if there is one."""

    graph: Graph
    operator: Operator | None
    signal: Signal
    known: Graph | None


@attrs.define
class Shared:
    """The last graph and operator that were made, for the next point of the same run to use."""

    spared: float = 0.0
    """The seconds that were spent on what has been used again."""
    _last: dict[str, tuple[Any, Any, Logbook, float]] = attrs.Factory(dict)

    def get(self, stage: str, key: Any, make: Callable[[], Any]) -> Any:
        """What ``make`` gives, with its notes and recorded numbers each time."""
        if stage in self._last and self._last[stage][0] == key:
            self.spared += self._last[stage][3]
        else:
            self._last.pop(stage, None)  # First, so that two large ones are never held.
            start = perf_counter()
            with Logbook() as logbook:
                made = make()
            self._last[stage] = key, made, logbook, perf_counter() - start
        _, made, logbook, _ = self._last[stage]
        for name, value in logbook.recorded.items():
            record(name, value)
        for note in logbook.notes:
            warnings.warn(note, NetsimWarning, stacklevel=2)
        return made


class Source(Protocol):
    """The stages before the observer."""

    @property
    def reader(self) -> Component:
        """The component to name if reading the signal fails."""

    @property
    def has_truth(self) -> bool: ...

    @property
    def is_measured(self) -> bool: ...

    def stages(self) -> Iterator[tuple[str, Any]]: ...

    def supply(self, run: Any, streams: Streams, caller: Caller, shared: Shared) -> Network: ...


@attrs.frozen(eq=False)
class Simulation:
    """A graph model, a policy and a signal process."""

    graph: GraphModel
    policy: CombinationPolicy
    reader: SignalProcess
    keys: tuple[Any, Any] = attrs.field()
    """What tells its graph model, and its policy, from those of other points, in any process."""

    has_truth, is_measured = True, False

    @keys.default
    def _identities(self) -> tuple[Any, Any]:
        return id(self.graph), id(self.policy)

    def stages(self) -> Iterator[tuple[str, Any]]:
        yield from {"graph": self.graph, "policy": self.policy, "signal": self.reader}.items()

    def supply(self, run: Any, streams: Streams, caller: Caller, shared: Shared) -> Network:
        def generate() -> Graph:
            return boundary.checked_graph(self.graph.generate(streams("graph")))

        def combine() -> Operator:
            return boundary.checked_operator(self.policy.combine(graph, streams("policy")), graph)

        def simulate() -> Signal:
            return boundary.simulated(self.reader, operator, graph, streams("signal"))

        graph = shared.get("graph", (run, self.keys[0]), lambda: caller.call(self.graph, generate))
        operator = shared.get(
            "policy", (run, self.keys), lambda: caller.call(self.policy, combine, graph)
        )
        return Network(graph, operator, caller.call(self.reader, simulate, graph, operator), graph)


@attrs.frozen(eq=False)
class Measurement:
    """A scenario's ``[data]``. The observer is shown a graph of its nodes, with no edge."""

    reader: MeasuredData

    is_measured = True

    @property
    def has_truth(self) -> bool:
        return self.reader.truth is not None

    def stages(self) -> Iterator[tuple[str, Any]]:
        yield "data", self.reader

    def supply(self, run: Any, streams: Streams, caller: Caller, shared: Shared) -> Network:
        signal, known = caller.call(self.reader, self.reader.load)
        n = len(signal.labels)
        return Network(Graph(sparse.csr_array((n, n)), labels=signal.labels), None, signal, known)
