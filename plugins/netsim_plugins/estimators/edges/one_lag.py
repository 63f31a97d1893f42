"""The one-lag covariance as a score."""

import attrs
from numpy.random import Generator

from netsim import EdgeScores, Estimator, Needs, Observation


@attrs.frozen(kw_only=True)
class OneLag(Estimator):
    """Score each ordered pair by its covariance at lag one, ``R_1``.

    A baseline that inverts nothing. For a symmetric system it is ``A + A³ + A⁵ + …``, so paths of
    odd length pass for edges as the spectral radius grows.
    """

    type_name = "one_lag"
    needs = Needs(lag=1)
    gives = ("edges",)

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        return EdgeScores(observation.covariance(1), observation.labels)
