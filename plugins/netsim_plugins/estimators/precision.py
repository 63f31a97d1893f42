"""Inverting a covariance matrix, and naming the series at fault when it has no inverse."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netsim import Floats, InputError

# A series is collinear if the others leave less than this share of its variance unexplained.
UNEXPLAINED = 1e-10


def named(labels: Sequence[Any] | NDArray[Any], most: int = 5) -> str:
    """The first few labels, for a message."""
    names = ", ".join(repr(str(label)) for label in labels[:most])
    return names + (" and more" if len(labels) > most else "")


def deviations(covariance: Floats, labels: NDArray[Any]) -> Floats:
    """Each series' standard deviation, which must not be zero."""
    variances = covariance.diagonal()
    if not variances.min() > 0:
        raise InputError(f"a constant series has no edges: {named(labels[~(variances > 0)])}")
    return np.sqrt(variances)


def precision(covariance: Floats, labels: NDArray[Any]) -> Floats:
    """The inverse of a covariance matrix."""
    from scipy.linalg import lapack

    spread = deviations(covariance, labels)
    factor, failed_at = lapack.dpotrf(covariance)
    unexplained = (factor.diagonal()[: failed_at - 1 if failed_at else None]) ** 2
    weak = unexplained < UNEXPLAINED * spread[: len(unexplained)] ** 2
    if failed_at or weak.any():
        first = int(weak.argmax()) if weak.any() else failed_at - 1
        raise InputError(_why_singular(covariance / np.outer(spread, spread), first, labels))
    inverse, _ = lapack.dpotri(factor, overwrite_c=True)  # Its lower triangle is zero.
    inverse += np.triu(inverse, 1).T
    return inverse.T


def _why_singular(correlation: Floats, first: int, labels: NDArray[Any]) -> str:
    """Explain series ``first`` by those before it, which have an inverse."""
    weights = np.linalg.solve(correlation[:first, :first], correlation[:first, first])
    if weights @ correlation[:first, first] > 1 + 1e-6:
        return (
            "too many values are missing: the covariances of different pairs contradict each "
            "other; exclude the series with the longest gaps"
        )
    others = labels[:first][np.abs(weights) > 1e-4 * np.abs(weights).max()]
    return (
        f"the series {named(labels[first : first + 1])} is a linear combination of "
        f"{named(others)}; exclude one of them"
    )
