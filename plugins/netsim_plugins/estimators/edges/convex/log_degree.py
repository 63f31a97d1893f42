"""Kalofolias' graph for smooth signals."""

import math

import attrs
import numpy as np
from attrs.validators import ge, gt, lt
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import sparse

from netsim import EdgeScores, Estimator, Floats, Needs, Observation, parameter, record
from netsim_plugins.estimators.edges.convex.fixed_point import FixedPoint
from netsim_plugins.estimators.edges.convex.stopping import (
    max_iterations_parameter,
    report,
    tolerance_parameter,
)
from netsim_plugins.estimators.series.filtering import detect_filters_parameter
from netsim_plugins.estimators.series.lag_zero import independent_samples, pairwise_correlations

_DENSE = 300  # Up to this many nodes, a Newton step is quicker by Cholesky than by iteration.
_NEIGHBOURS_AT_START = 50


@attrs.frozen(kw_only=True)
class LogDegree(Estimator):
    """Find the weighted graph on which the signal is smoothest: joined nodes have like values.

    It minimises ``theta ‖W ∘ Z‖₁ − Σ log(W 1) + ½‖W‖²`` over symmetric, hollow ``W ≥ 0``, where
    ``Z`` holds the mean squared differences between the series (Kalofolias, 2016). The logarithm
    gives every node an edge, even among independent series. So a pair with a weight has the p-value
    of its correlation being positive, any other has 1, and the default clusterer keeps the large
    weights that are beyond chance. It records ``theta`` and ``iterations``.
    """

    type_name = "log_degree"
    needs = Needs(lag=1, samples=4)
    gives = ("edges", "p_values")
    default_clusterer = "tested_kmeans"

    degree: int = parameter(10, "About how many edges each node gets. It sets theta.", ge(1))
    theta: float | None = parameter(
        None, "Scale of the distances, in place of degree. More is sparser.", gt(0), lt(math.inf)
    )
    standardize: bool = parameter(True, "Scale each series to unit variance first.")
    detect_filters: bool = detect_filters_parameter()
    tolerance: float = tolerance_parameter(1e-6, "the relative error of every node's degree")
    max_iterations: int = max_iterations_parameter(500)

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        correlation, lagged = pairwise_correlations(observation)
        samples = independent_samples(observation, lagged.diagonal(), self.detect_filters)
        del lagged
        costs = squared_distances(correlation if self.standardize else observation.covariance())
        costs *= (theta := self.theta or theta_for_degree(costs, self.degree))
        record("theta", theta)
        weights, iterations, converged = smoothest_graph(costs, self.tolerance, self.max_iterations)
        report(self.type_name, iterations, converged)
        p_values, tested = np.ones_like(weights), np.nonzero(weights)
        p_values[tested] = _p_values(correlation[tested], samples[tested])
        return EdgeScores(weights, observation.labels, symmetric=True, p_values=p_values)


def _p_values(correlation: Floats, samples: Floats) -> Floats:
    """Of correlations being positive, by Fisher's transformation."""
    from scipy.special import ndtr

    z = np.arctanh(correlation.clip(1e-12 - 1, 1 - 1e-12) - 1e-13)  # Rounding is no correlation.
    return ndtr(-z * np.sqrt(np.minimum(samples, 1e30) - 3))


def squared_distances(covariance: Floats) -> Floats:
    """``E (y_k − y_l)²``, with an infinite diagonal, which keeps a node from joining itself."""
    distances = np.add.outer(covariance.diagonal(), covariance.diagonal())
    distances -= 2 * covariance
    np.fill_diagonal(distances, np.inf)
    return np.maximum(distances, 0, out=distances)


def _nearest(distances: Floats, count: int) -> Floats:
    """Each node's ``count`` least distances, in rising order."""
    return np.sort(np.partition(distances, count - 1)[:, :count])


def theta_for_degree(distances: Floats, degree: int) -> float:
    """The scale at which a typical node, taken alone, keeps its ``degree`` nearest neighbours.

    A node whose cut lies at the distance ``z`` has ``theta² z Σ (z − z_l)₊ = 1`` (Kalofolias and
    Perraudin, 2019). The cut is put midway between the last neighbour and the next.
    """
    nearest = _nearest(distances, min(degree + 1, len(distances) - 1))
    cuts = nearest[:, -2:].mean(axis=1)
    spread = np.median(cuts * (cuts[:, None] - nearest).clip(0).sum(axis=1))
    # Where distances tie, as among the leaves of a star, no scale would part them.
    return 1 / math.sqrt(max(spread, 1e-6 * np.mean(cuts**2)) or 1)


def smoothest_graph(costs: Floats, tolerance: float, max_iterations: int) -> FixedPoint:
    """Minimise ``‖W ∘ costs‖₁ − Σ log(W 1) + ½‖W‖²``, by Newton's method on the dual.

    The dual has one variable for each node, its ``reach``, where the problem has one for each pair.
    A pair's weight is the mean reach of its ends less its cost, if that is positive. At the
    minimum each reach is the inverse of its node's degree.
    """
    weights = np.empty_like(costs)

    def dual(reach: Floats) -> float:
        """It leaves the graph of these reaches in ``weights``."""
        np.add.outer(reach / 2, reach / 2, out=weights)
        np.maximum(np.subtract(weights, costs, out=weights), 0, out=weights)
        return float(np.vdot(weights, weights) / 2 - np.log(reach).sum())

    value = dual(reach := _lone_reach(costs))
    for iteration in range(1, max_iterations + 1):
        gradient = weights.sum(axis=1) - 1 / reach
        if np.abs(gradient * reach).max() <= tolerance:
            return FixedPoint(weights, iteration, True)
        direction = _newton_direction(weights > 0, reach, gradient)
        # A node with no edge feels no curvature, so it is sent just past its nearest neighbour.
        alone = np.flatnonzero(gradient == -1 / reach)
        direction[alone] = (2 * costs[alone] - reach).min(axis=1) - (reach - 1 / reach)[alone]
        length = 1 / max(1, 1.1 * np.max(-direction / reach))
        slope, rounding = gradient @ direction, 1e-13 * (abs(value) + len(reach))
        while (new := dual(reach + length * direction)) > value + 0.1 * length * slope + rounding:
            length /= 2
        reach, value = reach + length * direction, new
    return FixedPoint(weights, max_iterations, False)


def _lone_reach(costs: Floats) -> Floats:
    """Each node's reach if its neighbours had the same: ``reach Σ (reach − cost)₊ = 1``."""
    sums = _nearest(costs, min(_NEIGHBOURS_AT_START, len(costs) - 1)).cumsum(axis=1)
    counts = np.arange(1, sums.shape[1] + 1)
    return ((sums + np.sqrt(sums**2 + 4 * counts)) / (2 * counts)).min(axis=1)


def _newton_direction(joined: NDArray[np.bool_], reach: Floats, gradient: Floats) -> Floats:
    from scipy.linalg.lapack import dposv
    from scipy.sparse.linalg import cg

    diagonal = 1 / reach**2 + np.count_nonzero(joined, axis=1) / 2
    if len(reach) <= _DENSE:
        return -dposv(joined / 2 + np.diag(diagonal), gradient)[1]
    hessian = sparse.csr_array(joined) / 2 + sparse.diags_array(diagonal)
    return -cg(hessian, gradient, rtol=1e-4, M=sparse.diags_array(1 / diagonal))[0]
