"""Granger's precision without its bias."""

import math
import warnings

import attrs
import numpy as np
from numpy.random import Generator

from netsim import (
    EdgeScores,
    Estimator,
    Floats,
    InputError,
    Needs,
    NetsimWarning,
    Observation,
    parameter,
    require_memory,
)
from netsim_plugins.estimators.edges.blend.granger_bias import shrunk_bias
from netsim_plugins.estimators.edges.blend.lag_differences import lag_differences
from netsim_plugins.estimators.precision import deviations, precision

_FALSE_ALARMS = 1e-7  # So that a study of many thousand trials meets none.
_ROUNDING = 1e-8  # Of true covariances, against the largest variance.
_BEYOND_DOUBT = 6  # Standard errors.
_ROWS_AT_ONCE = 256
_BROKEN = (
    "blend assumes symmetric weights and independent noise of one size, but {}; "
    "use granger, or granger_test for measured series"
)
_DIRECTED = _BROKEN.format("some nodes lead others, as on a directed system or with unequal noise")
_SHARED = _BROKEN.format("the noise is correlated or unequal, or the system is directed")
_UNEQUAL = (
    "blend assumes noise of one size, but the nodes' noise is unequal; "
    "each was rescaled to its own, so the weights may be off"
)


@attrs.frozen(kw_only=True)
class Blend(Estimator):
    """Estimate symmetric weights without the bias of hidden nodes, with standard errors.

    With symmetric ``A`` and noise of variance ``σ²``, ``R_1 − R_3 = σ² A`` whichever nodes are
    probed. That estimate is noisier than ``granger``, so this moves from symmetric ``granger``
    towards it only as far as bias shows. With true covariances it is exact.

    It refuses data that contradict its assumptions: directed weights, correlated noise, or noise so
    unequal that it matters. Measurement noise of variance ``s²`` leaves the edges right, and
    shrinks the weights by ``σ² / (σ² + s²)``.
    """

    type_name = "blend"
    needs = Needs(lag=3, samples=30, samples_per_node=2)
    gives = ("edges", "errors")
    default_clusterer = "gap_mixture"

    absolute: bool = parameter(False, "Rank by magnitude, even if no weight is plainly negative.")

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        labels, samples = observation.labels, observation.samples
        observation.covariance(3)  # The longest lag first: one simulation then gives them all.
        covariances = [observation.covariance(lag) for lag in range(4)]
        deviations(covariances[0], labels)
        noise = covariances[0].diagonal() - covariances[2].diagonal()
        if not noise.min() > 0:
            raise InputError(_BROKEN.format("a series has no noise of its own"))
        scale = 1 / np.sqrt(noise)
        if math.isinf(samples):
            weights = exact_weights(covariances, scale)
            errors = np.broadcast_to(0.0, weights.shape)
        else:
            require_memory(200 * len(labels) ** 2, f"blend on {len(labels):,} probed nodes")
            scaled = np.array(covariances) * np.outer(scale, scale)
            weights, errors = blended_weights(scaled, precision(scaled[0], labels), samples)
        # Room for tails as heavy as Student's t with five degrees of freedom.
        if np.abs(np.log(noise / np.median(noise))).max() > 6 * math.sqrt(12 / samples) + 1e-6:
            warnings.warn(_UNEQUAL, NetsimWarning, stacklevel=2)
        signed = self.absolute or _has_negative_edge(weights, errors)
        strength = np.abs(weights) if signed else None
        return EdgeScores(weights, labels, symmetric=True, strength=strength, errors=errors)


def _has_negative_edge(weights: Floats, errors: Floats) -> bool:
    negative = weights < (-_BEYOND_DOUBT * errors if errors.any() else 0)
    np.fill_diagonal(negative, False)
    return bool(negative.any())


def blended_weights(covariances: Floats, inverse: Floats, samples: float) -> tuple[Floats, Floats]:
    """The weights and their errors, from ``R_0 … R_3`` at unit noise and the inverse of ``R_0``."""
    unbiased = lag_differences(covariances, samples)
    # The errors are good to a tenth, but for the ends of the record, which tell on very slow nodes.
    slowest = covariances[0].diagonal().max()
    slack = 1.2 + 2 * slowest * (slowest + 20) / samples
    _require_chance(unbiased.asymmetry**2 / slack, _DIRECTED)
    _require_chance(unbiased.shared_noise**2 / slack, _SHARED)

    granger = covariances[1] @ inverse
    residual = covariances[0].diagonal() - np.einsum("kl,kl->k", granger, covariances[1])
    one_way = np.outer(residual, inverse.diagonal()) / (samples - len(inverse) - 1)
    granger, variances = (granger + granger.T) / 2, (one_way + one_way.T) / 4
    # Granger is efficient, so its noise is independent of the distance, whose variance is the rest.
    noise = np.maximum(unbiased.variances - variances, variances / 4)
    bias, bias_variances = shrunk_bias(granger - unbiased.weights, noise)
    return granger - bias, np.sqrt(variances + bias_variances)


def _require_chance(squares: Floats, otherwise: str) -> None:
    """Refuse if one pair's square, or their sum, exceeds what standard normal values reach."""
    from scipy.special import chdtri

    count = len(squares) * (len(squares) - 1) / 2
    np.fill_diagonal(squares, 0)
    largest, total = chdtri([1, count], [_FALSE_ALARMS / count, _FALSE_ALARMS])
    if not (squares.max() <= largest and squares.sum() / 2 <= total):
        raise InputError(otherwise)


def exact_weights(covariances: list[Floats], scale: Floats) -> Floats:
    """``R_1 − R_3`` at unit noise, from true covariances, with rounding errors set to zero."""
    r0, r1, r2, r3 = covariances
    rounding = _ROUNDING * (r0.diagonal() * scale**2).max()
    weights = np.empty_like(r0)
    for start in range(0, len(r0), _ROWS_AT_ONCE):  # Thousands of nodes leave no room for copies.
        rows = slice(start, start + _ROWS_AT_ONCE)
        scales = np.outer(scale[rows], scale)
        if (np.abs(r1[rows] - r1[:, rows].T) * scales).max() > rounding:
            raise InputError(_DIRECTED)
        shared = np.abs(r0[rows] - r2[rows]) * scales
        np.fill_diagonal(shared[:, start:], 0)
        if shared.max() > rounding:
            raise InputError(_SHARED)
        found = (r1[rows] - r3[rows]) * scales
        weights[rows] = np.where(np.abs(found) > rounding, found, 0)
    return weights
