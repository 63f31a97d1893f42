"""The exact weights, from covariances that have no sampling error."""

from collections.abc import Iterator

import numpy as np

from netsim import Declined, Floats
from netsim_plugins.estimators.edges.blend import assumptions
from netsim_plugins.estimators.edges.blend.shifts import zero_level

_ROUNDING = 1e-8  # Against the largest variance.
_ROWS_AT_ONCE = 256  # Thousands of nodes leave no room for copies.


def exact_weights(covariances: list[Floats], signed: bool) -> tuple[Floats, Floats, float]:
    """The weights, the variance of each node's own noise, and that of the common noise.

    The weights are ``R_1 − R_3`` at unit noise, with rounding errors set to zero.
    """
    r0, r1, r2, r3 = covariances
    n, noise = len(r0), r0.diagonal() - r2.diagonal()
    common = float(r0[0, 1] - r2[0, 1])
    if common <= _ROUNDING * r0.diagonal()[:2].max() or n < assumptions.FEWEST_FOR_COMMON_NOISE:
        common = 0.0
    own = noise - common
    if not own.min() > _ROUNDING * common:
        raise Declined(assumptions.CORRELATED if common else assumptions.NO_NOISE)
    scale, rounding = 1 / np.sqrt(own), _ROUNDING * (r0.diagonal() / own).max()

    for rows, scales in _bands_of_rows(scale):
        if (np.abs(r1[rows] - r1[:, rows].T) * scales).max() > rounding:
            raise Declined(assumptions.DIRECTED)
        shared = np.abs(r0[rows] - r2[rows] - common) * scales
        np.fill_diagonal(shared[:, rows], 0)
        if shared.max() > rounding:
            raise Declined(assumptions.CORRELATED)
    weights = r1 - r3
    if common:
        weights -= zero_level(weights[np.tri(n, k=-1, dtype=bool)], rounding * own.min(), signed)
    for rows, scales in _bands_of_rows(scale):
        found = weights[rows] * scales
        weights[rows] = np.where(np.abs(found) > rounding, found, 0)
    return weights, own, common


def _bands_of_rows(scale: Floats) -> Iterator[tuple[slice, Floats]]:
    for start in range(0, len(scale), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        yield rows, np.outer(scale[rows], scale)
