"""Telling the columns that say when a row was measured from those that say what was."""

import re
from typing import Any

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.readers.series_dates import (
    clock_seconds,
    is_clock,
    is_date,
    numbers_as_dates,
    parse_dates,
)
from netsim.readers.series_notes import named, note
from netsim.readers.series_numbers import column_numbers, is_missing

_DATES = ("date", "datetime", "timestamp", "time", "datum", "fecha", "zeit", "period", "epoch")
_CALENDAR = ("year", "month", "day", "hour", "minute", "second", "week", "quarter", "weekday")
_RECORDINGS = ("subject", "participant", "session", "run", "trial", "recording")
_COUNTERS = ("t", "step", "timestep", "timepoint", "sample", "frame", "tick", "sec", "ms", "obs")
_INDICES = ("index", "idx", "id", "row", "no", "n", "unnamed", "")
_TIME_NAMES = (*_DATES, *_CALENDAR, *_COUNTERS, *_RECORDINGS, *_INDICES)


def time_name(label: str) -> str | None:
    """The word by which a label such as ``Time (s)`` or ``trade_date`` may name a time."""
    words = re.findall(r"[^\W_]+", re.sub(r"\s*[(\[].*", "", label).casefold())
    for word in ("".join(words), "".join(words).removesuffix("s") or "s"):
        if word in _TIME_NAMES:
            return word
    return next((word for word in words if word in (*_DATES, *_RECORDINGS, "unnamed")), None)


def split_times(raw: pd.DataFrame, decimal: str, name: str) -> tuple[pd.Index | None, list[int]]:
    """The time of each row, if the table gives one; and the positions of the other columns."""
    labels = list(raw.columns)
    names = [time_name(label) for label in labels]
    dates, clocks, numbers = {}, {}, {}
    for k, dtype in enumerate(raw.dtypes):
        if dtype.kind in "biuf" and names[k] is None:
            continue
        column = raw.iloc[:, k]
        if dtype.kind == "m":
            clocks[k] = column.dt.total_seconds().to_numpy()
        elif dtype.kind == "M" or _mostly(column, is_date):
            dates[k] = parse_dates(column, name)
        elif _mostly(column, is_clock):
            clocks[k] = clock_seconds(column)
        elif (word := names[k]) is not None:
            values, text = column_numbers(column, decimal)
            if text.mean() < 0.5 and _counts_time(values[~np.isnan(values)], word):
                numbers[k] = values
    used = [*dates, *clocks, *numbers]
    recordings = [k for k, word in enumerate(names) if word in _RECORDINGS and _in_runs(raw, k)]
    numbers = {k: values for k, values in numbers.items() if k not in recordings}
    if not (dates or clocks or numbers):
        _refuse_unread_dates(raw, names, name)
    if (ramp := _lone_ramp(raw, [*used, *recordings])) is not None:
        note(f"{name}: {labels[ramp]!r} only counts the rows, so it is not taken for a series")
        numbers[ramp] = raw.iloc[:, ramp].to_numpy(float)
        used.append(ramp)

    times = _times(dates, clocks, numbers, labels, names)
    if len(dates) + len(clocks) + len(numbers) > 1:
        note(
            f"{name}: these say when, and are not series: {named(labels[k] for k in sorted(used))}"
        )
    others = [k for k in range(len(labels)) if k not in used and k not in recordings]
    return _by_recording(times, raw.iloc[:, recordings]), others


def _mostly(column: pd.Series, test: Any) -> bool:
    cells = [str(cell) for cell in column.iloc[:1000].dropna().iloc[:20]]
    cells = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(test, cells)) > len(cells)


def _counts_time(values: np.ndarray, word: str) -> bool:
    """Whether numbers under such a name behave as times. ``T`` may be a temperature, after all."""
    if len(values) < 2:
        return False
    steps, whole = np.diff(values), not (values % 1).any()
    if whole and word in (*_CALENDAR, "date", "datetime", "timestamp"):
        return True
    if values.min() == values.max():
        return False
    restarts = (values[1:][steps < 0] == values[0]).all() and (steps > 0).mean() > 0.6
    shuffled = whole and len(np.unique(values)) == len(values) > np.ptp(values) / 2
    return bool((steps >= 0).all() or (steps <= 0).all() or restarts or shuffled)


