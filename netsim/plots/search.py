"""The crossings that a search found, against another key, with their power law."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from netsim import drawing
from netsim.errors import InputError
from netsim.plots import legends
from netsim.plots.curves import draw_summary
from netsim.plots.scales import Scale
from netsim.results.naming import name_of
from netsim.results.outline import dimension_name
from netsim.results.search import Found, as_found, fitted_law, is_search, usual_axis

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.axes import Axes


def plot_crossings(
    found: Found, *, x: str | None = None, lines: str | None = None, ax: Any = None, **style: Any
) -> Any:
    """Plot the values that ``find_crossing`` gave against ``x``, with their 95% intervals.

    Where both are positive numbers, the axes are logarithmic, and each line is the fitted power
    law, whose exponent is written in the corner. The keywords are those of ``plot_curves``.

    >>> import xarray as xr
    >>> n = xr.DataArray([10, 100, 1000], {"graph_n": [10, 100, 1000]})
    >>> found = xr.Dataset({"value": 3 * n**2, "low": 2.7 * n**2, "high": 3.3 * n**2})
    >>> netsim.plot_crossings(found).texts[0].get_text()
    'exponent 2.00 [1.97, 2.03]'
    """
    found = as_found(found)
    if found.value.isnull().all():
        raise InputError("no curve reaches the level, so there is nothing to plot")
    summary = found[["value", "low", "high"]].to_dataarray("statistic").transpose(..., "statistic")
    summary = summary.assign_coords(statistic=["mean", "low", "high"])
    summary.attrs = {"words": _words(found)}
    x = dimension_name(x or usual_axis(found))
    if x in found.coords and found[x].dtype.kind in "fiu" and found[x].size > 1:
        stored = found.attrs if dimension_name(found.attrs.get("plot_x", "")) == x else {}
        if (found[x] > 0).all() and found.low.min() > 0:
            usual = {"xscale": stored.get("plot_xscale", "log"), "yscale": "log"}
            style = usual | {key: value for key, value in style.items() if value is not None}
    return draw_summary(summary, found, x, lines, ax, style, "With 95% intervals", _draw)


def _words(found: xr.Dataset) -> str:
    if not is_search(found):
        return name_of(found.value, {})
    name = name_of(found.value.rename(dimension_name(found.attrs["along"])), found.attrs)
    # The scenario's own label for the key may hold mathematics, and stays the author's.
    return type(name)(f"{name} for {found.attrs['metric_name']} = {found.attrs['level']:g}")


def _draw(ax: Axes, line: xr.DataArray, scale: Scale, index: int, names: list[str]) -> None:
    from matplotlib import rcParams

    look, (value, low, high) = drawing.line_look(index), np.atleast_2d(line.values).T
    look["markersize"] *= rcParams["font.size"] / 10
    against = np.broadcast_to(line.position.values, value.shape)
    x = scale.positions(against)
    if scale.categories is not None:
        x = x + 0.5 * (index - (len(names) - 1) / 2) / len(names)
    ax.plot(x, value, label=legends.entry(names[index]), **look)[0].set_linestyle("none")
    ax.vlines(x, low, high, color=look["color"])
    if scale.categories is not None:
        return
    exponent, least, most, factor, _ = fitted_law(np.array([against, value, low, high], float))
    if np.isnan(exponent):
        return
    fitted = against[np.isfinite(against) & (against > 0) & (value > 0)]
    grid = np.geomspace(fitted.min(), fitted.max(), 50)
    ax.plot(grid, factor * grid**exponent, **look)[0].set_marker("none")
    ax.annotate(
        f"exponent {exponent:.2f} [{least:.2f}, {most:.2f}]".replace("-", "\N{MINUS SIGN}"),
        (0 if exponent > 0 else 1, 1),
        (6 if exponent > 0 else -6, -4 - 1.25 * rcParams["font.size"] * index),
        xycoords="axes fraction",
        textcoords="offset points",
        ha="left" if exponent > 0 else "right",
        va="top",
        color=look["color"],
        fontsize="small",
    )
