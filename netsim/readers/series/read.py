"""Reading measured series from a file or an object."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.readers.notes import counted, listed, named, note, when
from netsim.readers.series import arrays
from netsim.readers.series.dates import is_date
from netsim.readers.series.index import RECORDINGS, time_name
from netsim.readers.series.margins import trimmed
from netsim.readers.series.numbers import numeric_table
from netsim.readers.series.tables import read_delimited, read_workbook
from netsim.readers.series.times import counts_time, split_times
from netsim.readers.text import content_suffix, existing_file

_ARRAY_READERS = {
    ".npy": arrays.read_numpy,
    ".npz": arrays.read_numpy,
    ".mat": arrays.read_matlab,
    **dict.fromkeys((".nc", ".nc4", ".cdf", ".netcdf"), arrays.read_netcdf),
}
_UNREAD = (".xls", ".xlsb", ".ods", ".parquet", ".feather", ".h5", ".hdf5", ".json", ".pkl")


class Reading(NamedTuple):
    """The series; the labels of the other columns; and faults that matter if a column is used."""

    table: pd.DataFrame
    others: list[str]
    spoilt: dict[str, str]

    def require_sound(self, labels: Iterable[str]) -> None:
        for label in labels:
            if label in self.spoilt:
                raise InputError(self.spoilt[label])


def read_series(
    source: Any, *, variable: str | None = None, name: str | None = None
) -> pd.DataFrame:
    """Read series as a table of floats: a column for each, oldest row first, NaN where missing.

    ``source`` is a CSV, TSV, xlsx, netCDF, ``.npy``, ``.npz`` or ``.mat`` file, or a pandas, xarray
    or numpy object. ``variable`` picks an array or a sheet where there are several, and ``name`` is
    what messages call the source. Dates or row numbers become the index; for stacked recordings it
    is (recording, time). Whatever is left out is named in a ``NetsimWarning``.
    """
    reading = read_columns(source, variable, name)
    reading.require_sound(reading.table.columns)
    return reading.table


def read_columns(source: Any, variable: str | None, name: str | None) -> Reading:
    """As ``read_series``, for a caller that may use only some of the columns."""
    if isinstance(source, str | os.PathLike):
        path = existing_file(Path(source))
        name = name or path.name
        raw, decimal = _from_file(path, variable)
    else:
        name = name or "the series"
        raw, decimal = _flat(_from_object(source, variable, name)), "."
    return _series(raw, decimal, name)


def _from_file(path: Path, variable: str | None) -> tuple[pd.DataFrame, str]:
    suffix = content_suffix(path)
    if suffix in _ARRAY_READERS:
        return _flat(_ARRAY_READERS[suffix](path, variable)), "."
    if suffix in _UNREAD:
        raise InputError(f"{path.name}: {suffix} files are not read; save it as .csv or .xlsx")
    if suffix in (".xlsx", ".xlsm"):
        table, decimal = read_workbook(path, variable)
    else:
        arrays.refuse_variable(variable, path.name)
        table, decimal = read_delimited(path)
    return trimmed(table, path.name), decimal


def _from_object(source: Any, variable: str | None, name: str) -> pd.DataFrame:
    if hasattr(source, "dims"):
        return arrays.xarray_table(source, variable, name)
    arrays.refuse_variable(variable, name)
    if isinstance(source, pd.DataFrame | pd.Series):
        return pd.DataFrame(source)
    return arrays.array_table(source, name)


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """The table as a file would hold it: one row of labels, and any index among the columns."""
    labels = table.columns
    levels = [labels.get_level_values(k) for k in range(labels.nlevels)]
    levels = [level for level in levels if level.nunique() > 1] or levels[-1:]
    words = ((x.decode() if isinstance(x, bytes) else when(x) for x in level) for level in levels)
    table = table.set_axis([" ".join(each) for each in zip(*words, strict=True)], axis=1)
    return pd.concat([*_index_columns(table.index), table.reset_index(drop=True)], axis=1)


def _index_columns(index: pd.Index) -> Iterator[pd.Series]:
    """The levels of an index, named so that none of their numbers can be taken for a series."""
    if index.name is None and index.equals(pd.RangeIndex(len(index))):
        return
    for k in range(index.nlevels):
        level = index.get_level_values(k)
        level = level.to_timestamp() if isinstance(level, pd.PeriodIndex) else level
        label = str(level.name or "")
        if k < index.nlevels - 1 and level.dtype.kind != "M" and not time_name(label):
            label = "recording"
        elif level.dtype.kind in "biuf" and time_name(label) not in RECORDINGS:
            # A named index that only rises or falls is a time, whatever its name.
            ordered = level.is_monotonic_increasing or level.is_monotonic_decreasing
            label = label if time_name(label) else "index" * bool(label and ordered)
            if not counts_time(level.to_numpy(float), time_name(label) or ""):
                continue
        yield pd.Series(level, name=label)


def _series(raw: pd.DataFrame, decimal: str, name: str) -> Reading:
    if raw.empty:
        raise InputError(f"{name} has no rows of numbers")
    raw = _time_down(raw, name)
    raw = raw.set_axis([unicodedata.normalize("NFC", label.strip()) for label in raw], axis=1)
    times, others = split_times(raw, decimal, name)
    table = raw.iloc[:, others].set_axis(_labels(list(raw), others, name), axis=1)
    table, spoilt = numeric_table(table, decimal, name)
    if table.empty:
        raise InputError(f"{name} has no column of numbers, besides any that tells the time")
    if times is None:
        table = table.reset_index(drop=True)
    else:
        table = _in_time_order(_timed_rows(table, times, raw, name), name)
    return Reading(table, [label for label in raw if label not in table.columns], spoilt)


def _time_down(raw: pd.DataFrame, name: str) -> pd.DataFrame:
    """Turn a table that has a row for each series and dates across the top."""
    dated = np.array([_heads_a_time(label) for label in raw.columns])
    if dated.sum() < 3 or dated.mean() < 0.7:
        return raw
    worded = ~dated & [dtype.kind == "O" for dtype in raw.dtypes]
    names = raw.iloc[:, worded.argmax()].map(str)
    headed = worded.any() and not any(map(is_date, names.iloc[:3]))
    if not (headed or all(map(is_date, raw.columns))):
        return raw  # Series with names such as 2001.
    note(f"{name} has its dates across the top, so each row is taken for a series")
    turned = raw.loc[:, dated].set_axis(names if headed else raw.index).T
    return _flat(turned.rename_axis("date"))


def _heads_a_time(label: str) -> bool:
    if re.fullmatch(r"[A-Za-z]+\d\d?", label):  # MARCH1 and SEPT2 are genes.
        return False
    return is_date(label) or bool(re.fullmatch(r"(19|20)\d\d", label))


def _labels(labels: list[str], series: list[int], name: str) -> list[str]:
    """The series' labels. Of numbered columns, one that tells the time takes no number."""
    own, given = [labels[k] for k in series], list(filter(None, labels))
    if all(own) and given == list(map(str, range(len(given)))) and own != given[: len(own)]:
        note(f"{name}: the series are numbered from 0, without the column that tells the time")
        return given[: len(own)]
    return _distinct(own, name)


