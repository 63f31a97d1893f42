"""Telling which series wander, as prices do, so that their changes are the thing to study."""

from typing import NamedTuple

import numpy as np

from netsim.preparation.levels import block_size
from netsim.preparation.panel import Mask, Panel, block_means, dot, persistence
from netsim.preparation.pooling import sure
from netsim.values.arrays import Floats

_MOST_PAIRS = 1_000_000  # That are tested for ties.
_LEAST_MEMORY = 0.95  # Below this, differencing would lose more than it mends.
_DICKEY_FULLER = 20.6  # T (1 − φ) of a random walk exceeds this one time in a hundred.


class Signs(NamedTuple):
    """What says that a series wanders."""

    plain: Mask
    """It shows no pull toward a level, even without its trend, shifts and cycles."""
    likely: Mask
    """It nearly does so as it was measured, and its trend and shifts may be mere wandering."""
    means: Floats
    """The means of its blocks."""

    @classmethod
    def of(cls, measured: Panel, left: Panel) -> "Signs":
        size = block_size(left.values.shape[1])
        means, memory = block_means(left.tamed, size), persistence(left.tamed)
        plain = (memory > _LEAST_MEMORY) & ~left.held
        likely = (memory > 0.6) & (persistence(measured.tamed) > 0.9) & ~left.held
        if likely.any() or plain.any():
            plain &= _dickey_fuller(means) < _DICKEY_FULLER
            likely &= _dickey_fuller(block_means(measured.tamed, size)) < 1.3 * _DICKEY_FULLER
        return cls(plain, likely | plain, means)


def wandering(plain: Mask, likely: Mask, means: Floats) -> Mask:
    """The series of one recording that are to be differenced, from their ``Signs``.

    Those whose levels are tied to each other are left out: that is interaction, and their changes
    would not show it.
    """
    # A table of prices is to be treated alike.
    found = (likely if plain.sum() > max(likely.sum() / 2, 1) else plain).copy()
    if 0 < found.sum() * len(found) <= _MOST_PAIRS:
        followed = _followed(means, found)
        # Where one tie is sure, the series are a system, and weaker ties are believed.
        if followed.max() > 2 * sure(len(means) ** 2) + 6:
            ties = followed > 2 * sure(len(means))
            found[found] = ~ties.any(axis=1)
            found &= ~ties.any(axis=0)
    return found


def _dickey_fuller(values: Floats) -> Floats:
    """``T (1 − φ)``, from a regression of each change on the last value and the last change."""
    values = values - values.mean(axis=1, keepdims=True)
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
