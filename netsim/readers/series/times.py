"""Telling the columns that say when a row was measured from those that say what was."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.readers.notes import named, note
from netsim.readers.series.dates import clock_seconds, is_clock, is_date, is_duration, parse_dates
from netsim.readers.series.index import (
    CALENDAR,
    DATES,
    DAYS,
    RECORDINGS,
    TimeColumns,
    by_recording,
    time_name,
)
from netsim.readers.series.numbers import column_numbers, is_missing
from netsim.values.arrays import Floats


def split_times(raw: pd.DataFrame, decimal: str, name: str) -> tuple[pd.Index | None, list[int]]:
    """The time of each row, if the table gives one; and the positions of the other columns."""
    labels = list(raw.columns)
    words = [time_name(label) for label in labels]
    recordings = [k for k, word in enumerate(words) if word in RECORDINGS and _in_runs(raw, k)]
    found = TimeColumns(labels)
    for k, dtype in enumerate(raw.dtypes):
        if k not in recordings and (words[k] is not None or dtype.kind not in "biuf"):
            _consider(found, k, raw.iloc[:, k], decimal, name)
    _add_calendar(found, raw, words)
    if not found.positions:
        _refuse_unread_dates(raw, words, name)
    ramps = _ramps(raw, decimal, [*found.positions, *recordings])
    for k in ramps:
        which = "the first column" if labels[k] == "0" and not k else repr(labels[k])
        note(f"{name}: {which} only counts the rows, so it is no series")
    found.numbers |= ramps

    times, used = found.index(), found.positions
    if len(used) > (times is not None):
        taken = named(labels[k] or f"column {k}" for k in used)
        note(f"{name}: taken for times or row numbers, not series: {taken}")
    others = [k for k in range(len(labels)) if k not in used and k not in recordings]
    return by_recording(times, raw.iloc[:, recordings]), others


def _consider(found: TimeColumns, k: int, column: pd.Series, decimal: str, name: str) -> None:
    if column.dtype.kind == "m":
        found.clocks[k] = column.dt.total_seconds().to_numpy(copy=True)
    elif column.dtype.kind == "M" or _mostly(column, is_date):
        found.dates[k] = parse_dates(column, name)
    elif _mostly(column, is_clock):
        found.clocks[k] = clock_seconds(column)
    elif (word := time_name(str(column.name))) is not None:
        values, text = column_numbers(column, decimal)
        if _mostly(column, is_duration):
            elapsed = pd.to_timedelta(column, errors="coerce")
            found.clocks[k] = elapsed.dt.total_seconds().to_numpy(copy=True)
        elif text.mean() < 0.5 and counts_time(values[~np.isnan(values)], word):
            found.numbers[k] = values


def _add_calendar(found: TimeColumns, raw: pd.DataFrame, words: list[str | None]) -> None:
    """Rows in any order may have a month or a day beside a year, or an hour beside dates."""
    if any(words[k] == "year" for k in found.numbers) or any(
        dates.has_duplicates for dates in found.dates.values()
    ):
        for k, word in enumerate(words):
            if word in CALENDAR and raw.dtypes.iloc[k].kind in "iu":
                found.numbers[k] = raw.iloc[:, k].to_numpy(float)


def _mostly(column: pd.Series, test: Callable[[str], bool]) -> bool:
    cells = [str(cell) for cell in column.iloc[:1000].dropna().iloc[:20]]
    cells = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(test, cells)) > len(cells)


def counts_time(values: Floats, word: str) -> bool:
    """Whether numbers under such a name behave as times. ``day`` may count visitors, after all."""
    if len(values) < 2 or not np.isfinite(values).all():
        return False
    steps, whole = np.diff(values), not (values % 1).any()
    if whole and (word in DAYS or (word == "year" and 1700 <= values.min() <= values.max() < 2200)):
        return True
    # A part of the calendar stands still, takes its step or starts again; a count does not.
    commonest = np.sort(np.unique(steps, return_counts=True)[1])[-3:]
    if whole and word in CALENDAR and commonest.sum() > 0.9 * len(steps):
        return True
    if values.min() == values.max():
        return False
    restarts = (values[1:][steps < 0] == values[0]).all() and (steps > 0).mean() > 0.6
    distinct = len(np.unique(values))
    # Out of order, times still fall on a grid and fill most of it.
    shuffled = whole and distinct == len(values) > np.ptp(values) / 2
    return bool((steps >= 0).all() or (steps <= 0).all() or restarts or shuffled)


def _in_runs(raw: pd.DataFrame, k: int) -> bool:
    """Whether a column holds each value for a stretch of rows, unlike a count of rare events."""
    codes = pd.factorize(raw.iloc[:, k].ffill())[0]
    lengths = np.diff([0, *np.flatnonzero(np.diff(codes)) + 1, len(codes)])
    each_once = len(lengths) == codes.max() + 1 and lengths.mean() >= 3
    return bool(len(lengths) > 1 and (each_once or lengths.min() >= 5))


def _ramps(raw: pd.DataFrame, decimal: str, used: list[int]) -> dict[int, Floats]:
    """Those of the outer columns that move by the same step in nearly every row, and never back.

    Rounding may vary the step, but not add up, as it does in a running total or a population.
    """
    free = [k for k in range(raw.shape[1]) if k not in used]
    ramps = {}
    for k in sorted({*free[:2], *free[-1:]}) if len(raw) >= 8 else ():
        values, _ = column_numbers(raw.iloc[:, k], decimal)
        steps = np.diff(values[np.isfinite(values)])
        if len(steps) > 0.8 * len(values) and (usual := np.median(steps)):
            steps /= usual
            even = steps[np.abs(steps - 1) < 0.04]
            regular = len(even) > 0.9 * len(steps) and (steps > 0).all()
            if regular and np.ptp(np.cumsum(even - even.mean())) < 0.05:
                ramps[k] = values
    return ramps if len(ramps) < len(free) else {}


def _refuse_unread_dates(raw: pd.DataFrame, words: list[str | None], name: str) -> None:
    """Without its dates, a table that is newest first would be read backwards."""
    for k, word in enumerate(words):
        if word in (*DATES, *CALENDAR) and raw.dtypes.iloc[k].kind not in "biuf":
            column = raw.iloc[:, k].dropna()
            if column_numbers(column, ".")[1].sum() > len(column) / 2 and column.is_unique:
                raise InputError(
                    f"{name}: {str(column.iloc[0])!r}, in column {column.name!r}, cannot be read "
                    "as a date; write the dates year first, as 2024-01-31"
                )
