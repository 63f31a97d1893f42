"""The sparsest graph that shares its eigenvectors with the covariance."""

import math
import warnings

import attrs
import numpy as np
from attrs.validators import gt, lt
from numpy.random import Generator

from netsim import (
    Declined,
    EdgeScores,
    Estimator,
    Floats,
    InputError,
    Needs,
    NetsimWarning,
    Observation,
    parameter,
    record,
)
from netsim_plugins.estimators.edges.convex.commuting import CommutingPath, sparsest
from netsim_plugins.estimators.edges.convex.stopping import (
    max_iterations_parameter,
    report,
    tolerance_parameter,
)
from netsim_plugins.estimators.precision import deviations
from netsim_plugins.estimators.series.filtering import detect_filters_parameter
from netsim_plugins.estimators.series.lag_zero import independent_samples, joint_correlations

_SLACK = 1.05
# True covariances leave no residual, and a bound of 0 has no interior. Both of these are shares of
# the spread of the covariance's eigenvalues.
_TRUE_EPSILON, _ROUNDING = 1e-2, 1e-5
_LEVEL = 0.01
_PERFECT_FIT, _MOST_MISFIT = 1.5, 3
_MOST_NODES = 500


@attrs.frozen(kw_only=True)
class SpectralTemplates(Estimator):
    """Find the sparsest graph of which the signal could be a filter, whatever the filter is.

    The covariance ``C`` of such a signal commutes with the graph. So it minimises ``‖S‖₁`` over
    symmetric, hollow ``S ≥ 0`` whose rows each sum to at least 1, with ``‖S C − C S‖ ≤ epsilon``
    (Segarra, Marques, Mateos and Ribeiro, 2017). ``C`` is scaled to a mean variance of 1. It needs
    every node, white excitation and very many rows, and takes up to 500 nodes. Series that look
    independent get no edges, and it declines those that the complete graph fits. It records
    ``epsilon``, ``iterations`` and ``misfit``: the least residual, over what sampling alone would
    leave. It warns if that is above 3.
    """

    type_name = "spectral_templates"
    needs = Needs(lag=1, samples_per_node=1)
    gives = ("edges",)
    default_clusterer = "kmeans"

    epsilon: float | None = parameter(
        None,
        f"The bound on the residual. By default, {_SLACK} times the least that any graph reaches.",
        gt(0),
        lt(math.inf),
    )
    standardize: bool = parameter(
        False, "Scale each series to unit variance first. Use it only if their units differ."
    )
    detect_filters: bool = detect_filters_parameter()
    tolerance: float = tolerance_parameter(1e-8, "the relative change in a step")
    max_iterations: int = max_iterations_parameter(30_000)

    def estimate(self, observation: Observation, rng: Generator) -> EdgeScores:
        if (n := len(observation.labels)) > _MOST_NODES:
            raise InputError(
                f"spectral_templates takes up to {_MOST_NODES} nodes, and there are {n:,}; "
                "for smooth signals, log_degree takes thousands"
            )
        correlation, lagged = joint_correlations(observation)
        samples = independent_samples(observation, lagged.diagonal(), self.detect_filters)
        if _looks_independent(correlation, samples):
            _note("the series look independent, so they say nothing of a graph")
            return EdgeScores(np.zeros((n, n)), observation.labels, symmetric=True)
        spread = deviations(observation.covariance(), observation.labels)
        scales = 1 if self.standardize else np.outer(spread, spread) / np.mean(spread**2)
        path = CommutingPath(correlation * scales, self.tolerance, self.max_iterations)
        rows = float(np.median(samples))
        if not self.epsilon and _misfit(path, (1 - np.eye(n)) / (n - 1), rows) < _PERFECT_FIT:
            raise Declined(
                "the complete graph commutes with this covariance, which so points to no sparser "
                "one: the rows are too few, all degrees are equal, or the filter is of a "
                "Laplacian; for smooth signals, use log_degree"
            )
        least = path.residual(closest := path.graph(0))
        floor = path.spread * (_TRUE_EPSILON if math.isinf(rows) else _ROUNDING)
        epsilon = self.epsilon or max(_SLACK * least, floor)
        if epsilon < least and path.converged:
            raise Declined(
                f"no graph commutes with this covariance to within epsilon = {epsilon:g}: the "
                f"least residual is {least:.3g}; raise epsilon, or leave it out"
            )
        graph = sparsest(path, epsilon)
        record("epsilon", epsilon)
        report(self.type_name, path.iterations, path.converged)
        record("misfit", misfit := _misfit(path, closest, rows))
        if misfit > _MOST_MISFIT:
            _note(
                "no graph commutes with this covariance, so the edges are doubtful: nodes are "
                "hidden, the signal is no filter of an adjacency matrix, or the units differ"
            )
        return EdgeScores(graph, observation.labels, symmetric=True)


def _looks_independent(correlation: Floats, samples: Floats) -> bool:
    """Whether neither the largest correlation nor the sum of their squares is beyond chance."""
    from scipy.special import chdtrc

    pairs = np.triu_indices(len(correlation), 1)
    squares = correlation[pairs] ** 2 * np.minimum(samples[pairs], 1e18)
    chances = chdtrc(len(squares), squares.sum()), len(squares) * chdtrc(1, squares.max())
    return bool(min(chances) > _LEVEL / 2)


def _misfit(path: CommutingPath, graph: Floats, samples: float) -> float:
    chance = sampling_residual(graph, path.covariance, samples)
    return path.residual(graph) / max(chance, _ROUNDING * path.spread)


def sampling_residual(graph: Floats, covariance: Floats, samples: float) -> float:
    """The root mean square of ``‖S Ĉ − Ĉ S‖`` over Gaussian samples, if ``S C = C S``."""
    product = graph @ covariance
    spread = np.vdot(graph, product) * covariance.trace() - product.trace() ** 2
    return math.sqrt(2 * max(spread, 0) / samples)


def _note(text: str) -> None:
    warnings.warn(text, NetsimWarning, stacklevel=2)
