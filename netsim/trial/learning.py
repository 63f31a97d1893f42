"""Learners, and what one makes of an observation."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from numbers import Integral
from time import perf_counter
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.random import Generator

from netsim.components.making import Assembly, Maker
from netsim.errors import InputError
from netsim.interfaces import Clusterer, Estimator, Metric, Variable, misfit
from netsim.logbook import noted
from netsim.parameters import with_nested
from netsim.scores.scores import KINDS, Decision, Scores
from netsim.trial import boundary
from netsim.trial.conduct import Caller
from netsim.values.observation import Observation
from netsim.values.operator import Truth
from netsim.values.signal import Signal

if TYPE_CHECKING:
    import xarray as xr


@attrs.frozen(eq=False)
class Learner:
    """An estimator, its clusterer and its metrics.

    Where the estimator doesn't declare its kind of scores, ``by_kind`` holds the learner that it
    becomes for each, with that kind's defaults filled in.
    """

    name: str
    estimator: Estimator
    clusterer: Clusterer | None
    metrics: tuple[Metric, ...] | None
    by_kind: Mapping[str, Learner] = attrs.Factory(dict)
    label: str = ""
    candidate_for: str = ""
    """The learner whose random numbers it draws, as all the candidates for that one do."""

    def slots(self, key: str) -> Iterator[tuple[str, Any]]:
        """Each of its components, under the learner's dotted ``key``."""
        yield from with_nested(f"{key}.estimator", self.estimator)
        forms = {key: self} | {f"{key}.defaults.{kind}": x for kind, x in self.by_kind.items()}
        for prefix, form in forms.items():
            if form.clusterer and (form is self or not self.clusterer):
                yield from with_nested(f"{prefix}.clusterer", form.clusterer)
            if form is self or self.metrics is None:
                for index, metric in enumerate(form.metrics or ()):
                    yield from with_nested(f"{prefix}.metrics.{index}", metric)

    @property
    def variables(self) -> dict[str, Variable]:
        """What its metrics may report, by name."""
        metrics = (each for form in (self, *self.by_kind.values()) for each in form.metrics or ())
        return {each.name: each for metric in metrics for each in metric.variables}

    def of(self, scores: Scores) -> Learner:
        """This learner, with the defaults for these scores filled in."""
        if not self.by_kind:
            return self
        for kind in scores.gives:
            if kind in self.by_kind:
                return self.by_kind[kind]
        raise InputError(f"it must declare its scores, as in gives = ({scores.kind!r},)")

    def answer(
        self, observation: Observation, stream: Callable[[], Generator], caller: Caller
    ) -> tuple[Scores, Decision]:
        """Estimate, then select. With no clusterer, every score is selected."""
        estimator = self.estimator
        scores = caller.call(
            estimator,
            lambda: boundary.checked_scores(estimator.estimate(observation, stream()), observation),
        )
        if (clusterer := self.of(scores).clusterer) is None:
            return scores, Decision(np.ones(len(scores), bool))
        self._require_fit(clusterer, scores, caller)
        return scores, caller.call(
            clusterer, lambda: boundary.checked_decision(clusterer.split(scores), scores)
        )

    def measure(
        self, truth: Truth, scores: Scores, decision: Decision, caller: Caller
    ) -> dict[str, float]:
        """The variables of all its metrics."""
        measures: dict[str, float] = {}
        for metric in self.of(scores).metrics or ():

            def step(metric: Metric = metric) -> dict[str, float]:
                return boundary.checked_measures(metric.measure(truth, scores, decision), metric)

            self._require_fit(metric, scores, caller)
            measures |= caller.call(metric, step, truth.graph, truth.operator)
        return measures

    def target(self, truth: Truth | None, scores: Scores, caller: Caller) -> Any:
        """The right answer for each score, if a metric knows it."""
        for caller.at_work in self.of(scores).metrics or ():
            if truth and (target := caller.at_work.target(truth, scores)) is not None:
                return np.asarray(target, float)
        return None

    def _require_fit(self, user: Any, scores: Scores, caller: Caller) -> None:
        caller.at_work = user
        if user.requires and (why := misfit(user, self.estimator, scores.gives)):
            raise InputError(why)


def declare_learner(
    assembly: Assembly, key: str, name: str, table: Mapping[str, Any]
) -> Callable[[], Learner]:
    """Declare a learner's components under ``key``, and give the function that makes it."""
    prefix = f"{key}." if key else ""
    estimator = assembly.declare(f"{prefix}estimator", "estimator", table["estimator"])

    def declare(prefix: str, kind: type[Scores]) -> Callable[[], Learner]:
        default = getattr(estimator, "default_clusterer", None) or kind.default_clusterer
        if default or table.get("clusterer") is not None:
            assembly.declare(f"{prefix}clusterer", "clusterer", table.get("clusterer"), default)
        if (metrics := table.get("metrics")) is None:
            metrics = getattr(estimator, "default_metric", None) or kind.default_metric
        slots = assembly.declare_each(f"{prefix}metrics", "metric", metrics or [])
        return lambda: Learner(
            name,
            assembly.make(f"{key}.estimator".lstrip(".")),
            assembly.make(f"{prefix}clusterer"),
            None if metrics is None else tuple(map(assembly.make, slots)),
        )

    declared = [KINDS[each] for each in getattr(estimator, "gives", ()) if each in KINDS]
    make = declare(prefix, declared[0] if declared else Scores)
    possible = [] if declared or assembly.maker.errors else _possible_kinds(estimator)
    others = {each.kind: declare(f"{prefix}defaults.{each.kind}.", each) for each in possible}

    def learner() -> Learner:
        made = make()
        assembly.maker.errors += (f"{key}: {why}" if key else why for why in _misfits(made))
        if assembly.maker.errors:
            return made
        return attrs.evolve(made, by_kind={kind: each() for kind, each in others.items()})

    return learner


