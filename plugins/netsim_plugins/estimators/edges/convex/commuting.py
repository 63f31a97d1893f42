"""The sparsest graph that nearly commutes with a covariance.

A graph here is symmetric, hollow and non-negative, and each of its rows sums to at least 1. Both
the least residual ``‖S C − C S‖`` and the sparsest graph within a bound on it lie on one path:
the graphs that minimise ``½‖S C − C S‖² + price ΣS``, for a price from 0 up.
"""

import math

import numpy as np

from netsim import Floats
from netsim_plugins.estimators.edges.convex.fixed_point import fixed_point

_DAMPING = 0.07  # ADMM's penalty, as a share of the typical squared gap. Any value converges.
_MEMORY = 25
_ROUNDING = 1e-12
_MOST_PRICES = 40


class CommutingPath:
    """The graph at each price, by ADMM. Each solution is a start for those that follow.

    A state has ``n + 1`` rows: the graph, and its row sums. One half of a step makes them
    non-negative and at least 1. The other shrinks the residual, which is diagonal in the
    covariance's eigenvectors, and keeps the graph hollow and the sums true. A single row often
    fixes the scale of the whole graph, and would do so very slowly if the sums were only projected.
    """

    def __init__(self, covariance: Floats, tolerance: float, max_iterations: int) -> None:
        self.covariance, self.iterations, self.converged = covariance, 0, True
        self._tolerance, self._max_iterations = tolerance, max_iterations
        self._states: dict[float, Floats] = {}
        values, self._vectors = np.linalg.eigh(covariance)
        self.spread = float(values.std())
        gaps = np.subtract.outer(values, values) ** 2
        distinct = gaps[gaps > (_ROUNDING * values[-1]) ** 2]
        self._penalty = _DAMPING * (np.exp(np.log(distinct).mean()) if distinct.size else 1)
        self._kept = self._penalty / (self._penalty + gaps) / 2  # The half is for symmetrising.
        self._ones = self._vectors.sum(axis=0)
        coupling = np.array([self._read(self._write(each)) for each in np.eye(2 * len(values))])
        self._uncoupling = np.linalg.inv(coupling + np.diag(np.repeat([0, 1], len(values))))

    def residual(self, graph: Floats) -> float:
        """``‖S C − C S‖``."""
        product = graph @ self.covariance
        return float(np.linalg.norm(product - product.T))

    def graph(self, price: float) -> Floats:
        """The minimiser at this price."""
        shift = price / self._penalty
        if price not in self._states:
            self._states[price], iterations, converged = fixed_point(
                lambda state: self._step(state, shift),
                self._start(price),
                self._tolerance,
                self._max_iterations - self.iterations,
                _MEMORY,
            )
            self.iterations += iterations
            self.converged &= converged
        graph = np.triu(_bounded(self._states[price], shift)[:-1], 1)
        graph += graph.T
        return graph / (graph.sum(axis=1).min() or 1)

    def _start(self, price: float) -> Floats:
        """The path is piecewise linear, so the line through the two nearest states is near it."""
        nearest = sorted(self._states, key=lambda known: abs(known - price))[:2]
        if len(nearest) < 2:
            n = len(self.covariance)
            return self._states[nearest[0]] if nearest else np.full((n + 1, n), 1 / n)
        one, other = (self._states[each] for each in nearest)
        return one + (other - one) * ((price - nearest[0]) / (nearest[1] - nearest[0]))

    def _step(self, state: Floats, shift: float) -> Floats:
        vectors, n = self._vectors, len(self._vectors)
        bounded = _bounded(state, shift)
        reflected = 2 * bounded - state
        turned = vectors.T @ reflected[:n] @ vectors
        turned = (turned + turned.T) * self._kept
        errors = self._read(turned)
        errors[n:] -= reflected[n]
        multipliers = self._uncoupling @ errors
        turned -= self._write(multipliers)
        moved = state - bounded
        moved[:n] += vectors @ turned @ vectors.T
        moved[n] += reflected[n] + multipliers[n:]
        return moved

    def _read(self, turned: Floats) -> Floats:
        """The diagonal, then the row sums, of a graph that is given in the eigenvectors."""
        half = self._vectors @ turned
        return np.concatenate([np.einsum("ij,ij->i", half, self._vectors), half @ self._ones])

    def _write(self, multipliers: Floats) -> Floats:
        """The transpose of ``_read``, shrunk as a step shrinks."""
        on_diagonal, on_sums = multipliers.reshape(2, -1, 1)
        turned = self._vectors.T @ (on_diagonal * self._vectors + on_sums * self._ones)
        return (turned + turned.T) * self._kept


def _bounded(state: Floats, shift: float) -> Floats:
    bounded = np.maximum(state, 0)
    np.maximum(state[-1] - shift, 1, out=bounded[-1])
    return bounded


def sparsest(path: CommutingPath, epsilon: float) -> Floats:
    """The graph of least sum whose residual is within ``epsilon``, which must be feasible."""
    from scipy.optimize import brentq

    closest = path.graph(0)
    least = path.residual(closest) ** 2
    if (allowed := epsilon**2 - least) <= 0:
        return closest

    def excess(price: float) -> float:
        """Nearly linear in the price."""
        return math.sqrt(max(path.residual(path.graph(price)) ** 2 - least, 0) / allowed) - 1

    low, high = 0.0, 3 * allowed / closest.sum()
    for _ in range(_MOST_PRICES):
        if (over := excess(high)) >= 0:
            return path.graph(brentq(excess, low, high, xtol=1e-6 * high, disp=False))
        if path.graph(high).sum() <= len(closest) * (1 + 1e-7) or not path.converged:
            break  # Every row sums to 1, so no price can make the graph sparser.
        low, high = high, high * min(1.2 / (1 + over + _ROUNDING), 10)
    return path.graph(high)
