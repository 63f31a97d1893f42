"""Correlation at lag zero."""

import attrs
from numpy.random import Generator

from netsim import EdgeScores, Estimator, Needs, Observation
from netsim_plugins.estimators.series.filtering import detect_filters_parameter
from netsim_plugins.estimators.series.lag_zero import (
    correlation_scores,
    independent_samples,
    pairwise_correlations,
)


@attrs.frozen(kw_only=True)
class Correlation(Estimator):
    """Score each unordered pair by its correlation, ranked by magnitude.

    Any path or common cause correlates two nodes, so this is a baseline. The p-values allow for
    each series' dependence on its last value, and for filters.
    """

    type_name = "correlation"
    needs = Needs(lag=1, samples=4)
    gives = ("edges", "p_values")
    default_clusterer = "evidence"

    detect_filters: bool = detect_filters_parameter()

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        correlation, lagged = pairwise_correlations(observation)
        samples = independent_samples(observation, lagged.diagonal(), self.detect_filters)
        return correlation_scores(observation, correlation, samples)
