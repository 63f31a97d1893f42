"""From the chosen series and inputs to the signal that an estimator sees."""

from typing import Any

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.measured.chance import explained
from netsim.measured.columns import informative
from netsim.measured.loading import Loaded, require_table
from netsim.measured.random_walks import check_for_random_walks
from netsim.preparation.prepare import prepared_recordings
from netsim.readers.notes import counted, named, note
from netsim.values.array_signal import ArraySignal
from netsim.values.arrays import Indices


def prepared_signal(
    loaded: Loaded, transform: str | None, prepare: bool
) -> tuple[ArraySignal, dict[str, float]]:
    """The signal, and the numbers to record with it. What a reader should know is warned of."""
    name, starts = loaded.name, loaded.starts
    series = _transformed(loaded.series, loaded.grid, transform or "none", name)
    inputs = _spread(loaded.series[[]] if loaded.inputs is None else loaded.inputs, loaded.grid)
    lengths = np.diff(starts, append=len(series))
    if transform in (None, "none"):
        if not prepare or transform:
            check_for_random_walks(series, starts, refuse=transform is None)
    else:  # The first row of a recording has no change.
        series = informative(series.drop(index=starts), f"{name}, transformed")
        inputs, lengths = inputs.drop(index=starts), lengths[lengths > 1] - 1
        require_table(series, f"{name}, transformed,")
    recorded = {"missing_share": loaded.missing_share}
    known: dict[str, Any] = {}
    if loaded.inputs is not None:
        inputs = _usable(inputs, series)
    if prepare:
        series, inputs, lengths = _prepared(loaded, series, inputs, lengths, transform is None)
    if loaded.inputs is not None:
        used = _with_inputs(series, inputs)
        result = explained(series[used].to_numpy(), inputs[used].to_numpy())
        if result.doubt:
            note(result.verdict)
        recorded |= result._asdict()
        known = {"inputs": inputs.to_numpy(), "input_labels": inputs.columns.to_numpy(object)}
    signal = ArraySignal(
        np.ascontiguousarray(series.to_numpy()),
        labels=series.columns.to_numpy(object),
        lengths=lengths.tolist(),
        prepared=True,
        **known,
    )
    return signal, recorded


def _prepared(
    loaded: Loaded, series: pd.DataFrame, inputs: pd.DataFrame, lengths: Indices, difference: bool
) -> tuple[pd.DataFrame, pd.DataFrame, Indices]:
    """The step of ``netsim.prepare``, which here knows the dates of the rows."""
    seams, n = lengths.cumsum()[:-1], series.shape[1]
    times, dates = loaded.series.index.get_level_values(-1), None
    if isinstance(times, pd.DatetimeIndex):
        dates = np.split(pd.Series(times, loaded.grid).reindex(series.index).to_numpy(), seams)
    both = np.hstack([series, inputs]) if inputs.size else series.to_numpy()
    labels = series.columns.append(inputs.columns).to_numpy(object)
    values, rows, _ = prepared_recordings(
        np.split(both, seams), labels, n, dates, difference=difference
    )
    return (
        pd.DataFrame(values[:, :n], columns=series.columns, copy=False),
        pd.DataFrame(values[:, n:], columns=inputs.columns),
        np.array(rows),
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


def _usable(inputs: pd.DataFrame, series: pd.DataFrame) -> pd.DataFrame:
    """The inputs that vary over the rows of the series."""
    measured = series.notna().any(axis=1)
    inputs = inputs[informative(inputs[measured], "the inputs").columns]
    used = _with_inputs(series, inputs)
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
    return inputs


def _with_inputs(series: pd.DataFrame, inputs: pd.DataFrame) -> pd.Series:
    """The rows of the series that have all the inputs."""
    return series.notna().any(axis=1) & inputs.notna().all(axis=1)
