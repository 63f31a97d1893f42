"""The three responses ``h(λ)``, each with its way to form ``h(A)`` and to apply it unformed."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from netsim import Floats, InputError
from netsim_plugins.chebyshev import chebyshev_terms

# The square of a larger gain, summed over nodes and samples, would overflow.
_LARGEST_GAIN = 1e100

# Nearer than this to a pole, a solve keeps fewer than half its digits.
_POLE = 1e-8

# Bounds on the eigenvalues of an undirected graph; None for a directed one.
Span = tuple[float, float] | None

_AT_POLE = (
    "the resolvent is at its pole: 1 / alpha is an eigenvalue of the adjacency matrix, or very "
    "near one, so I − alpha A has no inverse; change alpha"
)


@attrs.frozen
class Resolvent:
    """``h(λ) = 1 / (1 − αλ)``."""

    alpha: float

    def __call__(self, eigenvalues: NDArray[Any]) -> NDArray[Any]:
        distances = 1 - self.alpha * eigenvalues
        if np.abs(distances).min() < _POLE:
            raise InputError(_AT_POLE)
        return 1 / distances

    def form(self, adjacency: Floats) -> Floats:
        from scipy.linalg import lapack

        factors, pivots, _ = lapack.dgetrf(np.eye(len(adjacency)) - self.alpha * adjacency)
        return lapack.dgetri(factors, pivots, overwrite_lu=True)[0]

    def apply(self, adjacency: sparse.csr_array, vectors: Floats, span: Span) -> Floats:
        # Not by sparse LU, which fills in to a dense matrix on a large random graph.
        if span is not None:
            from netsim_plugins.policies.filters.minres_kernel import minres

            parts = adjacency.indptr, adjacency.indices, adjacency.data
            solved, converged = minres(*parts, self.alpha, vectors)
        else:
            from scipy.sparse.linalg import gcrotmk

            system = sparse.eye_array(len(vectors), format="csr") - self.alpha * adjacency
            answers = [gcrotmk(system, each, rtol=1e-11, maxiter=200) for each in vectors.T]
            solved = np.column_stack([column for column, _ in answers])
            converged = not any(failed for _, failed in answers)
        if not converged:
            raise InputError(_AT_POLE)
        return solved


@attrs.frozen
class Heat:
    """``h(λ) = exp(αλ)``."""

    alpha: float

    def __call__(self, eigenvalues: NDArray[Any]) -> NDArray[Any]:
        if self.alpha * eigenvalues.real.max() > np.log(_LARGEST_GAIN):
            raise InputError(f"exp(alpha A) is past {_LARGEST_GAIN:g} on this graph; lower alpha")
        return np.exp(self.alpha * eigenvalues)

    def form(self, adjacency: Floats) -> Floats:
        from scipy.linalg import expm

        return expm(self.alpha * adjacency)

    def apply(self, adjacency: sparse.csr_array, vectors: Floats, span: Span) -> Floats:
        if span is None:
            from scipy.sparse.linalg import expm_multiply

            return expm_multiply(self.alpha * adjacency, vectors, traceA=0.0)
        from scipy.linalg.blas import daxpy
        from scipy.special import ive

        # exp(w x) = I₀(w) + 2 Σ I_k(w) T_k(x), with the spectrum mapped onto −1 ≤ x ≤ 1.
        middle, radius = sum(span) / 2, (span[1] - span[0]) / 2 or 1.0
        width = self.alpha * radius
        series = 2 * ive(np.arange(20 + int(2 * width)), width)
        series = series[series > 1e-13 * series[0]] * np.exp(self.alpha * (middle + radius))
        series[0] /= 2
        centred = adjacency - middle * sparse.eye_array(len(vectors)) if middle else adjacency
        filtered, terms = np.zeros(vectors.size), chebyshev_terms(centred * (2 / radius), vectors)
        for coefficient, term in zip(series, terms, strict=False):
            filtered = daxpy(term.ravel(), filtered, a=coefficient)
        return filtered.reshape(vectors.shape)


@attrs.frozen
class Polynomial:
    """``h(λ) = Σ h_t λ^t``."""

    coefficients: tuple[float, ...]

    def __call__(self, eigenvalues: NDArray[Any]) -> NDArray[Any]:
        with np.errstate(over="ignore", invalid="ignore"):
            gains = np.polyval(self.coefficients[::-1], eigenvalues)
        if not np.abs(gains).max() <= _LARGEST_GAIN:
            raise InputError(f"the polynomial is past {_LARGEST_GAIN:g} on this graph")
        return gains

    def form(self, adjacency: Floats) -> Floats:
        return self.apply(adjacency, np.eye(len(adjacency)), None)

    def apply(self, adjacency: Any, vectors: Floats, span: Span) -> Floats:
        filtered = self.coefficients[-1] * vectors
        for coefficient in self.coefficients[-2::-1]:
            filtered = adjacency @ filtered
            filtered += coefficient * vectors
        return filtered

    def turning_points(self) -> Floats:
        """The real ``λ`` at which ``h`` may peak."""
        return np.roots(np.polyder(self.coefficients[::-1])).real


Response = Resolvent | Heat | Polynomial
