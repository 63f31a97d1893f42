"""Correcting the centrality of the nodes that the inputs act on.

A low-rank fit learns little about those nodes, since their largest entries are set aside as spikes.
But on an undirected graph, a node reaches as far as it is reached. Write the responses as
``X = B + K B``, with ``K`` symmetric and ``K v = κ v``. Then ``Bᵀ v = (K B)ᵀ v / κ``: the column of
an input tells how central its own nodes are.
"""

import numpy as np

from netsim import Floats

# The constants were chosen on simulated graphs of four families, under five filters.
_MOST_SPIKES = 5  # In a column. A spike is over twice the next entry, and a twentieth of the first.
_FEWEST_INPUTS = 4  # With fewer, the test of symmetry is passed by chance.
_MOST_ASYMMETRY = 0.2
_RIDGE = 0.05


def reciprocal(vector: Floats, responses: Floats, sparse: Floats, errors: Floats) -> Floats:
    """``vector`` moved toward what reciprocity implies; unchanged if the data don't bear it out."""
    direct = _direct_effects(vector, responses, sparse, errors)
    lengths = np.linalg.norm(direct, axis=0)
    located = lengths > 0
    if np.count_nonzero(located) < _FEWEST_INPUTS:
        return vector
    sources = direct[:, located] / lengths[located]
    spread = responses[:, located] / lengths[located] - sources
    if not _is_symmetric(sources.T @ spread):
        return vector
    inverse = np.linalg.inv(sources.T @ sources + _RIDGE * np.eye(sources.shape[1]))
    weights = inverse @ (vector @ sources)
    share, gain = weights @ (vector @ sources), weights @ (vector @ spread)
    if not gain:
        return vector
    # The fit needs help when the sources hold much centrality and κ = gain / share is small.
    trust = 0.65 * min(2.5 * share, 1) ** 2 / (1 + (gain / share / 4) ** 2)
    return trust * _power_steps(vector, sources, spread, inverse) + (1 - trust) * vector


def _direct_effects(vector: Floats, responses: Floats, sparse: Floats, errors: Floats) -> Floats:
    """``B``: the few spikes of each column that stand clear of their neighbours and the noise."""
    rest = responses - np.outer(vector, vector @ (responses - sparse))
    if len(rest) <= 2 * _MOST_SPIKES:
        return np.zeros_like(rest)
    sizes = np.abs(rest)
    next_largest = np.partition(sizes, -_MOST_SPIKES - 1, axis=0)[-_MOST_SPIKES - 1]
    least = np.max([2.2 * next_largest, sizes.max(axis=0) / 20, 4 * errors], axis=0)
    return rest * ((sizes > least) & (sparse != 0))


def _is_symmetric(between: Floats) -> bool:
    """Test ``Bᵀ K B``. It fails if the graph is directed, or ``B`` is wrong or partly hidden."""
    between = between - np.diag(between.diagonal())
    skew, even = np.linalg.norm(between - between.T), np.linalg.norm(between + between.T)
    return bool(skew < _MOST_ASYMMETRY * even)


def _power_steps(vector: Floats, sources: Floats, spread: Floats, inverse: Floats) -> Floats:
    """Two steps of ``v ← K v / κ``, where ``K`` is known on the span of ``B``, from both sides."""

    def outside(values: Floats) -> Floats:
        return values - sources @ (inverse @ (values @ sources))

    fitted, flat = outside(vector), outside(np.ones(len(vector)))
    flat *= (flat @ fitted) / (flat @ flat)
    for _ in range(2):
        weights, reach = inverse @ (vector @ sources), vector @ spread
        share, gain = weights @ (vector @ sources), weights @ reach
        known = sources @ (inverse @ reach) + outside(spread @ weights)
        # The rest of K is unseen. The more of the centrality the sources hold, the more the fit
        # outside them merely repeats their neighbours, which `known` has counted already.
        unseen = fitted + min(4 * float(share) ** 2, 1.0) * (flat - fitted)
        vector = known * share / gain + (1 - share) * unseen
        vector /= np.linalg.norm(vector)
    return vector
