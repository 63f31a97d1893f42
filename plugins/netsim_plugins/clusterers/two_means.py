"""Cutting a list of numbers into a lower and an upper cluster."""

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from netsim import Floats, InputError, NetsimWarning

_CUTS_AT_ONCE = 1 << 16  # Keeps the work on tens of millions of scores in the cache.

Merit = Callable[[Floats, Floats, Floats, Floats, Floats], Floats]
"""Rates cuts by their two centroids, the scores on each side, and the lower cluster's share."""


def upper_cluster(scores: Floats, merit: Merit) -> NDArray[np.bool_]:
    """Which scores lie above the cut of greatest merit. Equal scores stay together."""
    ordered, n = np.sort(scores), len(scores)
    if n < 2:
        raise InputError("one score cannot be split into two clusters; use threshold")
    if ordered[0] == ordered[-1]:
        warnings.warn("all scores are equal, so none was selected", NetsimWarning, stacklevel=2)
        return np.zeros(n, bool)
    middle = ordered[n // 2]  # Sums about it keep their digits whatever the scores' offset.
    starts = range(0, n, _CUTS_AT_ONCE)
    total = sum((ordered[start : start + _CUTS_AT_ONCE] - middle).sum() for start in starts)
    best, highest_below, before = -np.inf, middle, 0.0
    for start in range(0, n - 1, _CUTS_AT_ONCE):
        part = ordered[start : start + _CUTS_AT_ONCE + 1] - middle
        below, above = part[:-1], part[1:]
        sums, counts = before + below.cumsum(), np.arange(start + 1.0, start + len(part))
        merits = merit(sums / counts, (total - sums) / (n - counts), below, above, counts / n)
        merits[below == above] = -np.inf
        if merits[cut := merits.argmax()] > best:
            best, highest_below = merits[cut], ordered[start + cut]
        before = sums[-1]
    return scores > highest_below
