"""Selecting edges by a mixture of zeros and weights, seen through known errors."""

import attrs
import numpy as np
from attrs.validators import gt, lt
from numpy.typing import NDArray

from netsim import Clusterer, Decision, Floats, Scores, parameter

# How widely the edges' weights may spread, as shares of their mean, and the prior of each.
_SPREADS, _SPREAD_PRIORS = np.array([0.05, 0.3]), np.array([0.8, 0.2])
_LEAST_GAP = 2.0  # In standard errors. A weaker cluster is too like the zeros to be told apart.
_MOST_FITTED = 250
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
    least = _LEAST_GAP * np.median(errors)
    gaps = np.geomspace(least, max(values.max(), 2 * least), 40)
    gap, spread = np.tile(gaps, len(_SPREADS)), np.outer(_SPREADS, gaps).ravel()
    fitted, counts = _representatives(values / errors)
    odds = _likelihood_ratios(values[fitted], errors[fitted], gap, spread, signed)
    share = _edge_share(odds, counts)
    evidence = counts @ np.log(1 - share + share * odds)
    weights = np.exp(evidence - evidence.max()) * np.repeat(_SPREAD_PRIORS, len(gaps))
    live = weights > 1e-4 * weights.max()
    gap, spread, share, weights = gap[live], spread[live], share[live], weights[live]

    likely = np.zeros(len(values), bool)
    candidates = np.flatnonzero(values > errors)
    for some in np.array_split(candidates, len(candidates) // 10_000 + 1):
        edge = share * _likelihood_ratios(values[some], errors[some], gap, spread, signed)
        likely[some] = edge / (1 - share + edge) @ weights > weights.sum() / 2
    return likely


def _representatives(z: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Positions that stand for all the scores, thinly among the low; and for how many each."""
    if len(z) <= _MOST_FITTED:
        return np.arange(len(z)), np.ones(len(z))
    ends = np.unique(np.r_[0, np.geomspace(1, len(z), _MOST_FITTED).round()]).astype(int)
    return np.argsort(z)[::-1][(ends[:-1] + ends[1:]) // 2], np.diff(ends).astype(float)


def _likelihood_ratios(
    values: Floats, errors: Floats, gap: Floats, spread: Floats, signed: bool
) -> Floats:
    """Edge against no edge, for each score (rows) under each hypothesis (columns).

    A score far from zero is an edge under every hypothesis, and only its likelihood as one counts;
    so the null's exponent is capped, which keeps the ratios within floating point.
    """
    values, errors = values[:, None], errors[:, None]
    variances = errors**2 + spread**2
    null = np.minimum((values / errors) ** 2, 200)
    ratios = np.exp((null - (values - gap) ** 2 / variances) / 2)
    if signed:
        ratios = (ratios + np.exp((null - (values + gap) ** 2 / variances) / 2)) / 2
    return ratios * errors / np.sqrt(variances)


def _edge_share(odds: Floats, counts: Floats) -> Floats:
    """``π`` under each hypothesis, by EM, with half an edge and half a zero as its prior."""
    share = np.full(odds.shape[1], 0.1)
    for _ in range(4):
        share = (counts @ (odds / (odds + (1 - share) / share)) + 0.5) / (counts.sum() + 1)
    return share
