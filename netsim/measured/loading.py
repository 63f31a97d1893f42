"""From the tables that a user has to the chosen series and inputs, row by row."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.measured.calendar import grid_rows
from netsim.measured.columns import informative, matching, note_missing
from netsim.measured.inputs import matched
from netsim.readers.notes import counted, note, option, when
from netsim.readers.series.arrange import Reading
from netsim.readers.series.read import read_sources, title_of
from netsim.values.arrays import Indices

if TYPE_CHECKING:
    from netsim.measured.data import MeasuredData


class Loaded(NamedTuple):
    """The series and the inputs on the same rows, whose index is the time or (recording, time)."""

    name: str
    series: pd.DataFrame
    inputs: pd.DataFrame | None
    grid: Indices
    """The place of each row on an even grid, which has a row for each skipped time too."""
    starts: Indices
    """The place on that grid where each recording starts."""
    columns: list[str]
    """All the series of the file, chosen or not."""
    missing_share: float


def load(data: MeasuredData) -> Loaded:
    """Read, match and cut the data. What a reader should know is warned of."""
    name = title_of(data.series)
    reading = read_sources(data.series, data.layout(), shared=True)
    whole = reading.table
    series, inputs = _chosen(data, reading, _inputs(data, whole.index))
    rows = _window(whole.index, data.start, data.end, name)
    series, inputs = informative(series.iloc[rows], name), inputs.iloc[rows]
    require_table(series, name)
    if series.shape[1] > len(series) and data.layout().transpose is None:
        turn = option("transpose", True)
        note(f"{name} has more series than rows; if its rows are the nodes, give {turn}")
    missing_share = note_missing(series, name)
    grid, starts = grid_rows(series.index, name)
    known = inputs if data.inputs else None
    return Loaded(name, series, known, grid, starts, list(whole.columns), missing_share)


def _inputs(data: MeasuredData, index: pd.Index) -> Reading:
    """All the inputs side by side, on the rows of the series."""
    columns, others, spoilt = {}, [], {}
    for number, source in enumerate(data.inputs, 1):
        name = title_of(source, f"input table {number}")
        reading = read_sources(source, data.layout("inputs_"), name, "inputs_", shared=True)
        others += reading.others
        for label, values in matched(reading.table, index, name).items():
            distinct = f"{label} ({name})" if label in columns else label
            columns[distinct] = values.to_numpy()
            if label in reading.spoilt:
                spoilt[distinct] = reading.spoilt[label]
    return Reading(pd.DataFrame(columns, index, dtype=float), others, spoilt)


def _chosen(
    data: MeasuredData, series: Reading, inputs: Reading
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Apply ``columns`` and ``exclude``. A table of which ``columns`` names nothing stays whole."""
    labels = [*series.table.columns.tolist(), *inputs.table.columns]
    wanted = matching("columns", data.columns, labels)
    unwanted = set(matching("exclude", data.exclude, [*labels, *series.others, *inputs.others]))

    def kept(reading: Reading, among: list[str]) -> pd.DataFrame:
        frame = reading.table
        order = [label for label in among if label in frame.columns] or frame.columns.tolist()
        order = [label for label in order if label not in unwanted]
        reading.require_sound(order)
        return frame[order]

    return kept(series, wanted), kept(inputs, [x for x in wanted if x not in series.table.columns])


def _window(index: pd.Index, start: Any, end: Any, name: str) -> slice | np.ndarray:
    """The rows from ``start`` to ``end``, both included."""
    if start is None and end is None:
        return slice(None)
    times = index.get_level_values(-1)
    inside = np.ones(len(times), bool)
    if start is not None:
        inside &= times >= _span("start", str(start), times, name)[0]
    if end is not None:
        inside &= times <= _span("end", str(end), times, name)[1]
    if not inside.any():
        raise InputError(
            f"{name} runs from {when(times.min())} to {when(times.max())}, "
            "and has no row between start and end"
        )
    return inside


def _span(key: str, text: str, times: pd.Index, name: str) -> tuple[Any, Any]:
    """The first and last moment that the text stands for: ``2019-08`` is all of August."""
    dated = isinstance(times, pd.DatetimeIndex)
    try:
        if not dated:
            return float(text), float(text)
        if re.fullmatch(r"\d{4}([-/]\d.*)?", text):
            period = pd.Period(text)
            return period.start_time, period.end_time
    except ValueError:
        pass
    accepted = "a date such as 2019-08-30" if dated else f"a number, since {name} has no dates"
    raise InputError(f"{key} must be {accepted}; got {text!r}")


def require_table(series: pd.DataFrame, name: str) -> None:
    rows, columns = series.shape
    if rows < 3 or columns < 2:
        raise InputError(
            f"{name} gives {columns:,} usable series and {counted(rows, 'row')}; "
            "a network needs at least 2 series and 3 rows, with one column for each series "
            f"(if it is a long table, give {option('name')})"
        )
