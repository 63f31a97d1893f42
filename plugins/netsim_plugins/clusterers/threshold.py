"""A fixed threshold."""

import attrs

from netsim import Clusterer, Decision, Scores, parameter


@attrs.frozen(kw_only=True)
class Threshold(Clusterer):
    """Select the scores whose strength exceeds ``value``."""

    type_name = "threshold"

    value: float = parameter(..., "The strength to exceed.")

    def split(self, scores: Scores) -> Decision:
        return Decision(scores.strength > self.value)
