"""A variable's mean across the sweep, with its interval."""

from __future__ import annotations

import math
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim import drawing
from netsim.errors import InputError, suggest
from netsim.plots.scales import Scale, label
from netsim.results.crossing import steepest_dimension
from netsim.results.outline import dimension_name
from netsim.results.summary import (
    Results,
    as_results,
    checked_name,
    headline_variables,
    summarize,
    variable_names,
    variable_of,
)

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.axes import Axes

_MOST_PANELS = 36


def plot_curves(
    results: Results,
    metric: str | None = None,
    *,
    x: str | None = None,
    lines: str | None = None,
    ax: Any = None,
) -> Any:
    """Plot the mean of ``metric`` over runs against ``x``, with its 95% interval.

    ``x`` is a dimension, a parameter that varies with one, or a recorded number (its median). The
    dimension ``lines`` defaults to the learners, or else one more; further dimensions are panels.
    ``ax`` is one axes for each panel. Gives the axes: one, or an array of them.

    >>> scenario = {"graph": "bollobas_riordan", "policy": "laplacian", "signal": "var"}
    >>> changes = {"graph.n": 20, "learners.paper.estimator": "granger"}
    >>> results = netsim.run(scenario, overrides=changes, workers=1)
    >>> netsim.plot_curves(results, "f1").get_ylabel()
    'F1 score'
    """
    results = as_results(results)
    metric = checked_name(results, metric or headline_variables(results)[0])
    summary = summarize(results[[metric, "status"]])[metric]
    if not summary.sel(statistic="count").any():
        raise InputError(f"no trial has a value of {metric} to plot")
    usual = dimension_name(results.attrs.get("plot_x", ""))
    selected_away = usual not in results.variables or not results[usual].ndim
    positions, along = _horizontal(results, x or (None if selected_away else usual))
    if along not in summary.dims:
        summary = summary.expand_dims(along)
    others = [
        str(d) for d in summary.dims if d not in (along, "statistic") and summary.sizes[d] > 1
    ]
    lines = dimension_name(lines) if lines else _line_dimension(summary, others)
    if lines and lines not in others:
        raise InputError(f"{lines!r} cannot be the lines; {suggest(lines, others)}")
    split = [dim for dim in others if dim != lines]
    shape = [summary.sizes[dim] for dim in split]
    means = summary.sel(statistic="mean")
    log_y = not summary.attrs.get("share") and bool(0 < 50 * means.min() < means.max())
    axes, scale = _axes_for(shape, ax), Scale.of(positions.values, prefer_log=log_y)
    summary = summary.assign_coords(position=positions.variable)

    for panel, cell in zip(axes, np.ndindex(*shape), strict=True):
        part = summary.isel(dict(zip(split, cell, strict=True)))
        count = part.sizes[lines] if lines else 1
        for index in range(count):
            _draw(panel, part.isel({lines: index} if lines else {}).squeeze(), scale, index, count)
        panel.set_title(", ".join(_setting(part[dim]) for dim in split), fontsize=10)
        drawing.tidy(panel)
        _scale_y(panel, summary, log_y)
        if ax is not None or len(axes) == 1:
            panel.set(xlabel=_name(positions), ylabel=_name(summary))
    for panel in axes:  # After all are drawn, since the panels may share their limits.
        scale.apply(panel)
        panel.tick_params(labelbottom=True)
    if lines:
        _legend(axes, summary[lines], inside=ax is not None)
    if ax is None:
        _label_figure(axes, summary, positions, results)
    return axes[0] if len(axes) == 1 else axes


def _horizontal(results: xr.Dataset, x: str | None) -> tuple[xr.DataArray, str]:
    """The values on the x axis, and the dimension along which a curve runs."""
    grid = results.status.isel(run=0, drop=True)
    grid = grid.assign_coords({dim: grid[dim] for dim in grid.dims})  # Labels, where one has none.
    if x is None:
        if not (swept := [str(d) for d in grid.dims if d != "learner" and grid.sizes[d] > 1]):
            learners = grid if "learner" in grid.dims else grid.expand_dims("learner")
            return learners.learner, "learner"
        x = max(reversed(swept), key=lambda dim: _finite_count(grid[dim].values))
    x = dimension_name(x)
    axes = [str(name) for name, each in grid.coords.items() if each.ndim]
    if x in axes:
        numeric = grid[x].dtype.kind in "fiu"
        return grid[x], steepest_dimension(grid[x]) if numeric else str(grid[x].dims[0])
    if x in variable_names(results) and grid.ndim:
        medians = variable_of(results, x).median("run").assign_attrs(results[x].attrs)
        return medians, steepest_dimension(medians)
    raise InputError(f"cannot plot against {x!r}; {suggest(x, axes + variable_names(results))}")


