"""A variable's mean across the sweep, with its interval."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim import drawing
from netsim.errors import InputError, suggest
from netsim.plots import legends
from netsim.plots.scales import Scale, label
from netsim.plots.style import Style
from netsim.results.crossing import steepest_dimension
from netsim.results.naming import SELF_EVIDENT, labelled, longest_dimension, name_of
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
    **style: Any,
) -> Any:
    """Plot the mean of ``metric`` over runs against ``x``, with its 95% interval.

    ``x`` is a dimension, a parameter that varies with one, or a recorded number (its median). The
    dimension ``lines`` defaults to the learners, or else one more; further dimensions are panels.
    ``ax`` is one axes for each panel. Gives the axes: one, or an array of them.

    The other keywords are those of a scenario's ``[plot]``, and overrule it: ``title``, ``xlabel``,
    ``ylabel``, ``xscale``, ``yscale``, ``xlim``, ``ylim``, and in inches ``width`` and ``height``.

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
    return draw_summary(
        summary, results, x, lines, ax, style, caption(summary, results.sizes["run"])
    )


def draw_summary(
    summary: xr.DataArray,
    results: xr.Dataset,
    x: str | None,
    lines: str | None,
    ax: Any,
    style: dict[str, Any],
    footnote: str,
    draw: Callable[..., None] | None = None,
) -> Any:
    """Lay out a ``mean``, ``low`` and ``high`` by ``statistic``. ``draw`` draws each line."""
    usual = dimension_name(results.attrs.get("plot_x", ""))
    selected_away = usual not in results.variables or not results[usual].ndim
    positions, along = _horizontal(results, summary, x or (None if selected_away else usual))
    if along not in summary.dims:
        summary = summary.expand_dims(along)
    others = [
        str(d) for d in summary.dims if d not in (along, "statistic") and summary.sizes[d] > 1
    ]
    lines = dimension_name(lines) if lines else _line_dimension(results, summary, others)
    if lines and lines not in others:
        raise InputError(f"{lines!r} cannot be the lines; {suggest(lines, others)}")
    chosen = Style.of(results.attrs, positions, summary, style, own_figure=ax is None)
    split = [dim for dim in others if dim != lines]
    summary = summary.assign_coords(position=positions.variable.copy())
    with chosen.type_size():
        axes = _axes_for([summary.sizes[dim] for dim in split], ax, chosen)
        _draw_panels(axes, summary, lines, split, chosen, results.attrs, draw or _draw)
        chosen.name_axes(axes, own_figure=ax is None)
        if lines:
            title = None if lines in SELF_EVIDENT else _name(summary[lines], results.attrs)
            (legends.above if ax is None else legends.inside)(axes, title, chosen)
        if ax is None and not chosen.sized:  # A figure that is sized for a paper gets its caption.
            axes[0].figure.text(0.995, 0, footnote, ha="right", va="top", size=7.5, color="#666666")
    return axes[0] if len(axes) == 1 else axes


def _draw_panels(
    axes: Any,
    summary: xr.DataArray,
    lines: str | None,
    split: list[str],
    style: Style,
    named: Any,
    draw: Callable[..., None],
) -> None:
    log_y, positions = _is_logarithmic(summary, style), summary.position
    scale = Scale.of(positions.values, log_y, style.xscale, style.xlim)
    names = [label(each) for each in labelled(summary[lines])] if lines else [""]
    for panel, cell in zip(axes, np.ndindex(*(summary.sizes[dim] for dim in split)), strict=True):
        part = summary.isel(dict(zip(split, cell, strict=True)))
        for index in range(len(names)):
            draw(panel, part.isel({lines: index} if lines else {}).squeeze(), scale, index, names)
        if split:
            title = ", ".join(_setting(part[dim], named) for dim in split)
            room = panel.get_position().width * panel.figure.bbox.width / panel.figure.dpi
            panel.set_title(title if len(title) < 16 * room else title.replace(", ", ",\n"))
            panel.title.set_fontsize("medium")
        drawing.tidy(panel)
        _scale_y(panel, summary, log_y, style)
    if scale.categories is not None and "labels" in positions.attrs:
        scale = attrs.evolve(scale, categories=labelled(positions))
    for panel in axes:  # After all are drawn, since the panels may share their limits.
        scale.apply(panel)
        panel.tick_params(labelbottom=True)


