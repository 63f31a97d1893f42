"""The Granger estimator on the probed nodes."""

import attrs
import numpy as np
from numpy.random import Generator

from netsim import EdgeScores, Estimator, Needs, Observation, parameter
from netsim_plugins.estimators.precision import precision


@attrs.frozen(kw_only=True)
class Granger(Estimator):
    """Estimate the weights by ``R_1 R_0⁻¹``, as if the probed nodes were the whole network.

    This is a one-lag least-squares fit, and the estimator of Cirillo, Matta and Sayed. Hidden
    nodes bias it, so it gives no standard errors: a test would take the bias for edges.
    """

    type_name = "granger"
    needs = Needs(lag=1, samples_per_node=1)
    gives = ("edges",)

    symmetric: bool = parameter(False, "Average the two directions, and score unordered pairs.")
    absolute: bool = parameter(False, "Rank by magnitude, for weights of either sign.")

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        labels = observation.labels
        weights = observation.covariance(1) @ precision(observation.covariance(0), labels)
        if self.symmetric:
            weights = weights + weights.T
            weights /= 2
        strength = np.abs(weights) if self.absolute else None
        return EdgeScores(weights, labels, symmetric=self.symmetric, strength=strength)
