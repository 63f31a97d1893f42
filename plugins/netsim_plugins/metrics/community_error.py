"""How well the communities were found."""

import warnings
from math import nan
from typing import cast

import attrs
import numpy as np

from netsim import (
    Decision,
    Floats,
    Indices,
    InputError,
    Metric,
    NetsimWarning,
    Partition,
    Scores,
    Truth,
    Variable,
    parameter,
    suggest,
)

_USUAL_ATTRIBUTES = ("community", "block")


@attrs.frozen(kw_only=True)
class CommunityError(Metric):
    """Compare the communities with a node attribute of the graph, among the probed nodes.

    ``misplaced`` is the share of nodes in the wrong community, when found and true ones are paired
    off as well as they can be; the nodes of a community that is left over are all misplaced.
    ``adjusted_rand`` is Hubert and Arabie's index: 1 for the same partition, and about 0 by chance.
    """

    type_name = "community_error"
    requires = ("communities",)
    variables = (
        Variable("misplaced", "share of nodes misplaced", share=True, better="lower"),
        Variable("adjusted_rand", "adjusted Rand index", better="higher"),
    )

    attribute: str | None = parameter(
        None, "The node attribute that holds the true communities. Left out, community or block."
    )

    def target(self, truth: Truth, scores: Scores) -> Indices | None:
        known = truth.graph.attributes
        if self.attribute is not None and self.attribute not in known:
            raise InputError(
                f"the graph has no node attribute {self.attribute!r}; "
                + (suggest(self.attribute, known) if known else "it has none at all")
            )
        if name := self.attribute or next((x for x in _USUAL_ATTRIBUTES if x in known), None):
            return np.unique(known[name], return_inverse=True)[1][truth.nodes]
        return None

    def measure(self, truth: Truth, scores: Scores, decision: Decision) -> dict[str, float]:
        if (true := self.target(truth, scores)) is None:
            message = "the true communities are unknown: set the attribute of community_error"
            warnings.warn(message, NetsimWarning, stacklevel=2)
            return {"misplaced": nan, "adjusted_rand": nan}
        found = cast(Partition, scores).community
        overlaps = np.zeros((true.max() + 1, found.max() + 1))
        np.add.at(overlaps, (true, found), 1)
        return {"misplaced": misplaced(overlaps), "adjusted_rand": adjusted_rand(overlaps)}


def misplaced(overlaps: Floats) -> float:
    """From the number of nodes in each true community (rows) and each found one (columns)."""
    from scipy.optimize import linear_sum_assignment

    matched = overlaps[linear_sum_assignment(overlaps, maximize=True)]
    return float(1 - matched.sum() / overlaps.sum())


def adjusted_rand(overlaps: Floats) -> float:
    """The pairs that both partitions keep together, on a scale from chance to all of them."""
    both, true, found, every = (
        float(np.sum(sizes * (sizes - 1)))
        for sizes in (overlaps, overlaps.sum(axis=1), overlaps.sum(axis=0), overlaps.sum())
    )
    if both == true == found:
        return 1.0
    chance = true * found / every
    return (both - chance) / ((true + found) / 2 - chance)
