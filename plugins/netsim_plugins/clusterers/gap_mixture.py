"""Selecting edges by a mixture of zeros and weights, seen through known errors."""

from functools import lru_cache

import attrs
import numpy as np
from attrs.validators import gt, lt
from numpy.typing import NDArray

from netsim import Clusterer, Decision, Floats, Scores, parameter

# How widely the edges' weights may spread, as shares of their mean, and the prior of each.
_SPREADS, _SPREAD_PRIORS = np.array([0.05, 0.3]), np.array([0.8, 0.2])
# Each spread is tried at 40 gaps, in geometric steps from the least to the largest score.
_GRID_POWERS = np.tile(np.linspace(0, 1, 40), len(_SPREADS))
_GRID_SPREADS, _GRID_PRIORS = _SPREADS.repeat(40), _SPREAD_PRIORS.repeat(40)
_LEAST_GAP = 2.0  # In standard errors. A weaker cluster is too like the zeros to be told apart.
_MOST_FITTED = 250
_SCORES_AT_ONCE = 10_000
_ROUNDING = 1e-12


@attrs.frozen(kw_only=True)
class GapMixture(Clusterer):
    """Select the pairs that are more likely edges than not, given their standard errors.

    Unjoined pairs score zero up to their errors; the weights of edges lie around an unknown gap,
    tightly or widely. Unless some pair is too large for chance there are no edges, so unlike
    ``modified_kmeans`` it can find a graph empty. Negative weights count if one is beyond doubt.
    With true covariances, every score above rounding is an edge. It trusts the errors, so it takes
    only an unbiased estimator, such as ``blend``. A score whose error is NaN or infinite is
    never selected, and has no part in the fit.
    """

    type_name = "gap_mixture"
    requires = ("edges", "errors")

    level: float = parameter(
        0.01, "About the chance of finding an edge in an empty graph.", gt(0), lt(0.5)
    )

    def split(self, scores: Scores) -> Decision:
        values, errors = scores.values, scores.errors
        assert errors is not None
        if np.isfinite(errors.sum() + values.sum()):
            return Decision(select_edges(values, errors, self.level))
        selected = np.isfinite(errors) & np.isfinite(values)
        if selected.any():
            selected[selected] = select_edges(values[selected], errors[selected], self.level)
        return Decision(selected)


def select_edges(values: Floats, errors: Floats, level: float) -> NDArray[np.bool_]:
    """The edges among finite scores, if any score is too large for chance at this ``level``."""
    from scipy.special import ndtri

    rounding, largest = _ROUNDING * max(values.max(), -values.min()), errors.max()
    if largest <= rounding:
        return np.abs(values) > rounding
    errors = np.maximum(errors, _ROUNDING * largest)
    z = values / errors
    unlikely, certain = -ndtri(level / len(z)), -ndtri(0.1 * level / len(z))
    signed = bool(z.min() < -certain)
    if signed:
        values, z = np.abs(values), np.abs(z)
    if z.max() <= unlikely:
        return np.zeros(len(z), bool)
    return (z > certain) | likely_edges(values, errors, signed)


def likely_edges(values: Floats, errors: Floats, signed: bool) -> NDArray[np.bool_]:
    """Where the posterior of ``(1 − π) N(0, se²) + π N(Γ, se² + τ²)`` favours the second part.

    The posterior is averaged over a grid of ``Γ`` and ``τ``, since a few edges say little of them.
    If ``signed``, the values are magnitudes, and either sign is as likely.
    """
    z, ordered, n = values / errors, np.sort(errors), len(values)
    least = _LEAST_GAP * (ordered[n // 2] + ordered[(n - 1) // 2]) / 2
    gap = least * max(values.max() / least, 2) ** _GRID_POWERS
    spread = gap * _GRID_SPREADS
    ranks, counts = _representatives(n)
    fitted = np.argsort(z)[::-1][ranks] if n > _MOST_FITTED else ranks
    odds = _likelihood_ratios(values[fitted], errors[fitted], gap, spread, signed)
    share = _edge_share(odds, counts)
    odds += ((1 - share) / share)[:, None]
    evidence = np.log(odds, out=odds) @ counts + n * np.log(share)
    weights = np.exp(evidence - evidence.max()) * _GRID_PRIORS
    live = weights > 1e-4 * weights.max()
    gap, spread, share, weights = gap[live], spread[live], share[live, None], weights[live]

    likely, candidates = np.zeros(n, bool), np.flatnonzero(z > 1)
    for start in range(0, len(candidates), _SCORES_AT_ONCE):
        some = candidates[start : start + _SCORES_AT_ONCE]
        edge = share * _likelihood_ratios(values[some], errors[some], gap, spread, signed)
        likely[some] = weights @ (edge / (1 - share + edge)) > weights.sum() / 2
    return likely


@lru_cache(maxsize=16)
def _representatives(count: int) -> tuple[NDArray[np.intp], Floats]:
    """Ranks that stand for all the scores, thinly among the low; and for how many each."""
    if count <= _MOST_FITTED:
        return np.arange(count), np.ones(count)
    ends = np.unique(np.r_[0, np.geomspace(1, count, _MOST_FITTED).round()]).astype(int)
    return (ends[:-1] + ends[1:]) // 2, np.diff(ends).astype(float)


def _likelihood_ratios(
    values: Floats, errors: Floats, gap: Floats, spread: Floats, signed: bool
) -> Floats:
    """Edge against no edge, under each hypothesis (rows) for each score (columns).

    A score far from zero is an edge under every hypothesis, and only its likelihood as one counts;
    so the null's exponent is capped, which keeps the ratios within floating point.
    """
    null = np.minimum((values / errors) ** 2, 200) / 2 + np.log(errors * 2**0.5)
    precisions = 0.5 / (errors**2 + (spread**2)[:, None])

    def ratios_at(centre: Floats) -> Floats:
        exponent = np.square(values - centre[:, None])
        exponent *= precisions
        return np.exp(np.subtract(null, exponent, out=exponent), out=exponent)

    ratios = (ratios_at(gap) + ratios_at(-gap)) / 2 if signed else ratios_at(gap)
    ratios *= np.sqrt(precisions, out=precisions)
    return ratios


def _edge_share(odds: Floats, counts: Floats) -> Floats:
    """``π`` under each hypothesis, by EM, with half an edge and half a zero as its prior."""
    share, chances, total = np.full(len(odds), 0.1), np.empty_like(odds), counts.sum() + 1
    for _ in range(4):
        np.add(odds, (1 / share - 1)[:, None], out=chances)
        share = (np.divide(odds, chances, out=chances) @ counts + 0.5) / total
    return share
