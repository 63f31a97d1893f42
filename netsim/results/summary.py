"""Means over runs, with 95% intervals."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from netsim.errors import InputError, suggest
from netsim.results.outline import dimension_name
from netsim.results.output import current_results
from netsim.results.storage import is_search
from netsim.results.store import Status
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    import xarray as xr

Results: TypeAlias = "xr.Dataset | xr.DataArray | str | os.PathLike[str]"

LEFT_OUT = (Status.FAILED, Status.SKIPPED, Status.PENDING, Status.DECLINED)
STATISTICS = ("mean", "low", "high", "count")
_Z = 1.959963984540054


def as_results(given: Results) -> xr.Dataset:
    """A dataset with ``status`` and ``run``, from a file, a selection, or one variable."""
    import xarray as xr

    if isinstance(given, str | os.PathLike):
        given = current_results(Path(given))
    if isinstance(given, xr.Dataset) and is_search(given):
        raise InputError("these are the crossings of a search, and not a study's trials")
    results = (
        given.to_dataset(name=given.name or "variable")
        if isinstance(given, xr.DataArray)
        else given
    )
    if "run" not in results.dims:
        raise InputError("these results have no dimension run, to take a mean over")
    if "status" in results:
        return results
    fewest_dims = min((x for x in results.data_vars.values() if "run" in x.dims), key=np.ndim)
    return results.assign(status=xr.zeros_like(fewest_dims, np.int8))


def is_share(variable: xr.DataArray) -> bool:
    """Its values count too, since xarray keeps the attribute through arithmetic."""
    return bool(variable.attrs.get("share")) and not ((variable < 0) | (variable > 1)).any()


def variable_names(results: xr.Dataset) -> list[str]:
    """The variables that hold one number for each learner in each trial."""
    dims = set(results.status.dims)
    variables = (str(name) for name, each in results.data_vars.items() if set(each.dims) == dims)
    return [name for name in variables if name not in ("status", "note")]


def headline_variables(results: xr.Dataset) -> list[str]:
    """What a summary shows first: the scenario's choice for its plot, and each metric's own."""
    present = variable_names(results)
    chosen = [results.attrs.get("plot_metric"), *results.attrs.get("headline", "").split()]
    return [name for name in dict.fromkeys(chosen) if name in present] or present[:2]


def checked_name(results: xr.Dataset, name: str) -> str:
    """The name, if it is one of ``variable_names``."""
    if name not in (names := variable_names(results)):
        raise InputError(f"the results have no variable {name!r}; {suggest(name, names)}")
    return name


def variable_of(results: xr.Dataset, name: str) -> xr.DataArray:
    """One of ``variable_names``, NaN wherever the trial did not succeed."""
    return results[checked_name(results, name)].where(results.status == Status.OK)


def summarize(results: Results, baseline: str | Mapping[str, Any] | None = None) -> xr.Dataset:
    """Each variable's ``mean``, 95% interval (``low``, ``high``) and ``count``, by ``statistic``.

    Shares get Wilson's interval, and other variables Student's. ``failed``, ``skipped``,
    ``pending`` and ``declined`` count the trials that are left out. With ``baseline``, a learner's
    name, it gives each other learner's differences from it, paired by trial. ``{dimension: value}``
    does the same along any dimension, since the points of a run share their random numbers.

    >>> scenario = {"graph": "bollobas_riordan", "policy": "laplacian", "signal": "var"}
    >>> changes = {"graph.n": 20, "learners.paper.estimator": "granger"}
    >>> results = netsim.run(scenario, overrides=changes, workers=1)
    >>> netsim.summarize(results).f1.statistic.values.tolist()
    ['mean', 'low', 'high', 'count']
    """
    import xarray as xr

    results = as_results(results)
    dim, label = (None, None) if baseline is None else _baseline(results, baseline)
    summary = {}
    for name in variable_names(results):
        variable = variable_of(results, name).transpose(..., "run")
        share = is_share(results[name])
        if baseline is None:
            statistics = _of_shares(variable.values) if share else _of_numbers(variable.values)
        else:
            other = variable.sel({dim: label}, drop=True).broadcast_like(variable)
            statistics = _of_pairs(variable.values, other.transpose(*variable.dims).values, share)
        attributes = results[name].attrs | {"share": int(share)}
        if baseline is not None:
            attributes = {"long_name": f"{attributes.get('long_name', name)}, less that of {label}"}
        dims = (*variable.dims[:-1], "statistic")
        summary[name] = xr.Variable(dims, np.stack(statistics, axis=-1), attributes)
    for status in LEFT_OUT:
        summary[status.name.lower()] = (results.status == status).sum("run").variable
    coords = {name: each for name, each in results.status.coords.items() if "run" not in each.dims}
    dataset = xr.Dataset(summary, coords | {"statistic": list(STATISTICS)})
    return dataset if baseline is None else dataset.drop_sel({dim: label})


def _baseline(results: xr.Dataset, baseline: str | Mapping[str, Any]) -> tuple[str, Any]:
    given = baseline if isinstance(baseline, Mapping) else {"learner": baseline}
    if len(given) != 1:
        raise InputError(f"a baseline is one value of one dimension, got {baseline}")
    [(key, label)] = given.items()
    dim, dims = dimension_name(key), [str(each) for each in results.status.dims if each != "run"]
    if dim not in dims:
        raise InputError(f"the results have no dimension {key!r}; {suggest(dim, dims)}")
    if label not in (labels := results[dim].values.tolist()):
        raise InputError(f"there is no {dim} {label!r}; {suggest(str(label), map(str, labels))}")
    if len(labels) == 1:
        raise InputError(f"there is no other {dim} to compare with {label}")
    return dim, label


def _moments(values: Floats) -> tuple[Any, Any, Any]:
    """The count, mean and mean squared deviation of what is not NaN, over the last axis."""
    count = (~np.isnan(values)).sum(axis=-1)
    with np.errstate(invalid="ignore"):
        mean = np.nansum(values, axis=-1) / count
        return count, mean, np.nansum((values - mean[..., None]) ** 2, axis=-1) / count


def student(count: Any) -> Any:
    """How many standard errors a 95% interval reaches, for a mean of so many values."""
    from scipy.special import stdtrit

    return stdtrit(np.where(count > 1, count - 1, np.nan), 0.975)


def _is_binary(values: Floats) -> Any:
    return ((values == 0) | (values == 1) | np.isnan(values)).all(axis=-1)


def _of_numbers(values: Floats) -> tuple[Any, ...]:
    count, mean, spread = _moments(values)
    half = student(count) * np.sqrt(spread / np.maximum(count - 1, 1))
    return mean, mean - half, mean + half, count


def _of_shares(values: Floats) -> tuple[Any, ...]:
    """Wilson's interval. A share that isn't just 0 or 1 varies less, and counts as more trials."""
    count, mean, spread = _moments(values)
    with np.errstate(invalid="ignore", divide="ignore"):
        # Korn and Graubard's effective size: that of a binary sample with the same interval.
        effective = (count - 1) * mean * (1 - mean) / spread * (_Z / student(count)) ** 2
        size = np.where(_is_binary(values) | (spread < 1e-24), count, effective)
        centre = (mean + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
        half = _Z * np.sqrt(mean * (1 - mean) / size + (_Z / (2 * size)) ** 2) / (1 + _Z**2 / size)
        fractional = ~_is_binary(values)
        low = np.fmin(centre - half, np.where(fractional, _floor_near_one(values), 1))
        high = np.fmax(centre + half, np.where(fractional, 1 - _floor_near_one(1 - values), 0))
    return mean, np.clip(low, 0, mean), np.clip(high, mean, 1), count


def _floor_near_one(values: Floats) -> Any:
    """A lower bound for a share that is nearly always near 1, and whose mean hangs on rare falls.

    The sample may hold none of the worst. So one more trial, at 0, is added as in Gaffke's bound,
    and weighted by how many trials are near 1. The mean's Dirichlet law is taken as a beta.
    """
    from scipy.special import betaincinv

    count, mean, spread = _moments(values)
    total = count + np.nansum(np.clip(5 * values - 4, 0, 1), axis=-1) / count
    centre = mean * count / total
    variance = ((spread + mean**2) * count / total - centre**2) / (total + 1)
    size = centre * (1 - centre) / variance - 1
    return betaincinv(centre * size, (1 - centre) * size, 0.025)


def _of_pairs(values: Floats, baseline: Floats, share: bool) -> tuple[Any, ...]:
    with np.errstate(invalid="ignore"):
        difference = values - baseline
    mean, low, high, count = _of_numbers(difference)
    if share:
        # Agresti and Min's interval, which unlike Student's has a width when few pairs disagree.
        # Between fractional shares, the pairs that it adds weigh the more, the more pairs agree.
        binary = _is_binary(values) & _is_binary(baseline) & (count > 0)
        with np.errstate(invalid="ignore", divide="ignore"):
            added = np.where(binary, 1, 2 * ((difference == 0).sum(axis=-1) / count) ** 2)
            net, squares = np.nansum(difference, axis=-1), np.nansum(difference**2, axis=-1)
            size = count + 2 * added
            half = _Z * np.sqrt(np.maximum(squares + added - net**2 / size, 0))
            lowest, highest = (net - half) / size, (net + half) / size
        low = np.clip(np.where(binary, lowest, np.minimum(low, lowest)), -1, mean)
        high = np.clip(np.where(binary, highest, np.maximum(high, highest)), mean, 1)
    return mean, low, high, count
