"""What a scenario's ``[plot]`` table may say. ``netsim plot`` and ``plot_curves`` take the same."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from netsim.components.conversion import converted, shown
from netsim.drawing import check_mathematics
from netsim.errors import InputError, suggest

_LABEL = "Mathematics between dollar signs is drawn."
DECLARED: dict[str, tuple[Any, str]] = {
    "metric": (str, "The variable to plot."),
    "x": (str, "A dimension, parameter or variable for the x axis."),
    "lines": (str, "The dimension whose values are lines."),
    "title": (str, f"The figure's title. {_LABEL}"),
    "xlabel": (str, f"The name of the x axis. {_LABEL}"),
    "ylabel": (str, f"The name of the y axis. {_LABEL}"),
    "xscale": (Literal["linear", "log"], "The scale of the x axis."),
    "yscale": (Literal["linear", "log"], "The scale of the y axis."),
    "xlim": (tuple[float, float], "The left and right ends of the x axis."),
    "ylim": (tuple[float, float], "The bottom and top of the y axis."),
    "width": (float, "The figure's width, in inches."),
    "height": (float, "The figure's height, in inches."),
}
PLOT_KEYS = {key: wanted for key, (wanted, _) in DECLARED.items()}
INCHES = 1, 50


def checked_plot(table: Mapping[str, Any], errors: list[str], prefix: str = "plot.") -> Any:
    """The table with each value as its type. What is wrong with it is added to ``errors``."""
    checked = {}
    for key, value in table.items():
        try:
            checked[key] = _checked(key, prefix + key, value)
        except InputError as error:
            errors.append(str(error))
    for axis in "xy":
        limits = checked.get(f"{axis}lim", [1])
        if checked.get(f"{axis}scale") == "log" and min(limits) <= 0:
            errors.append(f"{prefix}{axis}lim must be above 0 on a log scale, got {shown(limits)}")
    return checked


def label_errors(labels: Mapping[str, str]) -> Iterator[str]:
    """What is wrong with the labels of these learners."""
    first: dict[str, str] = {}
    for name, label in labels.items():
        try:
            check_mathematics(f"learners.{name}.label", label)
        except InputError as error:
            yield str(error)
        if first.setdefault(label, name) != name:
            yield f"the learners {first[label]} and {name} have the same label; tell them apart"


def _checked(key: str, name: str, value: Any) -> Any:
    if key not in PLOT_KEYS:
        raise InputError(f"{name} is not a known key; {suggest(key, PLOT_KEYS)}")
    value = converted(name, value, PLOT_KEYS[key], Path())
    if key in ("title", "xlabel", "ylabel"):
        check_mathematics(name, value)
    elif key in ("xlim", "ylim"):
        if value[0] == value[1] or not all(map(math.isfinite, value)):
            raise InputError(f"{name} must be two finite numbers that differ, got {shown(value)}")
        return list(value)
    elif key in ("width", "height") and not INCHES[0] <= value <= INCHES[1]:
        raise InputError(
            f"{name} is in inches, from {INCHES[0]} to {INCHES[1]}, got {shown(value)}"
        )
    return value
