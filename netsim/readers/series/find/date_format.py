"""Finding how a column spells its dates."""

import re

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.readers.notes import option
from netsim.readers.numbers import column_numbers
from netsim.readers.series.dates import UNIX, YEAR_LAST, example_date, parse_dates
from netsim.readers.series.names import calendar_parts, meaning
from netsim.readers.series.times import is_time_of_day
from netsim.values.arrays import Floats


def find_date_format(frame: pd.DataFrame, time: list[str], decimal: str | None) -> str | None:
    """The ``date_format`` of these columns; ``None`` if they are stored as dates, and need none."""
    column = frame[time[0]]
    if column.dtype.kind == "M":
        return None
    if is_time_of_day(column):
        return "none"
    if example := example_date(column):
        return _order(column, example)
    values = column_numbers(column, decimal)[0]
    values = values[np.isfinite(values)]
    if not len(values):
        return "none"
    parts = calendar_parts(time[1:])
    if parts.keys() & {"week", "season", "weekday"}:
        return "none"
    if len(time) > 1 and meaning(time[0]) == "year" and values.max() < 2200:
        return "%Y"
    panel = meaning(time[0]) in (None, "time") and are_years(values) and not column.is_unique
    return number_format(values, "year" if len(time) > 1 or panel else meaning(time[0]))


def are_years(values: Floats) -> bool:
    return bool(not (values % 1).any() and 1800 <= values.min() <= values.max() <= 2100)


def number_format(values: Floats, word: str | None) -> str:
    """The dates that a column whose name has this meaning would mean by these numbers, if any."""
    low, high = values.min(), values.max()
    digits = len(f"{low:.0f}")
    if digits in (4, 6, 8, 10, 12, 14) and not (values % 1).any():
        pattern = "%Y%m%d%H%M%S"[: digits - 2]
        first, last = np.r_[low, high] // 10 ** (digits - 4)
        # Unix times of the 2020s begin as the years of the 1700s do.
        fits = (1850 if digits > 8 else 1700) <= first <= last <= 2200
        fits = fits and (digits > 4 or word in ("year", "date"))
        if fits and not parse_dates(pd.Series(np.unique(values)), pattern).hasnans:
            return pattern
    if word in ("date", "day", "week", "month") and 1e4 < low < high < 8e4:
        return "spreadsheet"
    return next((x for x, rate in UNIX.items() if low / rate > 1e8 and high / rate < 4e9), "none")


def _order(column: pd.Series, example: str) -> str:
    """The order under which more cells are dates or, over many rows, the dates are even."""
    if example[:4].isdecimal():
        return "year-first"
    if not re.match(YEAR_LAST, example):  # The month is a word.
        return "day-first" if example[0].isdecimal() else "month-first"
    cells = pd.Series(column.dropna().unique())
    for sample in (cells.iloc[:: len(cells) // 100 + 1], cells):  # A few mostly tell.
        day, month = (parse_dates(sample, order) for order in ("day-first", "month-first"))
        if (lead := day.notna().sum() - month.notna().sum()) != 0:
            return "day-first" if lead > 0 else "month-first"
    if day.equals(month) or re.match(r"\d+\.", example):  # No country writes month.day.year.
        return "day-first"
    if _even(day) != _even(month):
        return "day-first" if _even(day) else "month-first"
    raise InputError(
        f"the date {cells[(day != month) & day.notna()].iloc[0]!r} may have its day or its month "
        f"first, and no other date tells which; give {option('date_format', 'day-first')} or "
        "month-first"
    )


def _even(dates: pd.DatetimeIndex) -> bool:
    intervals = np.diff(dates.dropna().unique().sort_values())
    return bool(len(intervals) > 1 and intervals.max() < 5 * np.median(intervals))
