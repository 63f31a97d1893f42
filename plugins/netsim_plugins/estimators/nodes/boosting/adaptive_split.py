"""Centrality from a matrix of responses, with the weights of the split taken from the matrix."""

import math
import warnings
from typing import Any

import numpy as np
from attrs.validators import ge, lt

from netsim import Floats, NetsimWarning, parameter
from netsim_plugins.estimators.nodes.boosting.low_rank_sparse import spectral_norm, split
from netsim_plugins.estimators.nodes.boosting.reciprocity import reciprocal
from netsim_plugins.spectrum import oriented, top_singular_vector

# Responses whose second singular value is below this share of the first need no boosting.
_STRONG = 0.05

# The weights are set as if by this many nodes. On a large graph most responses are near zero, and
# weights set by all of them would take the central nodes themselves for spikes.
_NEAR = 100


def asymmetry_parameter(default: float | None) -> Any:
    doc = (
        "How much less readily an input is taken to push some of its nodes against the rest. "
        "1 suits inputs that push both ways."
    )
    doc += "" if default else " Left out, it is 1 or 3, as the data suggest."
    return parameter(default, doc, ge(1), lt(math.inf))


def adaptive_centrality(
    responses: Floats, errors: Floats, asymmetry: float | None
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
    vector, found = _centrality(scaled * signs, errors[live] / sizes[live], asymmetry)
    spikes[:, live] = found * signs * sizes[live]
    return vector, spikes


def spike_signs(scaled: Floats) -> Floats:
    """For each column, the side to which it strays from a robust rank-one fit."""
    profile = np.median(np.abs(scaled), axis=1)
    typical = np.median(profile**2)
    weights = np.median(scaled * profile[:, None], axis=0) / (typical or np.inf)
    rest = scaled - np.outer(profile, weights)
    return np.where((rest * rest * rest).sum(axis=0) < 0, -1.0, 1.0)


def _centrality(scaled: Floats, errors: Floats, asymmetry: float | None) -> tuple[Floats, Floats]:
    plain = top_singular_vector(scaled)
    weights = plain @ scaled
    rest = scaled - np.outer(plain, weights)
    if spectral_norm(rest) <= _STRONG * np.linalg.norm(weights):
        return plain, rest
    if asymmetry is None:
        # A blind rotation leaks spikes of both signs into each column. Only a smooth part that lies
        # against the spikes, as past a resolvent's pole, gains more from asymmetry than it loses.
        asymmetry = 3.0 if np.median(scaled) < 0 else 1.0
    shrink, bounds = _weights(scaled, float(np.median(errors)), asymmetry)
    low_rank, spikes = split(scaled, shrink, bounds, tolerance=1e-3)
    return oriented(reciprocal(top_singular_vector(low_rank), scaled, spikes, errors)), spikes


def _weights(scaled: Floats, noise: float, asymmetry: float) -> tuple[float, tuple[float, float]]:
    """The shrinkage of the singular values, and the bounds past which a residual is a spike."""
    nodes, sizes = len(scaled), np.abs(scaled)
    near = min(nodes, _NEAR)
    level = max(0.15 * np.quantile(sizes, 1 - 0.15 * near / nodes), 1e-5 * sizes.max())
    clip = math.hypot(level, noise)
    bounds = (-asymmetry * clip, clip)
    shrink = math.sqrt(near * level**2 + nodes * noise**2 / 4)
    return min(shrink, 0.8 * spectral_norm(scaled.clip(*bounds))), bounds  # So L is never zero.
