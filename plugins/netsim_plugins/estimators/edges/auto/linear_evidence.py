"""Evidence from linear fits to all the series at once, which suit many weak edges."""

from collections.abc import Iterator

import numpy as np

from netsim import Floats
from netsim_plugins.estimators.series.history import History

_DEGREE = 5


def dense_statistics(gram: Floats, n: int, rows: int) -> Iterator[Floats]:
    """Signed statistics, target × source, from the correlations of the present and its lags.

    Each is about a standard normal for independent white series.
    """
    now, lagged, root = gram[:n, :n], gram[:n, n : 2 * n], rows**0.5
    light = 1e-4 + 0.3 * n / rows
    yield root * _fisher(now)
    yield root * _fisher(lagged)
    yield root * partial_correlations(now, light)

    weights, precision, residual = _ridge(gram, n, 1, light)
    yield root * weights / np.sqrt(np.outer(residual.diagonal(), precision))
    unmix = _inverse(residual, light * residual.diagonal())
    yield root * (unmix @ weights) / np.sqrt(np.outer(unmix.diagonal(), precision))
    # The Cayley transform is near the logarithm, which undoes the shortcuts of slow sampling.
    rates = np.linalg.solve(weights + 1.2 * np.eye(n, dtype=gram.dtype), weights - np.eye(n))
    yield root * rates / np.sqrt(np.outer(residual.diagonal(), precision))

    weights, precision, residual = _ridge(gram, n, 1, 0.5 + n / rows)
    yield root * weights / np.sqrt(np.outer(residual.diagonal(), precision))

    order = max(1, min(len(gram) // n - 1, rows // (8 * n)))
    weights, precision, residual = _ridge(gram, n, order, light / 3)
    t = (root * weights / np.sqrt(np.outer(residual.diagonal(), precision))).reshape(n, order, n)
    yield t[:, 0]
    yield strongest(t)
    spread = np.sqrt(residual.diagonal())
    correlation = residual / np.outer(spread, spread)
    yield root * _fisher(correlation)
    yield root * partial_correlations(correlation, light)


def partial_correlations(correlations: Floats, ridge: float) -> Floats:
    """Of each pair given the rest, shrunk, on Fisher's scale."""
    precision = _inverse(correlations, ridge)
    scale = np.sqrt(precision.diagonal())
    return _fisher(-precision / np.outer(scale, scale))


def strongest(statistics: Floats) -> Floats:
    """Of target × block × source, the block's entry that is largest in magnitude."""
    highest, lowest = statistics.max(axis=1), statistics.min(axis=1)
    return np.where(highest > -lowest, highest, lowest)


def without_factors(gram: Floats, n: int) -> tuple[Floats, Floats]:
    """The same correlations with common factors held fixed, and each series' share in the first.

    The factors are the top principal components of the innovations, now and a step before.
    """
    from scipy.linalg import eigh

    memory = gram[:n, n : 2 * n].diagonal()
    scale = 1 / np.sqrt(1.0001 - memory**2)
    with_terms = (gram[:n] - memory[:, None] * gram[n : 2 * n]) * scale[:, None]
    among = (with_terms[:, :n] - with_terms[:, n : 2 * n] * memory) * scale
    sizes, loadings = eigh(among, subset_by_index=(n - min(1 + n // 10, 4), n - 1))
    shared = np.vstack([loadings.T @ with_terms, loadings.T @ gram[n : 2 * n]])
    innovation = (shared[:, :n] - shared[:, n : 2 * n] * memory) * scale
    factors = np.hstack([innovation @ loadings, shared[:, n : 2 * n] @ loadings])
    return gram - shared.T @ (_inverse(factors, 1e-3) @ shared), sizes[-1] * loadings[:, -1] ** 2


def without_drift(gram: Floats, history: History) -> Floats:
    """The same correlations with a polynomial in time held fixed.

    A trend that was taken out of only one of two slow series would otherwise hide their tie.
    """
    times = np.linspace(-1, 1, len(history.rows))
    curves = np.linalg.qr(np.vander(times, _DEGREE + 1, increasing=True))[0][:, 1:]
    ties = []
    for lag in (0, *history.lags):
        block = history.values[history.rows - lag]
        block -= block.mean(axis=0)
        sizes = np.sqrt(np.einsum("ti,ti->i", block, block) + 1e-9 * len(block))
        ties.append(curves.T.astype(block.dtype) @ block / sizes)
    shared = np.hstack(ties) * (gram.diagonal() > 0)
    return gram - shared.T @ shared


def _ridge(gram: Floats, n: int, order: int, ridge: float) -> tuple[Floats, Floats, Floats]:
    """A vector autoregression's weights, each term's precision, and the residual covariance."""
    past = slice(n, (order + 1) * n)
    inverse = _inverse(gram[past, past], ridge)
    weights = gram[:n, past] @ inverse
    residual = gram[:n, :n] - weights @ gram[past, :n]
    residual[np.diag_indices(n)] = np.maximum(residual.diagonal(), 0) + 1e-5
    return weights, inverse.diagonal(), residual


def _inverse(matrix: Floats, ridge: float | Floats) -> Floats:
    shifted = matrix.copy()
    shifted[np.diag_indices(len(matrix))] += ridge
    return np.linalg.inv(shifted)


def _fisher(correlations: Floats) -> Floats:
    return np.arctanh(correlations.clip(-0.9999, 0.9999))
