"""Running one stored trial again, to look inside it."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.errors import InputError, NetsimWarning, suggest
from netsim.fingerprints import file_digest, source_digest, value_digest
from netsim.recording import trial_conditions
from netsim.registry.catalogue import Catalogue
from netsim.results.storage import open_results
from netsim.runner.trial import Trial
from netsim.scenario.document import Table, assigned, read_document
from netsim.scenario.fields import converted, shown
from netsim.scenario.load import Source, load_scenario
from netsim.scenario.model import dimension_name

if TYPE_CHECKING:
    import xarray as xr


def replay(
    results: xr.Dataset | str | os.PathLike[str], /, *, scenario: Source | None = None, **where: Any
) -> Trial:
    """Run again the trial at ``where``, such as ``graph_n=100, run=3``, and give all that it made.

    A dimension with one value may be left out, and ``learner`` limits the replay to that learner.
    A result is data, and never makes netsim run a file: name the ``scenario`` if it had plugin
    files or classes of its own, or has moved with its data. A file that has changed is refused.
    """
    dataset = open_results(Path(results)) if isinstance(results, str | os.PathLike) else results
    if "settings" not in dataset.attrs:
        raise InputError("replay needs a dataset from netsim.run, with its attributes")
    settings = json.loads(dataset.attrs["settings"])
    chosen = trial_at(dataset, where)
    point = _point_index(settings, chosen)
    tables = _Rebuilder(settings, json.loads(dataset.attrs["plugin_files"]), scenario).tables(point)

    trial = Trial(load_scenario(tables).points[0], int(settings["seed"]), chosen.run.item())
    succeeded = np.atleast_1d(chosen.learner)[np.atleast_1d(chosen.status == 0)]
    learners = [each for each in trial.point.learners if each.name in succeeded]
    with trial_conditions():
        trial.observe()
        trial.read(learners)
        for learner in learners:
            trial.learn(learner)
    return trial


def trial_at(dataset: xr.Dataset, where: dict[str, Any]) -> xr.Dataset:
    """Select one trial, with all its learners unless ``where`` names one."""
    dims = [str(dim) for dim in dataset.status.dims]
    where = {dimension_name(key): value for key, value in where.items()}
    for key in where.keys() - set(dims):
        raise InputError(f"the results have no dimension {key!r}; {suggest(key, dims)}")
    positions: dict[str, Any] = {}
    for dim in dims:
        labels = dataset[dim].values.tolist()
        listed = (
            shown(labels) if len(labels) <= 12 else f"{shown(labels[0])} to {shown(labels[-1])}"
        )
        if dim in where:
            matches = [i for i, each in enumerate(labels) if where[dim] in (each, shown(each))]
            matches = matches or [i for i, each in enumerate(labels) if each == shown(where[dim])]
            if not matches:
                raise InputError(f"{dim} has no value {shown(where[dim])}; it has {listed}")
            positions[dim] = matches[:1] if dim == "learner" else matches[0]
        elif dim != "learner":
            if len(labels) > 1:
                raise InputError(f"say which trial: give {dim}, one of {listed}")
            positions[dim] = 0
    return dataset.isel(positions)


def _point_index(settings: dict[str, Any], chosen: xr.Dataset) -> int:
    """By label, since the dataset may be a selection from the study's."""
    index = 0
    for dim, labels in settings["axes"].items():
        if dim not in chosen.coords:
            raise InputError(f"replay needs the coordinate {dim}, which this dataset has lost")
        index = index * len(labels) + labels.index(chosen[dim].item())
    return index


class _Rebuilder:
    """Makes the scenario of one point from stored settings, checking each hash on the way."""

    def __init__(self, settings: Table, plugin_files: dict[str, str], scenario: Source | None):
        self._settings, self._plugin_files = settings, plugin_files
        self._document = None if scenario is None else read_document(scenario)
        self._folders = [Path(settings["folder"])]
        self._given: list[Any] = []
        if self._document:
            self._folders.insert(0, self._document.folder)
            self._given = list(_values_in(self._document.tables))

    def tables(self, point: int) -> Table:
        tables: Table = {"plugins": self._plugins()}
        for slot, position in self._settings["points"][point].items():
            table = self._table(slot, self._settings["components"][position])
            path = slot.split(".")
            if path[-1].isdigit():
                tables["learners"][path[1]].setdefault("metrics", []).append(table)
            else:
                tables = assigned(tables, path, table)
        return tables

    def _plugins(self) -> list[Path]:
        if not self._plugin_files:
            return []
        if self._document is None:
            raise InputError(
                f"these results used {', '.join(self._plugin_files)}, and a result file never "
                "makes netsim run a file: name the scenario, with scenario= or --scenario"
            )
        listed = self._document.tables.get("plugins", [])
        paths = converted("plugins", listed, list[Path], self._document.folder)
        by_digest = {file_digest(path): path for path in paths}
        for name, digest in self._plugin_files.items():
            if digest not in by_digest:
                raise InputError(f"the plugin file {name} has changed since these results")
        return [by_digest[digest] for digest in self._plugin_files.values()]

    def _table(self, slot: str, stored: Table) -> Table:
        parameters = {key: self._value(slot, value) for key, value in stored["parameters"].items()}
        if slot == "data":
            return parameters
        name = f"{stored['plugin']}:{stored['type']}"
        if any(Path(file).stem == stored["plugin"] for file in self._plugin_files):
            return {"type": name, **parameters}
        component = self._class(stored, name)
        if source_digest(component) != stored["source"]:
            message = f"the code of {stored['type']} has changed, so the replay may differ"
            warnings.warn(message, NetsimWarning, stacklevel=4)
        return {"type": component, **parameters}

    def _class(self, stored: Table, name: str) -> type:
        for each in self._given:
            if isinstance(each, type) and getattr(each, "type_name", None) == stored["type"]:
                return each
        try:
            return Catalogue().find(stored["kind"], name).component
        except InputError:
            raise InputError(
                f"these results used {stored['type']}, from {stored['plugin']}: install it, or "
                "give the dict that holds it as scenario="
            ) from None

    def _value(self, slot: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._value(slot, each) for each in value]
        if not isinstance(value, dict):
            return value
        if "sha256" not in value:
            return {key: self._value(slot, each) for key, each in value.items()}
        if "file" not in value:
            for each in self._given:
                if value_digest(each) == value["sha256"]:
                    return each
            raise InputError(f"{slot} used a {value['object']}: give the same dict as scenario=")
        paths = [folder / value["file"] for folder in self._folders]
        present = [path for path in paths if path.is_file()]
        for path in present:
            if file_digest(path) == value["sha256"]:
                return path
        if present:
            raise InputError(f"{present[0]} has changed since these results")
        raise InputError(f"these results used {paths[0]}, which is not there")


def _values_in(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _values_in(each)
    else:
        yield value
