"""The boosted estimator, with nothing to tune."""

from typing import Literal

import attrs
from numpy.random import Generator

from netsim import Estimator, NodeScores, Observation, parameter
from netsim_plugins.estimators.nodes.boosting.adaptive_split import (
    adaptive_centrality,
    asymmetry_parameter,
)
from netsim_plugins.estimators.nodes.boosting.input_regression import NEEDS_INPUTS, regress
from netsim_plugins.estimators.nodes.node_scores import node_scores


@attrs.frozen(kw_only=True)
class AdaptiveBoosted(Estimator):
    """Estimate centrality as ``boosted`` does, with weights taken from the data.

    Every input counts alike, whatever its units and sign, and the weights follow the spread of the
    responses and their standard errors. Under a strong filter it does as ``pca`` does. Where the
    data show the graph to be undirected, the nodes that the inputs act on are also judged by how
    far those inputs spread.
    """

    type_name = "adaptive_boosted"
    needs = NEEDS_INPUTS
    gives = ("nodes",)

    asymmetry: float = asymmetry_parameter(3.0)
    standardize: bool | Literal["noise"] = parameter(
        False,
        "Scale each series to unit variance first, so that units and volatility don't count. With "
        "noise, scale what the inputs leave unexplained, which keeps a strong response apart.",
    )

    def estimate(self, observation: Observation, rng: Generator) -> NodeScores:
        responses, errors, deviations, to_deviations = regress(observation, self.standardize)
        # Per standard deviation of an input, columns can be compared.
        vector, spikes = adaptive_centrality(
            responses * deviations, errors * deviations, self.asymmetry
        )
        return node_scores(vector, observation, spikes * to_deviations[:, None])
