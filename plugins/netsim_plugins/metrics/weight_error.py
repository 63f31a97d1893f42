"""How well the weights of the graph were found, up to their scale."""

from math import nan
from typing import cast

import attrs
import numpy as np

from netsim import Decision, EdgeScores, Floats, Metric, Scores, Truth, Variable


@attrs.frozen(kw_only=True)
class WeightError(Metric):
    """Compare the scores with the graph's own weights among the probed nodes, at the best scale.

    ``weight_error`` is the least ``‖c Ŵ − W‖ / ‖W‖`` over ``c ≥ 0``. It is 0 for scores in
    proportion to the weights, and 1 for scores that are no nearer than an empty graph. Every score
    counts, selected or not. Use it under a graph filter, where ``edge_recovery``'s ``max_error``
    and ``edge_weight`` refer to the filter's matrix and not to the graph.
    """

    type_name = "weight_error"
    requires = ("edges",)
    variables = (
        Variable(
            "weight_error", "relative error of the weights, at the best scale", better="lower"
        ),
    )

    def target(self, truth: Truth, scores: Scores) -> Floats:
        weights = truth.graph.adjacency[truth.nodes][:, truth.nodes].toarray()
        symmetric = cast(EdgeScores, scores).symmetric
        return scores.flatten((weights + weights.T) / 2 if symmetric else weights)

    def measure(self, truth: Truth, scores: Scores, decision: Decision) -> dict[str, float]:
        return {"weight_error": scaled_error(self.target(truth, scores), scores.values)}


def scaled_error(true: Floats, estimate: Floats) -> float:
    """The least ``‖c estimate − true‖ / ‖true‖`` over ``c ≥ 0``; NaN if ``true`` is zero."""
    if not true.any():
        return nan
    scale = max(float(true @ estimate), 0) / (estimate @ estimate or 1)
    return float(np.linalg.norm(scale * estimate - true) / np.linalg.norm(true))
