"""Communities from the responses to known inputs."""

import math

import attrs
import numpy as np
from attrs.validators import gt, lt
from numpy.random import Generator

from netsim import Estimator, Floats, Observation, Partition, parameter
from netsim_plugins.estimators.communities.grouping import count_parameter, partition
from netsim_plugins.estimators.nodes.boosting.factors import principal_axes
from netsim_plugins.estimators.nodes.boosting.input_regression import NEEDS_INPUTS, regress
from netsim_plugins.estimators.nodes.boosting.low_rank_sparse import spectral_norm, split


@attrs.frozen(kw_only=True)
class BoostedCommunities(Estimator):
    """Regress on the known inputs, and group the nodes by the low-rank part of the result.

    Under a weak filter, the response to an input is mostly a spike at each node that it acts on.
    The split of ``boosted`` takes the spikes out, and what is left is grouped as in
    ``spectral_communities`` (Wai, Segarra, Ozdaglar, Scaglione and Jadbabaie, 2019). Every input
    counts alike, whatever its units. It needs at least about as many inputs as communities, and
    records ``communities``, the number found.
    """

    type_name = "boosted_communities"
    needs = NEEDS_INPUTS
    gives = ("communities",)

    count: int | None = count_parameter()
    spikes: float = parameter(
        0.15, "The share of the responses that are large enough to hold a spike.", gt(0), lt(1)
    )
    standardize: bool = parameter(
        True, "Scale what the inputs leave unexplained to unit variance, so that units don't count."
    )

    def estimate(self, observation: Observation, rng: Generator) -> Partition:
        responses, errors, *_ = regress(observation, "noise" if self.standardize else False)
        smooth = without_spikes(responses, errors, self.spikes)
        return partition(principal_axes(smooth.T)[1], self.count, observation.labels)


def without_spikes(responses: Floats, errors: Floats, share: float) -> Floats:
    """The responses, each column at a mean magnitude of 1, less their sparse part.

    The small residual stays with the low-rank part, whose own rank may be below the count.
    """
    sizes = np.abs(responses).mean(axis=0)
    live = sizes > 1e-12 * sizes.max()
    scaled, noise = responses[:, live] / sizes[live], np.median(errors[live] / sizes[live])
    clip = max(math.hypot(np.quantile(np.abs(scaled), 1 - share), noise), 1e-6)
    # Entries of about this size give a random matrix about this norm.
    shrink = clip * np.sqrt(scaled.shape).sum() * 0.75
    shrink = min(shrink, 0.8 * spectral_norm(scaled.clip(-clip, clip)))
    return scaled - split(scaled, shrink, (-clip, clip), tolerance=1e-3).sparse
