"""One trial: from a graph to each learner's figures."""

import hashlib
from collections.abc import Mapping
from functools import cache
from typing import Any

import attrs
import numpy as np
from numpy.random import PCG64, Generator, SeedSequence
from scipy import sparse

from netsim import defaults
from netsim.errors import InputError
from netsim.interfaces import Component, Metric, misfit
from netsim.registry.catalogue import built_in
from netsim.runner import boundary
from netsim.scenario.model import Learner, Point
from netsim.values.decision import Decision
from netsim.values.graph import Graph
from netsim.values.observation import Observation
from netsim.values.operator import Operator
from netsim.values.scores import Scores
from netsim.values.signal import Signal
from netsim.values.truth import Truth


def stream(seed: int, run: int, stage: str) -> Generator:
    """The random numbers of one stage of one run, whatever else is in the study."""
    return Generator(PCG64(SeedSequence(seed, spawn_key=(run, _number(stage)))))


@cache
def _number(stage: str) -> int:
    return int.from_bytes(hashlib.sha256(stage.encode()).digest()[:8])


@attrs.define(eq=False)
class Trial:
    """One run at one point, with all that it made. The dicts are by learner."""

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
    at_work: Component = attrs.field(init=False, repr=False)
    """The component that was called last, and so the one to name if something raises."""

    def _start(self, component: Any, stage: str) -> Generator:
        self.at_work = component
        return stream(self.seed, self.run, stage)

    def observe(self) -> None:
        """Go as far as the observation, which is still lazy."""
        stages = self.point.stages
        known = self._load(stages["data"]) if "data" in stages else self._simulate(stages)
        rng = self._start(observer := stages["observer"], "observer")
        self.observation = boundary.checked_observation(
            observer.observe(self.signal, self.graph, rng)
        )
        if known is not None:
            self.truth = Truth(known, self.operator, self.observation._probe.nodes)

    def _simulate(self, stages: Mapping[str, Any]) -> Graph:
        rng = self._start(model := stages["graph"], "graph")
        self.graph = boundary.checked_graph(model.generate(rng))
        rng = self._start(policy := stages["policy"], "policy")
        self.operator = boundary.checked_operator(policy.combine(self.graph, rng), self.graph)
        rng = self._start(process := stages["signal"], "signal")
        self.signal = boundary.simulated(process, self.operator, self.graph, rng)
        return self.graph

    def _load(self, data: Any) -> Graph | None:
        self.at_work = data
        self.signal, known = data.load()
        n = len(self.signal.labels)
        self.graph = Graph(sparse.csr_array((n, n)), labels=self.signal.labels)
        return known

    def read(self, learners: list[Learner]) -> None:
        """Simulate once, for all these learners."""
        self.at_work = self.point.stages.get("signal") or self.point.stages["data"]
        needs = [learner.estimator.needs for learner in learners]
        if any(each.series for each in needs) and not self.signal.why_no_series:
            self.observation.series()
        lags = [each.lag for each in needs if each.lag is not None]
        if lags := [lag for lag in lags if not self.signal.why_no_lag(lag)]:
            self.observation.covariance(max(lags))

    def learn(self, learner: Learner) -> None:
        """Estimate, cluster and, if there is a truth, measure."""
        rng = self._start(estimator := learner.estimator, f"learners.{learner.name}")
        scores = boundary.checked_scores(
            estimator.estimate(self.observation, rng), self.observation
        )
        self.scores[learner.name] = scores

        clusterer = learner.clusterer or built_in("clusterer", defaults.CLUSTERER[scores.kind])
        self._hand_over(clusterer, learner, scores)
        decision = boundary.checked_decision(clusterer.split(scores), scores)
        self.decisions[learner.name] = decision

        measures = self.measures.setdefault(learner.name, {})
        if self.truth is not None:
            for metric in self._metrics(learner):
                self._hand_over(metric, learner, scores)
                figures = metric.measure(self.truth, scores, decision)
                measures |= boundary.checked_measures(figures, metric)

    def target(self, learner: Learner) -> Any:
        """The right answer for each of a learner's scores, if a metric knows it."""
        scores = self.scores[learner.name]
        for metric in self._metrics(learner):
            self.at_work = metric
            if self.truth and (target := metric.target(self.truth, scores)) is not None:
                return np.asarray(target, float)
        return None

    def _metrics(self, learner: Learner) -> tuple[Metric, ...]:
        default = defaults.METRIC[self.scores[learner.name].kind]
        return (built_in("metric", default),) if learner.metrics is None else learner.metrics

    def _hand_over(self, user: Any, learner: Learner, scores: Scores) -> None:
        self.at_work = user
        if why := misfit(user, learner.estimator, scores.gives):
            raise InputError(why)
