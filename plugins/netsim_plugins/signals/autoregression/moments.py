"""Drawing the sample covariances of a long Gaussian path, without the path."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from netsim import Floats, Indices
from netsim_plugins.signals.autoregression.bands import Bands

# With fewer frequencies in a band, the ends of the path, which the draw leaves out, would show.
_FEWEST_FREQUENCIES = 30
_BATCH_ENTRIES = 2**14


def is_long_enough(bands: Bands, samples: float, nodes: int) -> bool:
    """Whether each band holds enough Fourier frequencies for its periodogram to be Wishart."""
    return bool(samples * bands.shares.min() / 2 >= max(nodes, _FEWEST_FREQUENCIES))


def draw_covariances(spectra: NDArray[Any], bands: Bands, samples: float, rng: Generator) -> Floats:
    """``R̂_0 … R̂_max_lag``, stacked: ``R̂_j = Σ share · Re(e^{ijω} P)`` over the bands.

    ``P``, the mean periodogram of a band, is complex Wishart around the spectrum, with a degree of
    freedom for each Fourier frequency in the band.
    """
    count, size, _ = spectra.shape
    freedom = samples * bands.shares / 2
    packed = np.empty((count, size, size))
    step = max(1, _BATCH_ENTRIES // size**2)
    for batch in (slice(start, start + step) for start in range(0, count, step)):
        packed[batch] = _packed_wishart(spectra[batch], freedom[batch], rng)
    angles = np.outer(np.arange(bands.max_lag + 1), bands.frequencies)
    cos, sin, flat = np.cos(angles), np.sin(angles), packed.reshape(count, -1)
    # The symmetric part of a packed matrix is Re P, and the rest Im P. And share / freedom = 2 / T.
    covariances = ((cos - sin) / samples @ flat).reshape(-1, size, size)
    covariances += ((cos + sin) / samples @ flat).reshape(-1, size, size).mT
    return covariances


def _packed_wishart(scale: NDArray[Any], freedom: Floats, rng: Generator) -> Floats:
    """``Re W + Im W`` for a complex Wishart ``W`` of each scale, by Bartlett's factorisation."""
    count, size, _ = scale.shape
    below = _below_diagonal(size)
    bartlett = np.zeros((count, size * size), complex)
    bartlett[:, below] = rng.normal(0, 0.5**0.5, (count, 2 * len(below))).view(complex)
    bartlett[:, :: size + 1] = np.sqrt(rng.standard_gamma(freedom[:, None] - np.arange(size)))
    # Seen as floats, real and imaginary parts alternate, and real products do half the work.
    root = np.linalg.cholesky(scale) @ bartlett.reshape(scale.shape).view(scale.dtype)
    return (root.view(complex) * (1 - 1j)).view(float) @ root.view(float).mT


@lru_cache(maxsize=8)
def _below_diagonal(size: int) -> Indices:
    return np.flatnonzero(np.tri(size, k=-1, dtype=bool))
