"""He and Wai's boosted estimator of centrality."""

import math
import warnings

import attrs
import numpy as np
from attrs.validators import ge, gt, lt
from numpy.random import Generator

from netsim import Estimator, InputError, NetsimWarning, NodeScores, Observation, parameter
from netsim_plugins.estimators.nodes.boosting.input_regression import NEEDS_INPUTS, regress
from netsim_plugins.estimators.nodes.boosting.low_rank_sparse import split
from netsim_plugins.estimators.nodes.node_scores import node_scores, standardize_parameter
from netsim_plugins.spectrum import top_singular_vector

_NO_LOW_RANK = (
    "the low-rank part is zero: lambda_l is too large for these responses; lower it, "
    "or use adaptive_boosted, which takes its weights from the data"
)


@attrs.frozen(kw_only=True)
class Boosted(Estimator):
    """Regress on the known inputs, and take centrality from the low-rank part of the result.

    With the regression ``X``, it minimises ``‖X − L − S‖² + lambda_l ‖L‖_* + lambda_s ‖S‖₁`` and
    gives the top left singular vector of ``L`` (He and Wai). ``S`` is where the inputs act. The
    default weights are those of the slides, swapped: as printed they make ``S`` zero. They suit
    responses of about 1; ``adaptive_boosted`` suits any units.
    """

    type_name = "boosted"
    needs = NEEDS_INPUTS
    gives = ("nodes",)

    lambda_l: float | None = parameter(
        None, "Weight of the nuclear norm of L. Left out, 0.2 + 2/√k for k inputs.", gt(0)
    )
    lambda_s: float = parameter(0.1, "Weight of the sum of the magnitudes in S.", gt(0))
    threshold: float | None = parameter(
        None, "Use X less the entries of S that reach this, in place of L. The slides: 0.1.", ge(0)
    )
    standardize: bool = standardize_parameter()
    tolerance: float = parameter(1e-6, "Relative duality gap at which to stop.", gt(0), lt(1))
    max_iterations: int = parameter(10_000, "Steps after which to stop, with a warning.", ge(1))

    def estimate(self, observation: Observation, rng: Generator) -> NodeScores:
        responses, _, deviations, _ = regress(observation, self.standardize)
        lambda_l = self.lambda_l or 0.2 + 2 / math.sqrt(len(deviations))
        bounds = (-self.lambda_s / 2, self.lambda_s / 2)
        smooth, spikes = split(responses, lambda_l / 2, bounds, self.tolerance, self.max_iterations)
        if not smooth.any():
            if self.threshold is None:
                raise InputError(_NO_LOW_RANK)
            warnings.warn(_NO_LOW_RANK, NetsimWarning, stacklevel=2)
        if self.threshold is not None:
            smooth = responses - np.where(spikes >= self.threshold, spikes, 0)
        return node_scores(top_singular_vector(smooth), observation, spikes * deviations)
