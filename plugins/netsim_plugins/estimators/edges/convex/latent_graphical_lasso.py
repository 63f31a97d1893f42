"""The graphical lasso with hidden nodes."""

import math
from typing import NamedTuple

import attrs
import numpy as np
from attrs.validators import gt, lt
from numpy.random import Generator

from netsim import EdgeScores, Estimator, Floats, Needs, Observation, parameter, record
from netsim_plugins.estimators.edges.convex.fixed_point import fixed_point
from netsim_plugins.estimators.edges.convex.stopping import (
    max_iterations_parameter,
    report,
    tolerance_parameter,
)
from netsim_plugins.estimators.edges.graphical_lasso import chance_correlation
from netsim_plugins.estimators.edges.partial_correlation import partial_correlations
from netsim_plugins.estimators.series.filtering import detect_filters_parameter
from netsim_plugins.estimators.series.lag_zero import independent_samples, joint_correlations

_MEMORY = 6


@attrs.frozen(kw_only=True)
class LatentGraphicalLasso(Estimator):
    """Score each unordered pair by its sparse partial correlation, given a few hidden causes too.

    The inverse of the correlation matrix ``C`` is taken as ``S − L``: a sparse graph, less the
    low-rank trace of what was not measured. It minimises ``−log det(S − L) + tr C (S − L) + alpha
    ‖S‖₁ + mu tr L`` over ``L ⪰ 0``, with the diagonal of ``S`` free (Chandrasekaran, Parrilo and
    Willsky, 2012). It suits hidden causes that are few, and that each reach many series. Its
    p-values are approximate. It records ``penalty``, ``rank_penalty``, ``hidden_rank`` and
    ``iterations``.
    """

    type_name = "latent_graphical_lasso"
    needs = Needs(lag=1, samples=4)
    gives = ("edges", "p_values")
    default_clusterer = "tested_kmeans"

    alpha: float | None = parameter(
        None, "The penalty on edges. By default, half that of graphical_lasso.", gt(0), lt(math.inf)
    )
    mu: float | None = parameter(
        None, "The penalty on hidden causes. By default, 1.2 alpha √n.", gt(0), lt(math.inf)
    )
    detect_filters: bool = detect_filters_parameter()
    tolerance: float = tolerance_parameter(1e-5, "the relative change in a step")
    max_iterations: int = max_iterations_parameter(2000)

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        correlation, lagged = joint_correlations(observation)
        samples = independent_samples(observation, lagged.diagonal(), self.detect_filters)
        alpha = self.alpha or chance_correlation(samples) / 2
        mu = self.mu or 1.2 * alpha * math.sqrt(len(correlation))
        fit = sparse_less_low_rank(correlation, alpha, mu, self.tolerance, self.max_iterations)
        record("penalty", alpha)
        record("rank_penalty", mu)
        record("hidden_rank", fit.factors.shape[1])
        report(self.type_name, fit.iterations, fit.converged)
        partial = partial_correlations(fit.sparse) + 0.0  # No −0.
        tests = {"strength": np.abs(partial), "p_values": p_values(fit, correlation, samples)}
        return EdgeScores(partial, observation.labels, symmetric=True, **tests)


class LatentFit(NamedTuple):
    """The precision is ``sparse − factors factorsᵀ``."""

    sparse: Floats
    factors: Floats
    iterations: int
    converged: bool


def p_values(fit: LatentFit, correlation: Floats, samples: Floats) -> Floats:
    """Of each edge of ``S``, once a Newton step has undone the penalty's shrinkage; else 1."""
    from scipy.special import ndtr

    precision = fit.sparse - fit.factors @ fit.factors.T
    unshrunk = fit.sparse + precision - precision @ correlation @ precision
    spread = np.sqrt(np.outer(precision.diagonal(), precision.diagonal()) + precision**2)
    z = np.abs(unshrunk) / spread * np.sqrt(np.minimum(samples, 1e18))
    return np.where(fit.sparse, 2 * ndtr(-z), 1)


def sparse_less_low_rank(
    correlation: Floats, alpha: float, mu: float, tolerance: float, max_iterations: int
) -> LatentFit:
    """ADMM on the precision, ``L`` and ``S`` in turn, with the constraint that ties the three.

    The state holds ``L``, and the sum of ``S`` and the scaled multiplier. Clipping that sum at the
    penalties parts the two again.
    """
    from scipy.linalg import lapack

    n = len(correlation)
    # The best step follows the likelihood's curvature and the penalty. This rule is empirical.
    curvature = np.exp(2 * np.linalg.slogdet(correlation + alpha * np.eye(n))[1] / n)
    step = min(3 * curvature**0.75 * math.sqrt(alpha), 2 * curvature + alpha)
    bounds, pull, shrink = alpha / step * (1 - np.eye(n)), correlation / step, mu / step
    factors = np.empty((n, 0))

    def sweep(state: Floats) -> Floats:
        nonlocal factors
        dual = state[0].clip(-bounds, bounds)
        target = state[0] - 2 * dual
        values, vectors, _ = lapack.dsyevd((target - state[1] - pull).T, overwrite_a=True)
        vectors *= np.sqrt((values + np.sqrt(values**2 + 4 / step)) / 2)
        precision = vectors @ vectors.T
        values, vectors, rank, *_ = lapack.dsyevr(
            (target - precision).T, range="V", vl=shrink, vu=np.finfo(float).max, overwrite_a=True
        )
        factors = vectors[:, :rank] * np.sqrt((values[:rank] - shrink).clip(0))
        low_rank = factors @ factors.T
        return np.array([precision + low_rank + dual, low_rank])

    start = np.array([np.eye(n) + (-pull).clip(-bounds, bounds), np.zeros((n, n))])
    (summed, _), steps, converged = fixed_point(sweep, start, tolerance, max_iterations, _MEMORY)
    return LatentFit(summed - summed.clip(-bounds, bounds), factors, steps, converged)
