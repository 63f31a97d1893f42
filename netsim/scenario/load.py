"""Checking a whole scenario, so that all its errors come at once, before any trial."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from netsim.components.catalogue import catalogue_of
from netsim.components.conversion import converted
from netsim.components.making import Maker
from netsim.components.tables import Table, Typed, assigned, nested, overridden, plain
from netsim.errors import InputError, suggest
from netsim.files import path_from
from netsim.interfaces import Metric
from netsim.memory import require_memory
from netsim.parameters import own_values
from netsim.results.outline import RESERVED_NAMES
from netsim.scenario.document import Document, Given, read_document, with_overrides
from netsim.scenario.model import Scenario
from netsim.scenario.plot_keys import checked_plot, label_errors
from netsim.scenario.points import point_of
from netsim.scenario.sweep import POINT_KEYS, Grid, grid_of, with_changes
from netsim.scenario.tuning import pinning, tunings_of, with_candidates
from netsim.trial.trial import Point, files_of

# The keys that hold for the whole study: their types and defaults.
_STUDY_KEYS: dict[str, tuple[Any, Any]] = {
    "name": (str, None),
    "seed": (int, 0),
    "runs": (int, 1),
    "keep_scores": (bool, False),
    "plugins": (list[Path], []),
    "plot": (dict, {}),
    "cases": (dict, {}),
    "sweep": (dict, {}),
}
_BYTES_PER_POINT, _BYTES_PER_RESULT = 5000, 150
_MOST_ERRORS = 20


def load_scenario(
    source: Given,
    overrides: Mapping[str, Any] | None = None,
    runs: int | None = None,
    *,
    needs_learners: bool = True,
) -> Scenario:
    """Read and check a scenario. ``overrides`` are values by dotted key, as ``--set`` gives."""
    document = read_document(source)
    overrides = {**(overrides or {}), **({} if runs is None else {"runs": runs})}
    errors: list[str] = []
    try:
        scenario = _checked(document, plain(overrides, Typed), errors, needs_learners)
    except InputError as error:
        errors.append(str(error))
    except RecursionError:
        errors.append("its tables or formulas are nested too deeply")
    if errors:
        raise refusal(document.title, errors)
    return scenario


def refusal(title: str, errors: list[str]) -> InputError:
    """One error that lists the distinct ``errors``, a line each."""
    lines = [f"{title}: {error}" for error in dict.fromkeys(errors)]
    if len(lines) > _MOST_ERRORS:
        lines[_MOST_ERRORS:] = [f"and {len(lines) - _MOST_ERRORS:,} more"]
    return InputError("\n".join(lines))


def _checked(document: Document, overrides: Table, errors: list[str], needs_learners: bool) -> Any:
    text = with_overrides(document.text, _from_folder(overrides, document.folder))
    tables = dict(document.tables)
    stated = converted("set", tables.pop("set", []), list[dict[str, Any]], document.folder)
    overrides = functools.reduce(overridden, (*stated, overrides))
    tables = nested(tables)
    for key in list(overrides):
        if key.partition(".")[0] in _STUDY_KEYS:
            tables = assigned(tables, key.split("."), overrides.pop(key))
    study = _study_settings(tables, document, errors)
    base = {key: tables[key] for key in POINT_KEYS if key in tables}

    before = len(errors)
    catalogue = catalogue_of(study["plugins"])
    grid = grid_of(base, study["cases"], study["sweep"], pinning(overrides, base), errors)
    if len(errors) > before:  # With no grid, only the base can be checked.
        grid = Grid(base, [], {})
    learners = len(base["learners"]) if isinstance(base.get("learners"), dict) else 1
    require_memory(
        grid.size * (_BYTES_PER_POINT + _BYTES_PER_RESULT * learners * study["runs"]),
        f"the results of {grid.size * study['runs']:,} trials",
    )
    maker = Maker(catalogue, document.folder, errors)
    cells = list(grid)

    def moved(index: int, key: str, value: Any) -> Point:
        (settings, free, where), own = cells[index], attrs.evolve(maker, errors=[])
        if key in free:
            free = free | {key: value}
        else:
            settings = with_changes(settings, {key: value})
        point = point_of(settings, free, where, own, needs_learners)
        own.raise_errors()
        return point

    def points_after(change: Callable[[Table], Table]) -> list[Point]:
        return [
            point_of(change(settings), free, where, maker, needs_learners)
            for settings, free, where in cells
        ]

    points, tunings = with_candidates(tunings_of(grid, errors), points_after, errors)
    names = {x.name: x.label for x in points[0].learners if x.label}
    plot = checked_plot(study["plot"], errors)
    errors += label_errors(names)
    if errors:
        return None

    errors += _grid_errors(grid, points, maker, plot.get("metric"))
    candidates = [
        attrs.evolve(point, learners=tuple(learners))
        for each in tunings
        for point, learners in zip(points, each.candidates, strict=True)
    ]
    used = (type(x) for point in (*points, *candidates) for _, x in point.slots())
    return Scenario(
        **{key: study[key] for key in ("name", "seed", "runs")},
        plot=plot,
        labels=names,
        keep_scores=study["keep_scores"] or points[0].source.is_measured,
        title=document.title,
        text=text,
        folder=document.folder,
        axes=grid.axes,
        points=points,
        formulas=maker.formulas,
        tunings=tunings,
        moved=moved,
        entries={each: maker.entries[each] for each in used},
        files=files_of([*points, *candidates]),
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
    return study


def _grid_errors(
    grid: Grid, points: list[Point], maker: Maker, plotted: str | None
) -> Iterator[str]:
    if len({tuple(learner.name for learner in point.learners) for point in points}) > 1:
        yield "every case must have the same learners; declare them all in [learners]"
    elif len({tuple(learner.label for learner in point.learners) for point in points}) > 1:
        yield "a learner has one label at every point; give it in [learners]"
    metrics = [each for each in maker.entries if issubclass(each, Metric)]
    variables = {variable.name for metric in metrics for variable in metric.variables}
    if (
        plotted
        and variables
        and plotted not in (names := [*sorted(variables), "seconds", "learner_seconds"])
    ):
        yield f"plot.metric: no metric reports {plotted!r}; {suggest(plotted, names)}"
    for name in sorted(variables & RESERVED_NAMES):
        yield f"a metric reports {name}, a name that the dataset needs for itself"
    for axis in grid.axes:
        if axis.key != "case" and axis.dimension in variables | RESERVED_NAMES:
            yield f"sweep: the name {axis.dimension} is taken in the dataset; choose another"
    for name in grid.free:
        if name not in maker.names_used:
            keys = [f"{slot}.{key}" for slot, each in points[0].slots() for key in own_values(each)]
            meant = [key for key in keys if key.endswith(f".{name}")]
            hint = f'; did you mean "{meant[0]}"?' if meant else ""
            yield f"sweep: {name} is not a parameter, and no formula uses it{hint}"


def _from_folder(value: Any, folder: Path) -> Any:
    """Overrides, with each file as the scenario would name it, and never by its absolute path."""
    if isinstance(value, dict):
        return {key: _from_folder(each, folder) for key, each in value.items()}
    if isinstance(value, list):
        return [_from_folder(each, folder) for each in value]
    if isinstance(value, str) and os.path.isfile(path := Path(value).expanduser()):  # noqa: PTH113
        return path_from(folder, path.absolute()) or path.name
    return value
