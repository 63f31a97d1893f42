"""A study's dataset before any trial: its coordinates, its attributes and its trials' keys."""

from __future__ import annotations

import json
from collections.abc import Container, Mapping, Sequence
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim.components.catalogue import Catalogue, Entry
from netsim.files import name_within, path_from
from netsim.fingerprints.code import is_built_in
from netsim.fingerprints.loaded import reach_of
from netsim.results.identity import Identity, Settings, described, identities
from netsim.results.migration import current_settings
from netsim.scores.scores import KINDS
from netsim.trial.trial import Point, files_of

if TYPE_CHECKING:
    import xarray as xr

FORMAT_VERSION = 2
RESERVED_NAMES = {
    *("case", "learner", "run", "target", "source", "node", "input", "statistic"),
    *("seconds", "status", "note", "note_id", "note_text", "failed", "skipped", "pending"),
    *("declined", "learner_seconds", "scores_kind"),
    *("score", "strength", "selected", "q_value", "truth", "influence", "node_label"),
    *("method", "tolerance", "drop"),  # ``Dataset.sel`` takes these for its own arguments.
}

_LIBRARIES = ("netsim", "networkx", "numba", "numpy", "pandas", "scikit-learn", "scipy")
_version, _distributions = cache(metadata.version), cache(metadata.packages_distributions)

Coordinate = dict[str, Any]
"""Its ``dims``, ``data`` and ``attrs``."""


