"""Blind community detection from the covariance."""

import attrs
import numpy as np
from numpy.random import Generator

from netsim import Estimator, Floats, Needs, Observation, Partition, parameter
from netsim_plugins.estimators.communities.grouping import (
    MOST_COMMUNITIES,
    count_parameter,
    partition,
)
from netsim_plugins.estimators.nodes.boosting.factors import principal_axes
from netsim_plugins.estimators.nodes.node_scores import centre, node_scales
from netsim_plugins.spectrum import top_eigenpairs

_ROUNDING = 1e-12


@attrs.frozen(kw_only=True)
class SpectralCommunities(Estimator):
    """Group the nodes by k-means on the rows of the covariance's top eigenvectors.

    Under a low-pass filter those are the eigenvectors that spectral clustering would take from the
    graph, which is never learned (Wai, Segarra, Ozdaglar, Scaglione and Jadbabaie, 2019). Rows are
    scaled to unit length. Under a weak filter with few sources it finds the nodes where they sit,
    and ``boosted_communities`` does better. It records ``communities``, the number found.
    """

    type_name = "spectral_communities"
    needs = Needs(lag=0, series_if_wide=True, samples=3)
    gives = ("communities",)

    count: int | None = count_parameter()
    standardize: bool = parameter(True, "Scale each series to unit variance first.")

    def estimate(self, observation: Observation, rng: Generator) -> Partition:
        return partition(self._eigenvectors(observation), self.count, observation.labels)

    def _eigenvectors(self, observation: Observation) -> Floats:
        if observation.is_wide:
            return principal_axes(centre(observation.series(), self.standardize))[1]
        scales = node_scales(observation.covariance().diagonal(), self.standardize)
        wanted = min(self.count or MOST_COMMUNITIES, len(scales) - 1)
        values, vectors = top_eigenpairs(
            observation.covariance() * np.outer(scales, scales), max(wanted, 1), tolerance=1e-8
        )
        return vectors[:, values > _ROUNDING * values[0]]
