"""Correlations at lag zero, and how many independent samples they rest on."""

import numpy as np

from netsim import EdgeScores, Floats, Observation
from netsim_plugins.estimators.lagged_regression import LaggedSeries
from netsim_plugins.estimators.missing_cells import fill_cells
from netsim_plugins.estimators.precision import deviations
from netsim_plugins.estimators.standard_series import standard_series


def pairwise_correlation(observation: Observation) -> Floats:
    """Each pair's correlation, over the rows that have both."""
    return _correlation(observation.covariance(0), observation).clip(-1, 1)


def joint_correlation(observation: Observation) -> Floats:
    """A correlation matrix fit to be inverted, which pairwise ones of series with gaps are not."""
    if not observation.has_gaps:
        return pairwise_correlation(observation)
    series = standard_series(observation.series(), observation.labels)
    lacking = fill_cells(series)
    covariance, _ = LaggedSeries(series.values, series.present).covariance(0)
    return _correlation(covariance + np.diag(lacking), observation)


def _correlation(covariance: Floats, observation: Observation) -> Floats:
    spread = deviations(covariance, observation.labels)
    return covariance / np.outer(spread, spread)


def independent_samples(observation: Observation, given: int = 0) -> Floats:
    """What each pair's rows are worth, less ``given`` of them, by Bartlett's formula for AR(1)."""
    persistence = observation.covariance(1).diagonal() / observation.covariance(0).diagonal()
    persistence += (1 + 4 * persistence) / observation.samples  # Kendall's bias.
    product = np.outer(persistence, persistence).clip(0, 0.9999)
    rows: Floats | float = observation.samples
    if observation.has_gaps:
        measured = 1.0 - np.isnan(observation.series())
        rows = measured.T @ measured
    return np.maximum((rows - given) * (1 - product) / (1 + product), 3)


def correlation_scores(observation: Observation, correlation: Floats, given: int = 0) -> EdgeScores:
    """Correlations, each ``given`` so many other series, with the p-values of their t tests."""
    from scipy.special import stdtr

    strength = np.abs(correlation)
    if np.isinf(observation.samples):
        p_values = np.where(strength > 1e-9, 0.0, 1.0)
    else:
        freedom = independent_samples(observation, given) - 2
        t = strength * np.sqrt(freedom / np.maximum(1 - strength**2, 1e-16))
        p_values = 2 * stdtr(freedom, -t)
    return EdgeScores(
        correlation, observation.labels, symmetric=True, strength=strength, p_values=p_values
    )
