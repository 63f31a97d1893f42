"""Putting the values of a sweep on an axis."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim.components.conversion import shown
from netsim.drawing import text
from netsim.errors import InputError
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def label(value: Any) -> str:
    """A value for matplotlib, as a paper prints it: 0.15, 3·10⁶, ∞."""
    if isinstance(value, str):
        return text(value)
    if isinstance(value, bool):
        return shown(value)
    if math.isinf(value):
        return "∞"
    digits, _, power = f"{value:.2e}".partition("e")
    if not power or -4 < int(power) < 4:
        return f"{value:.4g}"
    return with_power(f"{float(digits):g}e{power}").removeprefix("1·")


def with_power(number: str) -> str:
    """``3.0e+06`` as 3.0·10⁶."""
    digits, _, power = number.partition("e")
    return f"{digits}·10{str(int(power)).translate(_SUPERSCRIPTS)}" if power else digits


@attrs.frozen
class Scale:
    """How values become positions. Infinity gets a tick of its own, past the finite values."""

    categories: list[Any] | None
    logarithmic: bool = False
    infinity: float | None = None
    finite: tuple[float, ...] = ()
    limits: Sequence[float] | None = None

    @classmethod
    def of(
        cls,
        values: Any,
        prefer_log: bool,
        scale: str | None = None,
        limits: Sequence[float] | None = None,
    ) -> Scale:
        """``prefer_log``, as under a logarithmic y axis, lets a power law show as a line.

        ``scale`` and ``limits`` are the author's choice.
        """
        if values.dtype.kind not in "fiu":
            if scale == "log" or limits:
                raise InputError("the x axis holds names, so it takes no log scale and no limits")
            return cls(list(dict.fromkeys(values.ravel().tolist())))
        finite = np.unique(values[np.isfinite(values)]).astype(float)
        if scale == "log" and (finite <= 0).any():
            raise InputError(f"the x axis cannot have a log scale, since it holds {finite[0]:g}")
        suits = _calls_for_log(finite, prefer_log) and min(limits or [1]) > 0
        logarithmic, infinity = scale == "log" if scale else suits, None
        if np.isposinf(values).any() and not limits:  # It lies beyond any limits.
            low, high = (finite[0], finite[-1]) if len(finite) > 1 else (0, finite.sum())
            if logarithmic:
                infinity = high * (high / low) ** 0.2 if low else 10 * high or 1
            else:
                infinity = high + (0.2 * (high - low) or 1)
        return cls(None, logarithmic, infinity, tuple(finite), limits)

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
        ticks, ends = list(self.finite), sorted(self.limits or self.finite)
        if self.limits:
            ax.set_xlim(*self.limits)
            ticks = [x for x in ticks if ends[0] <= x <= ends[-1]]
        place = np.log if self.logarithmic else np.array
        spacing, span = np.diff(place(ticks)), np.diff(place(ends)).sum()
        # A character is about a fortieth of the narrowest panel.
        needed = (max((len(label(each)) for each in ticks), default=0) + 1) / 36
        bunched = self.limits and spacing.sum() < span / 2
        if len(ticks) > 7 or bunched or (len(spacing) and spacing.min() < needed * span):
            ticks = [x for x in ax.get_xticks() if ends[0] <= x <= ends[-1]]
            if len(ticks) < 2:
                ticks = [float(f"{x:.1e}") for x in np.geomspace(ends[0], ends[-1], 4)]
        else:
            ax.tick_params(axis="x", which="minor", bottom=False)
        beyond = [] if self.infinity is None else [self.infinity]
        ax.set_xticks(ticks + beyond, [*map(label, ticks), *"∞" * len(beyond)])
        ax.set_xticklabels([], minor=True)
        if self.limits:  # A tick beyond them has widened the axis.
            ax.set_xlim(*self.limits)


def _calls_for_log(values: Floats, preferred: bool) -> bool:
    """Whether sorted values are positive, span a wide range, and lie more evenly in logarithm."""
    if len(values) < 3 or values[0] <= 0 or values[-1] < 8 * values[0]:
        return False
    linear, logarithmic = np.diff(values), np.diff(np.log(values))
    return preferred or bool(
        logarithmic.max() / logarithmic.sum() < 0.8 * linear.max() / linear.sum()
    )