def _possible_kinds(estimator: type) -> list[type[Scores]]:
    """What an estimator that doesn't say may give: netsim's kinds, and those of its own plugin."""
    homes = ("netsim", estimator.__module__.partition(".")[0])
    kinds = Scores.__subclasses__()
    for each in kinds:
        kinds += each.__subclasses__()
    return [x for x in kinds if "kind" in vars(x) and x.__module__.partition(".")[0] in homes]


def _misfits(learner: Learner) -> Iterator[str]:
    estimator, metrics = learner.estimator, [each for each in learner.metrics or () if each]
    if estimator and estimator.gives:
        users = filter(None, [learner.clusterer, *metrics])
        yield from filter(None, (misfit(user, estimator, estimator.gives) for user in users))
    names = [variable.name for metric in metrics for variable in metric.variables]
    yield from [f"two metrics report {each}" for each in names if names.count(each) > 1][:1]


def make_learner(maker: Maker, name: str, **table: Any) -> Learner:
    """One learner on its own, from the keys of a scenario's learner."""
    learner = declare_learner(Assembly(maker), "", name, table)()
    maker.raise_errors()
    return learner


@attrs.frozen(eq=False)
class Answer:
    """What ``learn`` gives: the estimator's ``scores`` and the clusterer's ``decision``.

    ``recorded`` has the numbers that they gave to ``record``, and ``notes`` their warnings.

    >>> values = np.random.default_rng(0).normal(size=(200, 3))
    >>> answer = netsim.learn(netsim.ArraySignal(values), "granger_test")
    >>> answer.recorded, answer.to_dataset().selected.dims
    ({'lags': 1.0}, ('target', 'source'))
    """

    scores: Scores
    decision: Decision = attrs.field(repr=False)
    recorded: dict[str, float]
    notes: list[str]
    seconds: float = attrs.field(repr=False)

    def to_dataset(self) -> xr.Dataset:
        """The scores and the decision, as ``ranked`` and ``plot_inferred`` take them."""
        return self.scores.to_dataset(self.decision)


def learn(
    observation: Observation | Signal,
    estimator: Any,
    clusterer: Any = None,
    seed: int | Generator = 0,
) -> Answer:
    """Run one estimator and its clusterer on an observation, or on all the nodes of a signal.

    Each is a name, a table or an instance; the clusterer defaults to the estimator's own. The notes
    come as warnings too. ``Declined`` is raised if the estimator's assumptions don't hold. An
    estimator that is made of others can call this with its own ``rng`` as the seed.

    >>> cause, effect = np.random.default_rng(0).normal(size=(2, 500))
    >>> effect[1:] += 0.8 * cause[:-1]
    >>> signal = netsim.ArraySignal(np.c_[cause, effect], labels=["cause", "effect"])
    >>> answer = netsim.learn(signal.probe([0, 1]), "granger_test", {"level": 0.01})
    >>> netsim.ranked(answer.to_dataset())[["source", "target"]]
      source  target
    0  cause  effect
    """
    if isinstance(observation, Signal):
        observation = observation.probe(np.arange(len(observation.labels)))
    if not isinstance(observation, Observation):
        raise InputError("learn takes an observation; wrap an array in netsim.ArraySignal")
    if not (isinstance(seed, Generator) or (isinstance(seed, Integral) and seed >= 0)):
        raise InputError(f"seed must be a whole number from 0, or a numpy Generator; got {seed}")
    learner = make_learner(Maker(), "", estimator=estimator, clusterer=clusterer, metrics=[])
    return answer_of(learner, observation, lambda: np.random.default_rng(seed), Caller())


def answer_of(
    learner: Learner, observation: Observation, stream: Callable[[], Generator], caller: Caller
) -> Answer:
    """One answer outside a study, where a learner that cannot run is an error."""
    estimator, start = learner.estimator, perf_counter()
    if why := observation.lacks(estimator.needs):
        raise InputError(f"{estimator.type_name} cannot run: {why}")
    with noted() as logbook:
        observation.require_memory(estimator.needs)
        observation.read([estimator.needs])
        scores, decision = learner.answer(observation, stream, caller)
    return Answer(scores, decision, logbook.recorded, logbook.notes, perf_counter() - start)
