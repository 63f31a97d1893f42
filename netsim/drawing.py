"""What the plots share: colours, axes, users' text and files."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.errors import InputError
from netsim.files import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers repeat what they say.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, "#CC79A7", "#56B4E9", "#000000", "#999999")
MARKERS = "os^DvPX*<>"
DASHES = ("-", "--", "-.", ":")
DARK, GREY = "#222222", "#BBBBBB"
FORMATS = (".png", ".svg", ".pdf")
_LONGEST_LABEL, _MOST_POINTS = 32, 3000


class Authored(str):
    """A label that an author wrote as one. Only here do dollar signs enclose mathematics."""

    def parts(self) -> list[str]:
        """Text and mathematics by turns, starting with text."""
        parts = re.split(r"(?<!\\)\$", self)
        return [x if at % 2 else x.replace(r"\$", "$") for at, x in enumerate(parts)]


def text(value: Any) -> str:
    """A label for matplotlib, which must not read a name or a piece of data as mathematics."""
    return value if isinstance(value, Authored) else str(value).replace("$", r"\$")


def check_mathematics(key: str, label: str) -> None:
    """Raise ``InputError`` now for a label that matplotlib would fail to draw later."""
    parts = Authored(label).parts()
    if len(parts) % 2 == 0:
        raise InputError(f"{key} has a $ that is never closed; write \\$ for a dollar sign")
    if not all(each.isprintable() for each in parts[1::2]):
        raise InputError(
            f"{key} has a control character in its mathematics, as \\t or \\b makes between double "
            "quotes; in TOML write it between single quotes, and in Python as a raw string"
        )
    for line in label.split("\n") if parts[1:] else ():
        from matplotlib.mathtext import MathTextParser

        try:
            MathTextParser("path").parse(line)
        except (ValueError, RecursionError) as error:
            cause = re.sub(r"^\w+Exception: |(, found .*?)? +\(at char.*", "", _last_line(error))
            raise InputError(f"{key}: cannot draw the mathematics in '{line}': {cause}") from None


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]


def short(label: Any) -> str:
    """A user's label on one short line."""
    line = "".join(filter(str.isprintable, " ".join(str(label).split())))
    return text(line if len(line) <= _LONGEST_LABEL else f"{line[: _LONGEST_LABEL - 1]}…")


def thinned(count: int) -> np.ndarray:
    """Enough of the ranks to draw a sorted curve, with all those near its ends."""
    if count <= _MOST_POINTS:
        return np.arange(count)
    ends = np.arange(_MOST_POINTS // 4)
    return np.unique(
        [*ends, *np.linspace(0, count - 1, _MOST_POINTS // 2, dtype=int), *(count - 1 - ends)]
    )


def line_look(index: int) -> dict[str, Any]:
    """The look of one of several lines. Open markers and dashes let coinciding lines show."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": DASHES[index % len(DASHES)],
        "markerfacecolor": "none" if index else COLOURS[0],
        "markersize": 5.5 if index else 4,
        "linewidth": 1.3,
    }


def panels(rows: int, columns: int, size: tuple[float, float] = (4.4, 3.4), **shared: Any) -> Any:
    """A new figure's grid of axes, each of ``size`` inches."""
    from matplotlib import pyplot

    figsize = size[0] * columns, size[1] * rows
    options: dict[str, Any] = {"figsize": figsize, "layout": "constrained", "squeeze": False}
    return pyplot.subplots(rows, columns, **options, **shared)[1]


def wrapped_panels(count: int, columns: int, **options: Any) -> Any:
    """A flat array of ``count`` new axes, in rows of at most ``columns``."""
    grid = panels(-(-count // columns), min(count, columns), **options).ravel()
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


def axes_or_new(ax: Axes | None) -> Axes:
    return ax if ax is not None else panels(1, 1, (5.2, 3.8))[0, 0]


def tidy(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#E8E8E8", linewidth=0.6)
    ax.set_axisbelow(True)


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"a plot's name must end in {', '.join(FORMATS)}, got {path.name}")


def save_figure(figure: Any, path: Path, crop: bool = True) -> None:
    """Write a PNG, or an SVG or PDF whose text is still text. Uncropped, it keeps its size."""
    import matplotlib

    check_format(path)
    with (
        replacing(path) as partial,
        matplotlib.rc_context({"pdf.fonttype": 42, "svg.fonttype": "none"}),
    ):
        options = {"dpi": 200, "bbox_inches": "tight"} if crop else {"dpi": 300}
        figure.savefig(partial, format=path.suffix[1:].lower(), **options)
