"""The three convex estimators of edges, against cvxpy and GGLasso.

Both answers must be within 10⁻⁶ of the least objective. netsim runs at its default tolerance, and
the peer at the loosest power of ten that reaches that accuracy.
"""

import io
from contextlib import redirect_stdout
from functools import partial

import numpy as np

from netsim_plugins.estimators.edges.convex.commuting import CommutingPath, sparsest
from netsim_plugins.estimators.edges.convex.latent_graphical_lasso import (
    LatentGraphicalLasso,
    sparse_less_low_rank,
)
from netsim_plugins.estimators.edges.convex.log_degree import (
    LogDegree,
    smoothest_graph,
    squared_distances,
    theta_for_degree,
)
from netsim_plugins.estimators.edges.convex.spectral_templates import SpectralTemplates
from netsim_plugins.estimators.edges.graphical_lasso import chance_correlation
from tests.benchmarks.harness import Comparison
from tests.plugins.estimators import convex_problems as problems

TOLERANCES = {
    "SCS": lambda x: {"eps": x, "max_iters": 20_000},
    "CLARABEL": lambda x: {"tol_gap_abs": x, "tol_gap_rel": x, "tol_feas": x},
}


def comparisons():
    for solver in TOLERANCES:
        yield from (_log_degree(n, solver) for n in (20, 100))
        yield from (_spectral_templates(n, solver) for n in (20, 50))
    for n, samples in ((30, 1000), (100, 1000), (100, 20_000)):
        yield _latent(n, samples, "cvxpy + SCS", _by_scs, 10)
        yield _latent(n, samples, "GGLasso", _by_gglasso, 2)


def _at_equal_accuracy(work, peer_name, ours, peer, objective, default, target):
    """``ours`` and ``peer`` take a tolerance."""
    least = objective(ours(default / 100))

    def accurate(answer):
        return abs(objective(answer) / least - 1) <= 1e-6

    def agree(our_answer, their_answer):
        assert accurate(our_answer)
        assert accurate(their_answer)

    loosest = next(x for x in 10.0 ** -np.arange(3, 11) if accurate(peer(x)))
    return Comparison(
        work, peer_name, partial(ours, default), partial(peer, loosest), agree, target
    )


def _options(solver, tolerance):
    return {"solver": solver, **TOLERANCES[solver](tolerance)}


def _covariance(n, policy, samples):
    [trial] = problems.geometric_trials(n, policy, samples, seed=11)
    covariance = trial.observation.covariance()
    return covariance / covariance.diagonal().mean()


def _log_degree(n, solver):
    costs = squared_distances(_covariance(n, problems.SMOOTH, 1000))
    costs *= theta_for_degree(costs, 10)
    return _at_equal_accuracy(
        f"log_degree, N = {n}",
        f"cvxpy + {solver}",
        lambda tolerance: smoothest_graph(costs, tolerance, 500).point,
        lambda tolerance: problems.log_degree_by_cvxpy(costs, **_options(solver, tolerance)),
        partial(problems.log_degree_objective, costs=costs),
        LogDegree().tolerance,
        10,
    )


def _spectral_templates(n, solver):
    """Both steps: the least residual, and the sparsest graph within 1.05 times that."""
    covariance = _covariance(n, problems.HIGH_PASS, 200_000)

    def ours(tolerance):
        path = CommutingPath(covariance, tolerance, 100_000)
        return sparsest(path, 1.05 * path.residual(path.graph(0))).sum()

    def peer(tolerance):
        return problems.templates_by_cvxpy(covariance, **_options(solver, tolerance))[0]

    work, default = f"spectral_templates, N = {n}", SpectralTemplates().tolerance
    return _at_equal_accuracy(work, f"cvxpy + {solver}", ours, peer, float, default, 10)


def _latent(n, samples, peer_name, peer, target):
    correlation = np.corrcoef(problems.with_hidden_causes(n, 3, samples, seed=11)[0].T)
    alpha = chance_correlation(np.full((n, n), samples)) / 2
    problem = correlation, alpha, 1.2 * alpha * n**0.5

    def ours(tolerance):
        fit = sparse_less_low_rank(*problem, tolerance, 2000)
        return fit.sparse, fit.factors @ fit.factors.T

    return _at_equal_accuracy(
        f"latent_graphical_lasso, N = {n}, {samples:,} rows",
        peer_name,
        ours,
        partial(peer, *problem),
        lambda answer: problems.latent_objective(*answer, *problem),
        LatentGraphicalLasso().tolerance,
        target,
    )


def _by_scs(correlation, alpha, mu, tolerance):
    return problems.latent_by_cvxpy(correlation, alpha, mu, **_options("SCS", tolerance))


def _by_gglasso(correlation, alpha, mu, tolerance):
    from gglasso.solver.single_admm_solver import ADMM_SGL

    stop = {"rtol": tolerance, "tol": tolerance / 1000}  # In the proportion of its defaults.
    with redirect_stdout(io.StringIO()):
        fit, _ = ADMM_SGL(correlation, alpha, np.eye(len(correlation)), latent=True, mu1=mu, **stop)
    return fit["Theta"], fit["L"]
