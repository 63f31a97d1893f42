"""Estimating the bias that hidden nodes give Granger, from its distance to an unbiased estimate."""

from collections.abc import Iterator

import numpy as np

from netsim import Floats

_FEWEST_NODES = 6  # With fewer, a node's effect cannot be told from those of its pairs.

# The prior on the ratio of a term's bias to its noise, in variance: zero, or of any magnitude.
_RATIOS = np.r_[0, np.logspace(-2, 6, 160)]
_LOG_PRIOR = np.log(np.r_[0.15, np.full(160, 0.85 / 160)])
_LOG_VARIANCES, _BIAS_SHARES = np.log1p(_RATIOS), _RATIOS / (1 + _RATIOS)


def shrunk_bias(distance: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """The posterior mean and variance of the bias that ``distance`` shows through noise.

    Both are symmetric matrices; ``noise`` holds variances. A slow hidden mode shifts whole rows and
    columns alike, so the bias is taken as ``μ + r_k + r_l + e_kl``. Each term is kept as far as it
    stands out of its noise, which for the first two is averaged over many pairs.
    """
    n = len(distance)
    count, typical = n * (n - 1) // 2, (noise.sum() - noise.trace()) / (n * (n - 1))
    bias, variance = np.zeros((2, n, n))
    for term, freedom, its_noise in _terms(distance, noise, typical):
        share, doubt = _bias_share(np.vdot(term, term / its_noise) / 2, freedom)
        kept = share * typical / (share * typical + (1 - share) * its_noise)
        bias += kept * term
        variance += kept * its_noise * freedom / count + doubt * term**2
    return bias, variance


def _terms(
    distance: Floats, noise: Floats, typical: float
) -> Iterator[tuple[Floats, int, Floats | float]]:
    """Orthogonal parts of the distance, each with its degrees of freedom and the noise of one."""
    n = len(distance)
    pairs = 1 - np.eye(n)
    rest, freedom = distance * pairs, n * (n - 1) // 2
    if n >= _FEWEST_NODES:
        mean = rest.sum() / (2 * freedom)
        rows = node_terms(distance)
        by_node = np.add.outer(rows, rows) * pairs
        yield mean * pairs, 1, typical
        yield by_node, n - 1, typical
        rest, freedom = rest - mean * pairs - by_node, freedom - n
    yield rest, freedom, noise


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


def _bias_share(chi_squared: float, freedom: int) -> tuple[float, float]:
    """The posterior mean and variance of the share of a term's variance that is bias."""
    log_posterior = _LOG_PRIOR - (freedom * _LOG_VARIANCES + chi_squared / (1 + _RATIOS)) / 2
    posterior = np.exp(log_posterior - log_posterior.max())
    posterior /= posterior.sum()
    share = posterior @ _BIAS_SHARES
    return share, posterior @ (_BIAS_SHARES - share) ** 2
