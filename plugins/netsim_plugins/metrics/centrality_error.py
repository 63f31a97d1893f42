"""How well the central nodes were found."""

import warnings
from math import nan

import attrs
import numpy as np
from attrs.validators import ge
from numpy.typing import NDArray

from netsim import (
    Decision,
    Floats,
    InputError,
    Metric,
    NetsimWarning,
    Scores,
    Truth,
    Variable,
    parameter,
)
from netsim_plugins.centrality import eigenvector_centrality

# True centralities that agree to this many decimals are tied.
_DECIMALS = 10


@attrs.frozen(kw_only=True)
class CentralityError(Metric):
    """Compare the scores with the eigenvector centrality that the probed nodes have in the graph.

    ``error_rate`` is the share of the truly most central probed nodes that were not selected; of
    nodes that tie, any will do. ``vector_error`` is the distance between the two unit vectors at
    the better sign, from 0 to √2. ``rank_correlation`` is Spearman's.
    """

    type_name = "centrality_error"
    requires = ("nodes",)
    variables = (
        Variable(
            "error_rate", "share of the most central nodes missed", share=True, better="lower"
        ),
        Variable("vector_error", "distance from the true centrality vector", better="lower"),
        Variable("rank_correlation", "rank correlation with the true centrality", better="higher"),
    )

    count: int | None = parameter(
        None, "Number of most central nodes to find. Left out, as many as were selected.", ge(1)
    )

    def target(self, truth: Truth, scores: Scores) -> Floats:
        probed = eigenvector_centrality(truth.graph).vector[truth.nodes]
        if not probed.any():
            raise InputError("no probed node is in the leading component, so none is central")
        return probed / np.linalg.norm(probed)

    def measure(self, truth: Truth, scores: Scores, decision: Decision) -> dict[str, float]:
        true = self.target(truth, scores)
        if eigenvector_centrality(truth.graph).tied:
            _note("the graph's top eigenvalue is tied, so its centrality is one of several")
        levels = true.round(_DECIMALS)
        count = self.count or int(np.count_nonzero(decision.selected))
        return {
            "error_rate": error_rate(levels, decision.selected, count),
            "vector_error": vector_error(true, scores.values),
            "rank_correlation": rank_correlation(levels, scores.strength),
        }


def error_rate(true: Floats, selected: NDArray[np.bool_], count: int) -> float:
    """The share of the ``count`` greatest of ``true`` that are not selected."""
    if not 0 < count < len(true):
        _note("error_rate is undefined when none or all of the probed nodes count as central")
        return nan
    last = np.partition(true, -count)[-count]
    above, tied = true > last, true == last
    places_left = count - np.count_nonzero(above)
    found = np.count_nonzero(selected & above) + min(np.count_nonzero(selected & tied), places_left)
    return float((count - found) / count)


def vector_error(true: Floats, estimate: Floats) -> float:
    """The distance of the unit vector ``true`` from the direction of ``estimate``."""
    if not (length := np.linalg.norm(estimate)):
        _note("vector_error is undefined when every score is zero")
        return nan
    return float(np.linalg.norm(true - estimate / np.copysign(length, true @ estimate)))


def rank_correlation(true: Floats, estimate: Floats) -> float:
    """Spearman's correlation, with tied values at their mean rank."""
    first, second = _centred_ranks(true), _centred_ranks(estimate)
    if not (spread := np.sqrt((first @ first) * (second @ second))):
        _note("rank_correlation is undefined when all the centralities or all the scores are equal")
        return nan
    return float(first @ second / spread)


def _centred_ranks(values: Floats) -> Floats:
    order = values.argsort()
    ordered, ranks = values[order], np.empty(len(values))
    ranks[order] = ordered.searchsorted(ordered, "left") + ordered.searchsorted(ordered, "right")
    return ranks - len(values)


def _note(text: str) -> None:
    warnings.warn(text, NetsimWarning, stacklevel=2)
