"""Cutting the scores into a lower and an upper cluster, by either of two rules."""

import warnings
from collections.abc import Callable

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim import Clusterer, Decision, Floats, InputError, NetsimWarning, Scores

_CUTS_AT_ONCE = 1 << 16  # Keeps the work on tens of millions of scores in the cache.

Merit = Callable[[Floats, Floats, Floats, Floats, Floats], Floats]
"""Rates cuts by their two centroids, the scores on each side, and the lower cluster's share."""


@attrs.frozen(kw_only=True)
class KMeans(Clusterer):
    """Split the scores into the two clusters of least squared error, exactly.

    When edges are rare it would rather halve the unjoined pairs, which ``modified_kmeans`` avoids.
    """

    type_name = "kmeans"

    def split(self, scores: Scores) -> Decision:
        return Decision(upper_cluster(scores.strength, variance_between))


def variance_between(
    lower: Floats, upper: Floats, below: Floats, above: Floats, share: Floats
) -> Floats:
    """The variance between the clusters, which is greatest where that within them is least."""
    return share * (1 - share) * (upper - lower) ** 2


@attrs.frozen(kw_only=True)
class ModifiedKMeans(Clusterer):
    """Split the scores in two, by the stationary cut whose centroids lie farthest apart.

    A cut is stationary if the midpoint of its two centroids falls in it. Unlike ``kmeans``, this
    finds a few edges among very many unjoined pairs. It always splits, so it reports edges where
    there are none. From Cirillo, Matta and Sayed, "Learning Bollobás-Riordan graphs under partial
    observability" (2021).
    """

    type_name = "modified_kmeans"

    def split(self, scores: Scores) -> Decision:
        return Decision(upper_cluster(scores.strength, stationary_distance))


def stationary_distance(
    lower: Floats, upper: Floats, below: Floats, above: Floats, share: Floats
) -> Floats:
    """The distance between the centroids of each stationary cut."""
    midpoint = (lower + upper) / 2
    return np.where((below <= midpoint) & (midpoint <= above), upper - lower, -np.inf)


def upper_cluster(scores: Floats, merit: Merit) -> NDArray[np.bool_]:
    """Which scores lie above the cut of greatest merit. Equal scores stay together.

    NaN is in neither cluster.
    """
    ordered = np.sort(scores)
    n = int(ordered.searchsorted(np.nan))
    ordered = ordered[:n]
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
