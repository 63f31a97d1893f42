"""One trial: from its source to each learner's measures."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import attrs
from numpy.random import PCG64, Generator, SeedSequence

from netsim.components.tables import with_items
from netsim.files import file_digest
from netsim.interfaces import Observer
from netsim.parameters import own_values, with_nested
from netsim.scores.scores import Decision, Scores
from netsim.trial import boundary
from netsim.trial.conduct import Caller
from netsim.trial.learning import Learner
from netsim.trial.sources import Shared, Source
from netsim.values.array_signal import ArraySignal
from netsim.values.graph import Graph
from netsim.values.observation import Observation
from netsim.values.operator import Operator, Truth
from netsim.values.signal import Signal


def stream(seed: int, run: int, stage: str) -> Generator:
    """The random numbers of one stage of one run, whatever else is in the study."""
    return Generator(PCG64(SeedSequence(seed, spawn_key=(run, _number(stage)))))


@cache
def _number(stage: str) -> int:
    return int.from_bytes(hashlib.sha256(stage.encode()).digest()[:8])


@attrs.frozen(eq=False)
class Point:
    """One point of a sweep: the components of its trials. ``where`` is its label on each axis.

    A point that names its ``streams`` draws other random numbers than any point that doesn't, or
    that names others.
    """

    source: Source
    observer: Observer
    learners: tuple[Learner, ...]
    where: Mapping[str, Any] = attrs.Factory(dict)
    streams: str = ""

    @property
    def stages(self) -> dict[str, Any]:
        return dict(self.source.stages(), observer=self.observer)

    def slots(self) -> Iterator[tuple[str, Any]]:
        """Each component, nested ones too, under its key in the scenario."""
        for stage, component in self.stages.items():
            yield from with_nested(stage, component)
        for learner in self.learners:
            yield from learner.slots(f"learners.{learner.name}")


def values_in(points: Iterable[Point]) -> list[Any]:
    """The value of every parameter, and the items of those that are lists or tables."""
    components = {id(each): each for point in points for _, each in point.slots()}.values()
    return with_items([value for each in components for value in own_values(each).values()])


def files_of(points: Iterable[Point]) -> dict[Path, str]:
    """The SHA-256 of each file that a parameter names."""
    return {path: file_digest(path) for path in values_in(points) if isinstance(path, Path)}


@attrs.define(eq=False)
class Trial:
    """One run at one point, with all that it made. ``trials`` and ``replay`` give these.

    It has the ``graph``, ``operator``, ``signal``, ``observation`` and ``truth``. After a replay,
    ``scores``, ``decisions`` and ``measures`` hold each learner's, by its name.

    >>> scenario = {"graph": "bollobas_riordan", "policy": "laplacian", "signal": "var"}
    >>> trial = next(netsim.trials(scenario, overrides={"graph.n": 20}))
    >>> trial.run, trial.graph.n, trial.truth.joined().shape
    (0, 20, (20, 20))
    """

    point: Point = attrs.field(repr=False)
    seed: int
    run: int
    graph: Graph = attrs.field(init=False)
    operator: Operator | None = attrs.field(init=False, default=None)
    signal: Signal = attrs.field(init=False, repr=False)
    observation: Observation = attrs.field(init=False)
    truth: Truth | None = attrs.field(init=False, default=None, repr=False)
    scores: dict[str, Scores] = attrs.field(init=False, factory=dict)
    decisions: dict[str, Decision] = attrs.field(init=False, factory=dict, repr=False)
    measures: dict[str, dict[str, float]] = attrs.field(init=False, factory=dict, repr=False)
    caller: Caller = attrs.field(init=False, factory=Caller, repr=False)

    @property
    def where(self) -> Mapping[str, Any]:
        """The point's label on each dimension of the sweep, as ``Dataset.sel`` takes them."""
        return self.point.where

    def _stream(self, stage: str) -> Generator:
        apart = self.point.streams
        return stream(self.seed, self.run, f"{apart}: {stage}" if apart else stage)

    def observe(self, shared: Shared | None = None) -> None:
        """Go as far as the observation. A lazy signal is not yet simulated."""
        observer, run = self.point.observer, (self.seed, self.run, self.point.streams)
        self.graph, self.operator, self.signal, known = self.point.source.supply(
            run, self._stream, self.caller, shared or Shared()
        )

        def step() -> Observation:
            seen = observer.observe(self.signal, self.graph, self._stream("observer"))
            return boundary.checked_observation(seen)

        self.observation = self.caller.call(observer, step, self.graph)
        if known is not None:
            nodes = boundary.probed_nodes(self.observation, self.signal, self.graph)
            nodes.flags.writeable = False  # Every metric is given the same.
            self.truth = Truth(known, self.operator, nodes)

    @property
    def is_simulated(self) -> bool:
        """Whether getting this far has cost a simulation, which would be a pity to repeat."""
        held = isinstance(self.observation._probe.signal, ArraySignal)
        return held and not self.point.source.is_measured

    def read(self, learners: Sequence[Learner]) -> None:
        """Simulate once, for all these learners."""
        probe = self.observation._probe
        unread = iter([self.observation])

        def step() -> Observation:  # If it is taken again, to check it, it must start afresh.
            observation = next(unread, None) or Observation(attrs.evolve(probe))
            observation.read([learner.estimator.needs for learner in learners])
            return observation

        self.caller.call(self.point.source.reader, step, self.graph, self.operator)

    def learn(self, learner: Learner) -> None:
        """Estimate and cluster."""
        rng = partial(self._stream, f"learners.{learner.candidate_for or learner.name}")
        answer = learner.answer(self.observation, rng, self.caller)
        self.scores[learner.name], self.decisions[learner.name] = answer

    def measure(self, learner: Learner) -> None:
        """Compare a learner's answer with the truth, if there is one."""
        answer = self.scores[learner.name], self.decisions[learner.name]
        measures = learner.measure(self.truth, *answer, self.caller) if self.truth else {}
        self.measures[learner.name] = measures

    def target(self, learner: Learner) -> Any:
        """The right answer for each of a learner's scores, if a metric knows it."""
        return learner.target(self.truth, self.scores[learner.name], self.caller)
