"""Measured series on a common scale, with a note of what is missing."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netsim import Floats, InputError
from netsim_plugins.estimators.precision import named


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
