"""The residual estimator."""

import attrs
from numpy.random import Generator

from netsim import EdgeScores, Estimator, Needs, Observation


@attrs.frozen(kw_only=True)
class Residual(Estimator):
    """Score each ordered pair by ``R_1 − R_0``.

    A baseline that inverts nothing. Off the diagonal, for a symmetric system, it is
    ``A − A² + A³ − …``, in which long paths largely cancel.
    """

    type_name = "residual"
    needs = Needs(lag=1)
    gives = ("edges",)

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        return EdgeScores(observation.covariance(1) - observation.covariance(0), observation.labels)
