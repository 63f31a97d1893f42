"""Evidence from more than covariances: what coincides, and which way an effect runs."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from netsim import Floats
from netsim_plugins.estimators.edges.auto.linear_evidence import strongest


def guarded_correlations(late: Floats, early: Floats, lags: tuple[int, ...]) -> Floats:
    """``Σ a b / √Σ (a b)²``, target × lag × source. One coincidence, however large, gives 1."""
    late_squares, early_squares, end = late**2, early**2, len(late)
    return np.stack(
        [
            (late[lag:].T @ early[: end - lag])
            / np.sqrt(late_squares[lag:].T @ early_squares[: end - lag] + 1e-6)
            for lag in lags
        ],
        axis=1,
    )


def guarded_statistics(values: Floats, innovations: Floats, lags: tuple[int, ...]) -> list[Floats]:
    """Signed statistics that outliers, rare events and shared volatility don't inflate."""
    whitened = guarded_correlations(innovations, innovations, (0, *lags))
    plain = guarded_correlations(innovations, values, (1,))
    return [whitened[:, 0], whitened[:, 1], strongest(whitened[:, 1:]), plain[:, 0]]


def direction_statistics(columns: Floats) -> Iterator[Floats]:
    """Whether what a source leaves of a target at the same time is independent of that source.

    In a linear system that is not Gaussian, it is so only in the causal direction (Hyvärinen and
    Smith 2013). The columns have mean 0 and variance 1.
    """
    rows = len(columns)
    slope = (columns.T @ columns / rows).clip(-0.9999, 0.9999)
    sign, left = np.sign(slope), np.sqrt(1 - slope**2)
    squares = columns**2
    for bent in (squares, np.tanh(columns), np.abs(columns)):
        bent = bent - bent.mean(axis=0) - columns * (bent * columns).mean(axis=0)
        size = np.sqrt((bent**2).mean(axis=0) + 1e-4)
        yield sign * (columns.T @ bent) / (left * size * rows**0.5)
    # The residual's square against the source, and against its square.
    for moment in (columns, squares - 1):
        tie = squares.T @ moment - 2 * slope * (columns.T @ (columns * moment))
        tie += slope**2 * (squares * moment).sum(axis=0)
        yield tie / (left**2 * np.sqrt(2 * (moment**2).sum(axis=0) + 1e-4))
    # The correlation while the source is high, less that while the target is.
    high = (columns > 0).astype(columns.dtype)
    sizes = (squares.T @ high) * (squares * high).sum(axis=0)
    while_high = columns.T @ (columns * high) / np.sqrt(sizes + 1e-6)
    yield sign * (while_high - while_high.T) * rows**0.5 / left


def shared_volatility(innovations: Floats) -> Iterator[Floats]:
    """How the sizes of the innovations go together: at once, and with the source a step before."""
    sizes = np.abs(innovations)
    sizes -= sizes.mean(axis=0)
    sizes /= np.sqrt((sizes**2).mean(axis=0) + 1e-6)
    yield sizes.T @ sizes / len(sizes) ** 0.5
    yield sizes[1:].T @ sizes[:-1] / len(sizes) ** 0.5


def shapes(columns: Floats, periodogram: Floats) -> Iterator[Floats]:
    """For each standardised column: its skew and tails, and how its power is spread."""
    squares = columns**2
    yield np.arcsinh((squares * columns).mean(axis=0))
    yield np.log((squares**2).mean(axis=0) + 0.1)
    yield np.abs(columns).mean(axis=0)
    yield np.log((periodogram**2).mean(axis=0))
    edges = (len(periodogram) * np.array([0, 0.03, 0.12, 0.3, 0.6, 1])).astype(int)
    for start, end in pairwise(edges):
        yield np.log(periodogram[start : end + 1].mean(axis=0) + 1e-5)
