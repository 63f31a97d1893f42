"""Naming series that are nearly copies or sums of others, whose edges cannot be told apart."""

from collections.abc import Iterator

import numpy as np

from netsim.errors import InputError
from netsim.preparation.panel import dot, persistence
from netsim.readers.notes import listed, named, note
from netsim.values.arrays import Floats, Labels

_UNEXPLAINED = 0.01
_ROUNDING = 0.002
_ROWS_COMPARED = 5000
_FEWEST_ROWS = 20
_MOST_SERIES = 4000  # All pairs are compared.
_MOST_NAMED = 5
_WILD = 8  # Mean deviations.


def note_redundant(values: Floats, labels: Labels) -> None:
    for _, finding in _redundant(values, labels):
        note(finding)


def refuse_sums(values: Floats, labels: Labels) -> None:
    """A sum that holds but for rounding joins all its terms, and hides the edges among them."""
    for unexplained, finding in _redundant(values, labels):
        if unexplained < _ROUNDING:
            raise InputError(f"{finding} (--exclude), or give --no-prepare to go on regardless")


def _redundant(values: Floats, labels: Labels) -> Iterator[tuple[float, str]]:
    """Each finding in ``time × series``; for a sum, with the share that its terms don't explain.

    The changes from row to row are compared, since slow series can be much alike by chance.
    """
    if len(labels) > _MOST_SERIES:
        return
    series = np.nan_to_num(np.diff(values[: max(_ROWS_COMPARED, 3 * len(labels))].T))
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
        yield (
            1.0,
            (
                f"nearly copies of each other, so that their edges cannot be told apart: "
                f"{listed(pairs, _MOST_NAMED)}; exclude one of each pair"
            ),
        )
    if rows >= 2 * len(labels) + _FEWEST_ROWS:
        kept = ~alike.any(axis=0)
        yield from _sums(correlation[np.ix_(kept, kept)], labels[kept])


def _sums(correlation: Floats, labels: Labels) -> Iterator[tuple[float, str]]:
    """The total is the series that the others explain best."""
    inverse = np.linalg.inv(correlation + 1e-9 * np.eye(len(labels)))
    for _ in range(_MOST_NAMED):
        total = inverse.diagonal().argmax()
        if inverse[total, total] < 1 / _UNEXPLAINED:
            return
        weights = np.abs(inverse[total])
        weights[total] = 0
        yield (
            1 / inverse[total, total],
            (
                f"{named(labels[[total]])} is nearly a weighted sum of "
                f"{named(labels[weights > 0.1 * weights.max()])}, which makes the answer for "
                "them unreliable; exclude it"
            ),
        )
        inverse = inverse - np.outer(inverse[total], inverse[total]) / inverse[total, total]
