"""Making an index of the columns that the options ``time`` and ``recording`` name."""

import re

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.readers.layout import Layout
from netsim.readers.notes import option
from netsim.readers.numbers import column_numbers
from netsim.readers.series.dates import (
    MONTHS,
    first_cells,
    full_year,
    is_clock,
    is_duration,
    parse_dates,
    seconds_of,
)
from netsim.readers.series.names import calendar_parts, is_unnamed
from netsim.values.arrays import Floats, Indices

_IN_TURN = ("month", "day", "hour", "minute", "second")
_SECONDS = {"dayofyear": 86400, "hour": 3600, "minute": 60, "second": 1}


def time_index(frame: pd.DataFrame, layout: Layout) -> pd.Index:
    """The time of each row: a date, or a number. It is missing where the cells give none."""
    first, *rest = map(str, layout.time or ())
    date_format = layout.date_format or "year-first"
    if date_format == "none":
        times = _ranks(frame[[first, *rest]]) if rest else _numbers(frame[first], layout.decimal)
    elif date_format == "%Y" and rest:
        times = _from_calendar(frame, first, rest)
    else:
        times = parse_dates(frame[first], date_format, layout.decimal)
        if rest and times.isna().all():  # The pattern spans the columns.
            text = frame[[first, *rest]].astype("string")
            times = parse_dates(text[first].str.cat(text[rest], sep=" "), date_format)
        elif rest:
            times += _time_of_day(frame, _parts(frame, rest, _IN_TURN[2:]))
    if pd.isna(times).all():
        raise unreadable(frame[first])
    return pd.Index(times, name=None if is_unnamed(first) else first)


def unreadable(column: pd.Series) -> InputError:
    return InputError(
        f"{next(iter(first_cells(column)), '')!r}, in column {column.name!r}, cannot be read as a "
        f"date; give its pattern, as in {option('date_format', '%d.%m.%Y')}, or take the rows as "
        f"they come with {option('time', 'none')}"
    )


def is_time_of_day(column: pd.Series) -> bool:
    """Whether most cells are times of day or durations."""
    if column.dtype.kind != "O":
        return column.dtype.kind == "m"
    cells = first_cells(column)
    if any(map(is_clock, cells)) and all(re.fullmatch(r"[\d.]+", cell) for cell in cells):
        return True  # One time such as 18.00.00 shows what 18.10.00 is.
    return 2 * sum(is_clock(cell) or is_duration(cell) for cell in cells) > len(cells)


def calendar_numbers(column: pd.Series) -> Floats:
    """A part of the calendar as numbers: ``March``, ``M03`` and ``Q3`` are 3."""
    if column.dtype.kind in "biuf":
        values = column.to_numpy(float, na_value=np.nan)
        return np.where(np.isinf(values), np.nan, values)
    text = column.astype("string").str.strip().str.lower()
    numbers = pd.to_numeric(text.str.replace(r"^[mqw](?=\d)", "", regex=True), errors="coerce")
    months = text.str[:3].map({name: number for number, name in enumerate(MONTHS, 1)})
    return calendar_numbers(numbers.astype(float).fillna(months.astype(float)))


def recording_numbers(frame: pd.DataFrame, layout: Layout, times: pd.Index | None) -> Indices:
    """The recording of each row, numbered from 0 in the order in which they begin."""
    marks = [label for label in layout.recording or () if label not in (layout.time or ())]
    numbers = np.zeros(len(frame), int)
    if marks:
        numbers = group_numbers(frame[marks].ffill())  # A mark may stand on its first row only.
    seams = np.diff(numbers) != 0
    if times is not None and len(marks) < len(layout.recording or ()):
        # The time marks them too, by going back to start again.
        steps = np.sign(np.diff(pd.factorize(times, sort=True)[0]))
        seams |= steps == (1 if steps.sum() < 0 else -1)
    elif times is not None:
        return numbers
    return np.concatenate([[0], seams.cumsum()])


def group_numbers(frame: pd.DataFrame) -> Indices:
    """A number for each distinct row, in the order in which they first come."""
    return frame.groupby(list(frame), sort=False, dropna=False, observed=True).ngroup().to_numpy()


def _numbers(column: pd.Series, decimal: str | None) -> np.ndarray:
    if not is_time_of_day(column):
        values = column_numbers(column, decimal)[0]
        values = np.where(np.isinf(values), np.nan, values)
        return values if (values % 1).any() else values.astype(int)
    seconds = seconds_of(column)
    known = ~np.isnan(seconds)
    if any(map(is_clock, first_cells(column))) and (seconds[known] < 86400).all():
        seconds[known] = np.unwrap(seconds[known], period=86400)  # Past midnight.
    return seconds


def _ranks(frame: pd.DataFrame) -> np.ndarray:
    """Count the times that several columns tell together, such as a year and a week."""
    parts = frame.apply(lambda x: seconds_of(x) if is_time_of_day(x) else calendar_numbers(x))
    return parts.groupby(list(parts)).ngroup().to_numpy()


def _parts(frame: pd.DataFrame, labels: list[str], in_turn: tuple[str, ...]) -> dict[str, Floats]:
    """The parts of a date by name. Columns whose names don't tell are taken ``in_turn``."""
    clocks = [label for label in labels if is_time_of_day(frame[label])]
    others = [label for label in labels if label not in clocks]
    if len(named := calendar_parts(others)) < len(others):
        named = dict(zip(in_turn, others, strict=False))
    parts = {part: calendar_numbers(frame[label]) for part, label in named.items()}
    return parts | ({"second": seconds_of(frame[clocks[0]])} if clocks else {})


def _from_calendar(frame: pd.DataFrame, year: str, rest: list[str]) -> pd.DatetimeIndex:
    parts = _parts(frame, rest, _IN_TURN)
    if "day" in parts and "month" not in parts:
        parts["dayofyear"] = parts.pop("day")
    days = {
        "year": full_year(calendar_numbers(frame[year])),
        "month": parts.get("month", 3 * parts.get("quarter", 1) - 2),
        "day": parts.get("day", 1),
    }
    dates = pd.DatetimeIndex(pd.to_datetime(pd.DataFrame(days), errors="coerce"))
    return dates + _time_of_day(frame, parts) - pd.Timedelta(days=int("dayofyear" in parts))


def _time_of_day(frame: pd.DataFrame, parts: dict[str, Floats]) -> pd.TimedeltaIndex:
    spans = (length * parts[part] for part, length in _SECONDS.items() if part in parts)
    return pd.to_timedelta(sum(spans, np.zeros(len(frame))), unit="s")
