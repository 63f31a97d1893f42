"""The graphical lasso."""

import warnings

import attrs
import numpy as np
from attrs.validators import gt
from numpy.random import Generator

from netsim import (
    EdgeScores,
    Estimator,
    Floats,
    Needs,
    NetsimWarning,
    Observation,
    parameter,
    record,
)
from netsim_plugins.estimators.edges.partial_correlation import partial_correlations
from netsim_plugins.estimators.series.filtering import detect_filters_parameter
from netsim_plugins.estimators.series.lag_zero import independent_samples, joint_correlations

_LEAST_ALPHA = 1e-3
_TOLERANCE = 1e-5
_MOST_STEPS = 2000


@attrs.frozen(kw_only=True)
class GraphicalLasso(Estimator):
    """Score each unordered pair by a sparse partial correlation, ranked by magnitude.

    It maximises the Gaussian likelihood of the correlation matrix, less ``alpha`` times the sum of
    the inverse's off-diagonal magnitudes (Friedman, Hastie and Tibshirani, 2008). Unlike
    ``partial_correlation``, it works with fewer samples than series. It records ``penalty``.
    """

    type_name = "graphical_lasso"
    needs = Needs(lag=1, samples=4)
    gives = ("edges",)

    alpha: float | None = parameter(
        None,
        "The penalty. By default, the correlation that independent series reach by chance in one "
        f"file of twenty, and at least {_LEAST_ALPHA}.",
        gt(0),
    )
    detect_filters: bool = detect_filters_parameter()

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        correlation, lagged = joint_correlations(observation)
        alpha = self.alpha or chance_correlation(
            independent_samples(observation, lagged.diagonal(), self.detect_filters)
        )
        record("penalty", alpha)
        partial = partial_correlations(sparse_inverse(correlation, alpha)) + 0.0  # No −0.
        return EdgeScores(partial, observation.labels, symmetric=True, strength=np.abs(partial))


def chance_correlation(samples: Floats) -> float:
    """The Bonferroni bound, at 0.05, on the largest correlation among independent series."""
    from scipy.special import ndtri

    n, independent = len(samples), np.median(samples)
    return max(float(np.tanh(-ndtri(0.05 / (n * (n - 1))) / np.sqrt(independent))), _LEAST_ALPHA)


def sparse_inverse(correlation: Floats, alpha: float) -> Floats:
    """The solution, which is block diagonal over the groups that correlations above alpha join."""
    from scipy.sparse.csgraph import connected_components

    _, group = connected_components(np.abs(correlation) > alpha, directed=False)
    inverse = np.eye(len(correlation))
    for each in np.flatnonzero(np.bincount(group) > 1):
        block = np.ix_(group == each, group == each)
        inverse[block] = _alternating_directions(correlation[block], alpha)
    return inverse


def _alternating_directions(correlation: Floats, alpha: float) -> Floats:
    """ADMM (Boyd and others, 2011, section 6.5), over-relaxed, with balanced residuals.

    Every step is positive definite, whereas scikit-learn's coordinate descent gives up on series
    that are much alike.
    """
    n = len(correlation)
    penalties, sparse, dual, step = alpha * (1 - np.eye(n)), np.eye(n), np.zeros((n, n)), alpha
    for _ in range(_MOST_STEPS):
        values, vectors = np.linalg.eigh(step * sparse - dual - correlation)
        dense = (vectors * (values + np.sqrt(values**2 + 4 * step)) / (2 * step)) @ vectors.T
        moved = step * (1.6 * dense - 0.6 * sparse) + dual
        dual = moved.clip(-penalties, penalties)
        before, sparse = sparse, (moved - dual) / step
        apart = np.linalg.norm(dense - sparse) / np.linalg.norm(dense)
        change = step * np.linalg.norm(sparse - before) / np.linalg.norm(dual)
        if max(apart, change) < _TOLERANCE:
            return sparse
        step *= 1.5 if apart > 3 * change else 1 / 1.5 if change > 3 * apart else 1
    warnings.warn("graphical_lasso did not converge; raise alpha", NetsimWarning, stacklevel=2)
    return dense
