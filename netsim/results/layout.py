"""The frame of a study's dataset: its coordinates and attributes, known before any trial."""

from __future__ import annotations

import json
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim.interfaces import Metric
from netsim.parameters import values_of
from netsim.results.settings import default_components, settings_of
from netsim.scenario.fields import shown
from netsim.scenario.model import Scenario, dimension_name
from netsim.scenario.sweep import labels_of

if TYPE_CHECKING:
    import xarray as xr

FORMAT_VERSION = 1

_version = cache(version)


@attrs.frozen(eq=False)
class Layout:
    """A dataset with no variables yet, in a form that JSON can hold."""

    dims: list[str]
    """``case`` and the sweep's, then ``learner`` and ``run``."""
    coords: dict[str, dict[str, Any]]
    """The ``dims``, ``data`` and ``attrs`` of each coordinate but ``run``."""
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
    def settings(self) -> dict[str, Any]:
        return dict(json.loads(self.attributes["settings"]))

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
    def of_dataset(cls, dataset: xr.Dataset) -> Layout:
        dims = [str(dim) for dim in dataset.status.dims]
        coords = {
            str(name): {"dims": each.dims, "data": each.values.tolist(), "attrs": each.attrs}
            for name, each in dataset.coords.items()
            if set(each.dims) <= set(dims[:-1])
        }
        figures = [name for name, each in dataset.data_vars.items() if each.dims == tuple(dims)]
        variables = {str(n): dataset[n].attrs for n in figures if n not in ("status", "note")}
        return cls(dims, coords, dataset.sizes["run"], dataset.attrs, variables, list(variables))


def layout_of(scenario: Scenario) -> Layout:
    coords = {
        axis.dimension: _coordinate([axis.dimension], axis.labels, axis.key)
        for axis in scenario.axes
    }
    coords["learner"] = _coordinate(["learner"], np.array(scenario.learners, object), "learner")
    dims = [*coords, "run"]
    for key, (over, values) in _varying_parameters(scenario).items():
        coords.setdefault(dimension_name(key), _coordinate(over, values, key))

    chosen = [each for each in scenario.entries if issubclass(each, Metric)]
    metrics: list[Any] = [
        *chosen,
        *(each for each in default_components() if isinstance(each, Metric)),
    ]
    variables: dict[str, dict[str, Any]] = {}
    for each in (variable for metric in metrics for variable in metric.variables):
        variables.setdefault(each.name, {"long_name": each.long_name, "share": int(each.share)})
    stages = (point.stages for point in scenario.points)
    has_truth = any("data" not in each or each["data"].truth is not None for each in stages)
    expected = [each.name for metric in chosen for each in metric.variables if has_truth]
    headline = dict.fromkeys(each.name for metric in metrics for each in metric.variables[:2])
    attributes = _attributes(scenario) | {"headline": " ".join(headline)}
    return Layout(dims, coords, scenario.runs, attributes, variables, expected)


def _coordinate(dims: list[str], values: Any, key: str) -> dict[str, Any]:
    return {"dims": dims, "data": values.tolist(), "attrs": {"long_name": key}}


def _varying_parameters(scenario: Scenario) -> dict[str, tuple[list[str], Any]]:
    """Each parameter that a case or a formula sets, over the dimensions along which it varies."""
    columns: dict[str, list[Any]] = {}
    for index, point in enumerate(scenario.points):
        for slot, component in point.slots():
            for name, value in {"type": component.type_name, **values_of(component)}.items():
                if f"{slot}.{name}" not in columns:
                    columns[f"{slot}.{name}"] = [None] * len(scenario.points)
                columns[f"{slot}.{name}"][index] = value
    shape = [len(axis.values) for axis in scenario.axes]
    swept = [axis.key for axis in scenario.axes]
    varying = {}
    for key, column in columns.items():
        same = all(each is column[0] for each in column) and key not in scenario.formulas
        if same or any(
            f"{other}.".startswith(f"{key}.") or f"{other}.type" == key for other in swept
        ):
            continue
        values = labels_of(column).reshape(shape)
        codes = np.unique(values, return_inverse=True)[1].reshape(shape)
        along = [bool(np.diff(codes, axis=axis).any()) for axis in range(len(shape))]
        if any(along) or key in scenario.formulas:
            over = [axis.dimension for axis, kept in zip(scenario.axes, along, strict=True) if kept]
            varying[key] = over, values[(*(slice(None) if kept else 0 for kept in along), ...)]
    return varying


def _attributes(scenario: Scenario) -> dict[str, Any]:
    plugins = {entry.plugin for entry in scenario.entries.values()}
    versions = {name: _version(name) for name in ("netsim", "numpy", "scipy")}
    versions |= {each.name: each.version for each in plugins if each.version and not each.path}
    plugin_files = {each.title: each.version for each in plugins if each.path}
    return {
        "format_version": FORMAT_VERSION,
        "name": scenario.name,
        "scenario": scenario.text,
        "settings": json.dumps(settings_of(scenario)),
        "seed": str(scenario.seed),  # netCDF would round a large one.
        "plugin_files": json.dumps(plugin_files, sort_keys=True),
        "data_files": json.dumps({str(path): digest for path, digest in scenario.files.items()}),
        "versions": json.dumps(versions, sort_keys=True),
        **{f"plot_{key}": value for key, value in scenario.plot.items()},
    }


def point_name(scenario: Scenario, point: int) -> str:
    """A point of the sweep, as in ``graph.n = 100, signal.samples = inf``."""
    position = np.unravel_index(point, [len(axis.values) for axis in scenario.axes])
    labelled = zip(scenario.axes, position, strict=True)
    return ", ".join(f"{axis.key} = {shown(axis.labels.tolist()[i])}" for axis, i in labelled)
