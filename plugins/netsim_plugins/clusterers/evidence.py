"""Significance, held in check where hidden causes make everything significant."""

import math
import warnings

import attrs
from attrs.validators import gt, lt

from netsim import Clusterer, Decision, Floats, NetsimWarning, Scores, parameter
from netsim_plugins.clusterers.fdr import Fdr
from netsim_plugins.clusterers.modified_kmeans import ModifiedKMeans

_ONE_IN_A_THOUSAND, _ONE_IN_TWENTY = 3.09, 1.64  # Standard deviations.
_MANY_PAIRS = 20


@attrs.frozen(kw_only=True)
class Evidence(Clusterer):
    """Select as ``fdr`` does, unless hidden causes inflate all the pairs.

    The sign of that is that more than half of the pairs left over have p-values under one half, by
    a sign test at 0.001; or at 0.05 if most of the significant pairs fall in the lower
    ``modified_kmeans`` cluster; or that under a tenth of 20 pairs or more are left over. Then only
    the significant pairs in the upper cluster are kept, and a note says so.
    """

    type_name = "evidence"
    requires = ("p_values",)

    level: float = parameter(0.05, "False discovery rate.", gt(0), lt(1))

    def split(self, scores: Scores) -> Decision:
        assert scores.p_values is not None
        decision = Fdr(level=self.level).split(scores)
        significant = decision.selected
        rest = scores.p_values[~significant]
        nearly_all = len(scores) >= _MANY_PAIRS and len(rest) < len(scores) / 10
        excess = math.inf if nearly_all else excess_of_small(rest)
        if not significant.any() or excess <= _ONE_IN_TWENTY:
            return decision
        strongest = significant & ModifiedKMeans().split(scores).selected
        if excess <= _ONE_IN_A_THOUSAND and 2 * strongest.sum() >= significant.sum():
            return decision
        warnings.warn(
            "the pairs as a whole score higher than chance, as hidden common causes make them do; "
            "only the strongest cluster of significant pairs was kept",
            NetsimWarning,
            stacklevel=2,
        )
        return Decision(strongest, decision.q_values)


def excess_of_small(p_values: Floats) -> float:
    """By how many binomial standard deviations more than half of the p-values are under 0.5."""
    n = len(p_values)
    return (2 * int((p_values < 0.5).sum()) - n) / math.sqrt(n) if n else 0.0
