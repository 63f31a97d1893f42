"""Telling the columns that say when a row was measured from those that say what was."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from netsim.readers.layout import Layout
from netsim.readers.numbers import column_numbers
from netsim.readers.series.cells import Cells
from netsim.readers.series.dates import MONTHS, example_date, first_cells, is_duration
from netsim.readers.series.find.date_format import number_format
from netsim.readers.series.names import CALENDAR, calendar_parts, meaning
from netsim.readers.series.times import calendar_numbers, is_time_of_day
from netsim.values.arrays import Floats


class Clock(NamedTuple):
    """A column that tells the time or counts the rows.

    ``kind`` is ``dates``, ``time of day``, ``ramp`` (numbers that only their even steps give away),
    or the ``meaning`` of the name above its numbers, which are ``values``.
    """

    kind: str
    values: Floats | None = None

    @property
    def falls(self) -> bool:
        return self.values is not None and np.sign(np.diff(self.values)).sum() < 0


def find_clocks(cells: Cells, layout: Layout, used: list[str]) -> dict[str, Clock]:
    """Every such column but those ``used``, in the order of the table."""
    worded, clocks = set(cells.worded), {}
    for label in cells.labels:
        possible = label in worded or label in cells.indexed or meaning(label)
        if possible and label not in used and (clock := _clock(cells, label, layout.decimal)):
            clocks[label] = clock
    # Rows in any order may have a month or a day beside a year, or an hour beside dates.
    if any(x.kind in ("year", "dates") and not cells.frame[k].is_unique for k, x in clocks.items()):
        months = [x for x in cells.worded[:20] if x not in clocks and _names_months(cells.frame[x])]
        parts = dict(zip(["month"], months, strict=False)) | calendar_parts(cells.labels)
        for part, label in parts.items():
            if label not in used and _within(values := _known(cells.frame[label]), part):
                clocks[label] = Clock(part, values)
    if layout.time is None and (layout.format is not None or cells.numbered):
        ramps = _ramps(cells, layout.decimal, [*clocks, *used])
        # In memory, a column without a name of time is a series, unless it leads a bare array.
        leads = list(ramps) == ["0"] and (ramps["0"].kind == "date" or not ramps["0"].falls)
        clocks |= ramps if layout.format is not None or leads else {}
    return {label: clocks[label] for label in cells.labels if label in clocks}


def _clock(cells: Cells, label: str, decimal: str | None) -> Clock | None:
    column, word = cells.frame[label], meaning(label)
    if label in cells.indexed[-1:] and word is None:
        word = "elapsed"  # A named index that only rises is a time, whatever its name.
    if is_time_of_day(column):
        lasting = column.dtype.kind == "m" or any(map(is_duration, first_cells(column)))
        return Clock("time of day") if word or not lasting else None
    if column.dtype.kind == "M" or example_date(column):
        return Clock("dates")
    if word is None or word == "recording":
        return None
    values = _known(column) if word in CALENDAR else np.array([])
    if not len(values):
        values, text = column_numbers(column, decimal)
        values = values[~np.isnan(values)] if text.mean() < 0.5 else values[:0]
    return Clock(word, values) if _run_as_times(values, word) else None


def _names_months(column: pd.Series) -> bool:
    cells = first_cells(column)
    return bool(cells) and all(x[:3].lower() in MONTHS or re.fullmatch(r"M\d\d", x) for x in cells)


def _known(column: pd.Series) -> Floats:
    values = calendar_numbers(column) if column.dtype.kind not in "Mm" else np.array([])
    known = values[~np.isnan(values)]
    return known if 2 * len(known) > len(values) else known[:0]


def _within(values: Floats, part: str) -> bool:
    low, high = CALENDAR[part]
    return bool(
        len(values) and not (values % 1).any() and low <= values.min() <= values.max() <= high
    )


def _run_as_times(values: Floats, word: str) -> bool:
    """Whether numbers under such a name behave as times. ``day`` may count visitors, after all."""
    if len(values) < 2 or not np.isfinite(values).all():
        return False
    steps, whole = np.diff(values), not (values % 1).any()
    years = word == "year" and 1700 <= values.min() <= values.max() < 2200
    if whole and (word == "date" or years):
        return True
    if values.min() == values.max():
        return False
    if word in CALENDAR and _within(values, word) and _cycles(values):
        return True
    if word in ("count", "month") and not whole:  # A price index, or rain in mm.
        return is_ramp(values)
    if word == "amount":
        return is_ramp(values) or (whole and _commonest_share(steps) > 0.8 and bool(steps.all()))
    if (steps >= 0).all() or (steps <= 0).all() or restarts(values):
        return True
    distinct, counts = np.unique(values, return_counts=True)
    if whole and len(distinct) == len(values) > np.ptp(values) / 2:
        return True  # Out of order, times still fall on a grid and fill most of it.
    moves = steps[steps != 0]
    if word in ("time", "count") and _commonest_share(moves) > 0.8 < len(moves) / len(steps):
        return True  # It stalls, wraps or is reset now and then.
    return word == "time" and len(distinct) > 2 and 1 < counts.min() == counts.max()


def _commonest_share(steps: Floats) -> float:
    return float(np.unique(steps.round(9), return_counts=True)[1].max() / len(steps))


def _cycles(values: Floats) -> bool:
    """A part of the calendar stands still, takes its step or starts again; a count does not."""
    steps = np.diff(values)
    moves = steps[steps != 0] * (1 if np.sign(steps).sum() >= 0 else -1)
    onward = moves > 0
    return bool(onward.mean() > 0.6 and (onward | (moves < -np.ptp(values) / 2)).mean() > 0.95)


def restarts(values: Floats | None) -> bool:
    """Whether numbers mostly rise, and fall only to their first value."""
    if values is None:
        return False
    steps = np.diff(values)
    again = values[1:][steps < 0]
    return bool(len(again) and (again == values[0]).all() and (steps > 0).mean() > 0.6)


def is_ramp(values: Floats) -> bool:
    """Whether values move by the same step in nearly every row, and never back.

    Rounding may vary the step, but not add up, as it does in a running total or a population.
    """
    steps = np.diff(values[np.isfinite(values)])
    if len(values) < 8 or len(steps) <= 0.8 * len(values) or not (usual := np.median(steps)):
        return False
    steps = steps / usual
    even = steps[np.abs(steps - 1) < 0.04]
    regular = len(even) > 0.9 * len(steps) and (steps > 0).all()
    return bool(regular and np.ptp(np.cumsum(even - even.mean())) < 0.05)


def _ramps(cells: Cells, decimal: str | None, used: list[str]) -> dict[str, Clock]:
    """The outer columns that are ramps or count by one, and a first one like ``20240131``."""
    free = [label for label in cells.labels if label not in used]
    ramps = {}
    for label in dict.fromkeys([*free[:2], *free[-1:]]):
        values, _ = column_numbers(cells.frame[label], decimal)
        known = values[np.isfinite(values)]
        if len(known) < 8 or 0.3 < (np.diff(known[:200]) > 0).mean() < 0.7:
            continue  # It goes up and down, as nearly every column does.
        first = label == cells.labels[0] and len(known) >= 0.8 * len(values)
        dated = first and number_format(known, None) in ("%Y%m%d", "%Y%m")
        if dated and _run_as_times(known, "time"):
            ramps[label] = Clock("date", known)
        elif is_ramp(values) or (len(known) >= 20 and (np.diff(known) == 1).mean() > 0.9):
            ramps[label] = Clock("ramp", known)
    return ramps if len(ramps) < len(free) else {}
