"""Noticing series that wander, such as prices, which mislead every estimator."""

import numpy as np
import pandas as pd

from netsim.errors import InputError
from netsim.readers.notes import named, note

_DICKEY_FULLER = 14.1  # T(1 − φ) of a random walk exceeds this one time in twenty.
_COLUMNS_AT_ONCE = 64
_ADVICE = "use --transform diff, or log-return for prices (in a scenario, transform in [data])"


def check_for_random_walks(series: pd.DataFrame, starts: np.ndarray, *, refuse: bool) -> None:
    """Warn if some series may be random walks. With ``refuse``, raise if most plainly are."""
    values = series.to_numpy()
    parts = np.array_split(values, -(-values.shape[1] // _COLUMNS_AT_ONCE), axis=1)
    persistence = np.concatenate([_persistence(part, starts) for part in parts])
    wandering = series.count().to_numpy() * (1 - persistence) < _DICKEY_FULLER
    plainly = wandering & (persistence > 0.99)
    if refuse and plainly.mean() > 0.5:
        raise InputError(
            f"these series wander like random walks: {named(series.columns[plainly])}; {_ADVICE}, "
            "or none to use them as they are"
        )
    if plainly.any() or (wandering & (persistence > 0.9)).mean() > 0.5:
        note(f"some series may be random walks, which hides what joins them; if so, {_ADVICE}")


def _persistence(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each column's slope on its own last value, over the pairs of rows that it has."""
    deviations = values - np.nanmean(values, axis=0)
    paired = ~np.isnan(deviations[1:] + deviations[:-1])
    paired[starts[1:] - 1] = False
    late, early = (np.where(paired, part, 0) for part in (deviations[1:], deviations[:-1]))
    squares = np.einsum("ti,ti->i", early, early)
    return np.einsum("ti,ti->i", late, early) / np.where(squares > 0, squares, np.inf)
