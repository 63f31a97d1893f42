"""The numbers of a table, before they are laid out: means with intervals, and which is best."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim.components.discovery import installed_plugins
from netsim.plots.scales import with_power
from netsim.results.naming import SELF_EVIDENT, labelled, name_of
from netsim.results.outline import dimension_name
from netsim.results.summary import checked_name, is_share, summarize

if TYPE_CHECKING:
    import xarray as xr


@attrs.frozen
class Entries:
    """``cells`` has the texts ``mean`` and ``beside``, and ``best``, over ``metric`` and the rest.

    ``caption`` says what they are, in pieces that are each text or an author's label.
    """

    cells: xr.Dataset
    metric_names: list[str]
    caption: list[str]


def means_of(results: xr.Dataset, metrics: Sequence[str], baseline: Any, digits: int) -> Entries:
    import xarray as xr

    metrics = list(dict.fromkeys(checked_name(results, name) for name in metrics))
    summary, runs = summarize(results[[*metrics, "status"]], baseline), results.sizes["run"]
    parts = []
    for name in metrics:
        mean, low, high, count = (summary[name].isel(statistic=at, drop=True) for at in range(4))
        part = _cells(mean, low, high, digits, is_share(results[name]))
        fewer = count.where((count > 0) & (count < runs), 0).astype(int)
        counts = np.vectorize(lambda n: f" n={n}" if n else "", otypes=[object])(fewer)
        part["beside"] = part.beside + counts if runs > 1 else part.beside.where(False, "")
        if baseline is None:
            part["best"] = mean.copy(data=best_of(results, name, mean))
        parts.append(part)
    cells = xr.concat(parts, "metric", coords="minimal", compat="override")

    if baseline is None:
        caption = ["One run." if runs == 1 else f"Means of {runs:,} runs, with 95% intervals."]
    else:
        caption = [f"Mean differences over {runs:,} runs from ", *_named(results, baseline)]
        caption.append(", paired by trial, with 95% intervals.")
    if any("n=" in each for each in cells.beside.values.flat):
        caption.append(" Where fewer runs define a mean, n counts them.")
    if cells.best.any():
        caption.append(
            " Bold marks a learner that is better than every other: the 95% interval of each "
            "difference, paired by trial, excludes zero."
        )
    names = [name_of(results[name], results.attrs) for name in metrics]
    return Entries(cells.assign_coords(metric=metrics), names, caption)


def crossings_of(found: xr.Dataset, digits: int) -> Entries:
    """What a search found. Its curves have trials of their own, so none is compared in pairs."""
    cells = _cells(found.value, found.low, found.high, digits, share=False)
    along = name_of(found.value.rename(dimension_name(found.attrs["along"])), found.attrs)
    caption = [
        f"The value at which the mean {found.attrs['metric_name']} reaches "
        f"{found.attrs['level']:g}, with its 95% interval."
    ]
    if found.value.isnull().any():
        caption.append(" A dash means that the search found none.")
    return Entries(cells.expand_dims(metric=["value"]), [along], caption)


def _named(results: xr.Dataset, baseline: str | Mapping[str, Any]) -> list[str]:
    [(key, value)] = ({"learner": baseline} if isinstance(baseline, str) else baseline).items()
    chosen = results[dim := dimension_name(key)].sel({dim: value})
    before = [] if dim in SELF_EVIDENT else [name_of(chosen, results.attrs), " = "]
    return [*before, printed(*labelled(chosen))]


def best_of(results: xr.Dataset, name: str, mean: xr.DataArray) -> Any:
    """Whether each learner has the best mean, and beats each other one in paired trials."""
    sign = {"higher": 1, "lower": -1}.get(_better(results[name]), 0)
    if not sign or "learner" not in mean.dims or mean.sizes["learner"] < 2:
        return np.zeros(mean.shape, bool)
    best = (sign * mean == (sign * mean).max("learner")) & (mean.count("learner") > 1)
    for rival in mean.learner.values:
        gain = summarize(results[[name, "status"]], rival)[name]
        least = sign * gain.sel(statistic="low" if sign > 0 else "high", drop=True)
        beats = (least > 0).reindex(learner=mean.learner, fill_value=True)
        best &= beats | mean.sel(learner=rival, drop=True).isnull()
    return best.transpose(*mean.dims).values


def _better(variable: xr.DataArray) -> str:
    """A result of format 1 doesn't say, but all that it can hold of a built-in metric is known."""
    if "better" in variable.attrs:
        return str(variable.attrs["better"])
    classes = (each for plugin in installed_plugins(built_in=True) for each in plugin.components)
    known = (each for metric in classes for each in getattr(metric, "variables", ()))
    same = variable.name, variable.attrs.get("long_name")
    return next((each.better or "" for each in known if (each.name, each.long_name) == same), "")


def _cells(mean: xr.DataArray, low: Any, high: Any, digits: int, share: bool) -> xr.Dataset:
    import xarray as xr

    decimals = digits if share else _decimals(mean.values, digits)

    def number(value: float) -> str:
        if not math.isfinite(value):
            return "" if math.isnan(value) else "-" * (value < 0) + "∞"
        if decimals is None:
            return with_power(f"{value:.{digits - 1}e}") if value else "0"
        return f"{value:z.{decimals}f}"

    def interval(*ends: float) -> str:
        return "" if np.isnan(ends).all() else "[{}, {}]".format(*(number(x) or "?" for x in ends))

    texts = {
        "mean": np.vectorize(number, otypes=[object])(mean.values),
        "beside": np.vectorize(interval, otypes=[object])(low.values, high.values),
        "best": np.zeros(mean.shape, bool),
    }
    return xr.Dataset({name: (mean.dims, each) for name, each in texts.items()}, mean.coords)


def _decimals(means: Any, digits: int) -> int | None:
    """One number of decimals for all, so that they line up; ``None`` if they need powers of ten."""
    sizes = np.abs(means[np.isfinite(means) & (means != 0)])
    if not sizes.size:
        return 0
    smallest, largest = np.floor(np.log10([sizes.min(), sizes.max()])).astype(int)
    decimals = max(digits - 1 - largest, min(1, digits - 1) - smallest, 0)
    return None if largest > 4 or decimals > digits + 2 else int(decimals)


def printed(value: Any) -> str:
    """A swept value, in full, since rounding could make two of them alike."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if math.isinf(value):
        return "-" * (value < 0) + "∞"
    if value and not 1e-4 < abs(value) < 1e4 and float(short := f"{value:.2e}") == value:
        digits, _, power = short.partition("e")
        return with_power(f"{float(digits):g}e{power}").removeprefix("1·")
    return f"{value:.12g}"
