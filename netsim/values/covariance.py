"""Sample covariances of a series that arrives in blocks, or that has gaps."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from netsim.errors import InputError
from netsim.values.arrays import Floats, Labels


def streamed_covariances(
    blocks: Iterable[Floats], lag: int, lengths: Sequence[int] | None = None
) -> list[Floats]:
    """``R_j = Σ_t (y_t − ȳ)(y_{t−j} − ȳ)ᵀ / T`` for ``j = 0 … lag``, in one pass.

    No pair spans two of the recordings whose ``lengths`` are given, and ``T`` is then reduced by
    the pairs that are lost. Products are taken in the blocks' precision and added up in float64.
    Each ``R_j`` is the same to the last bit whatever ``lag`` is.
    """
    samples = 0
    for block, starts in _cut_at_seams(blocks, lengths):
        if not samples:
            # Any shift near the mean keeps a large offset from cancelling the digits that matter.
            shift = block[:64].mean(axis=0)
            products = np.zeros((lag + 1, len(shift), len(shift)))
            late, early = np.zeros((2, lag + 1, len(shift)))
            pairs = np.zeros(lag + 1)
        if starts:
            tail = block[:0]
        joined = np.empty((len(tail) + len(block), len(shift)), block.dtype)
        joined[: len(tail)] = tail
        fresh = np.subtract(block, shift, out=joined[len(tail) :])
        total = np.ones(len(fresh), fresh.dtype) @ fresh
        # The rows of a lag are the fresh ones but for a few at each end, which are quick to add.
        before = np.cumsum(np.vstack([np.zeros_like(shift), joined[:lag]]), axis=0, dtype=float)
        after = np.cumsum(np.vstack([np.zeros_like(shift), joined[::-1][:lag]]), 0, dtype=float)
        whole = before[len(tail)] + total
        for j in range(min(lag + 1, len(joined))):
            start = max(len(tail), j)
            products[j] += joined[start:].T @ joined[start - j : len(joined) - j]
            late[j] += total + (before[len(tail)] - before[start])
            early[j] += (whole - before[start - j] if j else total) - after[j]
            pairs[j] += len(joined) - start
        tail = joined[max(len(joined) - lag, 0) :]
        samples += len(block)
    if not samples:
        raise InputError("the signal has no samples")

    mean = late[0] / samples
    for j in range(lag + 1):
        products[j] -= np.outer(late[j] - pairs[j] * mean, mean) + np.outer(mean, early[j])
        products[j] /= pairs[j] + j
    return list(products)


def _cut_at_seams(
    blocks: Iterable[Floats], lengths: Sequence[int] | None
) -> Iterator[tuple[Floats, bool]]:
    """Each part of a block that lies in one recording, and whether it starts that recording."""
    remaining, left = iter(lengths or ()), 0
    for block in blocks:
        while len(block):
            if starts := not left:
                left = next(remaining, 2**62)
            part, block = block[:left], block[left:]
            left -= len(part)
            yield part, starts


def pairwise_covariances(
    values: Floats, lag: int, lengths: Sequence[int] | None, labels: Labels
) -> list[Floats]:
    """The same where NaN is a missing value: each entry rests on the rows that its pair has."""
    values, present = centred(values)
    recording = np.repeat(np.arange(len(lengths)), lengths) if lengths else None
    covariances = []
    for j in range(lag + 1):
        late: slice | np.ndarray = slice(j, None)
        early: slice | np.ndarray = slice(max(len(values) - j, 0))
        if recording is not None:
            early = np.flatnonzero(recording[late] == recording[early])
            late = early + j
        pairs = present[late].T @ present[early]
        require_pairs(pairs, labels, labels, f" at lag {j}" if j else "")
        # Whole series divide by T at every lag, not by their T − j pairs.
        covariances.append(values[late].T @ values[early] / (pairs.astype(float) + j))
    return covariances


def centred(values: Floats) -> tuple[Floats, Floats]:
    """Deviations from each column's mean, which add nothing where missing; and 1 where present."""
    present = ~np.isnan(values)
    mean = values.sum(axis=0, where=present) / np.maximum(present.sum(axis=0), 1)
    deviations = np.subtract(values, mean, out=np.zeros(values.shape), where=present)
    return deviations, present.astype(np.float32 if len(values) < 2**24 else float)


def require_pairs(pairs: Floats, rows: Labels, columns: Labels, when: str) -> None:
    """Name two series that are hardly ever measured together."""
    if pairs.min() < 2:
        row, column = np.unravel_index(pairs.argmin(), pairs.shape)
        raise InputError(
            f"{str(rows[row])!r} and {str(columns[column])!r} have under two rows in common{when}; "
            "exclude the series with the longest gaps"
        )
