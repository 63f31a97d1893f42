"""Running one stored trial again, to look inside it."""

from __future__ import annotations

import math
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.components.conversion import shown
from netsim.errors import InputError, NetsimWarning, suggest
from netsim.logbook import noted
from netsim.results.outline import dimension_name
from netsim.results.output import current_results
from netsim.results.storage import is_search
from netsim.results.store import Status
from netsim.runner.rebuilding import Rebuilder
from netsim.scenario.document import Given
from netsim.trial.trial import Trial

if TYPE_CHECKING:
    import xarray as xr


def replay(
    results: xr.Dataset | str | os.PathLike[str], /, *, scenario: Given | None = None, **where: Any
) -> Trial:
    """Run again the trial at ``where``, such as ``graph_n=100, run=3``, and give all that it made.

    A dimension with one value may be left out, and ``learner`` limits the replay to that learner.
    A result is data, and never makes netsim run a file: name the ``scenario`` if it had plugin
    files or classes of its own, or has been parted from its data. If a file, a plugin's code or
    netsim's numerics have changed, the replay is refused.

    >>> scenario = {"graph": "bollobas_riordan", "policy": "laplacian", "signal": "var"}
    >>> changes = {"graph.n": 20, "learners.paper.estimator": "granger"}
    >>> results = netsim.run(scenario, runs=3, overrides=changes, workers=1)
    >>> netsim.replay(results, run=2).scores
    {'paper': <EdgeScores: 380 scores on 20 nodes>}
    """
    dataset = current_results(Path(results)) if isinstance(results, str | os.PathLike) else results
    if is_search(dataset):
        raise InputError(
            "a search's trials cannot be replayed; run the scenario at the value found"
        )
    if "settings" not in dataset.attrs:
        raise InputError("replay needs a dataset from netsim.run, with its attributes")
    chosen = trial_at(dataset, where)
    chosen = chosen if "learner" in chosen.dims else chosen.expand_dims("learner")
    succeeded = chosen.learner.values[chosen.status.values == Status.OK].tolist()
    for name in np.setdiff1d(chosen.learner, succeeded):
        stored = chosen.sel(learner=name)
        note = stored.note_text.values[stored.note.item()]
        message = f"{name} is left out: it is {Status(stored.status.item()).name.lower()} here"
        warnings.warn(f"{message} ({note})" if note else message, NetsimWarning, stacklevel=2)

    rebuilder = Rebuilder(dataset, scenario)
    point = rebuilder.point(_point_index(rebuilder.settings, chosen), succeeded)
    trial = Trial(point, int(rebuilder.settings["seed"]), chosen.run.item())
    with noted():
        trial.observe()
        trial.read(point.learners)
        for learner in point.learners:
            trial.learn(learner)
            trial.measure(learner)
    _compare(trial, chosen)
    return trial


def _compare(trial: Trial, stored: xr.Dataset) -> None:
    """A library that draws or rounds otherwise changes no hash, but shows in the numbers."""
    for learner, measures in trial.measures.items():
        for name in measures.keys() & stored.data_vars.keys():
            was, now = stored[name].sel(learner=learner).item(), measures[name]
            if not (math.isnan(was) or math.isclose(was, now, rel_tol=1e-3, abs_tol=1e-5)):
                message = (
                    f"this replay is not the stored trial: {name} of {learner} was {was:.4g} and "
                    f"is now {now:.4g}. The attribute versions lists the libraries that made it"
                )
                warnings.warn(message, NetsimWarning, stacklevel=3)
                return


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
