"""Series of one length on a common scale, which knows what is missing and what is wild."""

from functools import cached_property
from typing import Self

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.values.arrays import Floats, Indices

Mask = NDArray[np.bool_]

# A value is wild if it stands this many usual steps apart from both its neighbours.
_WILD = 4.0
_SAMPLED_STEPS = 2000
_CELLS_AT_ONCE = 2**16
_HELD = 3  # Rows that repeat the last, for each that doesn't.


@attrs.frozen(eq=False, slots=False)
class Panel:
    """``series × time`` with mean 0 and variance 1, and 0 where a value is not ``present``."""

    values: Floats
    present: Mask
    spread: Floats
    """Each series' standard deviation in its own unit."""
    wild: Floats
    """For each series, as a column, the size of a jump that noise doesn't make."""
    held: Mask
    """Whether a series is a switch, or keeps its value for long, so that steps are its nature."""

    @classmethod
    def of(cls, measured: Floats) -> Self:
        """From series that vary, with NaN for a missing value."""
        present = ~np.isnan(measured)
        counts = present.sum(axis=1, keepdims=True)
        values = measured - np.nansum(measured, axis=1, keepdims=True) / counts
        values[~present] = 0
        spread = np.sqrt(dot(values, values) / counts[:, 0])
        values /= spread[:, None]
        low, high = (end.reduce(measured, axis=1, keepdims=True) for end in (np.fmin, np.fmax))
        two_valued = ((measured == low) | (measured == high) | ~present).all(axis=1)
        stride = 1 + measured.shape[1] // _SAMPLED_STEPS
        steps = np.abs(measured[:, 1::stride] - measured[:, :-1:stride])
        held = two_valued | ((steps == 0).sum(axis=1) > _HELD * (steps > 0).sum(axis=1))
        return cls(values, present, spread, (_WILD * _usual(steps) / spread)[:, None], held)

    @cached_property
    def has_gaps(self) -> bool:
        return not self.present.all()

    def less(self, part: Floats) -> Self:
        """What is left when a part is taken out, on the same scale."""
        left = self.values - part
        return attrs.evolve(self, values=left * self.present if self.has_gaps else left)

    def only(self, series: Mask | Indices) -> Self:
        return type(self)(*(field[series] for field in attrs.astuple(self, recurse=False)))

    @cached_property
    def tamed(self) -> Floats:
        """The values with gaps bridged by lines, and lone wild ones drawn in. A step stays."""
        values = bridged(self.values, self.present) if self.has_gaps else self.values
        tamed = np.empty_like(values)
        for some in batches(*values.shape):
            series, wild = values[some], self.wild[some]
            before, after = np.empty_like(series), np.empty_like(series)
            before[:, 1:], before[:, 0] = series[:, :-1], series[:, 2]
            after[:, :-1], after[:, -1] = series[:, 1:], series[:, -3]
            low, high = np.minimum(before, after) - wild, np.maximum(before, after) + wild
            np.minimum(np.maximum(series, low, out=low), high, out=tamed[some])
        return tamed


def batches(series: int, rows: int) -> list[slice]:
    """A few series at a time, so that temporary arrays stay in the cache."""
    size = 1 + _CELLS_AT_ONCE // rows
    return [slice(start, start + size) for start in range(0, series, size)]


def _usual(steps: Floats) -> Floats:
    """The median of the steps that are not zero, so that rare counts are not wild."""
    moves = steps > 0
    ordered = np.sort(np.where(moves, steps, np.inf), axis=1)
    return ordered[np.arange(len(steps)), (moves.sum(axis=1) - 1).clip(0) // 2]


def bridged(values: Floats, present: Mask) -> Floats:
    """A copy in which straight lines cross the gaps."""
    values = values.copy()
    for k in np.flatnonzero(~present.all(axis=1)):
        known, unknown = np.flatnonzero(present[k]), np.flatnonzero(~present[k])
        values[k, unknown] = np.interp(unknown, known, values[k, known])
    return values


def dot(first: Floats, second: Floats) -> Floats:
    """The inner product of each series with its counterpart."""
    return np.einsum("...t,...t->...", first, second)


def persistence(values: Floats) -> Floats:
    """Each series' slope on its own last value, about its mean."""
    late, early = values[:, 1:], values[:, :-1]
    centre = early.sum(axis=1) / early.shape[1]
    products, squares = (dot(x, early) - centre * x.sum(axis=1) for x in (late, early))
    return products / np.maximum(squares, 1e-300)


def tail_sums(values: Floats) -> Floats:
    """The sum from each time to the end: the inner product with a step at that time."""
    return np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]


def block_means(values: Floats | Mask, size: int) -> Floats:
    """The means of successive blocks of rows. A last block that is not full is left out."""
    count = values.shape[-1] // size
    return values[..., : count * size].reshape(*values.shape[:-1], count, size).mean(axis=-1)
