"""Calling a component of each kind, and what its result must be.

The runner's checks come first. Those after them would cost too much in every trial.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from netsim.testing.specimen import Specimen, Watched
from netsim.trial import boundary
from netsim.values.operator import Operator
from netsim.values.signal import Probe

_UNSTEADY = "its signal changes from one reading to the next; draw from rng alone"


class Breach(Exception):
    """A broken promise, in a sentence whose subject is the component."""


def require(kept: Any, breach: str) -> None:
    if not kept:
        raise Breach(breach)


def _graph(model: Any, specimen: Specimen, rng: Generator) -> Any:
    graph = boundary.checked_graph(model.generate(rng))
    require(len(set(graph.labels.tolist())) == graph.n, "it gave two nodes one label")
    return graph


def _policy(policy: Any, specimen: Specimen, rng: Generator) -> Any:
    claimed = boundary.checked_operator(policy.combine(specimen.graph, rng), specimen.graph)
    actual = Operator(claimed.sparse)
    require(
        np.isclose(claimed.spectral_radius, actual.spectral_radius, rtol=1e-6),
        f"it gave the spectral radius as {claimed.spectral_radius:g}, "
        f"but it is {actual.spectral_radius:g}",
    )
    require(actual.symmetric or not claimed.symmetric, "it called a matrix symmetric that is not")
    return actual.sparse


def _signal(process: Any, specimen: Specimen, rng: Generator) -> Any:
    signal = boundary.simulated(process, specimen.operator, specimen.graph, rng)
    nodes = specimen.nodes
    if callable(function := process.simulate(specimen.operator, specimen.graph, rng)):
        # A signal as short as this is read once and held, but a long one is read again.
        streamed = boundary.BlockSignal(function, specimen.graph.labels, rng)
        first, second = ([block.copy() for block in streamed.afresh()] for _ in range(2))
        require(np.array_equal(np.concatenate(first), np.concatenate(second)), _UNSTEADY)
    covariance = signal.probe(nodes).covariance(0)
    require(
        covariance.shape == (len(nodes),) * 2 and np.isfinite(covariance).all(),
        "its covariance is not a finite matrix on the probed nodes",
    )
    if not signal.why_no_lag(1):
        (lagged := signal.probe(nodes)).covariance(1)
        require(np.allclose(lagged.covariance(0), covariance), _UNSTEADY)
    if signal.why_no_series:
        return covariance
    series = signal.probe(nodes).series()
    whole = signal.probe(np.arange(specimen.graph.n)).series()
    samples = sum(map(len, signal.probe(nodes).recordings()))
    require(
        np.array_equal(series, whole[:, nodes], equal_nan=True),
        "its signal changes from one reading to the next, or with the nodes that are probed",
    )
    require(samples == signal.samples, f"it has {samples} samples, not {signal.samples}")
    return covariance, series


def _observer(observer: Any, specimen: Specimen, rng: Generator) -> Any:
    observation = boundary.checked_observation(
        observer.observe(specimen.signal, specimen.graph, rng)
    )
    boundary.probed_nodes(observation, specimen.signal, specimen.graph)
    return observation.labels, observation.covariance(0)


def _estimator(estimator: Any, specimen: Specimen, rng: Generator) -> Any:
    observation, needs = Watched(Probe(specimen.signal, specimen.nodes)), estimator.needs
    scores = boundary.checked_scores(estimator.estimate(observation, rng), observation)
    lag = max(observation.lags, default=-1)
    undeclared = {
        f"lag={lag}": lag > (-1 if needs.lag is None else needs.lag),
        "series=True": observation.series_read and not needs.of(observation).series,
        "inputs=True": observation.inputs_read and not needs.inputs,
    }
    for need, missing in undeclared.items():
        require(not missing, f"it reads more than it declares; set needs = netsim.Needs({need})")
    for promise in estimator.gives:
        require(promise in scores.gives, f"it declares that it gives {promise}, and gave none")
    require(_within(scores.errors, 0, np.inf), "it gave a negative standard error")
    require(_within(scores.p_values, 0, 1), "it gave a p-value outside 0 to 1")
    return scores.values, scores.strength, scores.errors, scores.p_values, scores.arrays


def _clusterer(clusterer: Any, specimen: Specimen, rng: Generator) -> Any:
    decision = boundary.checked_decision(clusterer.split(specimen.scores), specimen.scores)
    require(_within(decision.q_values, 0, 1), "it gave a q-value outside 0 to 1")
    return decision


def _metric(metric: Any, specimen: Specimen, rng: Generator) -> Any:
    truth, scores = specimen.truth, specimen.scores
    measures = boundary.checked_measures(metric.measure(truth, scores, specimen.decision), metric)
    for each in metric.variables:
        require(
            not each.share or _within(measures[each.name], 0, 1),
            f"it declares {each.name} a share, and gave {measures[each.name]:g}",
        )
    target = metric.target(truth, scores)
    require(
        target is None or np.shape(target) == (len(scores),),
        "its target must have one entry for each score",
    )
    return measures, target


def _within(values: Any, lowest: float, highest: float) -> bool:
    """NaN, which stands for undefined, and ``None`` are within any bounds."""
    return values is None or not (np.less(values, lowest) | np.greater(values, highest)).any()


CALLS: dict[str, Callable[[Any, Specimen, Generator], Any]] = {
    "graph": _graph,
    "policy": _policy,
    "signal": _signal,
    "observer": _observer,
    "estimator": _estimator,
    "clusterer": _clusterer,
    "metric": _metric,
}
