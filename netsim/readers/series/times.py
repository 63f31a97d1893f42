"""Telling the columns that say when a row was measured from those that say what was."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.readers.series.dates import clock_seconds, is_clock, is_date, parse_dates
from netsim.readers.series.index import (
    CALENDAR,
    DATES,
    RECORDINGS,
    TimeColumns,
    by_recording,
    time_name,
)
from netsim.readers.series.notes import named, note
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
    if not found.positions:
        _refuse_unread_dates(raw, words, name)
    ramps = _ramps(raw, decimal, [*found.positions, *recordings])
    if len(ramps) == 1:
        note(f"{name}: {named(labels[k] for k in ramps)} only counts the rows, so it is no series")
        found.numbers |= ramps

    times, used = found.index(), found.positions
    if len(used) > (times is not None):
        note(
            f"{name}: taken for times or row numbers, not series: {named(labels[k] for k in used)}"
        )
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
        if text.mean() < 0.5 and counts_time(values[~np.isnan(values)], word):
            found.numbers[k] = values


def _mostly(column: pd.Series, test: Callable[[str], bool]) -> bool:
    cells = [str(cell) for cell in column.iloc[:1000].dropna().iloc[:20]]
    cells = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(test, cells)) > len(cells)


def counts_time(values: Floats, word: str) -> bool:
    """Whether numbers under such a name behave as times. ``T`` may be a temperature, after all."""
    if len(values) < 2 or not np.isfinite(values).all():
        return False
    steps, whole = np.diff(values), not (values % 1).any()
    if whole and word in (*CALENDAR, "date", "datetime", "timestamp"):
        return True
    if values.min() == values.max():
        return False
    restarts = (values[1:][steps < 0] == values[0]).all() and (steps > 0).mean() > 0.6
    distinct = len(np.unique(values))
    # Out of order, times still fall on a grid and fill most of it.
    shuffled = whole and distinct == len(values) > np.ptp(values) / 2
    return bool((steps >= 0).all() or (steps <= 0).all() or restarts or shuffled)


def _in_runs(raw: pd.DataFrame, k: int) -> bool:
    """Whether a column holds each of a few values for a stretch of rows."""
    codes = pd.factorize(raw.iloc[:, k])[0]
    return bool(np.count_nonzero(np.diff(codes)) < len(codes) / 3 and codes.max() >= 0)


def _ramps(raw: pd.DataFrame, decimal: str, used: list[int]) -> dict[int, Floats]:
    """Those of the outer columns that move by the same step in nearly every row, and never back."""
    free = [k for k in range(raw.shape[1]) if k not in used]
    ramps = {}
    for k in (free[0], free[-1]) if len(free) > 1 and len(raw) >= 8 else ():
        values, _ = column_numbers(raw.iloc[:, k], decimal)
        steps = np.diff(values[np.isfinite(values)])
        if len(steps) > 0.8 * len(values) and (usual := np.median(steps)):
            even = np.abs(steps / usual - 1) < 0.04
            if even.mean() > 0.9 and (steps / usual > 0).all():
                ramps[k] = values
    return ramps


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
