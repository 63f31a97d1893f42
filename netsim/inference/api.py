"""Edges and centrality from measured series: a ``[data]`` scenario with one learner and one run."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim import defaults
from netsim.errors import InputError, NetsimWarning
from netsim.results.notes import notes_of
from netsim.results.records import Status
from netsim.runner.study import run
from netsim.scenario.document import as_table, plain

if TYPE_CHECKING:
    import xarray as xr

_DIMENSIONS = {"edges": "target", "centrality": "node"}


class TrialFailed(RuntimeError):
    """A component raised an error that is no fault of the input."""


def infer_edges(
    series: Any,
    *,
    estimator: Any = None,
    clusterer: Any = None,
    plugins: Sequence[str | os.PathLike[str]] = (),
    seed: int = 0,
    **data: Any,
) -> xr.Dataset:
    """Find which series influence which: ``score``, ``selected`` and more over ``target, source``.

    ``series`` is whatever ``read_series`` reads, and the other keys of a scenario's ``[data]`` are
    keywords: ``truth``, ``transform``, ``columns``, ``exclude``, ``start``, ``end``, ``variable``,
    ``inputs``. ``estimator`` and ``clusterer`` are names, tables or instances, as in a scenario; a
    table with no ``type`` sets parameters of the default. ``plugins`` are files of components.
    """
    learner = _learner(estimator, defaults.EDGE_ESTIMATOR, clusterer)
    result = _infer("edges", _data(series, data), learner, plugins, seed)
    if clusterer is None and "q_value" not in result and result.selected.any():
        advice = "these edges were not tested against chance: this estimator has no p-values"
    elif estimator is None and not result.selected.any():
        advice = (
            "no lagged effect was found; for faster ones, try the estimator partial_correlation"
        )
    else:
        return result
    warnings.warn(advice, NetsimWarning, stacklevel=2)
    return result


def infer_centrality(
    series: Any,
    *,
    standardize: bool = False,
    estimator: Any = None,
    clusterer: Any = None,
    plugins: Sequence[str | os.PathLike[str]] = (),
    seed: int = 0,
    **data: Any,
) -> xr.Dataset:
    """Rank the series by centrality: ``score``, ``selected`` and more over ``node``.

    With ``inputs`` (one table or a list of them) it also gives ``influence`` over ``node, input``,
    and ``explained_share`` against ``chance_share``. ``standardize`` gives every series unit
    variance first. The other keywords are those of ``infer_edges``.
    """
    data = _data(series, data)
    default = defaults.CENTRALITY_ESTIMATOR
    if data.get("inputs"):
        default = defaults.CENTRALITY_ESTIMATOR_WITH_INPUTS
    learner = _learner(estimator, default, clusterer)
    if standardize:
        learner["estimator"]["standardize"] = True
    return _infer("centrality", data, learner, plugins, seed)


def _data(series: Any, keys: dict[str, Any]) -> dict[str, Any]:
    data = {"series": _held(series), **{key: x for key, x in keys.items() if x is not None}}
    if "inputs" in data:
        given = data["inputs"]
        several = isinstance(given, list | tuple) and not (given and _is_row(given[0]))
        data["inputs"] = [_held(each) for each in (given if several else [given])]
    if "truth" in data:
        data["truth"] = _held(data["truth"], object)
    for key in data.keys() & {"columns", "exclude"}:
        data[key] = data[key].tolist() if hasattr(data[key], "tolist") else data[key]
    return data


def _is_row(item: Any) -> bool:
    return isinstance(item, int | float | list | tuple)


def _held(source: Any, dtype: type | None = None) -> Any:
    """A list or a dict of values as an object, which a scenario doesn't take for settings."""
    if not isinstance(source, dict | list | tuple):
        return source
    from netsim.readers.series.arrays import array_table

    return array_table(np.array(source, dtype) if dtype else source, "a table given as lists")


def _learner(estimator: Any, default: str, clusterer: Any) -> dict[str, Any]:
    learner = {"estimator": {"type": default} | as_table(plain(estimator), "estimator")}
    return learner if clusterer is None else learner | {"clusterer": clusterer}


def _infer(
    task: str, data: Mapping[str, Any], learner: Mapping[str, Any], plugins: Any, seed: int
) -> xr.Dataset:
    scenario = {
        "name": task,
        "seed": seed,
        "plugins": plugins,
        "data": data,
        "learners": {task: learner},
    }
    try:
        result = run(scenario, workers=1, progress=False).isel(learner=0, run=0)
    except InputError as error:
        # The user wrote no scenario, so its keys would only puzzle.
        place = rf"^scenario: (data[.:] ?|learners\.{task}([.:] ?| can run at no point; ))?"
        raise InputError(re.sub(place, "", str(error), flags=re.MULTILINE)) from None
    if result.status != Status.OK:
        raise TrialFailed("\n".join(notes_of(result)))
    if _DIMENSIONS[task] not in result.dims:
        [other] = _DIMENSIONS.keys() - {task}
        raise InputError(f"this estimator gives {other}, not {task}; use infer {other}")
    return result
