"""Dates and times of day as people and spreadsheets write them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from netsim.readers.notes import option, refusing
from netsim.readers.numbers import FLAG, column_numbers, is_missing, is_number
from netsim.values.arrays import Floats

ORDERS = ("year-first", "day-first", "month-first")
UNIX = {"unix-s": 1, "unix-ms": 1e3, "unix-us": 1e6, "unix-ns": 1e9}
YEAR_LAST = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)(?!\d),?"
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
# With dots, a time of day differs from a date only by a minute that no month has.
_CLOCK = re.compile(
    r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[ap]m)?|[012]?\d\.(00|3[2-9]|[45]\d)\.\d\d", re.I
)
_DURATION = re.compile(r"\d+ days?,?( [\d:.]+)?|[\d.]+ (sec|min|hr)")
_DATE = re.compile(
    rf"\d{{4}}([-/.年] ?\d\d?[-/.月] ?\d\d?(?!\d).*|[-/m年]\d\d?月?|-m\d\d|[- ]?q[1-4]|-?w\d\d"
    rf"|[- ]{_MONTH})|\d{{8}}[t ]\d\d.*|{YEAR_LAST}.*|\d\d?[-/]\d{{4}}|q[1-4][- ]\d{{4}}"
    rf"|([a-z]+,? )?(\d{{1,4}}[-./ ]*{_MONTH}|{_MONTH})[-/, ]*(\d{{4}}|\d\d?(st|[nr]d|th)?)(\W.*)?",
    re.I,
)
_OFFSET = r"(?<=:\d\d)(\.\d+)? ?(?:Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d(?::?\d\d)?)$"
_RESPELLINGS = (
    (r"(?<=:\d\d) (?!UTC|GMT)[A-Z]{3,4}$", ""),  # Such a zone's name may have several meanings.
    (r"^(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?", r"\1-\2-\3"),
    (r"^(\d{4})(?:[/Mm年]|-M)(\d\d?)月?$", r"\1-\2"),
    (r"^(\d\d?)[-/](\d{4})$", r"\2-\1"),
    (r"^([Qq][1-4])[- ](\d{4})$", r"\2\1"),
    (r"^(\d{4})[- ]?[Qq]([1-4])$", lambda m: f"{m[1]}-{3 * int(m[2]) - 2}"),
    (r"^([A-Za-z]{3})[- ](\d\d)$", lambda m: f"1 {m[1]} {full_year(int(m[2]))}"),
)


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell.strip()))


def is_clock(cell: str) -> bool:
    return bool(_CLOCK.fullmatch(cell.strip()))


def is_duration(cell: str) -> bool:
    """Whether the cell is an elapsed time as pandas or a MATLAB timetable writes it."""
    return bool(_DURATION.fullmatch(cell.strip()))


def cell_kind(cell: str) -> str:
    """``empty``, ``number``, ``date`` (a time of day is one too) or ``text``."""
    if is_missing(cell):
        return "empty"
    if is_number(cell) or is_number(FLAG.sub("", cell)):
        return "number"
    return "date" if is_date(cell) or is_clock(cell) else "text"


def first_cells(column: pd.Series) -> list[str]:
    """A few of the cells that are filled, from which to tell what a column holds."""
    cells = map(str, column.iloc[:1000].dropna().iloc[:20].tolist())
    return [cell.strip() for cell in cells if not is_missing(cell)]


def mostly(column: pd.Series, kind: str) -> bool:
    """Whether a column of text has this ``cell_kind`` in half its cells, or more."""
    kinds = list(map(cell_kind, first_cells(column))) if column.dtype.kind == "O" else []
    return 2 * kinds.count(kind) >= len(kinds) > 0


def example_date(column: pd.Series) -> str | None:
    """One of the dates in a column of text, if most of its cells are dates."""
    cells = first_cells(column) if column.dtype.kind == "O" else []
    dates = list(filter(is_date, cells))
    return dates[0] if 2 * len(dates) > len(cells) else None


def full_year(year: Any) -> Any:
    """A year of two digits, or an array of such, as POSIX reads it."""
    return year + (year < 100) * (2000 - 100 * (year > 68))


def parse_dates(
    column: pd.Series, date_format: str, decimal: str | None = None
) -> pd.DatetimeIndex:
    """The dates of a column, with NaT for every other cell."""
    if column.dtype.kind == "M":
        dates = pd.DatetimeIndex(column)
        return dates if dates.tz is None else _naive(dates.tz_localize(None), dates)
    if date_format == "spreadsheet" or date_format in UNIX:
        return _from_count(column_numbers(column, decimal)[0], date_format)
    if len(column) > 1 and column.iloc[1:].isin(column.iloc[:1]).any():  # As in a long table.
        codes, cells = column.factorize(use_na_sentinel=False)
        return parse_dates(pd.Series(cells), date_format)[codes]
    if column.dtype.kind == "f":  # A gap makes floats of whole numbers.
        column = column.where(column % 1 == 0).astype("Int64")
    text = column.astype("string").str.strip().fillna("")
    if date_format in ORDERS:
        return _from_any_spelling(text, date_format)
    with refusing(
        (ValueError, re.error), f"{option('date_format', date_format)} is no pattern: {{}}"
    ):
        if "%" not in date_format:
            raise ValueError(f"accepted are {', '.join([*ORDERS, 'spreadsheet', *UNIX])} and none")
        dates = pd.to_datetime(text, format=date_format, errors="coerce", utc=True)
    return _without_offsets(pd.DatetimeIndex(dates), text, date_format.replace("%z", "").strip())


def seconds_of(column: pd.Series) -> Floats:
    """Times of day, or durations, in seconds."""
    if column.dtype.kind == "m" or any(map(is_duration, first_cells(column))):
        return pd.to_timedelta(column, errors="coerce").dt.total_seconds().to_numpy(copy=True)
    text = column.astype("string").str.strip().str.lower().str.replace(",", ".")
    text = text.str.replace(r"^(\d+)\.(\d\d)\.", r"\1:\2:", regex=True)
    parts = text.str.extract(r"^(\d+):(\d\d(?:\.\d+)?)(?::([\d.]+))? ?([ap]m)?$")
    hours, minutes, seconds = (parts[k].astype(float).to_numpy() for k in range(3))
    hours = np.where(parts[3].isna(), hours, hours % 12 + 12 * parts[3].isin(["pm"]))
    return 3600 * hours + 60 * minutes + np.nan_to_num(seconds)


def _from_count(values: Floats, date_format: str) -> pd.DatetimeIndex:
    if date_format in UNIX:
        return pd.to_datetime(values, unit=date_format.removeprefix("unix-"), errors="coerce")
    return pd.to_datetime(values, unit="D", origin="1899-12-30", errors="coerce").round("s")


def _from_any_spelling(text: pd.Series, order: str) -> pd.DatetimeIndex:
    """Bring each cell to a spelling that pandas reads in one way only."""
    if re.match(r"\d{4}-\d\d-\d\d", text.iloc[0]) and not re.search(_OFFSET, text.iloc[0]):
        dates = pd.DatetimeIndex(pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True))
        if not dates.hasnans:
            return dates.tz_localize(None)
    year, month, day = {"year-first": (1, 2, 3), "day-first": (3, 2, 1)}.get(order, (3, 1, 2))
    in_order = (YEAR_LAST, lambda m: f"{full_year(int(m[year]))}-{m[month]}-{m[day]}")
    text = text.where(text.map(is_date).astype(bool), "")
    for pattern, spelling in (*_RESPELLINGS, in_order):
        text = text.str.replace(re.compile(pattern), spelling, regex=True)
    if text.str.fullmatch(r"\d{4}-?[Ww]\d\d|").all():
        weeks = text.str.upper().str.replace("-", "") + "1"
        return pd.DatetimeIndex(pd.to_datetime(weeks, format="%GW%V%u", errors="coerce"))
    return _without_offsets(_in_utc(text), text, None)


def _in_utc(text: pd.Series) -> pd.DatetimeIndex:
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    # The general parser would read 2020-13-01 as the 13th of January.
    others = dates.isna() & (text != "") & ~text.str.match(r"\d{4}-(1[3-9]|[2-9]\d)")
    if others.any():
        rest = pd.to_datetime(text.where(others), format="mixed", errors="coerce", utc=True)
        dates = dates.where(~others, rest)
    return pd.DatetimeIndex(dates)


def _without_offsets(
    utc: pd.DatetimeIndex, text: pd.Series, pattern: str | None
) -> pd.DatetimeIndex:
    if not re.search(_OFFSET, text.iloc[len(text) // 2]):
        return utc.tz_localize(None)
    text = text.str.replace(re.compile(_OFFSET), r"\1", regex=True)
    local = pd.to_datetime(text, format=pattern, errors="coerce") if pattern else _in_utc(text)
    return _naive(pd.DatetimeIndex(local).tz_localize(None), utc)


def _naive(local: pd.DatetimeIndex, absolute: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Daily values keep their local date and hour; finer ones go to UTC, which never jumps."""
    known = local.dropna()
    return local if (known - known.normalize()).nunique() == 1 else absolute.tz_convert(None)
