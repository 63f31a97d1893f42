"""A signal that is held whole in memory, as measured series are."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from netsim.values.arrays import Floats, Indices, Labels
from netsim.values.signal import Signal

_BLOCK_ROWS = 4096


class ArraySignal(Signal):
    """A ``time × nodes`` array, with known ``time × inputs`` if there are any."""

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
        return len(self._values)

    @property
    def input_labels(self) -> Labels | None:
        return self._input_labels

    def blocks(self, nodes: Indices) -> Iterator[Floats]:
        return (rows.take(nodes, axis=1) for rows in _in_blocks(self._values))

    def input_blocks(self) -> Iterator[Floats]:
        return super().input_blocks() if self._inputs is None else _in_blocks(self._inputs)


def _labels_of(values: Floats, labels: ArrayLike | None) -> Labels:
    return np.arange(values.shape[1]) if labels is None else np.asarray(labels)


def _in_blocks(values: Floats) -> Iterator[Floats]:
    return (values[start : start + _BLOCK_ROWS] for start in range(0, len(values), _BLOCK_ROWS))
