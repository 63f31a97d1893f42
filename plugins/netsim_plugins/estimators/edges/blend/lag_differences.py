"""The statistics that ``blend`` reads, and their sampling errors on a whole record.

For a symmetric ``A`` and noise of variance ``σ²``, ``R_j − R_{j+2} = σ² A^j``, entry by entry, so
these differences survive hidden nodes.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netsim import Floats
from netsim_plugins.estimators.precision import precision

_FREQUENCIES = (np.arange(64) + 0.5) * np.pi / 64
_WAVES = np.exp(-1j * np.outer(np.arange(1, 4), _FREQUENCIES))
_TOEPLITZ = np.abs(np.subtract.outer(range(3), range(3)))
_EVEN = 1 - np.cos(2 * _FREQUENCIES)  # The weight that R_0 − R_2 puts on the cross-spectrum,
_ODD = np.cos(_FREQUENCIES) - np.cos(3 * _FREQUENCIES)  # and that of R_1 − R_3.
_WEIGHTS = np.array([2 * _EVEN, _EVEN**2, _ODD**2, _EVEN * _ODD])[:, None] / len(_FREQUENCIES)


class Statistics(NamedTuple):
    """Four matrices over the pairs, or their variances. All but ``lead`` are made symmetric."""

    lead: Floats
    """The antisymmetric part of a lagged covariance, whose mean is zero."""
    even: Floats
    """``R_0 − R_2``, the covariance of the noise."""
    odd: Floats
    """``R_1 − R_3``, an unbiased estimate of ``A``."""
    granger: Floats
    """``R_1 R_0⁻¹``, a more precise one, which hidden nodes bias."""


class Errors(NamedTuple):
    """How each pair's statistics vary from one sample to another."""

    variances: Statistics
    even_odd: Floats
    """The covariance of those two; and likewise the next two."""
    even_granger: Floats | float
    odd_granger: Floats
    by_node: Floats | None
    """Under common noise, the variance that a node adds to ``lead``, ``even`` and ``odd`` of all
    its pairs alike, 3 × nodes. The fields above then leave that out."""
    slack: float
    """The factor by which the true variances may be larger."""
    freedom: Floats | float = math.inf
    """The degrees of freedom of the variances."""
    independent: float = 1.0
    """The share of the pairs whose errors count as independent."""


class WholeRecord:
    """``R_0 … R_3`` of one record with no gap. The errors are those of Bartlett's formula."""

    def __init__(self, covariances: list[Floats], samples: float, labels: NDArray[Any]) -> None:
        self._covariances, self._labels, self.samples = np.array(covariances), labels, samples
        self.noise = covariances[0] - covariances[2]

    def measure(self, scale: Floats, common: bool) -> tuple[Statistics, Errors]:
        """Of the series times ``scale``. With ``common``, they all share a part of their noise."""
        scaled = self._covariances * (scale[:, None] * scale)
        inverse = precision(scaled[0], self._labels)
        granger = scaled[1] @ inverse
        r0, r1, r2, r3 = (scaled + scaled.mT) / 2
        statistics = Statistics(scaled[1] - scaled[1].T, r0 - r2, r1 - r3, symmetrised(granger))

        by_node = None
        if common:
            spectra = node_spectra(np.array([own_part(each) for each in scaled]).T)
            [shared] = node_spectra(scaled.mean(axis=(1, 2))[None])
            by_node = (spectra * _WEIGHTS[:3]) @ shared / self.samples
            residual = own_part(scaled[0] - granger @ scaled[1].T)
        else:
            spectra = node_spectra(scaled.diagonal(axis1=1, axis2=2).T)
            residual = r0.diagonal() - (granger * scaled[1]).sum(axis=1)
        lead, even, odd, even_odd = (spectra * _WEIGHTS) @ (spectra.T / self.samples)
        one_way = residual[:, None] * (inverse.diagonal() / (self.samples - len(scale) - 1))
        both_ways = (one_way + one_way.T) / 4
        # The errors are good to a tenth, but for the ends of the record, which tell on slow nodes.
        slowest = (r0.diagonal() / statistics.even.diagonal()).max()
        slack = 1.2 + 2 * slowest * (slowest + 20) / self.samples
        # Granger is efficient, so its error is independent of every statistic whose mean is zero.
        variances = Statistics(lead, even, odd, both_ways)
        return statistics, Errors(variances, even_odd, 0.0, both_ways, by_node, slack)


def symmetrised(matrices: Floats) -> Floats:
    return (matrices + matrices.mT) / 2


def own_part(covariance: Floats) -> Floats:
    """The diagonal of a covariance matrix, without what all the series have in common."""
    means, n = (covariance.mean(axis=0) + covariance.mean(axis=1)) / 2, len(covariance)
    return (covariance.diagonal() - 2 * means + means.mean()) * n / (n - 1)


def node_spectra(autocovariances: Floats) -> Floats:
    """Each node's spectrum, as the AR(3) process with its autocovariances at lags 0 to 3.

    AR(1) would misjudge a node that is seen through measurement noise, or that has slow neighbours.
    """
    poles = np.linalg.solve(autocovariances[:, _TOEPLITZ], autocovariances[:, 1:, None])[..., 0]
    noise = autocovariances[:, 0] - (poles * autocovariances[:, 1:]).sum(axis=1)
    response = 1 - poles @ _WAVES
    return noise[:, None] / (response.real**2 + response.imag**2)
