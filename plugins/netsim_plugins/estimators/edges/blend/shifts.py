"""Removing the shift that a common noise gives to all the weights.

With noise of covariance ``I + β 1 1ᵀ``, and rows that sum to ``ρ``, ``R_1 − R_3 = A + β ρ 1 1ᵀ``.
The probed nodes do not show ``ρ``, so the shift is read from the pairs that are not joined.
"""

import warnings

import numpy as np

from netsim import Floats, NetsimWarning

_APART = 4.5  # Standard errors between a pair and a level that it does not belong to.
_LEAST_WEIGHT = 2.0  # In standard errors. A weaker cluster is too like the zeros to be told apart.
_PLAINLY_NEGATIVE = 4.0
_MOST_ROUNDS = 50


def zero_level(values: Floats, errors: Floats | float, signed: bool) -> float:
    """The value of the unjoined pairs, among a flat list of all pairs.

    It is the lowest level, since averaging rules give no negative weight. A level that most pairs
    share takes its place if the weights may be ``signed``, or if they have further levels.
    """
    middle, margin = np.quantile(values, 0.5, method="lower"), _APART * errors
    below, above = values < middle - margin, values > middle + margin
    lowest = below & (values <= values.min() + 2 * margin)
    most_share_it = np.mean(below | above) < 0.5
    if not below.any() or (most_share_it and (signed or above.any() or (lowest != below).any())):
        return float(middle)
    return float(np.median(values[lowest]))


def note_if_all_alike(weights: Floats, errors: Floats) -> None:
    """Warn if the shift took everything, as it would from a complete graph."""
    if not np.triu(np.abs(weights) > _APART * errors, 1).any():
        warnings.warn(
            "under common noise, no pair stands well out of the rest: none is joined, or all "
            "are joined alike, or the samples are too few",
            NetsimWarning,
            stacklevel=2,
        )


def without_shifts(
    weights: Floats, variances: Floats, by_node: Floats, signed: bool
) -> tuple[Floats, Floats]:
    """The weights less ``μ + r_k + r_l``, and their variances.

    In a finite sample, each node's own noise is by chance correlated with the common noise, which
    shifts all its pairs by ``r_k``, of variance ``by_node``. That can be many times the error of a
    single pair, so these shifts too are fitted to the pairs that are likely unjoined.
    """
    pairs, total = 1 - np.eye(len(weights)), variances + np.add.outer(by_node, by_node)
    upper = np.triu_indices(len(weights), 1)
    weights = (weights - zero_level(weights[upper], np.sqrt(total[upper]), signed)) * pairs
    z = weights / np.sqrt(total)
    signed = signed or bool(z.min() < -1.5 * _APART)
    prior = np.linalg.inv(np.diag(by_node) + 10 * total.max())  # Each r_k takes half of μ.

    def fitted(trust: Floats) -> tuple[Floats, Floats]:
        """Each pair less a fit to the others, which count as far as they are trusted to be zero."""
        trust = trust / variances
        posterior = np.linalg.inv(prior + trust + np.diag(trust.sum(axis=1)))
        shifts = posterior @ (trust * weights).sum(axis=1)
        doubt = np.add.outer(posterior.diagonal(), posterior.diagonal()) + 2 * posterior
        left = 1 - trust * doubt
        return (weights - np.add.outer(shifts, shifts)) / left * pairs, variances + doubt / left

    joined, pinned = ((np.abs(z) if signed else z) > 2) * pairs, np.zeros(z.shape, bool)
    for _ in range(_MOST_ROUNDS):  # EM.
        found, total = fitted(pairs - joined)
        # A hub's edges can pass for its zeros. Its true zeros then look negative, and set it right.
        below = (found < -_PLAINLY_NEGATIVE * np.sqrt(total)) & (not signed)
        if below.any():
            pinned |= below
            guess = fitted((pairs - joined) * np.where(pinned, 1, 0.02))[0]
        else:
            guess = found
        joined, before = _chance_of_edge(guess, total, joined) * pairs, joined
        joined *= signed | (guess > 0)
        if np.abs(joined - before).max() < 0.01:
            break
    return found, total


def _chance_of_edge(values: Floats, variances: Floats, joined: Floats) -> Floats:
    """One step of EM for a mixture of zeros and normal weights, seen through these variances."""
    from scipy.special import expit

    n, edges = len(values), joined.sum() + 1e-9
    share = (edges + 1) / (n * (n - 1) + 2)
    mean = max(np.vdot(joined, values) / edges, _LEAST_WEIGHT * np.sqrt(variances.mean()))
    spread = max(np.vdot(joined, (values - mean) ** 2 - variances) / edges, (0.1 * mean) ** 2)
    wide = variances + spread
    log_odds = (values**2 / variances - (values - mean) ** 2 / wide + np.log(variances / wide)) / 2
    return expit(log_odds + np.log(share / (1 - share)))
