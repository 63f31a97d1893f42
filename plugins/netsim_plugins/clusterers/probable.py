"""Selection by each edge's probability."""

import attrs
import numpy as np
from attrs.validators import gt, lt

from netsim import Clusterer, Decision, Floats, Indices, Scores, parameter

_CONVINCING = 0.9
_LEAST = 0.4  # Under a half, since a sure tie of unknown direction gives each way about a half.


@attrs.frozen(kw_only=True)
class Probable(Clusterer):
    """Select the likeliest edges: as many as make the expected F1 score highest.

    That would take something from any table. So no edge under 0.4 is selected, and none at all
    unless the probabilities of some pair's two directions add up to 0.9. With ``level``, it selects
    instead as many as keep the expected share of false edges at that level. That share is each
    edge's q-value.
    """

    type_name = "probable"
    requires = ("edges", "probability")

    level: float | None = parameter(
        None, "False discovery rate. By default, missed and false edges weigh alike.", gt(0), lt(1)
    )

    def split(self, scores: Scores) -> Decision:
        probability = scores.arrays["probability"]
        false, count = _false_among_likelier(probability)
        q_values = false / count
        if self.level is not None:
            return Decision(q_values <= self.level, q_values)
        matrix = scores.unflatten(probability)
        either_way = matrix if getattr(scores, "symmetric", False) else matrix + matrix.T
        f1 = 2 * (count - false) / (count + probability.sum())
        convincing = np.nanmax(either_way) >= _CONVINCING
        return Decision(
            convincing & (probability >= max(probability[f1.argmax()], _LEAST)), q_values
        )


def p_values_of(probability: Floats) -> Floats:
    """For each pair, the expected share of the unjoined pairs that are at least as likely."""
    false, _ = _false_among_likelier(probability)
    # One more unjoined pair keeps a table that is all edges from dividing by nothing.
    return false / max(false.max(), 1)


def _false_among_likelier(probability: Floats) -> tuple[Floats, Indices]:
    """Among the pairs at least as likely as each: how many should be false, and of how many."""
    levels, place, counts = np.unique(-probability, return_inverse=True, return_counts=True)
    return np.cumsum((1 + levels) * counts)[place], np.cumsum(counts)[place]
