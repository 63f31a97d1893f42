"""From the tables that a user has to the signal that an estimator sees."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.measured.calendar import grid_rows
from netsim.measured.chance import explained
from netsim.measured.columns import informative, matching, note_missing
from netsim.measured.inputs import matched
from netsim.measured.random_walks import check_for_random_walks
from netsim.measured.truth import true_graph
from netsim.readers.notes import counted, named, note, when
from netsim.readers.once import read_once
from netsim.readers.series.read import Reading, read_columns
from netsim.values.array_signal import ArraySignal
from netsim.values.graph import Graph

if TYPE_CHECKING:
    from netsim.measured.data import MeasuredData

_read_file = read_once(read_columns)


class Prepared(NamedTuple):
    signal: ArraySignal
    truth: Graph | None
    figures: dict[str, float]


def prepare(data: MeasuredData) -> Prepared:
    """Read, match, cut and transform the data. What a reader should know is warned of."""
    name = _name(data.series, "the series")
    reading = _read(data.series, name, data.variable)
    whole = reading.table
    series, inputs = _chosen(data, reading, _inputs(data.inputs, whole.index))
    rows = _window(whole.index, data.start, data.end, name)
    series, inputs = informative(series.iloc[rows], name), inputs.iloc[rows]
    _require_table(series, name)
    if series.shape[1] > len(series):
        note(f"{name} has more series than rows; if its rows are the nodes, transpose it")
    figures = {"missing_share": note_missing(series, name)}

    grid = grid_rows(series.index, name)
    series, inputs = (
        _transformed(series, grid, data.transform or "none", name),
        _spread(inputs, grid),
    )
    if data.transform in (None, "none"):
        check_for_random_walks(series, refuse=data.transform is None)
    else:
        series, inputs = informative(series.iloc[1:], f"{name}, transformed"), inputs.iloc[1:]
        _require_table(series, f"{name}, transformed,")
    known: dict[str, Any] = {}
    if data.inputs:
        inputs, used = _usable(inputs, series)
        result = explained(series[used].to_numpy(), inputs[used].to_numpy())
        if result.doubt:
            note(result.verdict)
        figures |= result._asdict()
        known = {"inputs": inputs.to_numpy(), "input_labels": inputs.columns.to_numpy(object)}
    labels = series.columns.to_numpy(object)
    signal = ArraySignal(np.ascontiguousarray(series.to_numpy()), labels=labels, **known)
    if data.truth is None:
        return Prepared(signal, None, figures)
    return Prepared(signal, true_graph(data.truth, list(whole.columns), list(labels)), figures)


def _read(source: Any, name: str, variable: str | None = None) -> Reading:
    read = _read_file if isinstance(source, str | Path) else read_columns
    return read(source, variable, name)


def _name(source: Any, otherwise: str) -> str:
    return Path(source).name if isinstance(source, str | Path) else otherwise


def _inputs(sources: tuple[Any, ...], index: pd.Index) -> Reading:
    """All the inputs side by side, on the rows of the series."""
    columns, others, spoilt = {}, [], {}
    for number, source in enumerate(sources, 1):
        name = _name(source, f"input table {number}")
        reading = _read(source, name)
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
    labels = [*series.table.columns, *inputs.table.columns]
    wanted = matching("columns", data.columns, labels)
    unwanted = set(matching("exclude", data.exclude, [*labels, *series.others, *inputs.others]))

    def kept(reading: Reading, among: list[str]) -> pd.DataFrame:
        frame = reading.table
        order = [label for label in among if label in frame.columns] or frame.columns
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


def _require_table(series: pd.DataFrame, name: str) -> None:
    rows, columns = series.shape
    if rows < 3 or columns < 2:
        raise InputError(
            f"{name} gives {columns:,} usable series and {counted(rows, 'row')}; "
            "a network needs at least 2 series and 3 rows, with one column for each series"
        )


def _spread(frame: pd.DataFrame, grid: np.ndarray) -> pd.DataFrame:
    """Put each row at its place on the grid, with empty rows between."""
    return frame.set_axis(grid).reindex(range(grid[-1] + 1))


def _transformed(series: pd.DataFrame, grid: np.ndarray, transform: str, name: str) -> pd.DataFrame:
    if transform == "log-return":
        if (unfit := (series <= 0).any()).any():
            raise InputError(
                f"{name}: log-return needs positive values, such as prices, and there are others "
                f"in {named(series.columns[unfit])}; exclude these, or use the transform 'diff'"
            )
        series = np.log(series)
    if transform != "none":
        return _spread(series, grid).diff()
    if series.index.nlevels > 1:
        # Levels that differ between recordings would pass for a slow cause common to all series.
        recordings = series.groupby(level=0)
        note(
            f"{name} stacks {recordings.ngroups:,} recordings: each is taken about its own mean, "
            "and no lag is taken from one to the next"
        )
        series = series - recordings.transform("mean")
    return _spread(series, grid)


def _usable(inputs: pd.DataFrame, series: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """The inputs that vary, and the rows of the series that have them all."""
    measured = series.notna().any(axis=1)
    inputs = inputs[informative(inputs[measured], "the inputs").columns]
    used = measured & inputs.notna().all(axis=1)
    if lacking := int((measured & ~used).sum()):
        short = inputs.columns[inputs[measured].isna().any()]
        note(
            f"{lacking:,} of the {measured.sum():,} rows of the series lack an input, and are left "
            f"out of any regression on the inputs: {named(short)}"
        )
        if used.any():
            inputs = inputs[informative(inputs[used], "the inputs").columns]
    if inputs.columns.empty:
        raise InputError("no input is left that varies over the rows of the series")
    if used.sum() < inputs.shape[1] + 3:
        raise InputError(
            f"only {counted(used.sum(), 'row')} of the series have all {inputs.shape[1]} inputs, "
            "too few for a regression; check their dates, or exclude some"
        )
    if (absent := series[used].isna().all()).any():
        raise InputError(f"no row has both the inputs and {named(series.columns[absent])}")
    return inputs, used
