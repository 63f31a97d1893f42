"""Centrality from a matrix of responses, with the weights of the split taken from the matrix."""

import warnings

import numpy as np

from netsim import Floats, NetsimWarning
from netsim_plugins.estimators.low_rank_sparse import spectral_norm, split
from netsim_plugins.spectrum import top_singular_vector

# Responses whose second singular value is below this share of the first need no boosting.
_STRONG = 0.05


def adaptive_centrality(
    responses: Floats, errors: Floats, asymmetry: float
) -> tuple[Floats, Floats]:
    """The centrality, and the sparse part of ``responses``. No column's scale or sign matters.

    ``errors`` are the columns' standard errors. A spike against its column's direction costs
    ``asymmetry`` times as much as one along it.
    """
    sizes = np.abs(responses).mean(axis=0)
    live = sizes > 1e-12 * sizes.max()
    if np.count_nonzero(live) == 1:
        message = "with one input, the nodes that it acts on can't be told from the central ones"
        warnings.warn(message, NetsimWarning, stacklevel=2)
        return top_singular_vector(responses), responses
    scaled, spikes = responses[:, live] / sizes[live], np.zeros_like(responses)
    signs = spike_signs(scaled)
    noise = float(np.median(errors[live] / sizes[live]))
    vector, found = _centrality(scaled * signs, noise, asymmetry)
    spikes[:, live] = found * signs * sizes[live]
    return vector, spikes


def spike_signs(scaled: Floats) -> Floats:
    """For each column, the side to which it strays from a robust rank-one fit."""
    profile = np.median(np.abs(scaled), axis=1)
    typical = np.median(profile**2)
    weights = np.median(scaled * profile[:, None], axis=0) / (typical or np.inf)
    rest = scaled - np.outer(profile, weights)
    return np.where((rest * rest * rest).sum(axis=0) < 0, -1.0, 1.0)


def _centrality(scaled: Floats, noise: float, asymmetry: float) -> tuple[Floats, Floats]:
    plain = top_singular_vector(scaled)
    weights = plain @ scaled
    rest = scaled - np.outer(plain, weights)
    if spectral_norm(rest) <= _STRONG * np.linalg.norm(weights):
        return plain, rest
    level = 0.15 * (np.quantile(np.abs(scaled), 0.85) or 1.0)
    clip = float(np.hypot(level, noise))
    bounds = (-asymmetry * clip, clip)
    shrink = min(
        np.sqrt(len(scaled)) * np.hypot(level, noise / 2), 0.8 * spectral_norm(scaled.clip(*bounds))
    )
    low_rank, spikes = split(scaled, shrink, bounds, tolerance=1e-3)
    return top_singular_vector(low_rank), spikes
