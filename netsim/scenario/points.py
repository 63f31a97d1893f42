"""Assembling one point of the sweep, and checking that its components fit each other."""

from collections.abc import Sequence
from typing import Any

from netsim import defaults
from netsim.errors import suggest
from netsim.interfaces import misfit
from netsim.measured.data import MeasuredData
from netsim.scenario.components import Findings, Slots
from netsim.scenario.document import Table
from netsim.scenario.fields import shown
from netsim.scenario.model import SIMULATION, Learner, Point

_LEARNER_KEYS = ("estimator", "clusterer", "metrics")


def point_of(tables: Table, free: Table, findings: Findings) -> Point:
    """The point with these settings. It is whole only if ``findings`` gained no error."""
    slots, errors = Slots(findings, free), findings.errors
    stages: Sequence[str] = SIMULATION
    if "data" in tables:
        stages = ["data"]
        errors += [f"[data] takes the place of [{key}]" for key in SIMULATION if key in tables]
        slots.declare("data", "data", tables["data"], MeasuredData)
    else:
        for stage in stages:
            if stage in tables:
                slots.declare(stage, stage, tables[stage])
            else:
                errors.append(
                    f"[{stage}] is missing; give [graph], [policy] and [signal], or [data]"
                )
    slots.declare("observer", "observer", tables.get("observer"), defaults.OBSERVER)

    learners = tables.get("learners")
    if not (learners and isinstance(learners, dict)):
        errors.append(
            'there is no learner; add a table like [learners.first], estimator = "granger"'
        )
        learners = {}
    metrics = {
        name: _declare_learner(f"learners.{name}", table, tables.get("metrics"), slots, errors)
        for name, table in learners.items()
    }
    return Point(
        {stage: slots.make(stage) for stage in (*stages, "observer")},
        tuple(_learner(name, metrics[name], slots, errors) for name in learners),
    )


def _declare_learner(
    key: str, table: Any, metrics: Any, slots: Slots, errors: list[str]
) -> list[str] | None:
    """Declare a learner's components, and give the slots of its metrics."""
    if not isinstance(table, dict):
        errors.append(f"{key} must be a table with an estimator, got {shown(table)}")
        return None
    for name in table:
        if name not in _LEARNER_KEYS:
            errors.append(f"{key}.{name} is not a key of a learner; {suggest(name, _LEARNER_KEYS)}")
    if "estimator" not in table:
        errors.append(f"{key}.estimator is missing")
        return None
    estimator = slots.declare(f"{key}.estimator", "estimator", table["estimator"])
    kind = next((each for each in getattr(estimator, "gives", ()) if each in defaults.METRIC), "")

    clusterer = getattr(estimator, "default_clusterer", None) or defaults.CLUSTERER.get(kind)
    if clusterer or "clusterer" in table:
        slots.declare(f"{key}.clusterer", "clusterer", table.get("clusterer"), clusterer)
    if (metrics := table.get("metrics", metrics)) is None:
        metrics = getattr(estimator, "default_metric", None) or defaults.METRIC.get(kind)
    if metrics is None:
        return None
    listed = enumerate(metrics if isinstance(metrics, list) else [metrics])
    declared = {f"{key}.metrics.{index}": metric for index, metric in listed}
    for slot, metric in declared.items():
        slots.declare(slot, "metric", metric)
    return list(declared)


def _learner(name: str, metric_slots: list[str] | None, slots: Slots, errors: list[str]) -> Learner:
    estimator, clusterer = (slots.make(f"learners.{name}.{key}") for key in _LEARNER_KEYS[:2])
    metrics = [slots.make(slot) for slot in metric_slots or ()]
    if estimator and estimator.gives:
        for user in filter(None, [clusterer, *metrics]):
            if why := misfit(user, estimator, estimator.gives):
                errors.append(f"learners.{name}: {why}")
    names = [variable.name for metric in metrics if metric for variable in metric.variables]
    if repeated := [each for each in names if names.count(each) > 1]:
        errors.append(f"learners.{name}: two metrics report {repeated[0]}")
    return Learner(name, estimator, clusterer, None if metric_slots is None else tuple(metrics))
