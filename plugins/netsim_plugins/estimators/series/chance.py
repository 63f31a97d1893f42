"""How large a statistic of two series comes out by chance, when they are not white and Gaussian."""

import numpy as np

from netsim import EdgeScores, Floats, Indices, Observation
from netsim_plugins.estimators.series.history import History


def power(columns: Floats) -> Floats:
    """Each column's periodogram, with a mean of 1."""
    from scipy.fft import next_fast_len, rfft

    periodogram = np.abs(rfft(columns, next_fast_len(len(columns), real=True), axis=0)) ** 2 + 1e-9
    return periodogram / periodogram.mean(axis=0)


def inflation(first: Floats, second: Floats) -> Floats:
    """From two ``power``s, the variance of each correlation over all circular shifts in time.

    It is 1 for white series, and far more for slow, cyclic or band-passed ones.
    """
    return first.T @ second / len(first) + 1e-3


def tested_scores(
    observation: Observation,
    history: History,
    *,
    weights: Floats,
    statistics: Floats,
    lag: Indices,
    terms: int | Indices,
) -> EdgeScores:
    """Scores from each source's statistic, the best of ``terms`` that are normal by chance.

    The statistic is reduced where the series' spectra, or large values that coincide, inflate it.
    """
    from scipy.special import ndtr

    innovations, rows = history.innovations, history.rows
    variance = np.maximum(inflation(power(innovations), power(history.values)), 1)
    squares = innovations[rows] ** 2
    for each in history.lags:
        coinciding = squares.T @ history.values[rows - each] ** 2 / len(rows)
        variance *= np.where(lag == each, np.maximum(coinciding, 1), 1)
    strength = (statistics / np.sqrt(variance)).astype(float)
    return EdgeScores(
        history.among_all(history.weights_in_units(weights)),
        observation.labels,
        strength=history.among_all(strength),
        p_values=history.among_all(np.minimum(2 * terms * ndtr(-strength), 1), 1),
        lag=history.among_all(lag),
    )
