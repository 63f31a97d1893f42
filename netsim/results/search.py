"""Reading a search's result: its table, its notes, and the power law that its values follow."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from netsim.errors import InputError
from netsim.results.crossing import axis_of
from netsim.results.naming import longest_dimension
from netsim.results.outline import dimension_name
from netsim.results.output import current_results
from netsim.results.storage import is_search as is_search
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

Found: TypeAlias = "xr.Dataset | str | os.PathLike[str]"

_Z = 1.959963984540054
_LAW = {
    "exponent": "exponent of the power law",
    "low": "lower end of the exponent's 95% interval",
    "high": "upper end of the exponent's 95% interval",
    "factor": "value of the power law at 1",
    "p_value": "chance of so poor a fit, were it a power law",
}


def as_found(given: Found) -> xr.Dataset:
    """The result of ``find_crossing`` or of ``crossing``, or the file that holds one."""
    found = current_results(Path(given)) if isinstance(given, str | os.PathLike) else given
    if not {"value", "low", "high"} <= getattr(found, "data_vars", {}).keys():
        raise InputError("these are not crossings, as netsim find gives them")
    return found


def search_notes(found: xr.Dataset) -> list[str]:
    return list(json.loads(found.attrs.get("notes", "[]")))


def search_table(found: xr.Dataset) -> pd.DataFrame:
    """A row for each learner at each point."""
    frame = found[["value", "low", "high", "trials", "verdict"]].reset_coords(drop=True)
    return frame.to_dataframe(found.value.dims).reset_index()


def caption_of(found: xr.Dataset) -> str:
    """What the values are."""
    along, metric, level = (found.attrs[key] for key in ("along", "metric", "level"))
    return f"The {along} at which the mean {metric} reaches {level:g}, with 95% intervals"


def power_laws_in_words(found: xr.Dataset) -> list[str]:
    """A sentence for each curve of values along the usual axis, if that is a positive number."""
    if found[axis := usual_axis(found)].dtype.kind not in "fiu":
        return []
    law, key, said = power_law(found, axis), found[axis].attrs.get("long_name", axis), []
    for cell in np.ndindex(law.exponent.shape):
        one = law.isel(dict(zip(law.exponent.dims, cell, strict=True)))
        if not np.isnan(one.exponent):
            who = ", ".join(
                f"{dim} = " * (dim != "learner") + str(one[dim].item()) for dim in law.exponent.dims
            )
            poor = "; the values stray from it beyond their errors" * bool(one.p_value < 0.05)
            said.append(
                f"{who}: {found.attrs['along']} ≈ {one.factor:.3g} × {key}^{one.exponent:.2f}, "
                f"exponent in [{one.low:.2f}, {one.high:.2f}]{poor}"
            )
    return said


def usual_axis(found: xr.Dataset) -> str:
    """What to set the values against: the scenario's own x axis, or else the longest dimension."""
    usual = dimension_name(found.attrs.get("plot_x", ""))
    if usual in found.coords and found[usual].size > 1:
        return usual
    return longest_dimension({str(d): found[d].values for d in found.dims if d != "learner"})


def power_law(found: Found, against: str | None = None) -> xr.Dataset:
    """Fit ``value = factor × against ** exponent`` to the crossings that ``find_crossing`` gave.

    Each value is weighted by its interval. ``low`` and ``high`` are the 95% interval of the
    exponent, which widens where the values stray from the law by more than their errors; a small
    ``p_value`` says that they do. Each is NaN where fewer than two values are positive.

    >>> import xarray as xr
    >>> n = xr.DataArray([10, 100, 1000], {"graph_n": [10, 100, 1000]})
    >>> found = xr.Dataset({"value": 3 * n**2, "low": 2.7 * n**2, "high": 3.3 * n**2})
    >>> law = netsim.power_law(found, "graph.n")
    >>> [round(law[name].item(), 2) for name in ("factor", "exponent", "low", "high")]
    [3.0, 2.0, 1.97, 2.03]
    """
    import xarray as xr

    found = as_found(found)
    axis, dim = axis_of(found.value, dimension_name(against or usual_axis(found)))
    columns = xr.broadcast(axis, found.value, found.low, found.high)
    fitted = xr.apply_ufunc(
        lambda *each: tuple(fitted_law(np.array(each, float))),
        *columns,
        input_core_dims=[[dim]] * 4,
        output_core_dims=[[]] * len(_LAW),
        vectorize=True,
        keep_attrs=False,
    )
    law = xr.Dataset(dict(zip(_LAW, fitted, strict=True)), attrs={"against": str(axis.name)})
    for name, long_name in _LAW.items():
        law[name].attrs["long_name"] = long_name
    return law.assign_coords({name: found[name].variable for name in law.coords})


def fitted_law(columns: Floats) -> Floats:
    """What ``power_law`` gives, of the four rows: the axis, the value, and its two bounds."""
    from scipy.special import chdtrc, stdtrit

    x, y, low, high = np.log(columns[:, (np.isfinite(columns) & (columns > 0)).all(axis=0)])
    if len(set(x)) < 2:
        return np.full(len(_LAW), np.nan)
    # A whole number whose interval has no width was still rounded.
    rounding = np.where((high == low) & (abs(np.exp(y) - np.exp(y).round()) < 1e-6), np.exp(-y), 0)
    weights = 1 / np.maximum(((high - low) / (2 * _Z)) ** 2 + rounding**2 / 12, 1e-12)
    centred = x - np.average(x, weights=weights)
    exponent = (weights * centred) @ y / (weights @ centred**2)
    height = np.average(y - exponent * x, weights=weights)
    misfit, spare = weights @ (y - height - exponent * x) ** 2, len(x) - 2
    p_value = chdtrc(spare, misfit) if spare else np.nan
    # Once the errors cannot account for the scatter, only the scatter itself measures it.
    margin = (stdtrit(spare, 0.975) if p_value < 0.05 else _Z) / np.sqrt(weights @ centred**2)
    margin *= np.sqrt(max(misfit / max(spare, 1), 1))
    return np.array([exponent, exponent - margin, exponent + margin, np.exp(height), p_value])


def in_digits(value: float) -> str:
    """A value of the key, as tables and notes give it."""
    if np.isnan(value):
        return "-"
    return f"{value:,.0f}" if value % 1 == 0 or abs(value) >= 1000 else f"{value:.4g}"