def _horizontal(
    results: xr.Dataset, summary: xr.DataArray, x: str | None
) -> tuple[xr.DataArray, str]:
    """The values on the x axis, and the dimension along which a curve runs."""
    grid = summary.isel(statistic=0, drop=True)
    grid = grid.assign_coords({dim: grid[dim] for dim in grid.dims})  # Labels, where one has none.
    swept = {str(dim): grid[dim].values for dim in grid.dims if dim != "learner"}
    x = dimension_name(x or longest_dimension(swept))
    if x == "learner" and x not in grid.dims:
        grid = grid.expand_dims(x)
    axes = [str(name) for name, each in grid.coords.items() if each.ndim]
    if x in axes:
        numeric = grid[x].dtype.kind in "fiu"
        return grid[x], steepest_dimension(grid[x]) if numeric else str(grid[x].dims[0])
    variables = variable_names(results) if "run" in results.dims else []
    if x in variables and grid.ndim:
        medians = variable_of(results, x).median("run").assign_attrs(results[x].attrs)
        return medians, steepest_dimension(medians)
    raise InputError(f"cannot plot against {x!r}; {suggest(x, axes + variables)}")


def _line_dimension(results: xr.Dataset, summary: xr.DataArray, others: list[str]) -> str | None:
    usual = dimension_name(results.attrs.get("plot_lines", ""))
    if usual in others or (usual and usual not in results.coords):
        return usual
    if "learner" in others:
        return "learner"
    few = [dim for dim in others if summary.sizes[dim] <= len(drawing.MARKERS)]
    return few[-1] if few else None


def _axes_for(shape: list[int], ax: Any, style: Style) -> Any:
    count = math.prod(shape)
    if ax is not None:
        if np.size(ax) != count:
            raise InputError(
                f"this plot has {count} panels: give as many axes, or select with .sel"
            )
        return np.ravel(ax)
    if count > _MOST_PANELS:
        raise InputError(f"this plot would have {count} panels; in Python, select some with .sel")
    columns = shape[-1] if len(shape) > 1 else count if count <= 4 else math.ceil(count**0.5)
    return style.panels(count, columns)


def _draw(ax: Axes, line: xr.DataArray, scale: Scale, index: int, names: list[str]) -> None:
    from matplotlib import rcParams

    look, count = drawing.line_look(index), len(names)
    look["markersize"] *= rcParams["font.size"] / 10
    mean, low, high = np.atleast_2d(line.values)[:, :3].T
    values = np.broadcast_to(line.position.values, mean.shape)
    x = scale.positions(values)
    # Categories and infinity have no neighbours to be joined to.
    apart = np.ones(len(x), bool) if scale.categories is not None else np.isposinf(values)
    apart |= (~apart & ~np.isnan(mean)).sum() < 2
    if scale.categories is not None:
        x = x + 0.5 * (index - (count - 1) / 2) / count
    joined = np.flatnonzero(~apart)[np.argsort(x[~apart])]
    ax.plot(x[joined], mean[joined], label=legends.entry(names[index]), **look)
    ax.fill_between(
        x[joined], low[joined], high[joined], color=look["color"], alpha=0.16, linewidth=0
    )
    if apart.any():
        errors = (mean - low)[apart], (high - mean)[apart]
        look["linestyle"] = "none"
        ax.errorbar(x[apart], mean[apart], errors, **look)


def _name(values: xr.DataArray, attributes: Any) -> str:
    return drawing.text(name_of(values, attributes))


def _setting(value: xr.DataArray, attributes: Any) -> str:
    shown = label(*labelled(value))
    return shown if value.name in SELF_EVIDENT else f"{_name(value, attributes)} = {shown}"


def _is_logarithmic(summary: xr.DataArray, style: Style) -> bool:
    means = summary.sel(statistic="mean")
    if style.yscale == "log" and not (means > 0).any():
        raise InputError(
            f"the y axis cannot have a log scale: no mean of {summary.name} is above 0"
        )
    if style.yscale:
        return style.yscale == "log"
    wide = bool(0 < 50 * means.min() < means.max())
    return wide and not summary.attrs.get("share") and min(style.ylim or [1]) > 0


def _scale_y(ax: Axes, summary: xr.DataArray, logarithmic: bool, style: Style) -> None:
    means = summary.sel(statistic="mean")
    if logarithmic:
        ax.set_yscale("log")
        top = min(2 * float(means.max()), 1.2 if summary.attrs.get("share") else math.inf)
        ax.set_ylim(float(means.where(means > 0).min()) / 2, top)
    elif summary.attrs.get("share"):
        top = min(1.15 * float(summary.sel(statistic=["mean", "high"]).max()), 1) or 1
        ax.set_ylim(-0.03 * top, 1.03 * top)
    if style.ylim:
        ax.set_ylim(*style.ylim)


def caption(summary: xr.DataArray, runs: int) -> str:
    """What the means are of."""
    counts = summary.sel(statistic="count").values
    fewest, most = int(counts[counts > 0].min()), int(counts.max())
    trials = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    if fewest < runs:
        trials += f" of {runs:,}"
    return "One run" if trials == "1" else f"Means of {trials} runs, with 95% intervals"
