"""Estimating the bias that hidden nodes give Granger, from its distance to an unbiased estimate."""

import numpy as np

from netsim import Floats, Indices

_FEWEST_NODES = 6  # With fewer, a node's effect cannot be told from those of its pairs.

# The prior on the ratio of a term's bias to its noise, in variance: zero, or of any magnitude.
_RATIOS = np.r_[0, np.logspace(-2, 6, 160)]
_LOG_PRIOR = np.log(np.r_[0.15, np.full(160, 0.85 / 160)])
_BIAS_SHARES = _RATIOS / (1 + _RATIOS)
# What a degree of freedom, and a unit of chi squared, take off each ratio's log-likelihood.
_LOG_LIKELIHOOD = np.array([np.log1p(_RATIOS), 1 / (1 + _RATIOS)]) / 2


def shrunk_bias(distance: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """The posterior mean and variance of the bias that ``distance`` shows through noise.

    Both are symmetric matrices; ``noise`` holds variances. A slow hidden mode shifts whole rows and
    columns alike, so the bias is taken as ``μ + r_k + r_l + e_kl``. Each term is kept as far as it
    stands out of its noise, which for the first two is averaged over many pairs.
    """
    n = len(distance)
    count, typical = n * (n - 1) // 2, (noise.sum() - noise.trace()) / (n * (n - 1))
    mean, by_node, freedoms = 0.0, np.zeros((n, n)), np.array([0, 0, count])
    if n >= _FEWEST_NODES:
        mean, rows = (distance.sum() - distance.trace()) / (2 * count), node_terms(distance)
        by_node, freedoms = rows[:, None] + rows, np.array([1, n - 1, count - n])
    rest = distance - mean - by_node
    rest.flat[:: n + 1] = by_node.flat[:: n + 1] = 0
    # The three terms are orthogonal, and each has the noise of one pair in each degree of freedom.
    squares = 2 * count * mean**2 / typical, np.vdot(by_node, by_node) / typical
    chi_squared = np.array([*squares, np.vdot(rest, rest / noise)]) / 2
    shares, doubts = _bias_shares(chi_squared, freedoms)

    kept = shares[2] * typical / (shares[2] * typical + (1 - shares[2]) * noise)
    bias = shares[0] * mean + shares[1] * by_node + kept * rest
    variance = kept * noise * (freedoms[2] / count) + doubts[2] * rest**2 + doubts[1] * by_node**2
    return bias, variance + (shares[:2] @ freedoms[:2] * typical / count + doubts[0] * mean**2)


def node_terms(matrices: Floats) -> Floats:
    """``r`` in the least-squares fit of ``μ + r_k + r_l``, ``Σ r = 0``, off each diagonal."""
    sums = matrices.sum(axis=-1) - matrices.diagonal(axis1=-2, axis2=-1)
    n = sums.shape[-1]
    return (sums - sums.sum(axis=-1, keepdims=True) / n) / (n - 2)


def pair_terms(matrices: Floats, sign: int = 1) -> Floats:
    """What that fit leaves of symmetric matrices; with ``sign = -1``, of antisymmetric ones."""
    n = matrices.shape[-1]
    pairs = 1 - np.eye(n)
    rows = (matrices * pairs).sum(axis=-1, keepdims=True) / n
    if sign > 0:
        rows = node_terms(matrices)[..., None] + rows.sum(axis=-2, keepdims=True) / (2 * (n - 1))
    return (matrices - rows - sign * rows.mT) * pairs


def _bias_shares(chi_squared: Floats, freedoms: Indices) -> tuple[Floats, Floats]:
    """The posterior mean and variance of the share of each term's variance that is bias."""
    log_posterior = _LOG_PRIOR - np.array([freedoms, chi_squared]).T @ _LOG_LIKELIHOOD
    posterior = np.exp(log_posterior - log_posterior.max(axis=1, keepdims=True))
    posterior /= posterior.sum(axis=1, keepdims=True)
    shares = posterior @ _BIAS_SHARES
    return shares, np.vecdot(posterior, (_BIAS_SHARES - shares[:, None]) ** 2)
