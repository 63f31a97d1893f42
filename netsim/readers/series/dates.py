"""Dates as people and spreadsheets write them."""

import re

import numpy as np
import pandas as pd

from netsim.errors import InputError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[ap]m)?"
_YEAR_LAST = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)(?!\d),?"
_DATE = re.compile(
    rf"\d{{4}}([-/.年] ?\d\d?[-/.月] ?\d\d?(?!\d).*|[-/m年]\d\d?月?|[- ]?q[1-4]|-?w\d\d)"
    rf"|\d{{8}}[t ]\d\d.*|{_YEAR_LAST}.*|\d\d?[-/]\d{{4}}|q[1-4][- ]\d{{4}}"
    rf"|([a-z]+,? )?(\d{{1,4}}[-./ ]*{_MONTH}|{_MONTH})[-/, ]*(\d{{4}}|\d\d?(st|[nr]d|th)?)(\W.*)?",
    re.I,
)
_OFFSET = r"(?<=:\d\d)(\.\d+)? ?(?:Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d(?::?\d\d)?)$"
_RESPELLINGS = (
    (r"(?<=:\d\d) (?!UTC|GMT)[A-Z]{3,4}$", ""),  # Such a zone's name may have several meanings.
    (r"^(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?", r"\1-\2-\3"),
    (r"^(\d{4})[/Mm年](\d\d?)月?$", r"\1-\2"),
    (r"^(\d\d?)[-/](\d{4})$", r"\2-\1"),
    (r"^([Qq][1-4])[- ](\d{4})$", r"\2\1"),
    (r"^(\d{4})[- ]?[Qq]([1-4])$", lambda m: f"{m[1]}-{3 * int(m[2]) - 2}"),
    (r"^([A-Za-z]{3})[- ](\d\d)$", lambda m: f"1 {m[1]} {_full_year(m[2])}"),
)


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell.strip()))


def is_clock(cell: str) -> bool:
    return bool(re.fullmatch(_CLOCK, cell.strip(), re.I))


def is_duration(cell: str) -> bool:
    """Whether the cell is an elapsed time as pandas or a MATLAB timetable writes it."""
    return bool(re.fullmatch(r"\d+ days?( [\d:.]+)?|[\d.]+ (sec|min|hr)", cell.strip()))


def parse_dates(column: pd.Series, name: str) -> pd.DatetimeIndex:
    """The dates of a column, with NaT for every other cell."""
    if column.dtype.kind == "M":
        dates = pd.DatetimeIndex(column)
        return dates if dates.tz is None else _naive(dates.tz_localize(None), dates)
    text = column.astype("string").str.strip().fillna("")
    if re.match(r"\d{4}-\d\d-\d\d", text.iloc[0]) and not re.search(_OFFSET, text.iloc[0]):
        dates = pd.DatetimeIndex(pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True))
        if not dates.hasnans:
            return dates.tz_localize(None)
    text = text.where(text.map(is_date).astype(bool), "")
    for pattern, spelling in _RESPELLINGS:
        text = text.str.replace(pattern, spelling, regex=True)
    if not (year_last := text[text.str.match(_YEAR_LAST)]).size:
        return _parsed(text)
    day_first, month_first = (
        _parsed(text.str.replace(_YEAR_LAST, spelling, regex=True))
        for spelling in (
            lambda m: f"{_full_year(m[3])}-{m[2]}-{m[1]}",
            lambda m: f"{_full_year(m[3])}-{m[1]}-{m[2]}",
        )
    )
    if (
        re.match(r"\d+\.", year_last.iloc[0])
        and day_first.notna().sum() >= month_first.notna().sum()
    ):
        return day_first
    return _likelier(day_first, month_first, column, name)


def clock_seconds(column: pd.Series) -> np.ndarray:
    """Times of day in seconds."""
    text = column.astype("string").str.strip().str.lower().str.replace(",", ".")
    parts = text.str.extract(r"^(\d+):(\d\d(?:\.\d+)?)(?::([\d.]+))? ?([ap]m)?$")
    hours, minutes, seconds = (parts[k].astype(float).to_numpy() for k in range(3))
    hours = np.where(parts[3].isna(), hours, hours % 12 + 12 * parts[3].isin(["pm"]))
    return 3600 * hours + 60 * minutes + np.nan_to_num(seconds)


