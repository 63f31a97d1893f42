"""Simulating ``var``, beside statsmodels and scipy."""

import math
from functools import cache, partial

import numpy as np

from netsim_plugins.estimators.edges.granger import Granger
from netsim_plugins.graphs.bollobas_riordan import BollobasRiordan
from netsim_plugins.observers.random_subset import RandomSubset
from netsim_plugins.policies.laplacian import Laplacian
from netsim_plugins.policies.uniform import Uniform
from netsim_plugins.signals.var import Var
from tests.benchmarks.harness import Comparison

SAMPLES = 100_000


def comparisons():
    for n in (100, 250, 1000):
        for sampler, target in (("path", 12), ("moments", 80)):
            yield one_trial(n, 0.5, sampler, target)
    yield one_trial(100, 0.99, "path", 12)
    yield one_trial(250, 0.5, "path", 10, common=1)
    yield one_trial(250, 0.5, "moments", 80, common=1)
    yield Comparison(
        "moments at T = 10⁹, N = 250",
        "itself at T = 10⁶",
        partial(trial, 250, 0.5, Var(samples=10**9, sampler="moments")),
        partial(trial, 250, 0.5, Var(samples=10**6, sampler="moments")),
        partial(within_sampling_error, 10**6),
        target=1 / 1.5,
    )
    yield true_covariances(Laplacian(), 150, target=25)
    yield true_covariances(Laplacian(rho=0.99), 1000, target=25)
    yield true_covariances(Uniform(), 150, target=25)


def observe(n, policy, process, count):
    rng = np.random.default_rng(1)
    graph = BollobasRiordan(n=n).generate(rng)
    operator = policy.combine(graph, rng)
    signal = process.simulate(operator, graph, rng)
    return operator, RandomSubset(count=count).observe(signal, graph, rng), rng


def trial(n, rho, process):
    """Graph, policy, signal, probe and estimate."""
    _, observation, rng = observe(n, Laplacian(rho=rho), process, int(0.15 * n))
    return Granger().estimate(observation, rng).values


@cache
def given_to_peers(n, policy, count):
    """The dense matrix and the probed nodes, which a peer gets for free."""
    operator, observation, _ = observe(n, policy, Var(), count)
    return operator.sparse.toarray(), observation.labels


def statsmodels_trial(n, rho, common):
    from statsmodels.tsa.api import VAR
    from statsmodels.tsa.vector_ar.util import varsim  # What VARProcess.simulate_var calls.

    matrix, nodes = given_to_peers(n, Laplacian(rho=rho), int(0.15 * n))
    noise = np.eye(n) + common if common else None
    series = varsim(matrix[None], None, noise, steps=SAMPLES, rng=np.random.default_rng(1))
    return VAR(series[:, nodes]).fit(1, trend="n").coefs[0][~np.eye(len(nodes), dtype=bool)]


def within_sampling_error(samples, ours, theirs):
    """An estimate's standard error is at most 1 / √T, and the two are on different noise."""
    assert np.abs(ours - theirs).max() < 5 * math.sqrt(2 / samples)


def one_trial(n, rho, sampler, target, common=0):
    return Comparison(
        f"one trial, {sampler}, N = {n:,}, T = 10⁵, ρ = {rho}" + ", common noise" * bool(common),
        "statsmodels",
        partial(trial, n, rho, Var(samples=SAMPLES, sampler=sampler, common_noise=common)),
        partial(statsmodels_trial, n, rho, common),
        partial(within_sampling_error, SAMPLES / (1 + common)),
        target,
    )


def true_covariances(policy, count, target, n=1000):
    def ours():
        _, observation, _ = observe(n, policy, Var(samples=math.inf), count)
        return observation.covariance(1), observation.covariance(0)

    def peer():
        from scipy.linalg import solve_discrete_lyapunov

        matrix, nodes = given_to_peers(n, policy, count)
        columns = solve_discrete_lyapunov(matrix, np.eye(n))[:, nodes]
        return matrix[nodes] @ columns, columns[nodes]

    work = f"true covariances, {count:,} of {n:,} nodes, {policy.type_name}, ρ = {policy.rho}"
    return Comparison(
        work, "scipy", ours, peer, partial(np.testing.assert_allclose, atol=1e-9), target
    )
