"""Choosing the order of a vector autoregression."""

from collections.abc import Iterator

import numpy as np

from netsim import Floats
from netsim_plugins.estimators.precision import UNEXPLAINED
from netsim_plugins.estimators.series.lagged_regression import LaggedSeries


def choose_order(series: LaggedSeries, most: int) -> int:
    """The order of least BIC, raised to the last lag that plainly matters.

    BIC charges for all ``n²`` coefficients of a lag, so alone it misses sparse delayed edges. A lag
    also matters if most series depend on their own value there, or if its clear edges weigh a third
    as much as those of the best lag. Less than that is the mere echo of earlier lags.
    """
    from scipy.special import ndtri

    if most == 1:
        return 1
    n = series.values.shape[1]
    covariance, count = series.covariance(most)
    clear = 2 * ndtri(1e-4 / n**2) ** 2  # Doubled, as heavy tails reach past the normal quantile.
    bic, own, edges = np.zeros((3, most))
    for lag, (residual, t_squared) in enumerate(_nested_fits(covariance, n, count)):
        bic[lag] = np.linalg.slogdet(residual)[1] + lag * n**2 * np.log(count) / count
        own[lag] = np.median(t_squared.diagonal())
        np.fill_diagonal(t_squared, 0)
        edges[lag] = t_squared[t_squared > clear].sum()
    matters = np.flatnonzero((own > 2 * np.log(count)) | (edges > edges.max() / 3))
    return int(matters.max(initial=bic.argmin())) + 1


def _nested_fits(covariance: Floats, n: int, count: int) -> Iterator[tuple[Floats, Floats]]:
    """For each order in turn, the residual covariance and the squared t of its last lag."""
    from scipy.linalg import solve_triangular

    # One series may be another's exact past, which is an edge and no fault.
    covariance[np.diag_indices_from(covariance)] += 10 * UNEXPLAINED
    factor = np.linalg.cholesky(covariance[n:, n:])
    explained = solve_triangular(factor, covariance[n:, :n], lower=True)
    residual = covariance[:n, :n]
    for start in range(0, len(factor), n):
        last = slice(start, start + n)
        residual = residual - explained[last].T @ explained[last]
        unmix = np.linalg.inv(factor[last, last])
        variances = np.outer((unmix**2).sum(axis=0), residual.diagonal()) / (count - last.stop - 1)
        yield residual, (unmix.T @ explained[last]) ** 2 / variances
