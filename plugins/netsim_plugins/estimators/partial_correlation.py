"""Partial correlation at lag zero."""

import attrs
import numpy as np
from numpy.random import Generator

from netsim import EdgeScores, Estimator, Floats, Needs, Observation
from netsim_plugins.estimators.lag_zero import correlation_scores, joint_correlation
from netsim_plugins.estimators.precision import precision


@attrs.frozen(kw_only=True)
class PartialCorrelation(Estimator):
    """Score each unordered pair by its correlation given all other series, ranked by magnitude.

    Use it where sampling is slow against the dynamics, as in fMRI, so that lags carry little. The
    p-values allow for each series' dependence on its last value.
    """

    type_name = "partial_correlation"
    needs = Needs(lag=1, samples_per_node=1)
    gives = ("edges", "p_values")
    default_clusterer = "evidence"

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        partial = partial_correlations(
            precision(joint_correlation(observation), observation.labels)
        )
        return correlation_scores(observation, partial, given=len(partial) - 2)


def partial_correlations(inverse: Floats) -> Floats:
    """From the inverse of a covariance matrix. The diagonal has no meaning."""
    scale = np.sqrt(inverse.diagonal())
    return -inverse / np.outer(scale, scale)
