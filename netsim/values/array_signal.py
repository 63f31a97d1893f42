"""A signal that is held whole in memory, as measured series are."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netsim.errors import InputError
from netsim.values.arrays import Floats, Indices, Labels
from netsim.values.signal import InputMoments, Probe, Signal

_BLOCK_ROWS = 4096


class ArraySignal(Signal):
    """A ``time × nodes`` array, with known ``time × inputs`` if there are any.

    NaN is a missing value. Each moment then rests on the rows where both its factors are present,
    and a row with no value keeps its neighbours apart but doesn't count as a sample.
    """

    def __init__(
        self,
        values: ArrayLike,
        *,
        labels: ArrayLike | None = None,
        inputs: ArrayLike | None = None,
        input_labels: ArrayLike | None = None,
    ) -> None:
        self._values = np.asarray(values, float)
        self._labels = _labels_of(self._values, labels)
        self._inputs = None if inputs is None else np.asarray(inputs, float)
        self._input_labels = (
            None if self._inputs is None else _labels_of(self._inputs, input_labels)
        )

    @property
    def labels(self) -> Labels:
        return self._labels

    @property
    def samples(self) -> float:
        return len(self._values) - self._empty_rows

    @property
    def input_labels(self) -> Labels | None:
        return self._input_labels

    def blocks(self, nodes: Indices) -> Iterator[Floats]:
        if np.array_equal(nodes, np.arange(self._values.shape[1])):
            return _in_blocks(self._values)
        return (rows.take(nodes, axis=1) for rows in _in_blocks(self._values))

    def input_blocks(self) -> Iterator[Floats]:
        return super().input_blocks() if self._inputs is None else _in_blocks(self._inputs)

    def has_gaps(self, nodes: Indices) -> bool:
        return bool(self._gapped[nodes].any())

    def covariances(self, probe: Probe, lag: int) -> list[Floats]:
        if not self.has_gaps(probe.nodes):
            return super().covariances(probe, lag)
        labels = self._labels[probe.nodes]
        values, present = _centred(np.concatenate(list(probe.blocks())))
        covariances = []
        for j in range(lag + 1):
            late, early = slice(j, None), slice(max(len(values) - j, 0))
            pairs = present[late].T @ present[early]
            _require_pairs(pairs, labels, labels, f" at lag {j}" if j else "")
            # Whole series divide by T at every lag, not by their T − j pairs.
            covariances.append(values[late].T @ values[early] / (pairs.astype(float) + j))
        return covariances

    def input_moments(self, probe: Probe) -> InputMoments:
        if self._inputs is None or self._input_labels is None:
            return super().input_moments(probe)
        known = ~np.isnan(self._inputs).any(axis=1)
        if known.all() and not self.has_gaps(probe.nodes):
            return super().input_moments(probe)
        series = np.concatenate(list(probe.blocks()))
        rows = known & ~np.isnan(series).all(axis=1)
        values, present = _centred(series[rows])
        inputs, _ = _centred(self._inputs[rows])
        counts = present.sum(axis=0, dtype=float)[:, None]
        _require_pairs(counts, self._labels[probe.nodes], self._input_labels, "")
        return InputMoments(
            np.einsum("tk,tk->k", values, values) / counts[:, 0],
            values.T @ inputs / counts,
            inputs.T @ inputs / len(inputs),
        )

    @cached_property
    def _gapped(self) -> NDArray[np.bool_]:
        """Whether each node has a missing value."""
        return np.isnan(self._values.sum(axis=0))

    @cached_property
    def _empty_rows(self) -> int:
        return int(np.isnan(self._values).all(axis=1).sum()) if self._gapped.all() else 0


def _centred(values: Floats) -> tuple[Floats, Floats]:
    """Deviations from each column's mean, which add nothing where missing; and 1 where present."""
    present = ~np.isnan(values)
    mean = values.sum(axis=0, where=present) / np.maximum(present.sum(axis=0), 1)
    deviations = np.subtract(values, mean, out=np.zeros(values.shape), where=present)
    return deviations, present.astype(np.float32 if len(values) < 2**24 else float)


def _require_pairs(pairs: Floats, rows: Labels, columns: Labels, when: str) -> None:
    if pairs.min() < 2:
        row, column = np.unravel_index(pairs.argmin(), pairs.shape)
        raise InputError(
            f"{str(rows[row])!r} and {str(columns[column])!r} have under two rows in common{when}; "
            "exclude the series with the longest gaps"
        )


def _labels_of(values: Floats, labels: ArrayLike | None) -> Labels:
    return np.arange(values.shape[1]) if labels is None else np.asarray(labels)


def _in_blocks(values: Floats) -> Iterator[Floats]:
    return (values[start : start + _BLOCK_ROWS] for start in range(0, len(values), _BLOCK_ROWS))
