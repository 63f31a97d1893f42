"""The coordinates that a scenario gives its dataset."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from netsim.parameters import own_values
from netsim.results.naming import in_words, longest_dimension
from netsim.results.outline import Outline, coordinate, dimension_name
from netsim.scenario.model import Scenario
from netsim.scenario.sweep import labels_of


def outline_of(scenario: Scenario, output: Path | None = None) -> Outline:
    study = {key: getattr(scenario, key) for key in ("name", "seed", "runs", "keep_scores")}
    axes = {x.dimension: coordinate([x.dimension], x.labels, x.key) for x in scenario.axes}
    folders = scenario.folder, output.parent if output else None
    outline = Outline.of_points(scenario.points, scenario.entries, study, axes, *folders)
    for key, (over, values) in _varying_parameters(scenario).items():
        outline.coords.setdefault(dimension_name(key), coordinate(over, values, key))
    _add_words(outline, scenario)
    plot = {f"plot_{key}": value for key, value in _plot(scenario, outline).items()}
    outline.attributes.update(scenario=scenario.text, **plot)
    return outline


def _add_words(outline: Outline, scenario: Scenario) -> None:
    """Give the coordinates what figures and tables call them, which no trial depends on."""
    classes: dict[str, set[type]] = {}
    for point in scenario.points:
        for slot, component in point.slots():
            classes.setdefault(slot, set()).add(type(component))
    for each in outline.coords.values():
        key = each["attrs"]["long_name"]
        each["attrs"]["words"] = in_words(key, classes.get(key.rpartition(".")[0], ()))
    if scenario.labels:
        outline.coords["learner"]["attrs"]["labels"] = json.dumps(scenario.labels)


def _plot(scenario: Scenario, outline: Outline) -> dict[str, Any]:
    """The ``[plot]`` table, saying what its axes show, so that no other gets their labels."""
    plot, implied = scenario.plot, {}
    if plot.keys() & {"xlabel", "xscale", "xlim"}:
        implied["x"] = longest_dimension({each.dimension: each.labels for each in scenario.axes})
    if plot.keys() & {"ylabel", "yscale", "ylim"}:
        implied["metric"] = (outline.expected or outline.attributes["headline"].split())[0]
    return implied | plot


def _varying_parameters(scenario: Scenario) -> dict[str, tuple[list[str], Any]]:
    """Each parameter that a case or a formula sets, over the dimensions along which it varies."""
    columns: dict[str, list[Any]] = {}
    for index, point in enumerate(scenario.points):
        for slot, component in point.slots():
            if ".defaults." in slot:
                continue
            for name, value in {"type": component.type_name, **own_values(component)}.items():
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
