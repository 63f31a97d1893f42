"""Significance, held in check where hidden causes make everything significant."""

import math
import warnings

import attrs
import numpy as np
from attrs.validators import gt, lt
from numpy.typing import NDArray

from netsim import Clusterer, Decision, Floats, NetsimWarning, Scores, parameter
from netsim_plugins.clusterers.fdr import Fdr
from netsim_plugins.clusterers.kmeans import stationary_distance, upper_cluster

_ONE_IN_A_THOUSAND = 3.09  # Standard deviations.
_MANY_PAIRS = 20
_BARELY = 1e-6  # A significant p-value above this is one that an inflated null reaches easily.
_MOST_OUTLIERS = 5


@attrs.frozen(kw_only=True)
class Evidence(Clusterer):
    """Select as ``fdr`` does, unless hidden causes inflate all the pairs.

    Then only the significant pairs in the upper ``modified_kmeans`` cluster are kept, and a note
    says so. Any of three signs will do. More than half of the pairs left over have p-values under
    one half, by a sign test at 0.001. Or more than half do at all, and the barely significant pairs
    outnumber the upper cluster. Or under a tenth of 20 pairs or more are left over.
    """

    type_name = "evidence"
    requires = ("p_values",)

    level: float = parameter(0.05, "False discovery rate.", gt(0), lt(1))

    def split(self, scores: Scores) -> Decision:
        assert scores.p_values is not None
        decision = Fdr(level=self.level).split(scores)
        significant = decision.selected
        tested = ~np.isnan(scores.p_values)
        rest, tests = scores.p_values[tested & ~significant], np.count_nonzero(tested)
        nearly_all = tests >= _MANY_PAIRS and len(rest) < tests / 10
        excess = math.inf if nearly_all else excess_of_small(rest)
        if not significant.any() or excess <= 0:
            return decision
        strongest = significant.copy()
        strongest[tested] &= _upper_cluster(scores.strength[tested], significant[tested])
        barely = significant & ~strongest & (scores.p_values > _BARELY)
        if excess <= _ONE_IN_A_THOUSAND and barely.sum() <= strongest.sum():
            return decision
        warnings.warn(
            "the pairs as a whole score higher than chance, as hidden common causes make them do; "
            "only the strongest cluster of significant pairs was kept",
            NetsimWarning,
            stacklevel=2,
        )
        return Decision(strongest, decision.q_values)


def _upper_cluster(strength: Floats, significant: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Strengths are capped first, or a few outstanding edges would make a cluster of their own."""
    ordinary = np.sort(strength[significant])[-_MOST_OUTLIERS - 1 :][0]
    return upper_cluster(np.minimum(strength, 2 * ordinary), stationary_distance)


def excess_of_small(p_values: Floats) -> float:
    """By how many binomial standard deviations more than half of the p-values are under 0.5."""
    n = len(p_values)
    return (2 * int((p_values < 0.5).sum()) - n) / math.sqrt(n) if n else 0.0
