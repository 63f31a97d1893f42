"""A scenario that repeats a result in another folder: from its stored text, or its settings."""

from __future__ import annotations

import itertools
import json
import os
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netsim.components.conversion import shown
from netsim.components.discovery import BUILT_IN
from netsim.components.tables import Table, leaves, plain, with_items
from netsim.errors import InputError
from netsim.results.identity import Settings
from netsim.results.naming import labels_in
from netsim.results.outline import dimension_name
from netsim.runner.rebuilding import point_tables
from netsim.scenario.document import with_overrides

if TYPE_CHECKING:
    import xarray as xr

Places = Mapping[str, str]
"""By the name that a result's settings give it, where each data file lies in the new folder."""


def stored_tables(results: xr.Dataset) -> Table:
    try:
        return tomllib.loads(results.attrs.get("scenario", ""))
    except (ValueError, RecursionError):
        return {}


def texts_in(tables: Table) -> list[str]:
    return [each for each in with_items([tables]) if isinstance(each, str)]


def from_text(results: xr.Dataset, places: Places, plugins: list[str]) -> str:
    """The author's text, with its comments and overrides, naming files where they now lie."""
    text, tables = results.attrs["scenario"], stored_tables(results)
    moved = {Path(each).name: each for each in plugins}
    listed = texts_in({"plugins": [x.get("plugins") for x in (tables, *tables.get("set", ()))]})
    for given in set(texts_in(tables)):
        place = moved.get(Path(given).name) if given in listed else _place_of(given, places)
        if place and place != given:
            for spelling in (json.dumps(given, ensure_ascii=False), f"'{given}'"):
                text = text.replace(spelling, json.dumps(place, ensure_ascii=False))
    # A plugin that gave no component left no hash, and so is not carried along.
    same = {Path(each).name for each in listed} == moved.keys()
    return text if same else with_overrides(text, {"plugins": plugins})


def _place_of(given: str, places: Places) -> str | None:
    """The settings name a file from the scenario's folder, or else by the end of its path."""
    if Path(given).is_absolute() or given.startswith("~"):
        ends = {name: Path(name.replace("../", "")).parts for name in places}
        fitting = [name for name, end in ends.items() if Path(given).parts[-len(end) :] == end]
        return places[max(fitting, key=len)] if fitting else None
    return places.get(Path(os.path.normpath(given)).as_posix())


def from_settings(
    results: xr.Dataset, settings: Settings, places: Places, plugins: list[str]
) -> str:
    """Every parameter spelled out, on the study's own grid if that can say them all."""
    import tomli_w

    def table(slot: str, position: int) -> Table:
        stored = settings["components"][position]
        own = stored["plugin"].partition(".")[0] == BUILT_IN
        name = stored["type"] if own else f"{stored['plugin']}:{stored['type']}"
        return ({} if slot == "data" else {"type": name}) | _plain(stored["parameters"], places)

    def points() -> list[Table]:
        return [point_tables(x, settings["learners"], table) for x in settings["points"]]

    study = {"name": results.attrs["name"], "seed": int(settings["seed"])}
    study |= {key: settings[key] for key in ("runs", "keep_scores")}
    study |= {"plugins": plugins} if plugins else {}
    axes = settings["axes"]
    study |= _on_grid(points(), axes) or _with_cases(dict(zip(_names(axes), points(), strict=True)))
    for name, label in labels_in(results.learner).items():
        study["learners"][name]["label"] = label
    plot = {key[5:]: x for key, x in results.attrs.items() if key.startswith("plot_")}
    plot = {key: x.tolist() if hasattr(x, "tolist") else x for key, x in plot.items()}
    return tomli_w.dumps(plain(study) | ({"plot": plot} if plot else {}))


def _plain(value: Any, places: Places) -> Any:
    if isinstance(value, list):
        return [_plain(each, places) for each in value]
    if not isinstance(value, dict):
        return value
    if "sha256" not in value:
        return {key: _plain(each, places) for key, each in value.items() if each is not None}
    if "file" in value:
        return places[value["file"]]
    raise InputError(
        f"these results used a {value['object']} in memory, which a folder cannot hold; "
        "save it as a file, and run on that"
    )


def _on_grid(points: list[Table], axes: Mapping[str, list[Any]]) -> Table | None:
    """A sweep and cases, unless a formula, a tuning or a swept component varies something else."""
    keys = {dimension_name(key): key for key, _ in leaves(points[0])}
    swept = [dim for dim in axes if dim != "case"]
    if not keys.keys() >= set(swept):
        return None
    cases: dict[str, Table] = {}
    for point, values in zip(points, itertools.product(*axes.values()), strict=True):
        where = dict(zip(axes, values, strict=True))
        if any(_taken_out(point, keys[dim]) != where[dim] for dim in swept):
            return None
        if cases.setdefault(where.get("case", ""), point) != point:
            return None
    return _with_cases(cases) | ({"sweep": {keys[x]: axes[x] for x in swept}} if swept else {})


def _taken_out(tables: Table, key: str) -> Any:
    *path, last = key.split(".")
    for part in path:
        tables = tables.get(part, {})
    return tables.pop(last, None)


def _names(axes: Mapping[str, list[Any]]) -> Iterator[str]:
    for values in itertools.product(*axes.values()):
        labels = (each if isinstance(each, str) else shown(each) for each in values)
        yield ", ".join(f"{dim}={x}" for dim, x in zip(axes, labels, strict=True))


def _with_cases(cases: dict[str, Table]) -> Table:
    """The stages and learners that all agree on, and the others in each case."""
    first, *_ = every = list(cases.values())
    if "" in cases:
        return first

    def shared(of: Callable[[Table], Table]) -> Table:
        return {key: x for key, x in of(first).items() if all(of(y).get(key) == x for y in every)}

    base, learners = shared(lambda x: x), shared(lambda x: x["learners"])
    base["learners"] = {name: learners.get(name, {}) for name in first["learners"]}
    for tables in every:
        own = {name: x for name, x in tables["learners"].items() if name not in learners}
        for key in base:
            del tables[key]
        tables |= {"learners": own} if own else {}
    return base | {"cases": cases}
