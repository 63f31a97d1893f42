"""Series with known edges, for the tests and benchmarks of the edge estimators."""

import numpy as np
from scipy.signal import lfilter

from netsim import ArraySignal


def observed(series):
    """An observation of all the columns, which are labelled s0, s1, …"""
    n = series.shape[1]
    return ArraySignal(series, labels=[f"s{k}" for k in range(n)]).probe(np.arange(n))


def driven(weights, noise):
    """``y_t = Σ_j weights[j] y_{t−1−j} + noise_t``, by the plain recursion."""
    series, order, stacked = noise.copy(), len(weights), np.hstack(weights[::-1])
    for t in range(order, len(series)):
        series[t] += stacked @ series[t - order : t].ravel()
    return series


def sparse_weights(rng, n, density):
    """A directed matrix with edges of mixed sign and size, and 0.2 on its diagonal."""
    weights = rng.uniform(0.1, 0.3, (n, n)) * rng.choice([-1, 1], (n, n))
    weights *= rng.random((n, n)) < density
    np.fill_diagonal(weights, 0.2)
    return weights


def correlated_noise(rng, rows, n, correlation):
    own, shared = rng.normal(size=(rows, n)), rng.normal(size=(rows, 1))
    return np.sqrt(1 - correlation) * own + np.sqrt(correlation) * shared


def autoregressive(rng, rows, n, pole, correlation=0.0):
    """Series with no lagged edges."""
    return lfilter([1], [1, -pole], correlated_noise(rng, rows + 300, n, correlation), axis=0)[300:]


def with_holes(rng, series, share):
    return np.where(rng.random(series.shape) < share, np.nan, series)
