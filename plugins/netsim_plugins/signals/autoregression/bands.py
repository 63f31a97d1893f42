"""Cutting the frequencies ``(0, π)`` into bands, so that a sum over them is the integral.

Bands are cut for all the lags up to ``max_lag``, so that a draw doesn't depend on which are read.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from netsim import Floats


class Bands(NamedTuple):
    frequencies: Floats
    shares: Floats
    """Each band's width over π."""
    max_lag: int


def even_bands(steps: int, max_lag: int) -> Bands:
    """Equal bands, for a system that forgets in ``steps``.

    ``B`` bands confuse lag ``j`` with lag ``2B − j``. The variance of a sample covariance involves
    twice its lag.
    """
    count = max_lag + math.ceil(max(steps - max_lag, steps / 2, 1) / 2)
    return Bands(np.pi * (np.arange(count) + 0.5) / count, np.full(count, 1 / count), max_lag)


@lru_cache(maxsize=256)
def graded_bands(rho: float, tolerance: float, max_lag: int) -> Bands:
    """Bands that narrow towards 0 and π, for a symmetric operator, whose spectrum peaks only there.

    This is rational Szegő quadrature. Take the Blaschke product ``b(z) = Π (z − a) / (1 − az)``.
    The frequencies are where ``b(e^{iω}) = −1``, and each share is 2 over the slope of its phase
    there. An eigenvalue λ then has a relative error of about ``b(λ) / λ^j`` at lag ``j``. With
    every zero at 0 the bands are equal, and their number grows as ``1 / (1 − ρ)``; with the zeros
    spread over ``[−ρ, ρ]`` it grows as the logarithm of that.
    """
    zeros = _zeros(rho, tolerance, max_lag)[:, None]
    targets = np.pi * np.arange(1, len(zeros), 2)
    low, width = np.zeros(len(targets)), np.pi
    for _ in range(70):  # The phase increases, so bisect.
        width /= 2
        middle = low + width
        turns = np.arctan2(zeros * np.sin(middle), 1 - zeros * np.cos(middle))
        low = np.where((middle + 2 * turns).sum(axis=0) < targets, middle, low)
    slopes = ((1 - zeros**2) * mode_spectra(zeros[:, 0], low).T).sum(axis=0)
    return Bands(low, 2 / slopes, max_lag)


def _zeros(rho: float, tolerance: float, max_lag: int) -> Floats:
    """An even number of zeros, each put where the error is then worst."""
    eigenvalues = np.tanh(np.linspace(-1, 1, 2001) * np.arctanh(rho))
    # The means must be within the tolerance, and the variances, at twice the lag, within 1%.
    excess = np.maximum(np.abs(eigenvalues) ** max_lag / tolerance, 100)
    zeros = [0.0] * (2 * max_lag)
    while excess.max() > 1 or len(zeros) % 2:
        zeros.append(worst := eigenvalues[excess.argmax()])
        excess *= np.abs((eigenvalues - worst) / (1 - worst * eigenvalues))
    return np.array(zeros)


def mode_spectra(eigenvalues: Floats, frequencies: Floats) -> Floats:
    """``1 / |1 − λe^{−iω}|²``, frequencies × real eigenvalues."""
    omega = frequencies[:, None]
    return 1 / ((np.cos(omega) - eigenvalues) ** 2 + np.sin(omega) ** 2)
