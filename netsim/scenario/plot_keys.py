"""What a scenario's ``[plot]`` table may say."""

from typing import Any, Literal

PLOT_KEYS: dict[str, Any] = {
    "metric": str,
    "x": str,
    "lines": str,
    "title": str,
    "xlabel": str,
    "ylabel": str,
    "xscale": Literal["linear", "log"],
    "yscale": Literal["linear", "log"],
    "xlim": tuple[float, float],
    "ylim": tuple[float, float],
    "width": float,
    "height": float,
}