def _in_runs(raw: pd.DataFrame, k: int) -> bool:
    """Whether a column holds each of a few values for a stretch of rows."""
    codes = pd.factorize(raw.iloc[:, k])[0]
    return bool(np.count_nonzero(np.diff(codes)) < len(codes) / 3 and codes.max() >= 0)


def _lone_ramp(raw: pd.DataFrame, used: list[int]) -> int | None:
    """The first or last column, if it alone moves by the same step in every row."""

    def is_ramp(k: int) -> bool:
        if k in used or raw.dtypes.iloc[k].kind not in "iuf":
            return False
        values = raw.iloc[:, k].to_numpy(float, na_value=np.nan)
        if not np.isfinite(values).all():
            return False
        line, step = np.linspace(values[0], values[-1], len(values), retstep=True)
        return bool(np.abs(values - line).max() < 0.03 * abs(step))

    last = raw.shape[1] - 1
    if len(raw) < 8 or last < 1:
        return None
    ramps = [k for k in {0, 1, last} if is_ramp(k)]
    return ramps[0] if len(ramps) == 1 and (ramps[0] in (0, last) or 0 in used) else None


def _refuse_unread_dates(raw: pd.DataFrame, names: list[str | None], name: str) -> None:
    """Without its dates, a table that is newest first would be read backwards."""
    for k, word in enumerate(names):
        if word in (*_DATES, *_CALENDAR) and raw.dtypes.iloc[k].kind not in "biuf":
            column = raw.iloc[:, k].dropna()
            if column_numbers(column, ".")[1].sum() > len(column) / 2 and column.is_unique:
                raise InputError(
                    f"{name}: {str(column.iloc[0])!r}, in column {column.name!r}, cannot be read "
                    "as a date; write the dates year first, as 2024-01-31"
                )


def _times(
    dates: dict[int, pd.DatetimeIndex],
    clocks: dict[int, np.ndarray],
    numbers: dict[int, np.ndarray],
    labels: list[str],
    names: list[str | None],
) -> pd.Index | None:
    """The best of the columns that tell the time, or what several of them tell together."""
    order = sorted(numbers, key=lambda k: _TIME_NAMES.index(names[k] or ""))
    parts = {names[k]: numbers[k] for k in order if names[k] in _CALENDAR[:6]}
    for k in order if not dates else ():
        if {"year", "month"} <= parts.keys():
            found = pd.DatetimeIndex(
                pd.to_datetime(pd.DataFrame({"day": 1, **parts}), errors="coerce")
            )
        else:
            found = numbers_as_dates(numbers[k], names[k] or "")
        if found is not None and (found.is_unique or len(order) == 1 or len(parts) > 1):
            dates = {k: found}
            break
    seconds = next(iter(clocks.values()), None)
    if dates:
        k = max(dates, key=lambda k: dates[k].nunique())
        if seconds is None and "hour" in parts:
            seconds = 3600 * parts["hour"] + 60 * parts.get("minute", 0)
        if seconds is not None and dates[k].dropna().is_normalized:
            return (dates[k] + pd.to_timedelta(seconds, unit="s")).rename(labels[k] or None)
        return dates[k].rename(labels[k] or None)
    if seconds is not None:
        known = ~np.isnan(seconds)
        seconds = seconds.copy()
        seconds[known] = np.unwrap(seconds[known], period=86400)  # Past midnight.
        return pd.Index(seconds, name=labels[next(iter(clocks))] or None)
    distinct = [k for k in order if len(np.unique(numbers[k])) == len(numbers[k])]
    for k in distinct or [k for k in order if names[k] not in _CALENDAR]:
        whole = not (numbers[k] % 1).any()
        return pd.Index(numbers[k].astype(int if whole else float), name=labels[k] or None)
    return None


def _by_recording(times: pd.Index | None, marks: pd.DataFrame) -> pd.Index | None:
    """Number the recordings, which columns such as ``subject``, or a count that restarts, show."""
    seams = np.zeros(len(marks) - 1, bool)
    for _, column in marks.items():
        seams |= np.diff(pd.factorize(column)[0]) != 0
    if not seams.any() and times is not None and times.dtype.kind in "if":
        seams = (times[1:] == times[0]) & (times[:-1] > times[0])
    if not seams.any():
        return times
    recording = pd.Series(np.concatenate([[0], seams.cumsum()]), name="recording")
    within = recording.groupby(recording).cumcount().rename("time") if times is None else times
    return pd.MultiIndex.from_arrays([recording, within])
