"""Measured series on a common scale, with stand-ins for the empty cells of measured rows.

Whole rows are too few when there are many series, and pairwise covariances contradict each other
when series are persistent or alike. So a cell is replaced by its best linear prediction from the
rest of its row and the row before. Nothing later is used, which would leak the future into a lag.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netsim import Floats, InputError
from netsim_plugins.estimators.precision import named
from netsim_plugins.estimators.series.lagged_regression import LaggedSeries

_ROUNDS = 4


class StandardSeries(NamedTuple):
    values: Floats
    """Time × nodes, with mean 0 and variance 1; 0 where empty, until ``fill_cells``."""
    spread: Floats
    """Each series' standard deviation, in its own unit."""
    empty: NDArray[np.bool_]
    """Whether each cell is missing."""
    present: NDArray[np.bool_]
    """Whether each row has any value."""
    persistence: Floats
    """Each series' slope on its own last value."""


def standard_series(measured: Floats, labels: NDArray[Any]) -> StandardSeries:
    """From an array in which NaN is a missing value."""
    varies = np.fmax.reduce(measured) > np.fmin.reduce(measured)
    if not varies.all():
        raise InputError(f"a constant or empty series has no edges: {named(labels[~varies])}")
    empty = np.isnan(measured)
    counts, values = len(measured) - empty.sum(axis=0), np.where(empty, 0, measured)
    if not (finite := np.isfinite(values).all(axis=0)).all():
        raise InputError(f"a series holds an infinite value: {named(labels[~finite])}")
    values -= values.sum(axis=0) / counts
    values[empty] = 0
    spread = np.sqrt(np.einsum("ti,ti->i", values, values) / counts)
    values /= spread

    late, early = values[1:], values[:-1]
    squares = np.einsum("ti,ti,ti->i", early, early, ~empty[1:])
    persistence = np.einsum("ti,ti->i", late, early) / np.maximum(squares, 1e-12)
    return StandardSeries(values, spread, empty, empty.sum(axis=1) < len(labels), persistence)


def fill_cells(series: StandardSeries) -> Floats:
    """Fill the empty cells of the rows that are present, in place.

    Predictions vary less than measurements. This gives the variance that each series lacks for it.
    """
    values, _, empty, present, persistence = series
    n = values.shape[1]
    gaps = {k: np.flatnonzero(empty[:, k] & present) for k in np.flatnonzero(empty[present].any(0))}
    lacking = np.zeros(n)
    if not gaps:
        return lacking
    follows = np.r_[False, present[:-1]]
    for k, rows in gaps.items():
        _carry_forward(values[:, k], rows, follows, np.zeros(len(rows)), persistence[k])
    for _ in range(_ROUNDS):
        covariance, _ = LaggedSeries(values, present).covariance(1)
        inverse = np.linalg.inv(covariance + np.diag(np.tile(lacking + 1e-6, 2)))
        for k, rows in gaps.items():
            now, before = np.split(-inverse[k] / inverse[k, k], 2)
            own, now[k], before[k] = before[k], 0, 0
            # After a missing row, the others' values stand in for their last ones.
            drive = values[rows] @ now + values[rows - follows[rows]] @ before
            drive[~follows[rows]] /= max(1 - own, 0.05)
            _carry_forward(values[:, k], rows, follows, drive, own)
            lacking[k] = len(rows) / present.sum() / inverse[k, k]
    return lacking


def _carry_forward(
    column: Floats, rows: NDArray[np.intp], follows: NDArray[np.bool_], drive: Floats, own: float
) -> None:
    """``y_t = own · y_{t−1} + drive_t`` at ``rows``, in time order."""
    from scipy.linalg import solve_banded

    own = min(max(own, -1.0), 1.0)
    column[rows] = 0
    within_gap = np.r_[np.diff(rows) == 1, False]
    bands = [np.ones(len(rows)), -own * within_gap]
    column[rows] = solve_banded((1, 0), bands, drive + own * follows[rows] * column[rows - 1])
