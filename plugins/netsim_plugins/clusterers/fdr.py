"""Control of the false discovery rate."""

import attrs
import numpy as np
from attrs.validators import gt, lt

from netsim import Clusterer, Decision, Floats, Scores, parameter


@attrs.frozen(kw_only=True)
class Fdr(Clusterer):
    """Select by p-value, so that on average at most ``level`` of the selections are false.

    This is the procedure of Benjamini and Hochberg. It trusts the p-values: a hidden common cause
    makes pairs significant that are not joined, which ``evidence`` guards against. A p-value
    of NaN is never selected, and does not count among the tests.
    """

    type_name = "fdr"
    requires = ("p_values",)

    level: float = parameter(0.05, "False discovery rate.", gt(0), lt(1))

    def split(self, scores: Scores) -> Decision:
        assert scores.p_values is not None
        q = q_values(scores.p_values)
        return Decision(q <= self.level, q)


def q_values(p_values: Floats) -> Floats:
    """The least false discovery rate at which each p-value is selected. NaN is no test."""
    n = np.count_nonzero(~np.isnan(p_values))
    descending, q = np.argsort(p_values)[:n][::-1], np.full(len(p_values), np.nan)
    q[descending] = np.minimum.accumulate(p_values[descending] * n / np.arange(n, 0, -1))
    return q
