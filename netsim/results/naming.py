"""What figures and tables call a result's axes, variables and learners."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.components.discovery import installed_plugins
from netsim.drawing import Authored
from netsim.parameters import parameters_of
from netsim.results.outline import dimension_name

if TYPE_CHECKING:
    import xarray as xr

SELF_EVIDENT = ("case", "learner")
"""The dimensions whose values need no name beside them."""

_LONGEST_WORDS = 42
_QUANTITY = re.compile(r"(?!The |In )\w+( \w+)? of [^.,;:]+")


def in_words(key: str, components: Iterable[Any]) -> str:
    """A dotted key as a reader would say it, where these classes declare its parameter.

    A description that opens by naming a quantity, as "Number of nodes." does, gives the words.
    """
    *path, name = key.split(".")
    declared = (parameters_of(each).get(name) for each in components)
    found = [match[0] for each in declared if each and (match := _QUANTITY.match(each.doc))]
    words = min(found, key=len, default="")
    owner, path = (f" ({path[1]})", path[2:]) if path[:1] == ["learners"] else ("", path)
    if words and len(words) <= _LONGEST_WORDS and all(each.startswith(words) for each in found):
        return (words if words[1].isupper() else words[0].lower() + words[1:]) + owner
    return " ".join([*path[-1:], name]).replace("_", " ") + owner


def name_of(values: xr.DataArray, attributes: Mapping[Any, Any]) -> str:
    """A coordinate or variable in words, or as the ``[plot]`` in these attributes labels it."""
    for axis, key in (("x", "plot_x"), ("y", "plot_metric")):
        if f"plot_{axis}label" in attributes and is_named(values, attributes.get(key)):
            return Authored(attributes[f"plot_{axis}label"])
    name: str = values.attrs.get("words") or str(values.attrs.get("long_name", values.name))
    if "words" not in values.attrs and "." in name and is_named(values, name):
        # A result of format 1 has only the key.
        kinds = name.split(".")[-2:-1]
        name = in_words(name, (x for x in _built_ins() if x.kind in kinds))
    return f"{name} ({units})" if (units := values.attrs.get("units")) else name


def is_named(values: xr.DataArray, key: str | None) -> bool:
    return key is not None and dimension_name(key) == values.name


def labels_in(coordinate: xr.DataArray) -> dict[str, str]:
    """The label of each learner that has one."""
    return dict(json.loads(coordinate.attrs.get("labels", "{}")))


def labelled(coordinate: xr.DataArray) -> list[Any]:
    """A coordinate's values, with the author's label in place of each learner that has one."""
    labels = labels_in(coordinate)
    return [Authored(labels[x]) if x in labels else x for x in coordinate.values.ravel().tolist()]


def longest_dimension(swept: Mapping[str, Any]) -> str:
    """The usual x axis: the dimension with the most finite values, or else the learners."""
    counts = {
        dim: np.isfinite(values).sum() if values.dtype.kind in "fiu" else 1.5
        for dim, values in reversed(list(swept.items()))
        if len(values) > 1
    }
    return max(counts, key=counts.__getitem__, default="learner")


def _built_ins() -> list[Any]:
    return [each for plugin in installed_plugins(built_in=True) for each in plugin.components]
