"""The true spectrum ``(I − Ae^{−iω})⁻¹ (I − Ae^{−iω})⁻ᴴ`` of the probed nodes, in each band."""

import math
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netsim import Floats, Indices, Operator, require_memory
from netsim_plugins.signals.autoregression.bands import (
    Bands,
    even_bands,
    graded_bands,
    mode_spectra,
)
from netsim_plugins.signals.autoregression.chebyshev import (
    chebyshev_terms,
    column_groups,
    convergence,
    doubled,
    product_cost,
)
from netsim_plugins.signals.autoregression.memory import Memory
from netsim_plugins.signals.autoregression.steady_state import true_covariances

# The spectrum peaks at about variance × steps. Past this, rounding costs it its low eigenvalues.
_LARGEST_PEAK = 1e13


def bands_for(operator: Operator, memory: Memory) -> Bands | None:
    """Bands that are fine enough for this operator, unless it is beyond their reach."""
    if memory.variance * memory.steps > _LARGEST_PEAK:
        return None
    if operator.symmetric:
        return graded_bands(operator.spectral_radius, memory.tolerance)
    return even_bands(memory.steps)


def spectra(operator: Operator, memory: Memory, nodes: Indices, bands: Bands) -> NDArray[Any]:
    """One matrix for each of ``bands_for`` the operator. They are real if it is symmetric."""
    if not operator.symmetric:
        return _from_covariances(operator, memory, nodes, len(bands.shares))
    n, rho = operator.n, operator.spectral_radius
    degree = _degree(rho, memory.tolerance)
    if degree * product_cost(operator, len(nodes)) < n**2 * (5 * n + 2500):
        return _from_series(operator, nodes, _coefficients(rho, memory.tolerance))
    require_memory(32 * n**2, f"the spectrum of so slow a system on {n:,} nodes")
    eigenvalues, vectors = np.linalg.eigh(operator.sparse.toarray())
    rows = vectors[nodes]
    return np.array([rows * f @ rows.T for f in mode_spectra(eigenvalues, bands.frequencies)])


def _degree(rho: float, tolerance: float) -> int:
    """More Chebyshev terms than the spectrum needs."""
    return 4 + math.ceil(math.log(tolerance * (1 - rho) ** 2) / math.log(convergence(rho) or 0.1))


@lru_cache(maxsize=32)
def _coefficients(rho: float, tolerance: float) -> Floats:
    """The Chebyshev series of each band's ``mode_spectra`` on ``[−ρ, ρ]``, bands × terms."""
    degree, frequencies = _degree(rho, tolerance), graded_bands(rho, tolerance).frequencies
    circle = rho * np.cos(np.pi * np.arange(2 * degree) / degree)
    series = np.fft.rfft(mode_spectra(circle, frequencies)).real / degree
    series[:, 0] /= 2
    tails = np.abs(series)[:, ::-1].cumsum(axis=1).max(axis=0)
    return series[:, : np.count_nonzero(tails > tolerance)]


def _from_series(operator: Operator, nodes: Indices, coefficients: Floats) -> Floats:
    (count, degree), size, matrix = coefficients.shape, len(nodes), doubled(operator)
    require_matrices(count + degree, nodes)
    terms = np.empty((degree, size, size))
    for group in column_groups(operator.n, size):
        for k, term in enumerate(islice(chebyshev_terms(matrix, nodes[group]), degree)):
            terms[k, :, group] = term.take(nodes, axis=0)
    return (coefficients @ terms.reshape(degree, -1)).reshape(count, size, size)


def _from_covariances(
    operator: Operator, memory: Memory, nodes: Indices, count: int
) -> NDArray[Any]:
    """``Σ R_j e^{−ijω}`` over all ``j``, at the middles of ``count`` equal bands."""
    require_matrices(12 * count, nodes)
    covariances = true_covariances(operator, memory, nodes, memory.steps)
    covariances[0] /= 2
    half_band = np.exp(-0.5j * np.pi * np.arange(len(covariances)) / count)
    causal = np.fft.fft(covariances * half_band[:, None, None], 2 * count, axis=0)[:count]
    return causal + causal.conj().mT


def require_matrices(count: int, nodes: Indices) -> None:
    """Raise ``InputError`` unless so many matrices among ``nodes`` fit in memory."""
    require_memory(8 * count * len(nodes) ** 2, f"the moments of {len(nodes):,} probed nodes")
