"""Correlation at lag zero."""

import attrs
import numpy as np
from numpy.random import Generator

from netsim import EdgeScores, Estimator, Floats, Needs, Observation
from netsim_plugins.estimators.precision import deviations


@attrs.frozen(kw_only=True)
class Correlation(Estimator):
    """Score each unordered pair by its correlation, ranked by magnitude.

    Any path or common cause correlates two nodes, so this is a baseline. The p-values allow for
    each series' dependence on its last value.
    """

    type_name = "correlation"
    needs = Needs(lag=1, samples=4)
    gives = ("edges", "p_values")
    default_clusterer = "evidence"

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        correlation, persistence = standardised(observation)
        return correlation_scores(observation, correlation, persistence)


def standardised(observation: Observation) -> tuple[Floats, Floats]:
    """The correlation matrix, and each series' correlation with its last value."""
    lagged = observation.covariance(1).diagonal()
    spread = deviations(observation.covariance(0), observation.labels)
    correlation = observation.covariance(0) / np.outer(spread, spread)
    persistence = lagged / spread**2
    return correlation, persistence + (1 + 4 * persistence) / observation.samples  # Kendall's bias.


def independent_share(persistence: Floats) -> Floats:
    """What a sample is worth to each pair's correlation: Bartlett's formula for AR(1) series."""
    product = np.outer(persistence, persistence).clip(0, 0.9999)
    return (1 - product) / (1 + product)


def correlation_scores(
    observation: Observation, correlation: Floats, persistence: Floats, given: int = 0
) -> EdgeScores:
    """Correlations, each ``given`` so many other series, with the p-values of their t tests."""
    from scipy.special import stdtr

    correlation = correlation.clip(-1, 1)
    strength = np.abs(correlation)
    if np.isinf(observation.samples):
        p_values = np.where(strength > 1e-9, 0.0, 1.0)
    else:
        freedom = np.maximum((observation.samples - given) * independent_share(persistence) - 2, 1)
        t = strength * np.sqrt(freedom / np.maximum(1 - strength**2, 1e-16))
        p_values = 2 * stdtr(freedom, -t)
    return EdgeScores(
        correlation, observation.labels, symmetric=True, strength=strength, p_values=p_values
    )
