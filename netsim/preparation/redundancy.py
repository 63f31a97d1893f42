"""Naming series that are nearly copies or sums of others, whose edges cannot be told apart."""

import numpy as np

from netsim.preparation.panel import dot, persistence
from netsim.readers.notes import listed, named, note
from netsim.values.arrays import Floats, Labels

_UNEXPLAINED = 0.01
_FEWEST_ROWS = 20
_MOST_SERIES = 4000  # All pairs are compared.
_MOST_NAMED = 5
_WILD = 8  # Mean deviations.


def note_redundant(series: Floats, labels: Labels) -> None:
    """The changes from row to row are compared, since slow series can be much alike by chance."""
    if len(series) > _MOST_SERIES:
        return
    series = np.nan_to_num(np.diff(series))
    moves = np.count_nonzero(series, axis=1) >= _FEWEST_ROWS
    if moves.sum() < 2:
        return
    series, labels = series[moves], labels[moves]
    series -= series.mean(axis=1, keepdims=True)
    for _ in range(3):  # One wild row would make any two series alike. Sums survive weighting.
        series /= np.abs(series).mean(axis=1, keepdims=True) + 1e-300
        series /= np.maximum(np.abs(series).max(axis=0) / _WILD, 1)
    series /= np.sqrt(dot(series, series) + 1e-300)[:, None]
    rows = series.shape[1] * min(1 - np.median(persistence(series)), 1)  # Smooth ones count less.
    correlation = series @ series.T
    alike = np.triu(correlation**2 > 1 - _UNEXPLAINED, 1)
    if alike.any():
        pairs = (f"{named(labels[[k]])} and {named(labels[[j]])}" for k, j in np.argwhere(alike))
        note(
            f"nearly copies of each other, so that their edges cannot be told apart: "
            f"{listed(pairs, _MOST_NAMED)}; exclude one of each pair"
        )
    if rows >= 2 * len(labels) + _FEWEST_ROWS:
        kept = ~alike.any(axis=0)
        _note_sums(correlation[np.ix_(kept, kept)], labels[kept])


def _note_sums(correlation: Floats, labels: Labels) -> None:
    """The total is the series that the others explain best."""
    inverse = np.linalg.inv(correlation + 1e-9 * np.eye(len(labels)))
    for _ in range(_MOST_NAMED):
        total = inverse.diagonal().argmax()
        if inverse[total, total] < 1 / _UNEXPLAINED:
            return
        weights = np.abs(inverse[total])
        weights[total] = 0
        note(
            f"{named(labels[[total]])} is nearly a weighted sum of "
            f"{named(labels[weights > 0.1 * weights.max()])}, which makes edges among them "
            "unreliable; exclude it"
        )
        inverse = inverse - np.outer(inverse[total], inverse[total]) / inverse[total, total]
