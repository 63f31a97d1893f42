"""Checking a whole scenario, so that all its errors come at once, before any trial."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from netsim.errors import InputError, suggest
from netsim.fingerprints.content import file_digest
from netsim.interfaces import Component, Metric
from netsim.memory import require_memory
from netsim.parameters import values_of
from netsim.registry.catalogue import catalogue_of
from netsim.scenario.components import Findings
from netsim.scenario.document import Document, Table, Typed, assigned, nested, plain, read_document
from netsim.scenario.fields import converted
from netsim.scenario.model import RESERVED_NAMES, Point, Scenario
from netsim.scenario.points import point_of
from netsim.scenario.sweep import POINT_KEYS, Grid, grid_of

Source = str | os.PathLike[str] | Mapping[str, Any]

# The keys that hold for the whole study: their types and defaults.
_STUDY_KEYS: dict[str, tuple[Any, Any]] = {
    "name": (str, None),
    "seed": (int, 0),
    "runs": (int, 1),
    "keep_scores": (bool, False),
    "plugins": (list[Path], []),
    "plot": (dict[str, str], {}),
    "cases": (dict, {}),
    "sweep": (dict, {}),
}
_BYTES_PER_POINT, _BYTES_PER_RESULT = 5000, 150
_MOST_ERRORS = 20


def load_scenario(
    source: Source, overrides: Mapping[str, Any] | None = None, runs: int | None = None
) -> Scenario:
    """Read and check a scenario. ``overrides`` are values by dotted key, as ``--set`` gives."""
    document = read_document(source)
    overrides = {**(overrides or {}), **({} if runs is None else {"runs": runs})}
    errors: list[str] = []
    try:
        scenario = _checked(document, plain(overrides, Typed), errors)
    except InputError as error:
        errors.append(str(error))
    if errors:
        raise refusal(document.title, errors)
    return scenario


def refusal(title: str, errors: list[str]) -> InputError:
    """One error that lists the distinct ``errors``, a line each."""
    lines = [f"{title}: {error}" for error in dict.fromkeys(errors)]
    if len(lines) > _MOST_ERRORS:
        lines[_MOST_ERRORS:] = [f"and {len(lines) - _MOST_ERRORS:,} more"]
    return InputError("\n".join(lines))


def _checked(document: Document, overrides: Table, errors: list[str]) -> Any:
    tables = nested(document.tables)
    for key in list(overrides):
        if key.partition(".")[0] in _STUDY_KEYS:
            tables = assigned(tables, key.split("."), overrides.pop(key))
    study = _study_settings(tables, document, errors)
    base = {key: tables[key] for key in POINT_KEYS if key in tables}

    before = len(errors)
    catalogue = catalogue_of(study["plugins"])
    grid = grid_of(base, study["cases"], study["sweep"], overrides, errors)
    if len(errors) > before:  # With no grid, only the base can be checked.
        grid = Grid(base, [], {})
    learners = len(base["learners"]) if isinstance(base.get("learners"), dict) else 1
    require_memory(
        grid.size * (_BYTES_PER_POINT + _BYTES_PER_RESULT * learners * study["runs"]),
        f"the results of {grid.size * study['runs']:,} trials",
    )
    findings = Findings(catalogue, document.folder, errors)
    points = [point_of(settings, free, findings) for settings, free in grid]
    if errors:
        return None

    components = {id(each): each for point in points for _, each in point.slots()}.values()
    errors += _grid_errors(grid, points, findings, study["plot"].get("metric"))
    return Scenario(
        **{key: study[key] for key in ("name", "seed", "runs", "plot")},
        keep_scores=study["keep_scores"] or "data" in points[0].stages,
        title=document.title,
        text=document.text,
        folder=document.folder,
        axes=grid.axes,
        points=points,
        formulas=findings.formulas,
        entries={type(each): findings.entries[type(each)] for each in components},
        files={path: file_digest(path) for each in components for path in _files(each)},
    )


def _study_settings(tables: Table, document: Document, errors: list[str]) -> Table:
    known = [*_STUDY_KEYS, *POINT_KEYS]
    errors += [
        f"{key} is not a known key; {suggest(key, known)}" for key in tables if key not in known
    ]
    study = {key: default for key, (_, default) in _STUDY_KEYS.items()}
    study["name"] = document.path.stem if document.path else "study"
    for key, (wanted, _) in _STUDY_KEYS.items():
        value = tables.get(key, study[key])
        if wanted is int and isinstance(value, str) and value.isdecimal():
            value = int(value)  # As a result stores its seed.
        try:
            study[key] = converted(key, value, wanted, document.folder)
        except InputError as error:
            errors.append(str(error))
    for key, least in (("seed", 0), ("runs", 1)):
        if study[key] < least:
            errors.append(f"{key} must be at least {least}, got {study[key]}")
    if not study["name"].strip(". ") or {"/", "\\", "\0"} & set(study["name"]):
        errors.append(f"name must be fit to name a file, got {study['name']!r}")
    for key in study["plot"].keys() - {"x", "metric"}:
        errors.append(f"plot.{key} is not a known key; {suggest(key, ['x', 'metric'])}")
    return study


def _grid_errors(
    grid: Grid, points: list[Point], findings: Findings, plotted: str | None
) -> Iterator[str]:
    if len({tuple(learner.name for learner in point.learners) for point in points}) > 1:
        yield "every case must have the same learners; declare them all in [learners]"
    metrics = [each for each in findings.entries if issubclass(each, Metric)]
    variables = {variable.name for metric in metrics for variable in metric.variables}
    if plotted and variables and plotted not in (figures := [*sorted(variables), "seconds"]):
        yield f"plot.metric: no metric reports {plotted!r}; {suggest(plotted, figures)}"
    for name in sorted(variables & RESERVED_NAMES):
        yield f"a metric reports {name}, a name that the dataset needs for itself"
    for axis in grid.axes:
        if axis.key != "case" and axis.dimension in variables | RESERVED_NAMES:
            yield f"sweep: the name {axis.dimension} is taken in the dataset; choose another"
    for name in grid.free:
        if name not in findings.names_used:
            keys = [f"{slot}.{key}" for slot, each in points[0].slots() for key in values_of(each)]
            meant = [key for key in keys if key.endswith(f".{name}")]
            hint = f'; did you mean "{meant[0]}"?' if meant else ""
            yield f"sweep: {name} is not a parameter, and no formula uses it{hint}"


def _files(component: Component) -> Iterator[Path]:
    for value in values_of(component).values():
        items = value.values() if isinstance(value, dict) else value
        listed = items if isinstance(value, dict | list | tuple) else [value]
        yield from (each for each in listed if isinstance(each, Path))
