"""How well the edges among the probed nodes were found."""

from math import nan
from typing import Any, cast

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim import Decision, EdgeScores, Floats, Metric, Scores, Truth, Variable


@attrs.frozen(kw_only=True)
class EdgeRecovery(Metric):
    """Compare the selected pairs with the edges among the probed nodes.

    Counts are of scored pairs, so an undirected edge counts twice unless the scores are symmetric.
    For symmetric scores, a pair is joined if either direction is, and its weight is the mean of the
    two. ``gap`` is the least strength of a joined pair less the greatest of an unjoined one: some
    threshold recovers the graph exactly if it is positive. ``max_error`` compares the scores with
    the operator's entries, so it suits estimators of the weights, such as ``granger``.
    """

    type_name = "edge_recovery"
    requires = ("edges",)
    variables = (
        Variable("exact_recovery", "probability of exact recovery", share=True),
        Variable("f1", "F1 score", share=True),
        Variable("precision", "share of selected pairs that are edges", share=True),
        Variable("recall", "share of edges that are selected", share=True),
        Variable("auc", "area under the ROC curve", share=True),
        Variable("false_edges", "unjoined pairs selected"),
        Variable("missed_edges", "edges not selected"),
        Variable("true_edges", "joined pairs among those scored"),
        Variable("gap", "weakest joined pair less strongest unjoined pair"),
        Variable("edge_weight", "smallest true edge weight, in magnitude"),
        Variable("max_error", "largest error of an estimated weight"),
    )

    def target(self, truth: Truth, scores: Scores) -> NDArray[Any]:
        return _joined(truth, cast(EdgeScores, scores)).view(np.int8)

    def measure(self, truth: Truth, scores: Scores, decision: Decision) -> dict[str, float]:
        scores = cast(EdgeScores, scores)
        joined = _joined(truth, scores)
        return {
            **_counts(joined, decision.selected),
            **_separation(scores.strength[joined], scores.strength[~joined]),
            **_weight_errors(truth, scores, joined),
        }


def _joined(truth: Truth, scores: EdgeScores) -> NDArray[np.bool_]:
    return scores.flatten(truth.joined(symmetric=scores.symmetric))


def _counts(joined: NDArray[np.bool_], selected: NDArray[np.bool_]) -> dict[str, float]:
    edges, chosen, found = (int(np.count_nonzero(x)) for x in (joined, selected, joined & selected))
    return {
        "exact_recovery": float(edges == chosen == found),
        "precision": found / chosen if chosen else nan,
        "recall": found / edges if edges else nan,
        "f1": 2 * found / (edges + chosen) if edges + chosen else nan,
        "false_edges": chosen - found,
        "missed_edges": edges - found,
        "true_edges": edges,
    }


def _separation(joined: Floats, unjoined: Floats) -> dict[str, float]:
    """The gap and the AUC of two groups of strengths. A tie counts a half."""
    if not (len(joined) and len(unjoined)):
        return {"gap": nan, "auc": nan}
    weakest = joined.min()
    rivals = np.sort(unjoined[unjoined >= weakest])  # The rest lose to every edge.
    ranks = rivals.searchsorted(joined, "left") + rivals.searchsorted(joined, "right")
    beaten = len(unjoined) - len(rivals) + ranks.sum() / (2 * len(joined))
    return {"gap": float(weakest - unjoined.max()), "auc": float(beaten / len(unjoined))}


def _weight_errors(truth: Truth, scores: EdgeScores, joined: NDArray[np.bool_]) -> dict[str, float]:
    if truth.operator is None:
        return {"edge_weight": nan, "max_error": nan}
    block = truth.operator.block(truth.nodes)
    weights = scores.flatten(block)
    if scores.symmetric:
        weights += scores.flatten(block.T)
        weights /= 2
    smallest = float(np.abs(weights[joined]).min()) if joined.any() else nan
    weights -= scores.values
    return {"edge_weight": smallest, "max_error": float(np.abs(weights, out=weights).max())}
