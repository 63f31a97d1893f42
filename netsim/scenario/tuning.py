"""A learner's ``tune`` table: its candidates, and what they are judged by."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

import attrs

from netsim.components.conversion import converted
from netsim.components.tables import Table, leaves
from netsim.errors import InputError, suggest
from netsim.memory import require_memory
from netsim.scenario.model import Axis, Tuning
from netsim.scenario.sweep import Grid, as_list, axis_of, with_changes
from netsim.trial.trial import Point

TUNE_KEYS: dict[str, Any] = {"metric": str, "runs": int, "better": Literal["higher", "lower"]}
"""What the table may say, beside lists of values."""

_TUNABLE = ("estimator", "clusterer")
_RUNS = 20
_BYTES_PER_CANDIDATE, _BYTES_PER_RESULT = 5000, 150


def pinning(overrides: Table, base: Table) -> Table:
    """The overrides, where one of a tuned key now gives that key its candidate, or a new list."""
    tuned = {
        f"learners.{name}.{key}": f"learners.{name}.tune.{key}"
        for name, table in _tune_tables(base).items()
        for key, _ in (leaves(table) if isinstance(table, dict) else ())
        if key not in TUNE_KEYS
    }
    return {
        tuned.get(key, key): as_list(value) if key in tuned else value
        for key, value in overrides.items()
    }


def _tune_tables(tables: Table) -> Table:
    learners = tables["learners"] if isinstance(tables.get("learners"), dict) else {}
    return {name: x["tune"] for name, x in learners.items() if isinstance(x, dict) and "tune" in x}


def tunings_of(grid: Grid, errors: list[str]) -> list[Tuning]:
    """What each learner's table says. Its candidates are not yet made."""
    first, *others = (_tune_tables(tables) for tables, *_ in grid)
    if any(repr(each) != repr(first) for each in others):
        errors.append(
            "tune must be the same at every point, so give it in [learners]; "
            "a formula can make a candidate depend on the point"
        )
    tunings = []
    for name, table in first.items():
        try:
            tunings.append(_tuning(name, table, grid))
        except InputError as error:
            errors.append(str(error))
    return tunings


def _tuning(name: str, table: Any, grid: Grid) -> Tuning:
    own = f"learners.{name}"
    given = dict(leaves(converted(f"{own}.tune", table, dict, Path())))
    said = {
        key: converted(f"{own}.tune.{key}", given.pop(key), wanted, Path())
        for key, wanted in TUNE_KEYS.items()
        if key in given
    }
    axes = [_axis(own, key, values, grid) for key, values in sorted(given.items())]
    if not axes:
        raise InputError(
            f'{own}.tune has no candidates; list some, as in "estimator.lags" = [1, 2]'
        )
    if "metric" not in said:
        raise InputError(f'{own}.tune.metric is missing; say what to judge by, as in metric = "f1"')
    if (runs := said.get("runs", _RUNS)) < 1:
        raise InputError(f"{own}.tune.runs must be at least 1, got {runs}")
    tuning = Tuning(name, axes, said["metric"], said.get("better"), runs)
    require_memory(
        grid.size * tuning.size * (_BYTES_PER_CANDIDATE + _BYTES_PER_RESULT * runs),
        f"{own}.tune, with {tuning.size:,} candidates,",
    )
    return tuning


def _axis(own: str, key: str, values: Any, grid: Grid) -> Axis:
    if (first := key.partition(".")[0]) not in _TUNABLE:
        hint = suggest(first, [*_TUNABLE, *TUNE_KEYS])
        raise InputError(
            f"{own}.tune.{key}: only a key of the estimator or the clusterer can be tuned, "
            f'as in "estimator.{key.rpartition(".")[2]}"; {hint}'
        )
    if any(f"{each.key}.".startswith(f"{own}.{key}.") for each in grid.axes):
        raise InputError(f"{own}.{key} is both swept and tuned; keep one")
    return attrs.evolve(axis_of(f"{own}.tune.{key}", values), key=key)


def with_candidates(
    tunings: list[Tuning],
    make: Callable[[Callable[[Table], Table]], list[Point]],
    errors: list[str],
) -> tuple[list[Point], list[Tuning]]:
    """The points, with each first candidate in its place; and the tunings, with all theirs.

    ``make`` gives the points after a change to the tables of each.
    """

    def points_with(chosen: dict[str, tuple[Any, ...]]) -> list[Point]:
        def change(tables: Table) -> Table:
            for each in tunings:
                values = chosen.get(each.learner, [axis.values[0] for axis in each.axes])
                changes = {axis.key: x for axis, x in zip(each.axes, values, strict=True)}
                tables = with_changes(tables, changes, f"learners.{each.learner}.")
            return tables

        return make(change)

    points, made = points_with({}), []
    for tuning in tunings:
        combinations = itertools.product(*(axis.values for axis in tuning.axes))
        forms = [points_with({tuning.learner: each}) for each in combinations]
        if not errors:
            made.append(_completed(tuning, forms, errors))
    return points, made


def _completed(tuning: Tuning, forms: list[list[Point]], errors: list[str]) -> Tuning:
    """``forms`` are the points of the study, once for each candidate."""
    own, candidates = f"learners.{tuning.learner}", []
    for points in zip(*forms, strict=True):
        errors += _leaks(own, points)
        candidates.append([x for each in points for x in each.learners if x.name == tuning.learner])
    better = tuning.better
    for learner in itertools.chain(*candidates):
        if tuning.metric not in (variables := learner.variables):
            errors.append(
                f"{own}.tune.metric: no metric of this learner reports {tuning.metric!r}; "
                + suggest(tuning.metric, variables)
            )
        elif not (better := better or variables[tuning.metric].better):
            errors.append(
                f"{own}.tune.better is missing: say whether a "
                f'"higher" or a "lower" {tuning.metric} is better'
            )
    if forms[0][0].source.is_measured:
        errors.append(
            f"{own}.tune needs runs that are kept apart from the reported ones, and every run on "
            "[data] meets the same data; sweep the candidates instead"
        )
    return attrs.evolve(tuning, better=better, candidates=candidates)


def _leaks(own: str, points: tuple[Point, ...]) -> Iterator[str]:
    """Candidates share their simulation, so nothing else may depend on them."""
    first = dict(points[0].slots())
    for slot, component in itertools.chain(*(each.slots() for each in points[1:])):
        if not slot.startswith(f"{own}.") and component is not first[slot]:
            yield f"a formula in {slot} uses a value that {own} tunes; sweep that value instead"
