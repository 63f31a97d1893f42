"""The boosted estimator, with nothing to tune."""

import attrs
from attrs.validators import ge
from numpy.random import Generator

from netsim import Estimator, NodeScores, Observation, parameter
from netsim_plugins.estimators.adaptive_split import adaptive_centrality
from netsim_plugins.estimators.node_scores import node_scores, standardize_parameter
from netsim_plugins.estimators.responses import NEEDS_INPUTS, regress


@attrs.frozen(kw_only=True)
class AdaptiveBoosted(Estimator):
    """Estimate centrality as ``boosted`` does, with weights taken from the data.

    Every input counts alike, whatever its units and sign, and the weights follow the spread of the
    responses and their standard errors. Under a strong filter it does as ``pca`` does.
    """

    type_name = "adaptive_boosted"
    needs = NEEDS_INPUTS
    gives = ("nodes",)

    asymmetry: float = parameter(
        3.0,
        "How much less readily an input is taken to push some of its nodes against the rest. "
        "1 suits inputs that push both ways.",
        ge(1),
    )
    standardize: bool = standardize_parameter()

    def estimate(self, observation: Observation, rng: Generator) -> NodeScores:
        responses, errors, deviations = regress(observation, self.standardize)
        # Per standard deviation of an input, columns can be compared.
        vector, spikes = adaptive_centrality(
            responses * deviations, errors * deviations, self.asymmetry
        )
        return node_scores(vector, observation, spikes)
