"""The boosted estimator, with the inputs unknown."""

import math

import attrs
import numpy as np
from attrs.validators import ge
from numpy.random import Generator

from netsim import Estimator, InputError, Needs, NodeScores, Observation, parameter, record
from netsim_plugins.estimators.nodes.boosting.adaptive_split import (
    adaptive_centrality,
    asymmetry_parameter,
)
from netsim_plugins.estimators.nodes.boosting.factors import blind_responses
from netsim_plugins.estimators.nodes.node_scores import centre, node_scores, standardize_parameter

_FEWEST_SAMPLES = 20


@attrs.frozen(kw_only=True)
class BlindBoosted(Estimator):
    """Recover the unknown inputs by independent component analysis, then boost.

    It takes the principal factors that stand above the noise, rotates them until they are
    independent, and goes on as ``adaptive_boosted`` does. The inputs must be independent and not
    Gaussian: it refuses a signal that looks Gaussian. Time steps with a missing value are left out.
    Each trial records the number of factors as ``sources_found``.
    """

    type_name = "blind_boosted"
    needs = Needs(lag=None, series=True, samples=_FEWEST_SAMPLES)
    gives = ("nodes",)

    sources: int | None = parameter(
        None, "Number of inputs. Left out, it is read from the covariance's spectrum.", ge(1)
    )
    asymmetry: float | None = asymmetry_parameter(None)
    standardize: bool = standardize_parameter()

    def estimate(self, observation: Observation, rng: Generator) -> NodeScores:
        series = observation.series()
        series = series[~np.isnan(series).any(axis=1)]
        if len(series) < _FEWEST_SAMPLES:
            raise InputError(
                f"fewer than {_FEWEST_SAMPLES} time steps have no missing value; "
                "exclude the series with the longest gaps"
            )
        responses, noise = blind_responses(centre(series, self.standardize), self.sources, rng)
        record("sources_found", responses.shape[1])
        errors = np.full(responses.shape[1], noise / math.sqrt(len(series)))
        vector, _ = adaptive_centrality(responses, errors, self.asymmetry)
        return node_scores(vector, observation)
