"""Putting the values of a sweep on an axis."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim.components.conversion import shown
from netsim.drawing import text
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def label(value: Any) -> str:
    """A value as a paper prints it: 0.15, 3·10⁶, ∞."""
    if isinstance(value, str):
        return text(value)
    if isinstance(value, bool):
        return shown(value)
    if math.isinf(value):
        return "∞"
    digits, _, power = f"{value:.2e}".partition("e")
    if not power or -4 < int(power) < 4:
        return f"{value:.4g}"
    return f"{float(digits):g}·10{str(int(power)).translate(_SUPERSCRIPTS)}".removeprefix("1·")


@attrs.frozen
class Scale:
    """How values become positions. Infinity gets a tick of its own, past the finite values."""

    categories: list[Any] | None
    logarithmic: bool = False
    infinity: float | None = None
    finite: tuple[float, ...] = ()

    @classmethod
    def of(cls, values: Any, prefer_log: bool) -> Scale:
        """``prefer_log``, as under a logarithmic y axis, lets a power law show as a line."""
        if values.dtype.kind not in "fiu":
            return cls(list(dict.fromkeys(values.ravel().tolist())))
        finite = np.unique(values[np.isfinite(values)]).astype(float)
        logarithmic = _calls_for_log(finite, prefer_log)
        infinity = None
        if np.isposinf(values).any():
            low, high = (finite[0], finite[-1]) if len(finite) > 1 else (0, finite.sum())
            infinity = (
                high * (high / low) ** 0.2 if logarithmic else high + (0.2 * (high - low) or 1)
            )
        return cls(None, logarithmic, infinity, tuple(finite))

    def positions(self, values: Any) -> Floats:
        if self.categories is not None:
            return np.array([self.categories.index(each) for each in values.tolist()], float)
        return np.where(np.isposinf(values), self.infinity or np.nan, values)

    def apply(self, ax: Axes) -> None:
        """Set the scale and ticks of an x axis that has been drawn on."""
        if self.categories is not None:
            names = [label(each) for each in self.categories]
            slant: dict[str, Any] = (
                {"rotation": 25, "ha": "right"} if len("".join(names)) > 36 else {}
            )
            ax.set_xticks(range(len(names)), names, **slant)
            ax.set_xlim(-0.5, len(names) - 0.5)
            ax.grid(visible=False, axis="x")
            return
        if self.logarithmic:
            ax.set_xscale("log")
        ticks = list(self.finite)
        spacing = np.diff(np.log(ticks) if self.logarithmic else ticks)
        # A character is about a fortieth of the narrowest panel.
        needed = (max((len(label(each)) for each in ticks), default=0) + 1) / 36
        if len(ticks) > 7 or (len(spacing) and spacing.min() < needed * spacing.sum()):
            ticks = [x for x in ax.get_xticks() if ticks[0] <= x <= ticks[-1]]
            if len(ticks) < 2:
                ticks = [
                    float(f"{x:.1e}") for x in np.geomspace(self.finite[0], self.finite[-1], 4)
                ]
        else:
            ax.tick_params(axis="x", which="minor", bottom=False)
        beyond = [] if self.infinity is None else [self.infinity]
        ax.set_xticks(ticks + beyond, [*map(label, ticks), *"∞" * len(beyond)])
        ax.set_xticklabels([], minor=True)


def _calls_for_log(values: Floats, preferred: bool) -> bool:
    """Whether sorted values are positive, span a wide range, and lie more evenly in logarithm."""
    if len(values) < 3 or values[0] <= 0 or values[-1] < 8 * values[0]:
        return False
    linear, logarithmic = np.diff(values), np.diff(np.log(values))
    return preferred or bool(
        logarithmic.max() / logarithmic.sum() < 0.8 * linear.max() / linear.sum()
    )
