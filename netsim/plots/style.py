"""An author's choices for a figure: its labels, scales, limits and size."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import attrs

from netsim import drawing
from netsim.components.tables import plain
from netsim.errors import InputError
from netsim.results.naming import is_named, name_of
from netsim.scenario.plot_keys import checked_plot

if TYPE_CHECKING:
    import xarray as xr

_POINTS_IN_PRINT = 8
"""The size of a journal's captions, which the text of a figure at its printed size should match."""


@attrs.frozen(kw_only=True)
class Style:
    """The labels are ready for matplotlib. What is ``None`` is left to the plot."""

    xlabel: str
    ylabel: str
    title: str | None = None
    xscale: str | None = None
    yscale: str | None = None
    xlim: list[float] | None = None
    ylim: list[float] | None = None
    width: float | None = None
    height: float | None = None

    @classmethod
    def of(
        cls,
        attributes: Mapping[Any, Any],
        x: xr.DataArray,
        y: xr.DataArray,
        given: Mapping[str, Any],
        own_figure: bool = True,
    ) -> Style:
        """The keywords ``given``, over the ``[plot]`` that a result's attributes hold.

        What that says of an axis holds only while the axis shows what it was said of.
        """
        given = {key: value for key, value in given.items() if value is not None}
        if not own_figure and given.keys() & {"width", "height"}:
            raise InputError("width and height are for a new figure; with ax=, size your own")
        keys = ["title", "width", "height"] if own_figure else []
        for axis, values, shows in (("x", x, "plot_x"), ("y", y, "plot_metric")):
            if is_named(values, attributes.get(shows)):
                keys += [f"{axis}scale", f"{axis}lim"]
        stored = {key: attributes[f"plot_{key}"] for key in keys if f"plot_{key}" in attributes}
        errors: list[str] = []
        chosen = checked_plot(plain(stored | given), errors, prefix="")
        if errors:
            raise InputError("\n".join(errors))
        labels = {"xlabel": name_of(x, attributes), "ylabel": name_of(y, attributes)}
        return cls(**{key: drawing.text(name) for key, name in labels.items()} | chosen)

    @property
    def sized(self) -> bool:
        return bool(self.width or self.height)

    def type_size(self) -> AbstractContextManager[None]:
        """The context to draw in. A size of type that the user has set in matplotlib is kept."""
        import matplotlib

        as_usual = matplotlib.rcParams["font.size"] == matplotlib.rcParamsDefault["font.size"]
        small: Any = {"font.size": _POINTS_IN_PRINT} if self.sized and as_usual else {}
        return matplotlib.rc_context(small)

    def panels(self, count: int, columns: int) -> Any:
        """A flat array of new axes that share their limits, in a figure of the chosen size."""
        import matplotlib

        size = (5.2, 3.8) if count == 1 else (3.3, 2.9)
        axes = drawing.wrapped_panels(count, columns, size=size, sharex=True, sharey=True)
        width, height = axes[0].figure.get_size_inches()
        if self.sized:
            # Legends and labels keep their height as a row of panels narrows.
            fitting = max(height * (self.width or width) / width, 1.2 + height / size[1])
            axes[0].figure.set_size_inches(self.width or width, self.height or fitting)
            for ax in axes:  # Ticks are made later, outside the context of ``type_size``.
                ax.tick_params(which="both", labelsize=matplotlib.rcParams["font.size"])
        return axes

    def name_axes(self, axes: Any, own_figure: bool) -> None:
        """Label each of the axes, or for several in a figure of our own, that figure."""
        figure, ylabel = axes[0].figure, self.ylabel
        if own_figure and "\n" not in ylabel:
            ylabel = _wrapped(ylabel, int((13 if self.sized else 11) * figure.get_figheight()))
        if own_figure and len(axes) > 1:
            figure.supxlabel(self.xlabel, fontsize="medium")
            figure.supylabel(ylabel, fontsize="medium", multialignment="center")
        else:
            for ax in axes:
                ax.set(xlabel=self.xlabel, ylabel=ylabel)
        if self.title:
            (figure.suptitle if own_figure or len(axes) > 1 else axes[0].set_title)(self.title)


def _wrapped(label: str, width: int) -> str:
    """In lines of about this many characters, with no break inside mathematics."""
    lines = [""]
    for word in re.findall(r"(?:\\\$|\$[^$]*\$|\S)+", label):
        joined = f"{lines[-1]} {word}".strip()
        drawn = re.sub(r"[$_^{}]", "", re.sub(r"\\[a-zA-Z]+", "x", joined))
        lines[-1:] = [lines[-1], word] if lines[-1] and len(drawn) > width else [joined]
    return "\n".join(lines)