def _finite_count(values: Any) -> float:
    return np.isfinite(values).sum() if values.dtype.kind in "fiu" else 1.5


def _line_dimension(summary: xr.DataArray, others: list[str]) -> str | None:
    if "learner" in others:
        return "learner"
    few = [dim for dim in others if summary.sizes[dim] <= len(drawing.MARKERS)]
    return few[-1] if few else None


def _axes_for(shape: list[int], ax: Any) -> Any:
    count = math.prod(shape)
    if ax is not None:
        if np.size(ax) != count:
            raise InputError(
                f"this plot has {count} panels: give as many axes, or select with .sel"
            )
        return np.ravel(ax)
    if count > _MOST_PANELS:
        raise InputError(f"this plot would have {count} panels; in Python, select some with .sel")
    if count == 1:
        return np.ravel(drawing.axes_or_new(None))  # type: ignore[call-overload]
    columns = shape[-1] if len(shape) > 1 else count if count <= 4 else math.ceil(count**0.5)
    return drawing.wrapped_panels(count, columns, size=(3.3, 2.9), sharex=True, sharey=True)


def _draw(ax: Axes, line: xr.DataArray, scale: Scale, index: int, count: int) -> None:
    look = drawing.line_look(index)
    mean, low, high = np.atleast_2d(line.values)[:, :3].T
    values = np.broadcast_to(line.position.values, mean.shape)
    x = scale.positions(values)
    # Categories and infinity have no neighbours to be joined to.
    apart = np.ones(len(x), bool) if scale.categories is not None else np.isposinf(values)
    apart |= (~apart & ~np.isnan(mean)).sum() < 2
    if scale.categories is not None:
        x = x + 0.5 * (index - (count - 1) / 2) / count
    joined = np.flatnonzero(~apart)[np.argsort(x[~apart])]
    ax.plot(x[joined], mean[joined], **look)
    ax.fill_between(
        x[joined], low[joined], high[joined], color=look["color"], alpha=0.16, linewidth=0
    )
    if apart.any():
        errors = (mean - low)[apart], (high - mean)[apart]
        look["linestyle"] = "none"
        ax.errorbar(x[apart], mean[apart], errors, **look)


def _name(values: xr.DataArray) -> str:
    units = values.attrs.get("units")
    return drawing.text(values.attrs.get("long_name", values.name)) + (
        f" ({units})" if units else ""
    )


def _setting(value: xr.DataArray) -> str:
    shown = label(value.item())
    return shown if value.name in ("case", "learner") else f"{_name(value)} = {shown}"


def _scale_y(ax: Axes, summary: xr.DataArray, logarithmic: bool) -> None:
    means = summary.sel(statistic="mean")
    if logarithmic:
        ax.set_yscale("log")
        ax.set_ylim(float(means.min()) / 2, float(means.max()) * 2)
    elif summary.attrs.get("share"):
        top = min(1.15 * float(summary.sel(statistic=["mean", "high"]).max()), 1) or 1
        ax.set_ylim(-0.03 * top, 1.03 * top)


def _legend(axes: Any, values: xr.DataArray, inside: bool) -> None:
    from matplotlib.lines import Line2D

    handles = [Line2D([], [], **drawing.line_look(index)) for index in range(values.size)]
    names = [label(each) for each in values.values.tolist()]
    title = None if values.name in ("case", "learner") else _name(values)
    if inside:
        axes[0].legend(handles, names, title=title, frameon=False)
    else:
        room = 40 * axes[0].get_gridspec().ncols ** 0.8  # In characters.
        columns = max(int(room / (max(map(len, names)) + 5)), 1)
        place = "outside upper center"
        axes[0].figure.legend(handles, names, title=title, frameon=False, loc=place, ncols=columns)


def _label_figure(axes: Any, summary: xr.DataArray, x: xr.DataArray, results: xr.Dataset) -> None:
    figure = axes[0].figure
    if len(axes) > 1:
        figure.supxlabel(_name(x), fontsize=10)
        width = 32 * axes[0].get_gridspec().nrows
        figure.supylabel(textwrap.fill(_name(summary), width), fontsize=10, multialignment="center")
    counts = summary.sel(statistic="count").values
    fewest, most = int(counts[counts > 0].min()), int(counts.max())
    trials = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    if fewest < results.sizes["run"]:
        trials += f" of {results.sizes['run']:,}"
    caption = "One run" if trials == "1" else f"Means of {trials} runs, with 95% intervals"
    figure.text(0.995, 0, caption, ha="right", va="top", fontsize=7.5, color="#666666")
