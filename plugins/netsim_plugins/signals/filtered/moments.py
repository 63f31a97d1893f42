"""Drawing the sample moments of ``y = G z + σ e``, for Gaussian ``z`` and ``e``, with no path."""

import math

import numpy as np
from numpy.random import Generator

from netsim import Floats, InputMoments


class DrawnMoments:
    """One exact draw of the joint Wishart matrix of ``y`` and ``z``, read a part at a time.

    Rotate time so that the centred inputs are ``[L 0]``. Then ``y`` is ``[G L + σ Ξ, σ E]``, with
    ``Ξ`` and ``E`` standard normal. The lengths of the rows of ``E`` are independent of their
    directions, so the variances are drawn without the nodes × nodes matrix.
    """

    def __init__(self, gain: Floats, noise: float, samples: int, seed: tuple[int, ...]) -> None:
        self._rng, self._samples = np.random.default_rng(seed), samples
        self._inputs = wishart_root(gain.shape[1], samples - 1, self._rng)
        self._explained = gain @ self._inputs
        self._freedom = samples - 1 - self._inputs.shape[1]
        self._unexplained = np.zeros(len(gain))
        if noise:
            self._explained += noise * self._rng.standard_normal(self._explained.shape)
            self._unexplained = (
                2 * noise**2 * self._rng.standard_gamma(self._freedom / 2, len(gain))
            )

    def input_moments(self) -> InputMoments:
        return InputMoments(
            ((self._explained**2).sum(axis=1) + self._unexplained) / self._samples,
            self._explained @ self._inputs.T / self._samples,
            self._inputs @ self._inputs.T / self._samples,
        )

    def covariances(self, lag: int) -> list[Floats]:
        """``R_0``, which is exact, and ``R_1 … R_lag``, in their normal limit given ``R_0``."""
        root = self._explained
        if self._unexplained.any():
            rest = wishart_root(len(root), self._freedom, self._rng)
            rest *= np.sqrt(self._unexplained / (rest**2).sum(axis=1))[:, None]
            root = np.hstack([root, rest])
        root, width = root / math.sqrt(self._samples), root.shape[1]
        lagged = self._rng.normal(0, self._samples**-0.5, (lag, width, width))
        return [root @ root.T, *(root @ lagged @ root.T)]


def wishart_root(size: int, freedom: int, rng: Generator) -> Floats:
    """Bartlett's lower triangle ``L``, for which ``L Lᵀ`` is Wishart, singular or not."""
    rank = min(size, freedom)
    root = np.zeros((size, rank))
    below = np.tri(size, rank, -1, bool)
    root[below] = rng.standard_normal(np.count_nonzero(below))
    np.fill_diagonal(root, np.sqrt(rng.chisquare(float(freedom) - np.arange(rank))))
    return root
