"""From the chosen series and inputs to the signal that an estimator sees."""

from typing import Any

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.measured.chance import explained
from netsim.measured.columns import informative
from netsim.measured.loading import Loaded, require_table
from netsim.measured.random_walks import check_for_random_walks
from netsim.preparation.panel import Mask
from netsim.preparation.periods import Dates
from netsim.preparation.prepare import prepared_recordings
from netsim.readers.notes import counted, named, note
from netsim.values.array_signal import ArraySignal
from netsim.values.arrays import Floats, Indices

_SWITCH = " (--no-prepare keeps the series as they are)"


def prepared_signal(
    loaded: Loaded, transform: str | None, prepare: bool
) -> tuple[ArraySignal, dict[str, float]]:
    """The signal, and the numbers to record with it. What a reader should know is warned of."""
    name, starts = loaded.name, loaded.starts
    series = _transformed(loaded.series, loaded.grid, transform or "none", name)
    inputs = _spread(loaded.series[[]] if loaded.inputs is None else loaded.inputs, loaded.grid)
    lengths, offsets = np.diff(starts, append=len(series)), None
    if transform in (None, "none"):
        if len(starts) > 1:
            note(
                f"{name} stacks {len(starts):,} recordings: each is taken about its own mean, "
                "and no lag is taken from one to the next"
            )
        if len(starts) > 1 and not prepare:
            # Levels that differ between them would pass for a slow cause common to all series.
            means = series.groupby(np.repeat(starts, lengths)).mean()
            series, offsets = (
                series - means.to_numpy().repeat(lengths, axis=0),
                means.fillna(0).to_numpy(),
            )
        if transform or not prepare:
            check_for_random_walks(series, starts, refuse=transform is None)
    else:  # The first row of a recording has no change.
        series = informative(series.drop(index=starts), f"{name}, transformed")
        inputs, lengths = inputs.drop(index=starts), lengths[lengths > 1] - 1
        require_table(series, f"{name}, transformed,")
    if loaded.inputs is not None:
        inputs = _usable(inputs, series)
    labels, n = series.columns.append(inputs.columns).to_numpy(object), series.shape[1]
    values, rows = (
        np.hstack([series, inputs]) if inputs.size else series.to_numpy(),
        lengths.tolist(),
    )
    if prepare:
        seams = lengths.cumsum()[:-1]
        dates = _dates(loaded, series.index, seams)
        values, rows, offsets = prepared_recordings(
            np.split(values, seams), labels, n, dates, difference=transform is None, advice=_SWITCH
        )
    recorded = {"missing_share": loaded.missing_share}
    known: dict[str, Any] = {}
    if loaded.inputs is not None:
        used = _with_inputs(values[:, :n], values[:, n:])
        result = explained(values[used, :n], values[used, n:])
        if result.doubt:
            note(result.verdict)
        recorded |= result._asdict()
        known = {"inputs": values[:, n:], "input_labels": labels[n:]}
    signal = ArraySignal(
        np.ascontiguousarray(values[:, :n]),
        labels=labels[:n],
        lengths=rows,
        prepared=True,
        offsets=offsets,
        **known,
    )
    return signal, recorded


def _dates(loaded: Loaded, places: pd.Index, seams: Indices) -> list[Dates] | None:
    """The date at each of these places on the grid, recording by recording."""
    times = loaded.series.index.get_level_values(-1)
    if not isinstance(times, pd.DatetimeIndex):
        return None
    return np.split(
        pd.Series(times.tz_localize(None), loaded.grid).reindex(places).to_numpy(), seams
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
    series = _spread(series, grid)
    return series if transform == "none" else series.diff()


def _usable(inputs: pd.DataFrame, series: pd.DataFrame) -> pd.DataFrame:
    """The inputs that vary over the rows of the series."""
    measured = series.notna().any(axis=1)
    inputs = inputs[informative(inputs[measured], "the inputs").columns]
    used = _with_inputs(series.to_numpy(), inputs.to_numpy())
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


def _with_inputs(series: Floats, inputs: Floats) -> Mask:
    """The rows of the series that have all the inputs."""
    return np.logical_not(np.isnan(series).all(axis=1) | np.isnan(inputs).any(axis=1))
