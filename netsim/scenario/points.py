"""Assembling one point of the sweep from its tables."""

from collections.abc import Callable
from typing import Any

import attrs

from netsim import defaults
from netsim.components.conversion import shown
from netsim.components.making import Assembly, Maker
from netsim.components.tables import Table
from netsim.errors import suggest
from netsim.measured.data import MeasuredData
from netsim.scenario.model import SIMULATION
from netsim.trial.learning import Learner, declare_learner
from netsim.trial.sources import Measurement, Simulation, Source
from netsim.trial.trial import Point

_LEARNER_KEYS = ("estimator", "clusterer", "metrics", "label", "tune")


def point_of(tables: Table, free: Table, where: Table, maker: Maker, needs_learners: bool) -> Point:
    """The point with these settings. It is whole only if ``maker`` gained no error."""
    assembly = Assembly(maker, free)
    source = _declare_source(tables, assembly)
    assembly.declare("observer", "observer", tables.get("observer"), defaults.OBSERVER)
    learners = tables.get("learners")
    if not (learners and isinstance(learners, dict)):
        learners = {}
        if needs_learners:
            maker.errors.append(
                'there is no learner; add a table like [learners.first], estimator = "granger"'
            )
    declared = [_declare(name, x, tables.get("metrics"), assembly) for name, x in learners.items()]
    return Point(source(), assembly.make("observer"), tuple(x() for x in declared if x), where)


def _declare_source(tables: Table, assembly: Assembly) -> Callable[[], Source]:
    errors = assembly.maker.errors
    if "data" in tables:
        errors += [f"[data] takes the place of [{key}]" for key in SIMULATION if key in tables]
        assembly.declare("data", "data", tables["data"], MeasuredData)
        return lambda: Measurement(assembly.make("data"))
    for stage in SIMULATION:
        if stage in tables:
            assembly.declare(stage, stage, tables[stage])
        else:
            errors.append(f"[{stage}] is missing; give [graph], [policy] and [signal], or [data]")
    return lambda: Simulation(*map(assembly.make, SIMULATION))


def _declare(
    name: str, table: Any, metrics: Any, assembly: Assembly
) -> Callable[[], Learner] | None:
    key, errors = f"learners.{name}", assembly.maker.errors
    if not isinstance(table, dict):
        errors.append(f"{key} must be a table with an estimator, got {shown(table)}")
        return None
    for each in table:
        if each not in _LEARNER_KEYS:
            errors.append(f"{key}.{each} is not a key of a learner; {suggest(each, _LEARNER_KEYS)}")
    if "estimator" not in table:
        errors.append(f"{key}.estimator is missing")
        return None
    if not isinstance(label := table.get("label", ""), str):
        errors.append(f"{key}.label must be text, got {shown(label)}")
    make = declare_learner(assembly, key, name, {"metrics": metrics} | table)
    return lambda: attrs.evolve(make(), label=str(label))