def _distinct(labels: list[str], name: str) -> list[str]:
    """Give a name to each column that has none, or that shares one."""
    seen: Counter[str] = Counter()
    taken, distinct = set(labels), []
    for position, given in enumerate(labels):
        label = base = given or f"column {position}"
        while seen[label] or (label != given and label in taken):
            seen[base] += 1
            label = f"{base} ({seen[base]})"
        seen[label] += 1
        distinct.append(label)
    if renamed := [f"{a!r} as {b!r}" for a, b in zip(labels, distinct, strict=True) if a != b]:
        note(f"{name}: repeated or empty column names are read {listed(renamed)}")
    return distinct


def _timed_rows(table: pd.DataFrame, times: pd.Index, raw: pd.DataFrame, name: str) -> pd.DataFrame:
    """The rows that have a time. One that has values and no time is a footer, or else a fault."""
    timed = times.get_level_values(-1).notna()
    if timed.all():
        return table.set_axis(times)
    stray = np.flatnonzero(~timed & table.notna().any(axis=1))
    if stray.size:
        cells = raw.iloc[stray[0]].dropna().astype(str)
        begins = ", ".join(cells.iloc[:3])[:60]
        if stray.size > 3 or timed[stray[0] :].any() or any(map(is_date, cells)):
            raise InputError(
                f"{name}: row {raw.index[stray[0]] + 1:,} of the data, which begins {begins!r}, "
                "has no valid date or time; correct it, or delete the row"
            )
        note(f"{name}: left out {counted(stray.size, 'row')} below the table, from {begins!r}")
    return table.set_axis(times)[timed]


def _in_time_order(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if table.index.has_duplicates:
        copies = table.index.duplicated()
        copies &= pd.concat([table.index.to_frame(), table], axis=1, ignore_index=True).duplicated()
        if (clash := table.index[~copies].duplicated()).any():
            time = table.index.get_level_values(-1)[~copies][clash.argmax()]
            raise InputError(
                f"{name} has different rows for {when(time)}; it needs one row for each time and "
                "one column for each series (pivot a long table; give local times their UTC offset)"
            )
        times = table.index.get_level_values(-1)[copies]
        note(f"{name}: left out rows that repeat an earlier one: {named(map(when, times))}")
        table = table[~np.asarray(copies)]
    if table.index.is_monotonic_increasing:
        return table
    if not table.index.is_monotonic_decreasing:
        note(f"{name}: the rows were out of order, and are sorted by time")
    return table.sort_index()
