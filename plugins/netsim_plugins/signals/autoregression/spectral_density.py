"""The true spectrum of the probed nodes, in each band.

It is ``H (I + β 1 1ᵀ) Hᴴ``, where ``H = (I − Ae^{−iω})⁻¹``.
"""

import math
from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from itertools import islice, tee
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netsim import Floats, Indices, Operator, require_memory
from netsim_plugins.chebyshev import (
    chebyshev_terms,
    column_groups,
    convergence,
    doubled,
    product_cost,
    unit_columns,
)
from netsim_plugins.reuse import reused
from netsim_plugins.signals.autoregression.bands import (
    Bands,
    even_bands,
    graded_bands,
    mode_spectra,
)
from netsim_plugins.signals.autoregression.common_noise import common_spectra
from netsim_plugins.signals.autoregression.decay import Decay, modes
from netsim_plugins.signals.autoregression.steady_state import true_covariances

# The spectrum peaks at about variance × steps. Past this, rounding costs it its low eigenvalues.
_LARGEST_PEAK = 1e13
# So many numbers can be kept from one trial to the next without adding much to the peak memory.
_SMALL = 2**20


def bands_for(operator: Operator, decay: Decay, common: float, max_lag: int) -> Bands | None:
    """Bands that are fine enough for this operator, unless it is beyond their reach."""
    if decay.variance * decay.steps * (1 + common * operator.n) > _LARGEST_PEAK:
        return None
    if operator.symmetric:
        return graded_bands(operator.spectral_radius, decay.tolerance, max_lag)
    return even_bands(decay.steps, max_lag)


def spectra(
    operator: Operator, decay: Decay, common: float, nodes: Indices, bands: Bands
) -> NDArray[Any]:
    """One matrix for each of ``bands_for`` the operator. ``common`` is ``β``."""
    if not operator.symmetric:
        return _from_covariances(operator, decay, common, nodes, len(bands.shares))
    n, rho = operator.n, operator.spectral_radius
    degree = _degree(rho, decay.tolerance)
    if degree * product_cost(operator, len(nodes)) < n**2 * (5 * n + 2500):
        own = _from_series(operator, nodes, _coefficients(rho, decay.tolerance, bands.max_lag))
    else:
        eigenvalues, rows = _probed_modes(operator, nodes)
        own = np.array([rows * f @ rows.T for f in mode_spectra(eigenvalues, bands.frequencies)])
    if common:
        return own + common * common_spectra(operator, decay, nodes, bands.frequencies)
    return own


@reused
def _probed_modes(operator: Operator, nodes: Indices) -> tuple[Floats, Floats]:
    """The eigenvalues, and the eigenvectors at ``nodes``."""
    eigenvalues, vectors = (_small_modes if operator.n**2 <= _SMALL else modes)(operator)
    return eigenvalues, vectors[nodes]


_small_modes = reused(modes)


def _degree(rho: float, tolerance: float) -> int:
    """More Chebyshev terms than the spectrum needs."""
    return 4 + math.ceil(math.log(tolerance * (1 - rho) ** 2) / math.log(convergence(rho) or 0.1))


@lru_cache(maxsize=32)
def _coefficients(rho: float, tolerance: float, max_lag: int) -> Floats:
    """The Chebyshev series of each band's ``mode_spectra`` on ``[−ρ, ρ]``, bands × terms."""
    degree, frequencies = _degree(rho, tolerance), graded_bands(rho, tolerance, max_lag).frequencies
    circle = rho * np.cos(np.pi * np.arange(2 * degree) / degree)
    series = np.fft.rfft(mode_spectra(circle, frequencies)).real / degree
    series[:, 0] /= 2
    tails = np.abs(series)[:, ::-1].cumsum(axis=1).max(axis=0)
    return series[:, : np.count_nonzero(tails > tolerance)]


def _from_series(operator: Operator, nodes: Indices, coefficients: Floats) -> Floats:
    (count, degree), size = coefficients.shape, len(nodes)
    require_matrices(count + degree, nodes)
    groups = column_groups(operator.n, size)
    if len(groups) == 1 and operator.n**2 + degree * size**2 <= _SMALL:
        terms = np.array(list(islice(copy(_small_terms(operator, nodes)), degree)))
    else:
        terms, matrix = np.empty((degree, size, size)), doubled(operator)
        for group in groups:
            series = chebyshev_terms(matrix, unit_columns(operator.n, nodes[group]))
            for k, term in enumerate(islice(series, degree)):
                terms[k, :, group] = term.take(nodes, axis=0)
    return (coefficients @ terms.reshape(degree, -1)).reshape(count, size, size)


@reused
def _small_terms(operator: Operator, nodes: Indices) -> Iterator[Floats]:
    """The terms among ``nodes``. Each copy starts from the first, and none is computed twice."""
    series = chebyshev_terms(doubled(operator), unit_columns(operator.n, nodes))
    return tee((term.take(nodes, axis=0) for term in series), 1)[0]


def _from_covariances(
    operator: Operator, decay: Decay, common: float, nodes: Indices, count: int
) -> NDArray[Any]:
    """``Σ R_j e^{−ijω}`` over all ``j``, at the middles of ``count`` equal bands."""
    require_matrices(12 * count, nodes)
    covariances = true_covariances(operator, decay, common, nodes, decay.steps)
    covariances[0] /= 2
    half_band = np.exp(-0.5j * np.pi * np.arange(len(covariances)) / count)
    causal = np.fft.fft(covariances * half_band[:, None, None], 2 * count, axis=0)[:count]
    return causal + causal.conj().mT


def require_matrices(count: int, nodes: Indices) -> None:
    """Raise ``InputError`` unless so many matrices among ``nodes`` fit in memory."""
    require_memory(8 * count * len(nodes) ** 2, f"the moments of {len(nodes):,} probed nodes")
