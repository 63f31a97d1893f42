"""A signal that is held whole in memory, as measured series are."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netsim.errors import InputError
from netsim.values.arrays import Floats, Indices, Labels
from netsim.values.covariance import centred, pairwise_covariances, require_pairs
from netsim.values.signal import InputMoments, Probe, Signal

_BLOCK_ROWS = 4096


class ArraySignal(Signal):
    """A ``time × nodes`` array, with known ``time × inputs`` if there are any.

    NaN is a missing value. Each moment then rests on the rows where both its factors are present,
    and a row with no value keeps its neighbours apart but doesn't count as a sample. Several
    recordings are stacked, and ``lengths`` gives the rows of each.

    >>> signal = netsim.ArraySignal(np.ones((5, 2)), labels=["a", "b"], lengths=[3, 2])
    >>> [each.shape for each in signal.probe([0, 1]).recordings()]
    [(3, 2), (2, 2)]
    """

    applies_noise = True

    def __init__(
        self,
        values: ArrayLike,
        *,
        labels: ArrayLike | None = None,
        inputs: ArrayLike | None = None,
        input_labels: ArrayLike | None = None,
        lengths: Sequence[int] | None = None,
        prepared: bool = False,
        offsets: Floats | None = None,
    ) -> None:
        self._values = np.asarray(values, float).view()
        self._values.flags.writeable = False  # Measured series serve every run.
        self._labels = _labels_of(self._values, labels)
        self.unlabelled = labels is None
        self.origin: tuple[Signal, Indices] | None = None  # What it is a transformation of.
        self._prepared, self._offsets = prepared, offsets
        if lengths is not None and (min(lengths) < 1 or sum(lengths) != len(self._values)):
            raise InputError(f"the recordings' lengths must add up to {len(self._values):,} rows")
        self._lengths = (
            tuple(map(int, lengths)) if lengths is not None and len(lengths) > 1 else None
        )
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
    def lengths(self) -> tuple[int, ...] | None:
        return self._lengths

    @property
    def prepared(self) -> bool:
        return self._prepared

    @property
    def offsets(self) -> Floats | None:
        return self._offsets

    @property
    def input_labels(self) -> Labels | None:
        return self._input_labels

    def blocks(self, nodes: Indices) -> Iterator[Floats]:
        if self._is_all(nodes):
            return _in_blocks(self._values)
        return (rows.take(nodes, axis=1) for rows in _in_blocks(self._values))

    def input_blocks(self) -> Iterator[Floats]:
        return super().input_blocks() if self._inputs is None else _in_blocks(self._inputs)

    def has_gaps(self, nodes: Indices) -> bool:
        return bool(self._gapped[nodes].any())

    def covariances(self, probe: Probe, lag: int) -> list[Floats]:
        if not self.has_gaps(probe.nodes):
            return super().covariances(probe, lag)
        values = np.concatenate(list(probe.blocks()))
        return pairwise_covariances(values, lag, self._lengths, self._labels[probe.nodes])

    def input_moments(self, probe: Probe) -> InputMoments:
        if self._inputs is None or self._input_labels is None:
            return super().input_moments(probe)
        known = ~np.isnan(self._inputs).any(axis=1)
        if known.all() and not self.has_gaps(probe.nodes):
            return super().input_moments(probe)
        series = np.concatenate(list(probe.blocks()))
        rows = known & ~np.isnan(series).all(axis=1)
        values, present = centred(series[rows])
        inputs, _ = centred(self._inputs[rows])
        counts = present.sum(axis=0, dtype=float)[:, None]
        require_pairs(counts, self._labels[probe.nodes], self._input_labels, "")
        return InputMoments(
            np.einsum("tk,tk->k", values, values) / counts[:, 0],
            values.T @ inputs / counts,
            inputs.T @ inputs / len(inputs),
        )

    def _is_all(self, nodes: Indices) -> bool:
        return np.array_equal(nodes, np.arange(self._values.shape[1]))

    @cached_property
    def _gapped(self) -> NDArray[np.bool_]:
        """Whether each node has a missing value."""
        return np.isnan(self._values.sum(axis=0))

    @cached_property
    def _empty_rows(self) -> int:
        return int(np.isnan(self._values).all(axis=1).sum()) if self._gapped.all() else 0


def _labels_of(values: Floats, labels: ArrayLike | None) -> Labels:
    if values.ndim != 2:
        raise InputError(f"a signal is an array of time × nodes, got the shape {values.shape}")
    named = np.arange(values.shape[1]) if labels is None else np.asarray(labels)
    if named.shape != values.shape[1:]:
        raise InputError(f"there are {named.size:,} labels for {values.shape[1]:,} columns")
    return named


def _in_blocks(values: Floats) -> Iterator[Floats]:
    return (values[start : start + _BLOCK_ROWS] for start in range(0, len(values), _BLOCK_ROWS))
