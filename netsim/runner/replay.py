"""Running one stored trial again, to look inside it."""

from __future__ import annotations

import json
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.errors import InputError, NetsimWarning, suggest
from netsim.logbook import trial_conditions
from netsim.results.output import current_results
from netsim.results.records import Status
from netsim.runner.rebuilding import Rebuilder
from netsim.runner.trial import Trial
from netsim.scenario.fields import shown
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
    dataset = current_results(Path(results)) if isinstance(results, str | os.PathLike) else results
    if "settings" not in dataset.attrs:
        raise InputError("replay needs a dataset from netsim.run, with its attributes")
    settings = json.loads(dataset.attrs["settings"])
    chosen = trial_at(dataset, where)
    point = _point_index(settings, chosen)
    tables = Rebuilder(settings, json.loads(dataset.attrs["plugin_files"]), scenario).tables(point)

    trial = Trial(load_scenario(tables).points[0], int(settings["seed"]), chosen.run.item())
    succeeded = np.atleast_1d(chosen.learner)[np.atleast_1d(chosen.status == 0)]
    learners = [each for each in trial.point.learners if each.name in succeeded]
    for name in np.setdiff1d(chosen.learner, succeeded):
        stored = chosen.sel(learner=name) if "learner" in chosen.dims else chosen
        note = stored.note_text.values[stored.note.item()]
        message = f"{name} is left out: it is {Status(stored.status.item()).name.lower()} here"
        warnings.warn(f"{message} ({note})" if note else message, NetsimWarning, stacklevel=2)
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
