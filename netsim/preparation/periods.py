"""Cycles and their waves; those of the calendar, in a record with dates and in one without."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netsim.preparation.panel import Mask
from netsim.values.arrays import Floats

Dates = NDArray[np.datetime64]

_MOST_HARMONICS = 24
# Rows in a year, a week, a day or an hour, at the usual rates of sampling.
_USUAL_PERIODS = np.array([4, 5, 7, 12, 24, 48, 365.25 / 7, 60, 96, 144, 168, 288, 365.25, 1440])


class Cycle(NamedTuple):
    name: str
    turns: Floats
    """How many cycles have passed at each row."""
    period: float
    """In rows."""
    dated: bool = False

    def includes(self, other: "Cycle", rows: int) -> bool:
        """Whether the other is this cycle, or a line that is one of its harmonics."""
        apart = abs(round(self.period / other.period) / self.period - 1 / other.period) * rows
        return other is self or (apart < 0.15 and not other.dated)

    @property
    def harmonics(self) -> range:
        """Those that rows can show. Together they make any shape, such as a weekend's."""
        return range(1, min(int(self.period / 2 + 0.05), _MOST_HARMONICS) + 1)


class Wave(NamedTuple):
    """One harmonic of a cycle, or its steady growth over the record."""

    cycle: Cycle
    harmonic: int = 1
    growing: bool = False

    @property
    def frequency(self) -> float:
        return min(self.harmonic / self.cycle.period, 0.5)

    def functions(self) -> Floats:
        angles = 2 * np.pi * self.harmonic * self.cycle.turns
        pair = np.array([np.cos(angles), np.sin(angles)])
        return pair * np.linspace(-1, 1, len(angles)) if self.growing else pair


Cycles = list[tuple[Wave, Mask]]
"""Each wave, with the series that have it."""


def having(cycle: Cycle, cycles: Cycles) -> Mask:
    return np.any([series for wave, series in cycles if wave.cycle is cycle], axis=0)


def steady_cycle(period: float, rows: int) -> Cycle:
    return Cycle(f"a cycle of {period:.4g} rows", np.arange(rows) / period, period)


def usual_period(frequency: float, rows: int) -> tuple[float, float]:
    """The nearest period of a calendar, and by how many cycles it differs over the record."""
    apart = np.abs(1 / _USUAL_PERIODS - frequency) * rows
    return float(_USUAL_PERIODS[apart.argmin()]), float(apart.min())


def whole_periods(longest: float) -> list[int]:
    return [int(each) for each in _USUAL_PERIODS if each <= longest and each == int(each)]


def calendar_cycles(dates: Dates) -> list[Cycle]:
    """The cycles that these dates can show. Unlike a count of rows, they survive holidays.

    A row that was skipped has the date NaT.
    """
    dated = np.flatnonzero(~np.isnat(dates))
    times = dates[dated]
    days = (times - np.datetime64("1970-01-05")) / np.timedelta64(1, "D")  # From a Monday.
    clocks = {
        "a daily cycle": days,
        "a weekly cycle": _weeks(days),
        "a monthly cycle": _calendar_turns(times, "M"),
        "a yearly cycle": _calendar_turns(times, "Y"),
    }
    follows = np.diff(dated) == 1
    cycles = []
    for name, turns in clocks.items():
        steps = np.diff(turns)[follows]
        # Nights and holidays that the record leaps over don't set its pace.
        if steps.size and (pace := steps[steps <= 4 * np.median(steps)].mean()) > 0:
            cycle = Cycle(
                name, np.interp(np.arange(len(dates)), dated, turns), 1 / pace, dated=True
            )
            cycles += [cycle] if cycle.harmonics else []
    return cycles


def _weeks(days: Floats) -> Floats:
    """A daily record that rests at weekends has a week of its working days."""
    if np.median(np.diff(days)) != 1:
        return days / 7
    weekday = (days % 7).astype(int)
    working = np.bincount(weekday, minlength=7) > len(days) / 70
    return days // 7 + working.cumsum()[weekday] / working.sum()


def _calendar_turns(times: Dates, unit: str) -> Floats:
    """Months or years since 1970, whatever their lengths."""
    whole = times.astype(f"datetime64[{unit}]")
    start, end = whole.astype(times.dtype), (whole + 1).astype(times.dtype)
    return whole.astype(float) + (times - start) / (end - start)
