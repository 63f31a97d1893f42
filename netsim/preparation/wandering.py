"""Telling which series wander, as prices do, so that their changes are the thing to study."""

import numpy as np

from netsim.preparation.levels import block_size
from netsim.preparation.panel import Mask, Panel, block_means, dot, persistence
from netsim.preparation.pooling import sure
from netsim.values.arrays import Floats

_LEAST_PERSISTENCE = 0.95  # Below this, differencing would lose more than it mends.
_DICKEY_FULLER = 20.6  # T(1 − φ) of a random walk exceeds this one time in a hundred.


def unanchored(panel: Panel) -> tuple[Mask, Floats]:
    """The series that show no pull toward a level, in a panel that has no trend or cycle.

    The means of blocks of all the series come too, for ``untied``.
    """
    means = block_means(panel.tamed, block_size(panel.tamed.shape[1]))
    found = (persistence(panel.tamed) > _LEAST_PERSISTENCE) & ~panel.held
    if found.any():
        found &= _dickey_fuller(means - means.mean(axis=1, keepdims=True)) < _DICKEY_FULLER
    return found, means


def untied(found: Mask, means: Floats) -> Mask:
    """Those of the series found whose level no other follows, and which follow no such level.

    A tie between levels is interaction, and their changes would not show it.
    """
    found = found.copy()
    if found.any():
        followed = _followed(means, found)
        # Where one tie is sure, the series are a system, and weaker ties are believed.
        if followed.max() > 2 * sure(len(means) ** 2) + 6:
            ties = followed > 2 * sure(len(means))
            found[found] = ~ties.any(axis=1)
            found &= ~ties.any(axis=0)
    return found


def _dickey_fuller(values: Floats) -> Floats:
    """``T (1 − φ)``, from a regression of each change on the last value and the last change."""
    changes = np.diff(values)
    change, level, last = changes[:, 1:], values[:, 1:-1], changes[:, :-1]
    levels, lasts, both = dot(level, level), dot(last, last), dot(level, last)
    on_level, on_last = dot(change, level), dot(change, last)
    determinant = levels * lasts * (1 + 1e-9) - both**2 + 1e-300
    pull = (on_last * both - on_level * lasts) / determinant
    momentum = (on_last * levels - on_level * both) / determinant
    return values.shape[1] * pull / np.maximum(1 - momentum, 1e-3)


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
