"""Selecting by a mixture of two Gaussians, fitted to the scores alone."""

import warnings

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim import Clusterer, Decision, Floats, NetsimWarning, Scores
from netsim_plugins.clusterers.kmeans import upper_cluster, variance_between

_MOST_RUNS = 5000
_LEAST_VARIANCE = 1e-6  # Of all the scores'. Many equal scores would give a part no width.
_TOLERANCE = 1e-9
_MOST_STEPS = 5000


@attrs.frozen(kw_only=True)
class GaussianMixture(Clusterer):
    """Fit two Gaussians to the strengths, and select what more likely came from the upper one.

    Each has its own share, mean and variance, found by EM from the split of ``kmeans``. It is the
    usual baseline under partial observation, and takes any scores. It always splits, so it reports
    edges where there are none. The selection is a threshold: a wide Gaussian is not given the
    scores that lie beyond the narrow one.
    """

    type_name = "gaussian_mixture"

    def split(self, scores: Scores) -> Decision:
        finite = np.isfinite(scores.strength)
        selected = scores.strength == np.inf
        selected[finite] = upper_gaussian(scores.strength[finite])
        return Decision(selected)


def upper_gaussian(scores: Floats) -> NDArray[np.bool_]:
    """Which scores lie above the point where the upper Gaussian becomes the likelier."""
    if not (upper := upper_cluster(scores, variance_between)).any():
        return upper
    scores = (scores - scores.mean()) / scores.std()
    ordered = np.sort(scores)
    shares, means, variances = fit_two_gaussians(ordered, ordered[-np.count_nonzero(upper)])
    low, high = np.argsort(means)
    above = ordered[ordered > means[low]]
    densities = _log_densities(above, 0, shares, means, variances)
    won = above[densities[high] > densities[low]]
    return scores >= won.min(initial=np.inf)


def fit_two_gaussians(ordered: Floats, cut: float) -> tuple[Floats, Floats, Floats]:
    """The shares, means and variances that EM reaches from a cut through sorted scores.

    Very many scores are taken in runs of neighbours, each with its exact mean and variance. The
    runs are shortest in the tails, where neighbours differ most.
    """
    below = np.sin(np.linspace(0, np.pi / 2, _MOST_RUNS, endpoint=False)) ** 2
    starts = np.union1d((below * len(ordered)).astype(int), ordered.searchsorted(cut))
    counts = np.diff(starts, append=len(ordered))
    centres = np.add.reduceat(ordered, starts) / counts
    squares = np.add.reduceat(ordered**2, starts) / counts
    moments = np.array([np.ones(len(counts)), centres, squares]) * (counts / len(ordered))
    upper, spreads, before = ordered[starts] >= cut, squares - centres**2, -np.inf
    chances = np.array([~upper, upper], float)
    for _ in range(_MOST_STEPS):
        shares, firsts, seconds = moments @ chances.T
        means = firsts / shares
        variances = seconds / shares - means**2 + _LEAST_VARIANCE
        densities = _log_densities(centres, spreads, shares, means, variances)
        either = np.logaddexp(*densities)
        chances, likelihood = np.exp(densities - either), moments[0] @ either
        if likelihood - before < _TOLERANCE:
            break
        before = likelihood
    else:
        message = "the two Gaussians did not settle: the scores look like one group"
        warnings.warn(message, NetsimWarning, stacklevel=2)
    return shares, means, variances


def _log_densities(
    centres: Floats, spreads: Floats | float, shares: Floats, means: Floats, variances: Floats
) -> Floats:
    """For each Gaussian (rows), the mean over each run of scores (columns)."""
    squares = (centres - means[:, None]) ** 2 + spreads
    return np.log(shares / np.sqrt(variances))[:, None] - squares / (2 * variances[:, None])