def numbers_as_dates(values: np.ndarray, label: str) -> pd.DatetimeIndex | None:
    """Read numbers as the dates that a column of this name would mean by them, if there are any."""
    low, high = np.nanmin(values), np.nanmax(values)
    numbers = pd.Series(values)
    for digits, spelling in ((8, "%Y%m%d"), (6, "%Y%m"), (4, "%Y")):
        fits = low // 10 ** (digits - 4) >= 1700 and high // 10 ** (digits - 4) <= 2200
        if fits and (digits > 4 or label in ("year", "date")) and not (numbers % 1).any():
            text = numbers.astype("Int64").astype("string")
            dates = pd.DatetimeIndex(pd.to_datetime(text, format=spelling, errors="coerce"))
            if (dates.isna() == numbers.isna()).all():
                return dates
    if (
        label in ("date", "datetime", "timestamp", "day", "week", "month")
        and 1e4 < low < high < 8e4
    ):
        days = pd.to_datetime(values, unit="D", origin="1899-12-30")  # A spreadsheet's count.
        return days.round("s")
    for unit, per_second in (("s", 1), ("ms", 1e3), ("us", 1e6), ("ns", 1e9)):
        if low / per_second > 1e8 and high / per_second < 4e9:
            return pd.to_datetime(values, unit=unit)
    return None


def _full_year(year: str) -> int:
    return int(year) if len(year) == 4 else int(year) + (1900 if int(year) > 68 else 2000)


def _parsed(text: pd.Series) -> pd.DatetimeIndex:
    def read(text: pd.Series) -> pd.DatetimeIndex:
        dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
        # The general parser would read 2020-13-01 as the 13th of January.
        others = dates.isna() & (text != "") & ~text.str.match(r"\d{4}-(1[3-9]|[2-9]\d)")
        if others.any():
            rest = pd.to_datetime(text.where(others), format="mixed", errors="coerce", utc=True)
            dates = dates.where(~others, rest)
        return pd.DatetimeIndex(dates)

    if text.str.fullmatch(r"\d{4}-?[Ww]\d\d|").all():
        weeks = text.str.upper().str.replace("-", "") + "1"
        return pd.DatetimeIndex(pd.to_datetime(weeks, format="%GW%V%u", errors="coerce"))
    absolute = read(text)
    if not re.search(_OFFSET, text.iloc[len(text) // 2]):
        return absolute.tz_localize(None)
    return _naive(read(text.str.replace(_OFFSET, r"\1", regex=True)).tz_localize(None), absolute)


def _naive(local: pd.DatetimeIndex, absolute: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Daily values keep their local date and hour; finer ones go to UTC, which never jumps."""
    known = local.dropna()
    return local if (known - known.normalize()).nunique() == 1 else absolute.tz_convert(None)


def _likelier(
    day_first: pd.DatetimeIndex, month_first: pd.DatetimeIndex, column: pd.Series, name: str
) -> pd.DatetimeIndex:
    """The reading under which more cells are dates or, over many rows, the dates are even."""
    if day_first.equals(month_first) or day_first.notna().sum() > month_first.notna().sum():
        return day_first
    if month_first.notna().sum() > day_first.notna().sum():
        return month_first
    even = [dates for dates in (day_first, month_first) if _even(dates.dropna().unique())]
    if len(even) == 1:
        return even[0]
    example = column[(day_first != month_first) & day_first.notna()].iloc[0]
    raise InputError(
        f"{name}: the date {example!r} may have its day or its month first, and no other date "
        "tells which; write the dates year first, as 2024-01-31"
    )


def _even(dates: pd.DatetimeIndex) -> bool:
    intervals = np.diff(dates.sort_values())
    return bool(len(intervals) > 1 and intervals.max() < 5 * np.median(intervals))
