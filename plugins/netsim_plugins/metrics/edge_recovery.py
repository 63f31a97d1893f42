"""How well the edges among the probed nodes were found."""

from math import nan
from typing import Any, NamedTuple, cast

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim import (
    Decision,
    EdgeScores,
    Floats,
    Graph,
    Indices,
    Metric,
    Operator,
    Scores,
    Truth,
    Variable,
)
from netsim_plugins.reuse import reused

_MOST_KEPT = 300  # Probed nodes, whose true pairs then take under a megabyte.


@attrs.frozen(kw_only=True)
class EdgeRecovery(Metric):
    """Compare the selected pairs with the edges among the probed nodes.

    Counts are of scored pairs, so an undirected edge counts twice unless the scores are symmetric.
    For symmetric scores, a pair is joined if either direction is, and its weight is the mean of the
    two. ``gap`` is the least strength of a joined pair less the greatest of an unjoined one: some
    threshold recovers the graph exactly if it is positive. ``max_error`` compares the scores with
    the operator's entries, so it suits estimators of the weights, such as ``granger``.
    ``average_precision`` is the mean, over the edges, of the share of edges among the pairs that
    are at least as strong. Like ``auc`` it needs no threshold. Chance gives about the density.
    """

    type_name = "edge_recovery"
    requires = ("edges",)
    variables = (
        Variable("exact_recovery", "probability of exact recovery", share=True, better="higher"),
        Variable("f1", "F1 score", share=True, better="higher"),
        Variable(
            "precision", "share of selected pairs that are edges", share=True, better="higher"
        ),
        Variable("recall", "share of edges that are selected", share=True, better="higher"),
        Variable("auc", "area under the ROC curve", share=True, better="higher"),
        Variable("false_edges", "unjoined pairs selected", better="lower"),
        Variable("missed_edges", "edges not selected", better="lower"),
        Variable("true_edges", "joined pairs among those scored"),
        Variable("gap", "weakest joined pair less strongest unjoined pair", better="higher"),
        Variable("edge_weight", "smallest true edge weight, in magnitude"),
        Variable("max_error", "largest error of an estimated weight", better="lower"),
        Variable("average_precision", "average precision", share=True, better="higher"),
    )

    def target(self, truth: Truth, scores: Scores) -> NDArray[Any]:
        return _true_pairs(truth, cast(EdgeScores, scores)).joined.astype(np.int8)

    def measure(self, truth: Truth, scores: Scores, decision: Decision) -> dict[str, float]:
        joined, weights, smallest = _true_pairs(truth, cast(EdgeScores, scores))
        return {
            **_counts(joined, decision.selected),
            **_separation(scores.strength[joined], scores.strength[~joined]),
            "edge_weight": smallest,
            "max_error": nan if weights is None else _largest_magnitude(weights - scores.values),
        }


class TruePairs(NamedTuple):
    """The truth, listed as the scores are."""

    joined: NDArray[np.bool_]
    weights: Floats | None
    smallest: float
    """Of the joined pairs' weights, in magnitude."""


def _true_pairs(truth: Truth, scores: EdgeScores) -> TruePairs:
    """Listed once for all the learners and trials that probe the same few nodes of one system."""
    if truth.operator is None or len(truth.nodes) > _MOST_KEPT:
        return _listed(truth, scores)
    known = _known_pairs(truth.operator, truth.nodes)
    if (key := (truth.graph, scores.symmetric)) not in known:
        known[key] = _listed(truth, scores)
    return known[key]


@reused
def _known_pairs(operator: Operator, nodes: Indices) -> dict[tuple[Graph, bool], TruePairs]:
    return {}


def _listed(truth: Truth, scores: EdgeScores) -> TruePairs:
    joined = scores.flatten(truth.joined(symmetric=scores.symmetric))
    if truth.operator is None:
        return TruePairs(joined, None, nan)
    block = truth.operator.block(truth.nodes)
    weights = scores.flatten(block)
    if scores.symmetric:
        weights += scores.flatten(block.T)
        weights /= 2
    return TruePairs(joined, weights, float(np.abs(weights[joined]).min()) if joined.any() else nan)


def _largest_magnitude(values: Floats) -> float:
    return float(np.abs(values, out=values).max())


def _counts(joined: NDArray[np.bool_], selected: NDArray[np.bool_]) -> dict[str, float]:
    edges, chosen, found = map(int, map(np.count_nonzero, (joined, selected, joined & selected)))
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
    """How two groups of strengths stand apart. In the AUC, a tie counts a half."""
    if not (len(joined) and len(unjoined)):
        return {"gap": nan, "auc": nan, "average_precision": 1.0 if len(joined) else nan}
    joined = np.sort(joined)
    rivals = np.sort(unjoined[unjoined >= joined[0]])  # The rest lose to every edge.
    weaker = rivals.searchsorted(joined, "left")
    ranks = weaker + rivals.searchsorted(joined, "right")
    beaten = len(unjoined) - len(rivals) + ranks.sum() / (2 * len(joined))
    found = len(joined) - joined.searchsorted(joined)
    return {
        "gap": float(joined[0] - unjoined.max()),
        "auc": float(beaten / len(unjoined)),
        "average_precision": float((found / (found + len(rivals) - weaker)).sum() / len(joined)),
    }
