"""Selecting a fixed number of scores."""

import attrs
import numpy as np
from attrs.validators import ge
from numpy.typing import NDArray

from netsim import Clusterer, Decision, Floats, Scores, parameter


@attrs.frozen(kw_only=True)
class Top(Clusterer):
    """Select the ``count`` strongest nodes or pairs, or all of them if there are no more.

    Of equal scores, the earlier is taken.
    """

    type_name = "top"

    count: int = parameter(10, "Number of nodes or pairs to select.", ge(1))

    def split(self, scores: Scores) -> Decision:
        return Decision(largest(scores.strength, self.count))


def largest(values: Floats, count: int) -> NDArray[np.bool_]:
    """Mark the ``count`` largest values, in linear time. NaN is never marked."""
    known = values[~np.isnan(values)]
    if count >= len(known):
        return ~np.isnan(values)
    known.partition(-count)
    selected = values > known[-count]
    selected[np.flatnonzero(values == known[-count])[: count - np.count_nonzero(selected)]] = True
    return selected
