"""Differences of covariances that survive hidden nodes, and their sampling errors.

For a symmetric ``A`` and noise of variance ``σ²``, ``R_j − R_{j+2} = σ² A^j``, entry by entry.
"""

from typing import NamedTuple

import numpy as np

from netsim import Floats

_FREQUENCIES = (np.arange(64) + 0.5) * np.pi / 64
_WAVES = np.exp(-1j * np.outer(np.arange(1, 4), _FREQUENCIES))
_EVEN = 1 - np.cos(2 * _FREQUENCIES)  # The weight that R_0 − R_2 puts on the cross-spectrum,
_ODD = np.cos(_FREQUENCIES) - np.cos(3 * _FREQUENCIES)  # and that of R_1 − R_3.


class Differences(NamedTuple):
    """Of series scaled so that ``R_0 − R_2`` has a unit diagonal."""

    weights: Floats
    """``R_1 − R_3``, an unbiased estimate of ``A``, less the noise that ``R_0 − R_2`` betrays."""
    variances: Floats
    """Of ``weights``."""
    shared_noise: Floats
    """``R_0 − R_2`` in standard errors. Off the diagonal its mean is zero."""
    asymmetry: Floats
    """``R_1 − R_1ᵀ`` in standard errors. Its mean is zero."""


def lag_differences(covariances: Floats, samples: float) -> Differences:
    """From ``R_0 … R_3``, with the variances of Bartlett's formula."""
    spectra = node_spectra(np.einsum("jkk->kj", covariances))

    def covariance(weight: Floats) -> Floats:
        return (spectra * weight) @ spectra.T / (len(weight) * samples)

    r0, r1, r2, r3 = (covariances + covariances.swapaxes(1, 2)) / 2
    even, cross = covariance(_EVEN**2), covariance(_EVEN * _ODD)
    slope = cross / even
    return Differences(
        weights=r1 - r3 - slope * (r0 - r2),
        variances=covariance(_ODD**2) - slope * cross,
        shared_noise=(r0 - r2) / np.sqrt(even),
        asymmetry=(covariances[1] - covariances[1].T) / np.sqrt(covariance(2 * _EVEN)),
    )


def node_spectra(autocovariances: Floats) -> Floats:
    """Each node's spectrum, as the AR(3) process with its autocovariances at lags 0 to 3.

    AR(1) would misjudge a node that is seen through measurement noise, or that has slow neighbours.
    """
    toeplitz = autocovariances[:, np.abs(np.subtract.outer(range(3), range(3)))]
    poles = np.linalg.solve(toeplitz, autocovariances[:, 1:, None])[..., 0]
    noise = autocovariances[:, 0] - (poles * autocovariances[:, 1:]).sum(axis=1)
    return noise[:, None] / np.abs(1 - poles @ _WAVES) ** 2
