"""Plain 2-means."""

import attrs

from netsim import Clusterer, Decision, Floats, Scores
from netsim_plugins.clusterers.two_means import upper_cluster


@attrs.frozen(kw_only=True)
class KMeans(Clusterer):
    """Split the scores into the two clusters of least squared error, exactly.

    When edges are rare it would rather halve the unjoined pairs, which ``modified_kmeans`` avoids.
    """

    type_name = "kmeans"

    def split(self, scores: Scores) -> Decision:
        return Decision(upper_cluster(scores.strength, variance_between))


def variance_between(
    lower: Floats, upper: Floats, below: Floats, above: Floats, share: Floats
) -> Floats:
    """The variance between the clusters, which is greatest where that within them is least."""
    return share * (1 - share) * (upper - lower) ** 2
