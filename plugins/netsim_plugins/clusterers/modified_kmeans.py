"""The clustering rule of Cirillo, Matta and Sayed."""

import attrs
import numpy as np

from netsim import Clusterer, Decision, Floats, Scores
from netsim_plugins.clusterers.two_means import upper_cluster


@attrs.frozen(kw_only=True)
class ModifiedKMeans(Clusterer):
    """Split the scores in two, by the stationary cut whose centroids lie farthest apart.

    A cut is stationary if the midpoint of its two centroids falls in it. Unlike ``kmeans``, this
    finds a few edges among very many unjoined pairs. It always splits, so it reports edges where
    there are none. From Cirillo, Matta and Sayed, "Learning Bollobás-Riordan graphs under partial
    observability" (2021).
    """

    type_name = "modified_kmeans"

    def split(self, scores: Scores) -> Decision:
        return Decision(upper_cluster(scores.strength, stationary_distance))


def stationary_distance(
    lower: Floats, upper: Floats, below: Floats, above: Floats, share: Floats
) -> Floats:
    """The distance between the centroids of each stationary cut."""
    midpoint = (lower + upper) / 2
    return np.where((below <= midpoint) & (midpoint <= above), upper - lower, -np.inf)
