"""Partial correlation at lag zero."""

import attrs
import numpy as np
from numpy.random import Generator

from netsim import EdgeScores, Estimator, Floats, Needs, Observation
from netsim_plugins.estimators.precision import precision
from netsim_plugins.estimators.series.filtering import detect_filters_parameter
from netsim_plugins.estimators.series.lag_zero import (
    correlation_scores,
    independent_samples,
    joint_correlations,
)


@attrs.frozen(kw_only=True)
class PartialCorrelation(Estimator):
    """Score each unordered pair by its correlation given all other series, ranked by magnitude.

    Use it where sampling is slow against the dynamics, as in fMRI, so that lags carry little. The
    p-values allow for each series' dependence on its last value, and for filters.
    """

    type_name = "partial_correlation"
    needs = Needs(lag=1, samples_per_node=1)
    gives = ("edges", "p_values")
    default_clusterer = "evidence"

    detect_filters: bool = detect_filters_parameter()

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        correlation, lagged = joint_correlations(observation)
        inverse, given = precision(correlation, observation.labels), len(correlation) - 2
        # What the others leave of a series is its row of the inverse, applied to all of them. That
        # looks faster than it is, since a short fit on slow series takes out its slowest part.
        left = np.einsum("kl,kl->k", inverse @ lagged, inverse) / inverse.diagonal()
        persistence = np.minimum(
            left + 4 * given / observation.samples, np.maximum(left, lagged.diagonal())
        )
        samples = independent_samples(observation, persistence, self.detect_filters, given)
        return correlation_scores(observation, partial_correlations(inverse), samples)


def partial_correlations(inverse: Floats) -> Floats:
    """From the inverse of a covariance matrix. The diagonal has no meaning."""
    scale = np.sqrt(inverse.diagonal())
    return -inverse / np.outer(scale, scale)
