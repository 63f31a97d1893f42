"""Correlations at lag zero, and how many independent samples they rest on."""

import numpy as np

from netsim import EdgeScores, Floats, Observation
from netsim_plugins.estimators.precision import deviations
from netsim_plugins.estimators.series.filtering import Spectra, note_filtered
from netsim_plugins.estimators.series.lagged_regression import LaggedSeries
from netsim_plugins.estimators.series.standard_series import fill_cells, standard_series

_MARGIN = 0.9  # An estimated spectrum is blurred, which makes a narrow band seem wider.


def pairwise_correlations(observation: Observation) -> tuple[Floats, Floats]:
    """The correlations at lags 0 and 1, each pair's over the rows that have both."""
    lagged = observation.covariance(1)
    return _correlations(observation.covariance(0), lagged, observation)


def joint_correlations(observation: Observation) -> tuple[Floats, Floats]:
    """The same, but fit to be inverted, which pairwise ones of series with gaps are not."""
    if not observation.has_gaps:
        return pairwise_correlations(observation)
    series, n = standard_series(observation.series(), observation.labels), len(observation.labels)
    lacking = fill_cells(series)
    windows, _ = LaggedSeries(series.values, series.present).covariance(1)
    return _correlations(windows[:n, :n] + np.diag(lacking), windows[:n, n:], observation)


def _correlations(now: Floats, lagged: Floats, observation: Observation) -> tuple[Floats, Floats]:
    spread = deviations(now, observation.labels)
    scale = np.outer(spread, spread)
    return (now / scale).clip(-1, 1), lagged / scale


def independent_samples(
    observation: Observation, persistence: Floats, detect_filters: bool, given: int = 0
) -> Floats:
    """What each pair's rows are worth, less ``given`` of them, by Bartlett's formula for AR(1).

    ``persistence`` is each series' correlation with its last value. Where whole spectra show
    filtered series to be worth clearly less, they decide.
    """
    persistence = persistence + (1 + 4 * persistence) / observation.samples  # Kendall's bias.
    product = np.outer(persistence, persistence).clip(0, 0.9999)
    rows: Floats | float = observation.samples
    if observation.has_gaps:
        measured = 1.0 - np.isnan(observation.series())
        rows = measured.T @ measured
    worth = (rows - given) * (1 - product) / (1 + product)
    if detect_filters and (spectra := Spectra.of(observation)):
        filtered = spectra.filtered
        pairs = np.outer(filtered, filtered) & ~np.eye(len(filtered), dtype=bool)
        if pairs.any() and filtered.mean() >= 0.5:
            less = _MARGIN * rows * spectra.independent_share(given / observation.samples)
            if np.median(less[pairs] / np.maximum(worth[pairs], 1)) < _MARGIN**2:
                note_filtered("the tests count their rows as fewer independent samples")
                worth = np.where(pairs, np.minimum(worth, less), worth)
    return np.maximum(worth, 3)


def correlation_scores(
    observation: Observation, correlation: Floats, samples: Floats
) -> EdgeScores:
    """Correlations, each of so many independent samples, with the p-values of their t tests."""
    from scipy.special import stdtr

    strength = np.abs(correlation)
    if np.isinf(observation.samples):
        p_values = np.where(strength > 1e-9, 0.0, 1.0)
    else:
        freedom = samples - 2
        t = strength * np.sqrt(freedom / np.maximum(1 - strength**2, 1e-16))
        p_values = 2 * stdtr(freedom, -t)
    return EdgeScores(
        correlation, observation.labels, symmetric=True, strength=strength, p_values=p_values
    )
