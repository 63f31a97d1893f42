"""Legends of labelled lines, which keep off the curves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from netsim.plots.style import Style

_GROWTH, _MOST_STEPS = 0.12, 12


def entry(name: str) -> str:
    """matplotlib leaves out a label that starts with an underscore, so an empty space leads it."""
    return f"\N{ZERO WIDTH SPACE}{name}" if name.startswith("_") else name


def above(axes: Any, title: str | None, style: Style) -> None:
    """One legend for a whole figure, in as few rows as its width allows."""
    figure, (handles, names) = axes[0].figure, axes[0].get_legend_handles_labels()
    # The figure's title and a legend above the panels would be laid out in the same place.
    place = "outside lower center" if style.title and len(axes) == 1 else "outside upper center"
    if style.title and len(axes) > 1:
        title = "\n".join(filter(None, [style.title, title]))
        figure.suptitle("")
    look = {"title": title, "frameon": False, "loc": place, "columnspacing": 1.4}
    for rows in range(1, len(names) + 1):
        legend = figure.legend(handles, names, ncols=-(-len(names) // rows), **look)
        if legend.get_window_extent().width <= 0.98 * figure.bbox.width or rows == len(names):
            return
        legend.remove()


def inside(axes: Any, title: str | None, style: Style) -> None:
    """matplotlib's ordinary legend. Where it finds no free place, the y axis grows to make one."""
    ax = axes[0]
    legend, (bottom, top) = ax.legend(title=title), ax.get_ylim()
    if style.ylim:
        return
    alike = [each for each in axes if each.get_ylim() == (bottom, top)]
    ticks = [y for y in ax.get_yticks() if bottom <= y <= top]
    for step in range(_MOST_STEPS):
        if not _covers_a_curve(ax, legend.get_window_extent().padded(2)):
            for each in alike if step else ():
                each.set_ylim(ax.get_ylim())
                each.set_yticks(ticks)  # None beside the legend, where a share would pass 1.
            return
        higher = (ax.transAxes + ax.transData.inverted()).transform((0, 1 + _GROWTH))[1]
        ax.set_ylim(bottom, higher)
    ax.set_ylim(bottom, top)  # The legend is about as large as the axes.


def _covers_a_curve(ax: Axes, box: Any) -> bool:
    for line in ax.lines:
        path = line.get_transform().transform_path(line.get_path())
        points = np.asarray(path.vertices)
        joined = line.get_linestyle() != "None" and len(points) > 1
        if box.count_contains(points) or (joined and path.intersects_bbox(box, filled=False)):
            return True
    return False
