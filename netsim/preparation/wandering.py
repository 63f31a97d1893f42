"""Telling which series wander, as prices do, so that their changes are the thing to study."""

import numpy as np

from netsim.preparation.levels import block_size, two_lag_fit
from netsim.preparation.panel import Mask, Panel, block_means, dot, persistence
from netsim.preparation.pooling import sure
from netsim.values.arrays import Floats

_LEAST_PERSISTENCE = 0.95  # Below this, differencing would lose more than it mends.
_DICKEY_FULLER = 20.6  # T(1 − φ) of a random walk exceeds this one time in a hundred.


def wandering(panel: Panel) -> Mask:
    """The series that show no pull toward a level, in a panel that has no trend or cycle.

    One whose level another series follows is not among them. That tie is interaction, and its
    changes would not show it.
    """
    values = panel.tamed - panel.tamed.mean(axis=1, keepdims=True)
    found = (persistence(values) > _LEAST_PERSISTENCE) & ~panel.two_valued
    if found.any():
        means = block_means(values, block_size(values.shape[1]))
        pull, momentum, _ = two_lag_fit(means)
        found &= -pull * means.shape[1] < _DICKEY_FULLER * (1 - momentum)
    if found.any():
        found[found] = _followed(means, found).max(axis=1) < 2 * sure(len(means) ** 2) + 6
    return found


def _followed(series: Floats, leaders: Mask) -> Floats:
    """Leaders × series: the squared t of a leader's last level in the other's change.

    This is the error-correction test of cointegration. The other's last level and the leader's
    change are held fixed.
    """
    level, change = series[:, :-1], np.diff(series)
    level, change = (x - x.mean(axis=1, keepdims=True) for x in (level, change))
    own, lead = (level, change), (change[leaders], level[leaders])
    # In order: the other's level, the leader's change, the leader's level, the other's change.
    gram = np.empty((len(lead[0]), len(series), 4, 4))
    for i, first in zip((0, 3), own, strict=True):
        for j, second in zip((0, 3), own, strict=True):
            gram[..., i, j] = dot(first, second)
        for j, second in zip((1, 2), lead, strict=True):
            gram[..., i, j] = gram[..., j, i] = second @ first.T
    gram[..., 1:3, 1:3] = np.einsum("ikt,jkt->kij", lead, lead)[:, None]
    for _ in range(2):
        pivot = gram[..., :1, :1] + 1e-12
        gram = gram[..., 1:, 1:] - gram[..., 1:, :1] * gram[..., :1, 1:] / pivot
    both, product = gram[..., 0, 1] ** 2, (gram[..., 0, 0] + 1e-9) * (gram[..., 1, 1] + 1e-9)
    return series.shape[1] * both / np.maximum(product - both, 1e-30)
