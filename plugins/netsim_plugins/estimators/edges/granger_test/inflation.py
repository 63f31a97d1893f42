"""How far Wald statistics exceed their nominal size where there is no edge."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from netsim import Floats
from netsim_plugins.estimators.series.lagged_regression import (
    Autoregression,
    LaggedSeries,
    whole_windows,
)

_NULL_PAIRS = 3000  # Enough to know the mean statistic within 3%.
_MOST_REFITS = 50
_BORDERLINE = 25.0  # A Wald statistic that is just significant among a few thousand pairs.


def persistence_inflation(
    series: LaggedSeries,
    fit: Autoregression,
    persistence: Floats,
    labels: NDArray[Any],
    rng: Generator,
) -> float:
    """The factor due to slow series, which a short fit lets others explain in part.

    Shifting each series in a circle by its own amount breaks every edge and keeps its memory. The
    factor is how far such copies exceed the F distribution, in the mean or in the upper tail.
    """
    from scipy.special import fdtri

    n, rows = len(labels), np.flatnonzero(series.present)
    if (1 / (1 - np.minimum(np.abs(persistence), 0.9999))).sum() < 0.02 * fit.freedom:
        return 1.0  # The series forget so soon that the factor is within about 1% of one.
    refits = min(math.ceil(_NULL_PAIRS / (n * (n - 1))), _MOST_REFITS)
    shifted, pairs, nulls = np.zeros_like(series.values), ~np.eye(n, dtype=bool), []
    by_label = np.argsort(labels)  # So that the order of the columns changes nothing.
    for _ in range(refits):
        # Evenly spread, since two series that are shifted alike would keep their edge.
        shifts = rng.permutation(n) * len(rows) // n + rng.integers(len(rows))
        for k, shift in zip(by_label, shifts, strict=True):
            shifted[rows, k] = np.roll(series.values[rows, k], shift)
        null = LaggedSeries(shifted, series.present).fit(fit.order, labels)
        nulls.append(null.wald[pairs] / fit.order)
    mean = np.mean(nulls) * (fit.freedom - 2) / fit.freedom
    tail = np.quantile(nulls, 0.99) / fdtri(fit.order, fit.freedom, 0.99)
    return max(float(mean), float(tail), 1.0)


def volatility_inflation(series: LaggedSeries, fit: Autoregression) -> Floats:
    """Each pair's factor due to large shocks in the target that follow large ones in the source.

    It is the ratio of White's variance to the usual one, with the part of the source's shocks that
    no other series shares as the regressor. It keeps shared volatility, and two outliers that
    happen to meet, from making edges.
    """
    whole = whole_windows(series.present, fit.order)[fit.order :]
    shocks, count = _residuals(series.values, fit, whole), int(whole.sum())
    covariance = (shocks.T @ shocks).astype(float) / count
    unmix = np.linalg.inv(covariance + np.diag(1e-5 * covariance.diagonal() + 1e-12))
    source = _power(shocks @ unmix.astype(np.float32), count)
    target = _power(shocks, count)
    target *= _unshrinking(source, fit.order, count)[:, None]
    ratios = [target[lag:].T @ source[:-lag] / count for lag in range(1, fit.order + 1)]
    # A fit soaks up the very outliers that mislead it. This restores what a borderline one takes.
    excess_kurtosis = np.einsum("ti,ti->i", source, source) / count - 3
    soaked_up = np.minimum(fit.wald, _BORDERLINE) * excess_kurtosis / count
    # Gaussian shocks give 1 ± 2/√T, and are left alone.
    common, chance = max(float(np.mean(ratios)), 1), 4 / math.sqrt(count)
    pair = np.max(ratios, axis=0) + soaked_up - max(chance - (common - 1), 0)
    return np.maximum(pair, common)


def _unshrinking(source: Floats, order: int, count: int) -> Floats:
    """What restores each row's squared residual, which the fit shrinks most after large shocks.

    This is MacKinnon and White's HC3, relative to a row of mean leverage.
    """
    by_row = source.sum(axis=1, dtype=float) / count
    leverage = np.convolve(by_row, np.r_[0, np.ones(order)])[: len(by_row)]
    mean = source.shape[1] * order / count
    return ((1 - mean) / (1 - np.minimum(leverage, max(0.9, mean)))) ** 2


def _residuals(values: Floats, fit: Autoregression, whole: NDArray[np.bool_]) -> Floats:
    """In single precision, which is enough for a ratio of variances; zero in broken windows."""
    residuals = values[fit.order :].astype(np.float32)
    for lag in range(1, fit.order + 1):
        residuals -= values[fit.order - lag : -lag] @ fit.weights[..., lag - 1].T
    residuals -= residuals.mean(axis=0, where=whole[:, None])
    residuals[~whole] = 0
    return residuals


def _power(shocks: Floats, count: int) -> Floats:
    """The squares, in place, scaled to a mean of one."""
    power = np.square(shocks, out=shocks)
    power /= np.maximum(power.sum(axis=0, dtype=float) / count, 1e-30)
    return power
