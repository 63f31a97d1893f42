"""Sample covariances of a series that arrives in blocks."""

from collections.abc import Iterable

import numpy as np

from netsim.errors import InputError
from netsim.values.arrays import Floats


def streamed_covariances(blocks: Iterable[Floats], lag: int) -> list[Floats]:
    """``R_j = Σ_t (y_t − ȳ)(y_{t−j} − ȳ)ᵀ / T`` for ``j = 0 … lag``, in one pass.

    Products are taken in the blocks' precision and added up in float64. Each ``R_j`` is the same
    to the last bit whatever ``lag`` is.
    """
    samples = 0
    for block in blocks:
        if not len(block):
            continue
        if not samples:
            # Any shift near the mean keeps a large offset from cancelling the digits that matter.
            shift = block[:64].mean(axis=0)
            head = tail = block[:0]
            total = np.zeros(len(shift))
            products = np.zeros((lag + 1, len(shift), len(shift)))
        joined = np.empty((len(tail) + len(block), len(shift)), block.dtype)
        joined[: len(tail)] = tail
        fresh = np.subtract(block, shift, out=joined[len(tail) :])
        total += np.ones(len(fresh), fresh.dtype) @ fresh
        for j in range(min(lag + 1, len(joined))):
            start = max(len(tail), j)
            products[j] += joined[start:].T @ joined[start - j : len(joined) - j]
        if len(head) < lag:
            head = joined[:lag]
        tail = joined[max(len(joined) - lag, 0) :]
        samples += len(block)
    if not samples:
        raise InputError("the signal has no samples")

    mean = total / samples
    for j in range(min(lag + 1, samples)):
        late = total - head[:j].sum(axis=0, dtype=float)
        early = total - tail[len(tail) - j :].sum(axis=0, dtype=float)
        products[j] -= np.outer(late - (samples - j) * mean, mean) + np.outer(mean, early)
    products /= samples
    return list(products)
