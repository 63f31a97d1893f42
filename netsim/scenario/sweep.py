"""The grid of a scenario: its cases and sweep, and the settings at each point."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.components.conversion import rounded_if_whole, shown
from netsim.components.tables import Table, assigned, leaves, merged
from netsim.errors import InputError, suggest
from netsim.fingerprints.values import value_digest
from netsim.scenario.model import STAGES, Axis

POINT_KEYS = (*STAGES, "learners", "metrics")
"""The keys that may differ from point to point."""


@attrs.frozen
class Grid:
    """Settings in their order of precedence: ``base``, a case, the sweep, ``overrides``."""

    base: Table
    axes: list[Axis]
    overrides: Table

    @property
    def size(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes)

    @property
    def free(self) -> list[str]:
        """The swept names that are there for formulas."""
        return [a.key for a in self.axes if "." not in a.key and a.key not in (*POINT_KEYS, "case")]

    def __iter__(self) -> Iterator[tuple[Table, Table, Table]]:
        """The tables of each point, its free variables, and its label on each dimension."""
        labelled = (zip(x.values, x.labels.tolist(), strict=True) for x in self.axes)
        for pairs in itertools.product(*labelled):
            changes = {x.key: value for x, (value, _) in zip(self.axes, pairs, strict=True)}
            where = {x.dimension: label for x, (_, label) in zip(self.axes, pairs, strict=True)}
            tables = merged(self.base, changes.pop("case", {}))
            free = {name: changes.pop(name) for name in self.free}
            yield with_changes(tables, changes | self.overrides), free, where


def with_changes(tables: Table, changes: Table, prefix: str = "") -> Table:
    """The tables, with these values by dotted key."""
    # A whole component goes in before its type, and that before its parameters.
    for key in sorted(changes, key=lambda k: (k.count("."), not k.endswith(".type"))):
        tables = assigned(tables, f"{prefix}{key}".split("."), changes[key])
    return tables


def grid_of(base: Table, cases: Table, sweep: Table, overrides: Table, errors: list[str]) -> Grid:
    """Lay out the grid. An override of a swept key pins it to that value, or to a new list."""
    swept = {key: _listed(values) for key, values in leaves(sweep)}
    overrides = {
        key: rest
        for key, value in overrides.items()
        if (rest := _pin(key, value, swept)) is not None
    }
    errors += _override_errors(overrides, swept)
    for key in overrides:
        if (first := key.partition(".")[0]) not in POINT_KEYS:
            errors.append(f"cannot set {key}; {suggest(first, [*POINT_KEYS, *swept])}")

    axes = [Axis("case", [*cases.values()], np.array([*cases], object))] if cases else []
    for name, case in cases.items():
        errors += _case_errors(name, case, swept)
    for key, values in swept.items():
        try:
            axis = _axis(key, values)
        except InputError as error:
            errors.append(f"sweep: {error}")
            continue
        if twin := next((each for each in axes if each.dimension == axis.dimension), None):
            errors.append(f"sweep: {twin.key} and {key} would both be named {axis.dimension}")
        axes.append(axis)
    return Grid(base, axes, overrides)


def _listed(values: Any) -> Any:
    return values.tolist() if isinstance(values, np.ndarray) else values


def as_list(value: Any) -> list[Any]:
    """A list or an array as a list, and any other value as a list of one."""
    return _listed(value) if isinstance(_listed(value), list) else [value]


def _pin(key: str, value: Any, swept: Table) -> Any:
    """Pin each swept key that an override sets, and give what is left of it, if anything is."""
    if key in swept:
        swept[key] = as_list(value)
        return None
    if isinstance(value, str | type) and f"{key}.type" in swept:
        value = {"type": value}
    if not isinstance(value, dict):
        return value
    rest = {name: _pin(f"{key}.{name}", inner, swept) for name, inner in value.items()}
    return {
        name: value[name] if name == "type" else x
        for name, x in rest.items()
        if name == "type" or x is not None
    }


def _override_errors(overrides: Table, swept: Table) -> Iterator[str]:
    """An override may not undo what tells swept tables apart, or their labels would be false."""
    for axis, values in swept.items():
        set_by_axis = (
            {key for each in values for key in _keys(axis, each)}
            if isinstance(values, list)
            else set()
        )
        for key in (key for each in overrides.items() for key in _keys(*each)):
            if key.startswith(f"{axis}.") and key in set_by_axis:
                yield f"cannot set {key}, which the sweep over {axis} sets; set {axis} instead"


def _keys(key: str, value: Any) -> Iterator[str]:
    """The dotted keys that a value sets. A name may be short for a table with that type."""
    for leaf, inner in leaves({key: value}):
        yield leaf
        if isinstance(inner, str | type) and not leaf.endswith(".type"):
            yield f"{leaf}.type"


def _case_errors(name: str, case: Any, swept: Table) -> Iterator[str]:
    if not isinstance(case, dict):
        yield f"cases.{name} must be a table of settings, got {shown(case)}"
        return
    for key in case:
        if key not in POINT_KEYS:
            yield f"cases.{name}.{key} is not a setting of a case; {suggest(key, POINT_KEYS)}"
    for key, _ in leaves(case):
        for other in swept:
            if other in (key, f"{key}.type") or key.startswith(f"{other}."):
                yield f"{other} is set in both cases.{name} and the sweep; keep one"


def _axis(key: str, values: Any) -> Axis:
    first = key.partition(".")[0]
    if "." in key and first not in POINT_KEYS:
        raise InputError(f"{key} is not a parameter; {suggest(first, POINT_KEYS)}")
    if key in ("case", "learners", "runs", "seed"):
        raise InputError(f"{key} cannot be swept")
    return axis_of(key, values)


def axis_of(key: str, values: Any) -> Axis:
    """The axis of a list of distinct values."""
    if not isinstance(values := _listed(values), list) or not values:
        raise InputError(f"{key} must be a list of one value or more, got {shown(values)}")
    labels = labels_of(values)
    distinct, counts = np.unique(labels, return_counts=True)
    if counts.max() > 1:
        raise InputError(f"{key} lists {shown(distinct[counts.argmax()])} more than once")
    return Axis(key, values, labels)


def labels_of(values: list[Any]) -> NDArray[Any]:
    """Values as an array that netCDF can store: booleans, numbers, or else text.

    ``None``, a parameter that doesn't apply, is NaN or empty text.
    """
    if all(isinstance(each, bool) for each in values):
        return np.array(values)
    if all(isinstance(each, int | float | None) and not isinstance(each, bool) for each in values):
        values = [each and rounded_if_whole(each) for each in values]
        numbers = np.array(values, float)
        whole = np.all(np.abs(numbers) < 2**63) and np.all(numbers == np.round(numbers))
        return np.array([int(each) for each in values]) if whole else numbers
    return np.array([_label(each) for each in values], object)


def _label(value: Any) -> str:
    if isinstance(value, dict):
        parts = (_label(v) if k == "type" else f"{k}={_label(v)}" for k, v in value.items())
        return " ".join(parts)
    if isinstance(value, type):
        return str(getattr(value, "type_name", value.__name__))
    if isinstance(value, Path):
        return value.name
    if hasattr(value, "shape"):  # A table in memory, too long to print.
        return f"{type(value).__name__} {value_digest(value)[:6]}"
    return str(value) if isinstance(value, str) else "" if value is None else shown(value)
