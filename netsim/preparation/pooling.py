"""Deciding which series have a feature, with the help of the others.

A cycle or a shift too weak to be sure of in one series still joins many that share it. Evidence is
given as *surprise*: minus the logarithm of a p-value.
"""

import math

import numpy as np

from netsim.preparation.panel import Mask
from netsim.values.arrays import Floats, Indices

LEVEL = 0.01
"""About how often one search finds something in a file that has nothing."""
_FALSE_DISCOVERIES = 0.015
_MOST_FROM_ONE = 9.0  # A pool must not rest on a single series.
_SAMPLED_ROWS = 512


def normal_surprise(squared: Floats) -> Floats:
    """The surprise at a squared standard normal, within 0.2."""
    return squared / 2 + np.log1p(np.sqrt(squared) + squared * np.pi / 2) / 2


def chi_square_surprise(statistic: Floats, freedom: Indices) -> Floats:
    """By Wilson and Hilferty's cube root."""
    spread = 2 / (9 * freedom)
    normal = (np.cbrt(statistic / freedom) - 1 + spread) / np.sqrt(spread)
    return np.where(normal > 0, normal_surprise(normal**2) + np.log(2), np.log(2) * np.exp(normal))


def sure(searched: float) -> float:
    """The surprise that the best of so many tests reaches at ``LEVEL``."""
    return math.log(searched / LEVEL)


def likeness(shocks: Floats) -> float:
    """How many of the series may move as one: about the top eigenvalue of their correlations.

    The shocks are independent over time, and may be complex.
    """
    sample = shocks[:, :: 1 + shocks.shape[1] // _SAMPLED_ROWS]
    sample = sample / (np.linalg.norm(sample, axis=1, keepdims=True) + 1e-30)
    n, rows = sample.shape
    gram = sample @ sample.conj().T if n < rows else sample.conj().T @ sample
    by_chance = n + (n * (n - 1) + 2 * n) / rows  # The mean, and a standard deviation or so.
    return 1 + math.sqrt(max(np.vdot(gram, gram).real - by_chance, 0))


def pooled(surprise: Floats, alike: float) -> Floats:
    """The joint surprise of the series along the first axis, by Fisher's and Brown's method."""
    shape = max(len(surprise) / alike, 1.0)
    # A tenth is allowed for tests that are only about right, which a large pool would notice.
    mean = np.maximum(np.minimum(surprise, _MOST_FROM_ONE).mean(axis=0) / 1.1, 1)
    return shape * (mean - 1 - np.log(mean))  # Chernoff's bound on the gamma distribution.


def sharing(surprise: Floats, alike: float) -> Mask:
    """Which series have a feature that some are known to have.

    They are those that Benjamini and Hochberg's rule picks, or all if the rest show it together.
    """
    n = len(surprise)
    ordered = np.sort(surprise)[::-1]
    passed = ordered[ordered > np.log(n / _FALSE_DISCOVERIES / np.arange(1, n + 1))]
    picked = surprise >= passed.min(initial=np.inf)
    if not picked.all() and pooled(surprise[~picked], alike) > sure(1):
        return np.ones(n, bool)
    return picked
