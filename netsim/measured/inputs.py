"""Matching known inputs to the rows of a series."""

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.measured.calendar import in_months, usual
from netsim.readers.notes import counted, note, when


def matched(inputs: pd.DataFrame, index: pd.Index, name: str) -> pd.DataFrame:
    """The inputs at each row of a series with this index; NaN where they don't reach."""
    if _dated(inputs.index) and _dated(index.get_level_values(-1)):
        return _by_date(inputs, index.get_level_values(-1), name).set_axis(index)
    if _numbered(inputs.index) and _numbered(index) and _same_name(inputs.index, index):
        if not index.isin(inputs.index).any():
            raise InputError(_no_overlap(inputs.index, index, name))
        return inputs.reindex(index)
    if len(inputs) != len(index):
        raise InputError(
            f"{name} has {counted(len(inputs), 'row')} and the series has {len(index):,}; "
            "give both a column of dates, or the same rows"
        )
    if _dated(inputs.index) or _dated(index):
        note(f"{name} is matched to the series row by row, oldest first: only one has dates")
    return inputs.set_axis(index)


def _dated(index: pd.Index) -> bool:
    return isinstance(index, pd.DatetimeIndex)


def _numbered(index: pd.Index) -> bool:
    """Whether the rows carry numbers of their own, rather than their positions."""
    return index.name is not None and pd.api.types.is_numeric_dtype(index)


def _same_name(one: pd.Index, other: pd.Index) -> bool:
    return str(one.name).casefold() == str(other.name).casefold()


def _by_date(inputs: pd.DataFrame, times: pd.DatetimeIndex, name: str) -> pd.DataFrame:
    """A value covers the period that starts at its date. Shorter periods are averaged."""
    own, rows = inputs.index, times.unique().sort_values()
    if min(len(own), len(rows)) < 2:
        raise InputError(f"{name}: inputs and series need at least two dates each")
    own_ends, row_ends = _period_ends(own), _period_ends(rows)
    if (own_ends - own).median() < 0.75 * (row_ends - rows).median():
        row = _covering(rows, row_ends, own)
        values = inputs[row >= 0].groupby(rows[row[row >= 0]]).mean()
    else:
        period = _covering(own, own_ends, rows)
        values = inputs.iloc[period[period >= 0]].set_axis(rows[period >= 0])
    if not len(values):
        raise InputError(_no_overlap(own, rows, name))
    return values.reindex(times)


def _period_ends(starts: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Where each period ends: at the next date, unless a period is skipped there."""
    if in_months(starts):
        months = int(usual(np.diff(starts.year * 12 + starts.month)))
        ends = starts + pd.DateOffset(months=months)
    else:
        ends = starts + usual(np.diff(starts))
    following = starts[1:].append(ends[-1:])
    return following.where(following - ends < (ends - starts) / 2, ends)


def _covering(starts: pd.Index, ends: pd.Index, times: pd.Index) -> np.ndarray:
    """Which period holds each time, or -1."""
    period = np.searchsorted(starts.to_numpy(), times.to_numpy(), side="right") - 1
    return np.where(times < ends[period], period, -1)


def _no_overlap(own: pd.Index, rows: pd.Index, name: str) -> str:
    return (
        f"{name} runs from {when(own[0])} to {when(own[-1])}, and so covers no row of the series, "
        f"which runs from {when(rows[0])} to {when(rows[-1])}"
    )
