"""From cells whose roles are settled to a column for each series and a row for each time."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.memory import require_memory
from netsim.readers.layout import Layout
from netsim.readers.notes import named, option, remark, remark_on_look_alikes, when
from netsim.readers.series.cells import Cells
from netsim.readers.series.dates import is_date
from netsim.readers.series.names import is_unnamed
from netsim.readers.series.times import group_numbers, recording_numbers, time_index
from netsim.readers.series.turning import joined_names
from netsim.readers.series.values import numeric_table


class Reading(NamedTuple):
    """The series; the labels of the other columns; faults that matter if a column is used; and
    the options by which all that was read."""

    table: pd.DataFrame
    others: list[str]
    spoilt: dict[str, str]
    layout: Layout = Layout()

    def require_sound(self, labels: Iterable[str]) -> None:
        for label in labels if self.spoilt else ():
            if label in self.spoilt:
                raise InputError(self.spoilt[label])


def arranged(cells: Cells, layout: Layout) -> tuple[pd.DataFrame, dict[str, str]]:
    """The series, oldest row first; and for each that has a spoilt number, where that is."""
    frame, columns = cells.frame, _value_columns(cells, layout)
    times = time_index(frame, layout) if layout.time else None
    if times is not None and times.hasnans:
        timed = _timed_rows(frame, times, columns, layout)
        frame, times = frame[timed], times[timed]
        times = times.astype(int) if times.dtype.kind == "f" and not (times % 1).any() else times
    worded = set(cells.worded).intersection(columns)
    table, spoilt = numeric_table(frame[columns], [x for x in columns if x in worded], layout)
    if table.empty:
        raise InputError(
            "it has no column of numbers, besides any that tells the time; "
            f"see {option('separator')}, {option('time')} and {option('counters')}"
        )
    table = table.set_axis(_index(frame, times, layout))
    if layout.name:
        return _pivoted(table, spoilt, frame[list(layout.name)])
    if cells.numbered and list(table) != (numbers := list(map(str, range(table.shape[1])))):
        remark("the series are numbered from 0, without the columns that are no series")
        spoilt = {str(k): spoilt[label] for k, label in enumerate(table) if label in spoilt}
        table = table.set_axis(numbers, axis=1)
    table = _without_copies(table)
    return (table.sort_index() if _remark_on_order(table.index) else table), spoilt


def _value_columns(cells: Cells, layout: Layout) -> list[str]:
    roles = (layout.time, layout.counters, layout.recording, layout.name, cells.indexed)
    taken = {label for each in roles for label in each or ()}
    free = [label for label in cells.labels if label not in taken]
    if not layout.value:
        return free
    if others := [x for x in free if x not in layout.value and not is_unnamed(x)]:
        remark(f"left out, since {option('value')} doesn't name them: {named(others)}")
    return list(map(str, layout.value))


def _timed_rows(
    frame: pd.DataFrame, times: pd.Index, columns: list[str], layout: Layout
) -> np.ndarray:
    """The rows that have a time. A few others may stand above or below them, but not among them."""
    timed = times.notna()
    stray = np.flatnonzero(~timed & frame[columns].notna().any(axis=1))
    first, last = np.flatnonzero(timed)[[0, -1]]
    for row in stray:
        cells = frame.iloc[row].dropna().astype(str)
        time = str(frame[(layout.time or ())[0]].iloc[row])
        heading = row < first and time != "nan" and not any(map(str.isdigit, time))
        begins = repr(", ".join(cells.iloc[:3])[:60])
        if stray.size > 6 or not (heading or row > last) or any(map(is_date, cells)):
            raise InputError(
                f"row {frame.index[row] + 1:,} of the data, which begins {begins}, has no valid "
                f"date or time; correct it, delete the row, or see {option('date_format')} and "
                f"{option('time')}"
            )
        remark(f"left out the row {'above' if heading else 'below'} the table that begins {begins}")
    return timed


def _index(frame: pd.DataFrame, times: pd.Index | None, layout: Layout) -> pd.Index:
    """The times, or else the rows' positions; with the recording, if there are several."""
    if not layout.recording and times is not None:
        return times
    recording = pd.Series(recording_numbers(frame, layout, times), name="recording")
    within = recording.groupby(recording).cumcount().rename("time") if recording.any() else None
    if times is None and layout.name:  # Each series counts its own rows.
        names = group_numbers(frame[list(layout.name)])
        times = pd.Index(recording.groupby([recording, names]).cumcount().to_numpy())
    if within is None:
        return pd.RangeIndex(len(frame)) if times is None else times
    return pd.MultiIndex.from_arrays([recording, within if times is None else times])


def _without_copies(table: pd.DataFrame, names: np.ndarray | None = None) -> pd.DataFrame:
    """The table without rows that repeat another. ``names`` are a long table's, its last level."""
    if not table.index.has_duplicates:
        return table
    copies = table.index.duplicated()
    copies &= pd.concat([table.index.to_frame(), table], axis=1, ignore_index=True).duplicated()
    times = table.index.get_level_values(-1 if names is None else -2)
    if (clash := table.index[~copies].duplicated()).any():
        row = np.flatnonzero(~copies)[clash.argmax()]
        whose = "" if names is None else f" and {names[table.index[row][-1]]!r}"
        raise InputError(
            f"it has different rows for {when(times[row])}{whose}; give local times their UTC "
            f"offset, or name the columns that tell such rows apart: {option('name')} for a long "
            f"table, {option('recording')} for recordings, or a finer {option('time')}, which may "
            "be none"
        )
    remark(f"left out rows that repeat an earlier one: {named(map(when, times[copies]))}")
    return table[~np.asarray(copies)]


def _remark_on_order(times: pd.Index) -> bool:
    """Whether rows with these times must be sorted, which a note then says."""
    if times.is_monotonic_increasing:
        return False
    order = "newest first" if times.is_monotonic_decreasing else "out of order"
    by = f" ({times.names[-1]!r})" if times.names[-1] else ""
    remark(
        f"the rows were {order}, and are sorted by time{by}; "
        f"{option('time', 'none')} keeps their order"
    )
    return True


def _pivoted(
    table: pd.DataFrame, spoilt: dict[str, str], naming: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, str]]:
    """A series for each name of a long table, and for each of its columns of values."""
    numbers = group_numbers(naming)
    names = np.array(joined_names(naming.iloc[np.unique(numbers, return_index=True)[1]]), object)
    merged, names = pd.factorize(names)  # Some may have differed only in spaces or accents' form.
    numbers, rows = merged[numbers], table.index.nunique()
    remark_on_look_alikes(names, "series")
    require_memory(
        24 * rows * len(names) * table.shape[1], f"{len(names):,} series of {rows:,} rows"
    )
    long = _without_copies(table.set_index(pd.Index(numbers), append=True), names)
    _remark_on_order(long.index[long.index.get_level_values(-1) == 0].droplevel(-1))
    wide = long.unstack().sort_index()
    several = table.shape[1] > 1
    labels = [f"{value} {names[k]}" if several else names[k] for value, k in wide.columns]
    result = Cells.labelled(wide, labels)
    sources = zip(result.labels, wide.columns.get_level_values(0), strict=True)
    return result.frame, {label: spoilt[value] for label, value in sources if value in spoilt}
