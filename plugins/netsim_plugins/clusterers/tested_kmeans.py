"""Selecting the large weights, if they are also beyond chance."""

import attrs
import numpy as np
from attrs.validators import gt, lt

from netsim import Clusterer, Decision, Scores, parameter
from netsim_plugins.clusterers.fdr import q_values
from netsim_plugins.clusterers.kmeans import upper_cluster, variance_between


@attrs.frozen(kw_only=True)
class TestedKMeans(Clusterer):
    """Select the scores that both ``kmeans`` and ``fdr`` would: large, and beyond chance.

    It suits weights that start from 0, with p-values that only say whether two series are related
    at all. ``fdr`` alone would keep every faint weight, and ``kmeans`` alone would find edges among
    independent series.
    """

    type_name = "tested_kmeans"
    requires = ("p_values",)

    level: float = parameter(0.05, "False discovery rate of the test.", gt(0), lt(1))

    def split(self, scores: Scores) -> Decision:
        assert scores.p_values is not None
        q = q_values(scores.p_values)
        if (selected := q <= self.level).any():
            # With a zero among them, weights that are all alike count as large.
            selected &= upper_cluster(np.append(scores.strength, 0), variance_between)[:-1]
        return Decision(selected, q)
