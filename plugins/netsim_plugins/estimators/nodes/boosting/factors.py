"""Finding the responses to inputs that nobody measured, by independent component analysis."""

import math
import warnings

import numpy as np
from numpy.random import Generator

from netsim import Floats, InputError, NetsimWarning

# Kurtosis must be this many standard errors from a Gaussian's.
_NON_GAUSSIAN = 4

# A variance below this share of the first is rounding error.
_ROUNDING = 1e-12


def blind_responses(centred: Floats, count: int | None, rng: Generator) -> tuple[Floats, float]:
    """``H B`` up to the order and signs of its columns, and the noise's standard deviation."""
    variances, directions = principal_axes(centred)
    count = min(count or factor_count(variances, *centred.shape), len(variances))
    if not count:
        raise InputError("no factor stands above the noise, so no inputs can be recovered")
    floor = _noise_floor(variances, count, centred.shape[1])
    variances, directions = variances[:count], directions[:, :count]
    loadings = directions * np.sqrt(np.maximum(variances - floor, 0))
    if count > 1:
        loadings = loadings @ _rotation(centred @ (directions / np.sqrt(variances)), rng).T
    return loadings, math.sqrt(floor)


def principal_axes(centred: Floats) -> tuple[Floats, Floats]:
    """The covariance's positive eigenvalues, falling, and their vectors."""
    tall = centred.shape[0] >= centred.shape[1]
    squares, vectors = np.linalg.eigh(centred.T @ centred if tall else centred @ centred.T)
    kept = np.flatnonzero(squares > _ROUNDING * squares[-1])[::-1]
    squares, vectors = squares[kept], vectors[:, kept]
    return squares / len(centred), vectors if tall else centred.T @ (vectors / np.sqrt(squares))


def factor_count(variances: Floats, samples: int, nodes: int) -> int:
    """How many variances lie beyond what white noise at the level of the others could give."""
    count, edge = 0, noise_edge(samples, nodes)
    while count < len(variances) and variances[count] > edge * _noise_floor(
        variances, count, nodes
    ):
        count += 1
    return count


def noise_edge(samples: float, nodes: int) -> float:
    """The most that white noise gives a principal component, as a multiple of its variance."""
    # Marchenko and Pastur's edge, and three of Tracy and Widom's scales.
    root = math.sqrt(samples) + math.sqrt(nodes)
    return (root**2 + 3 * root * (samples**-0.5 + nodes**-0.5) ** (1 / 3)) / samples


def _noise_floor(variances: Floats, count: int, nodes: int) -> float:
    return float(variances[count:].sum()) / max(nodes - count, 1)


def _rotation(white: Floats, rng: Generator) -> Floats:
    """The rotation of white factors that makes them independent, by symmetric FastICA."""
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    if abs(_mardia(white)) < _NON_GAUSSIAN:
        raise InputError(
            "the signal looks Gaussian, and Gaussian inputs can't be told from mixtures of them; "
            "use pca, or adaptive_boosted with known inputs"
        )
    start = rng.standard_normal((white.shape[1],) * 2)
    ica = FastICA(whiten=False, w_init=start.astype(np.float32), max_iter=100, tol=1e-3)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        factors = ica.fit_transform(white.astype(np.float32))
    gaussian = sum(abs(_mardia(each[:, None])) < _NON_GAUSSIAN for each in factors.T)
    if gaussian > 1 or ica.n_iter_ == ica.max_iter:
        message = "some factors could not be separated: they are near Gaussian, or not independent"
        warnings.warn(message, NetsimWarning, stacklevel=2)
    elif _shared_power(factors) > _NON_GAUSSIAN:
        message = (
            "the factors are not independent, so the ranking may be wrong: there are more inputs "
            "than nodes that they act on, or the inputs share their volatility"
        )
        warnings.warn(message, NetsimWarning, stacklevel=2)
    return ica.components_.astype(float)


def _shared_power(factors: Floats) -> float:
    """The summed covariances of different factors' squares, in standard errors."""
    excess = np.square(factors, dtype=float) - 1
    products = excess.sum(axis=1) ** 2 - np.einsum("ij,ij->i", excess, excess)
    return float(products.mean() / products.std() * math.sqrt(len(products)))


def _mardia(white: Floats) -> float:
    """Mardia's excess kurtosis, in standard errors. No rotation changes it."""
    samples, width = white.shape
    squares = np.einsum("ij,ij->i", white, white, dtype=float)
    gaussian = width * (width + 2)
    expected = gaussian * (samples - 1) / (samples + 1)
    return float((squares @ squares / samples - expected) / math.sqrt(8 * gaussian / samples))
