"""The three convex problems as cvxpy states them, and signals to pose them on."""

import numpy as np

import netsim

SMOOTH = {"type": "filter", "shift": "laplacian", "alpha": 1.0}
# Common neighbours cancel an edge's own correlation, and correlate pairs that are not joined.
HIGH_PASS = {"type": "filter", "response": "polynomial", "coefficients": [1, -0.5]}


def geometric_trials(n, policy, samples, runs=1, seed=0):
    """A node has about eight neighbours, away from the sides."""
    graph = {"type": "geometric", "n": n, "radius": (3 / n) ** 0.5, "connected": True}
    signal = {"type": "graph_filter", "samples": samples, "sampler": "moments"}
    scenario = {"graph": graph, "policy": policy, "signal": signal}
    return netsim.trials(scenario, runs=runs, seed=seed)


def with_hidden_causes(n, hidden, samples, seed=0):
    """A Gaussian graphical model of mean degree 3 plus common factors, and its edges."""
    rng = np.random.default_rng(seed)
    joined = np.triu(rng.random((n, n)) < 3 / n, 1)
    joined |= joined.T
    own = np.linalg.inv(1.2 * np.linalg.norm(joined, 2) * np.eye(n) - joined)
    loadings = rng.normal(size=(n, hidden)) * np.sqrt(own.trace() / n / hidden)
    root = np.linalg.cholesky(own + loadings @ loadings.T)
    return rng.normal(size=(samples, n)) @ root.T, joined


def log_degree_objective(weights, costs):
    joined = weights > 0
    smoothness = weights[joined] @ costs[joined]
    return smoothness - np.log(weights.sum(axis=1)).sum() + (weights**2).sum() / 2


def log_degree_by_cvxpy(costs, **options):
    import cvxpy as cp
    from scipy import sparse

    pairs = np.triu_indices(len(costs), 1)
    count, weights = len(pairs[0]), np.zeros_like(costs)
    ends = sparse.csr_array((np.ones(2 * count), (np.ravel(pairs), np.tile(range(count), 2))))
    w = cp.Variable(count, nonneg=True)
    objective = 2 * costs[pairs] @ w - cp.sum(cp.log(ends @ w)) + cp.sum_squares(w)
    cp.Problem(cp.Minimize(objective)).solve(**options)
    weights[pairs] = w.value.clip(0)
    return weights + weights.T


def templates_by_cvxpy(covariance, epsilon=None, **options):
    """The least sum, and the bound under which it was found."""
    import cvxpy as cp

    graph = cp.Variable(covariance.shape, symmetric=True)
    valid = [graph >= 0, cp.diag(graph) == 0, cp.sum(graph, axis=1) >= 1]
    # The commutator is antisymmetric, so one triangle holds half its squared norm.
    residual = 2**0.5 * cp.norm(cp.upper_tri(graph @ covariance - covariance @ graph), "fro")
    epsilon = epsilon or 1.05 * cp.Problem(cp.Minimize(residual), valid).solve(**options)
    problem = cp.Problem(cp.Minimize(cp.sum(graph)), [*valid, residual <= epsilon])
    return problem.solve(**options), epsilon


def latent_objective(sparse, low_rank, correlation, alpha, mu):
    precision = sparse - low_rank
    misfit = np.vdot(correlation, precision) - np.linalg.slogdet(precision)[1]
    return misfit + alpha * (np.abs(sparse).sum() - sparse.trace()) + mu * low_rank.trace()


def latent_by_cvxpy(correlation, alpha, mu, **options):
    import cvxpy as cp

    sparse = cp.Variable(correlation.shape, symmetric=True)
    low_rank = cp.Variable(correlation.shape, PSD=True)
    misfit = cp.sum(cp.multiply(correlation, sparse - low_rank)) - cp.log_det(sparse - low_rank)
    penalty = 2 * alpha * cp.norm1(cp.upper_tri(sparse)) + mu * cp.trace(low_rank)
    cp.Problem(cp.Minimize(misfit + penalty)).solve(**options)
    return sparse.value, low_rank.value