@attrs.frozen(eq=False, slots=False)
class Outline:
    """A dataset with no variables yet, in a form that JSON can hold."""

    dims: list[str]
    """``case`` and the sweep's, then ``learner`` and ``run``."""
    coords: dict[str, Coordinate]
    runs: int
    attributes: dict[str, Any]
    variables: dict[str, dict[str, Any]]
    """The attributes of each variable that a metric declares."""
    expected: list[str]
    """The variables to make even if no trial gives them."""

    @property
    def shape(self) -> tuple[int, ...]:
        return (*(len(self.coords[dim]["data"]) for dim in self.dims[:-1]), self.runs)

    @property
    def role(self) -> str:
        """What its trials are for: ``tuning``, ``search``, or nothing for a study's own."""
        return str(self.attributes.get("role", ""))

    @cached_property
    def settings(self) -> Settings:
        return current_settings(self.attributes)

    @cached_property
    def identities(self) -> list[Identity]:
        """Of each learner at each point, learners fastest."""
        return list(identities(self.settings))

    @cached_property
    def keys(self) -> list[str]:
        return [each.key for each in self.identities]

    @property
    def taken_names(self) -> frozenset[str]:
        """The names in the dataset that a recorded number must not replace."""
        return frozenset({*RESERVED_NAMES, *self.coords, *self.variables})

    def empty_dataset(self) -> xr.Dataset:
        import xarray as xr

        coords: dict[str, Any] = {"run": np.arange(self.runs)}
        for name, each in self.coords.items():
            data = np.array(each["data"])
            # Text of a fixed width would cut the longer labels of a dataset that is joined to it.
            data = data.astype(object) if data.dtype.kind == "U" else data
            coords[name] = each["dims"], data, each["attrs"]
        return xr.Dataset(
            coords={dim: coords[dim] for dim in self.dims} | coords, attrs=self.attributes
        )

    @classmethod
    def of_dataset(cls, dataset: xr.Dataset) -> Outline:
        dims = [str(dim) for dim in dataset.status.dims]
        coords = {
            str(name): {"dims": each.dims, "data": each.values.tolist(), "attrs": each.attrs}
            for name, each in dataset.coords.items()
            if set(each.dims) <= set(dims[:-1]) and name != "scores_kind"
        }
        names = [name for name, each in dataset.data_vars.items() if each.dims == tuple(dims)]
        variables = {str(n): dataset[n].attrs for n in names if n not in ("status", "note")}
        return cls(dims, coords, dataset.sizes["run"], dataset.attrs, variables, list(variables))

    @classmethod
    def of_points(
        cls,
        points: Sequence[Point],
        entries: Mapping[Any, Entry],
        study: Mapping[str, Any],
        axes: Mapping[str, Coordinate],
        folder: Path,
        result_folder: Path | None,
    ) -> Outline:
        """``study`` has the ``name``, ``seed``, ``runs`` and ``keep_scores``.

        Files are named from ``folder`` in the settings, and from ``result_folder`` in the list.
        """
        names = np.array([each.name for each in points[0].learners], object)
        coords = {**axes, "learner": coordinate(["learner"], names, "learner")}
        learners = [each for point in points for each in point.learners]
        chosen = dict.fromkeys(type(metric) for x in learners for metric in x.metrics or ())
        possible = [each for each in entries if each.kind == "metric"]
        metrics = dict.fromkeys([*chosen, *possible, *_usual_metrics()])
        variables: dict[str, dict[str, Any]] = {}
        for each in (variable for metric in metrics for variable in metric.variables):
            about = {"long_name": each.long_name, "share": int(each.share)}
            variables.setdefault(
                each.name, about | ({"better": each.better} if each.better else {})
            )
        has_truth = any(point.source.has_truth for point in points)
        expected = [each.name for metric in chosen for each in metric.variables if has_truth]

        seed = str(study["seed"])  # netCDF would round a large one.
        settings = {"seed": seed, "runs": study["runs"], "keep_scores": study["keep_scores"]}
        settings["axes"] = {dim: each["data"] for dim, each in axes.items()}
        files = {
            (result_folder and path_from(result_folder, path)) or name_within(folder, path): digest
            for path, digest in files_of(points).items()
        }
        plugins = {entry.plugin for entry in entries.values()}
        attributes = {
            "format_version": FORMAT_VERSION,
            "name": study["name"],
            "scenario": "",
            "settings": json.dumps(settings | described(points, entries, folder)),
            "seed": seed,
            "plugin_files": _json({each.title: each.version for each in plugins if each.path}),
            "data_files": _json(files),
            "versions": _json(_versions(entries)),
            "headline": " ".join({x.name: 0 for metric in metrics for x in metric.variables[:2]}),
        }
        return cls([*coords, "run"], coords, study["runs"], attributes, variables, expected)

    def add_versions(self, earlier: Outline) -> None:
        """List the versions that made an earlier part of the study before those of today."""
        versions = json.loads(self.attributes["versions"])
        for name, was in json.loads(earlier.attributes.get("versions", "{}")).items():
            both = [*was.split(", "), *versions.get(name, was).split(", ")]
            versions[name] = ", ".join(dict.fromkeys(both))
        self.attributes["versions"] = _json(versions)


def recorded_name(name: str, taken: Container[str]) -> str:
    return f"recorded_{name}" if name in taken else name


def dimension_name(key: str) -> str:
    """``graph.n`` is ``graph_n``: a name that netCDF accepts and Python can use as a keyword."""
    return "".join(each if each.isalnum() else "_" for each in key)


def coordinate(dims: list[str], values: Any, key: str) -> Coordinate:
    return {"dims": dims, "data": values.tolist(), "attrs": {"long_name": key}}


def _json(table: Mapping[str, str]) -> str:
    return json.dumps(table, sort_keys=True)


@cache
def _usual_metrics() -> list[Any]:
    names = (KINDS[kind].default_metric for kind in ("edges", "nodes"))
    return [Catalogue().find("metric", name).component for name in names]


def _versions(entries: Mapping[Any, Entry]) -> dict[str, str]:
    """Of the libraries that netsim computes with, of plugins, and of what their code imports."""
    reaches = filter(None, (reach_of(each) for each in entries if not is_built_in(each)))
    imported = {name for reach in reaches for name in reach.libraries} - {"attrs", *_LIBRARIES}
    names = [*_LIBRARIES, *(x for name in imported for x in _distributions().get(name, ()))]
    plugins = (entry.plugin for entry in entries.values())
    installed = {each.name: each.version for each in plugins if each.version and not each.path}
    return {name: _version(name) for name in names} | installed
