"""The centrality methods and the graph filter, against cvxpy, scikit-learn and scipy."""

import math
from functools import partial

import attrs
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg, eigsh, expm_multiply, spsolve

from netsim import ArraySignal
from netsim.logbook import Logbook
from netsim_plugins.estimators.nodes.boosting.low_rank_sparse import split
from netsim_plugins.estimators.nodes.pca import Pca
from netsim_plugins.graphs.core_periphery import CorePeriphery
from netsim_plugins.policies.filter import Filter
from netsim_plugins.signals.filtered.gain import source_matrix
from netsim_plugins.signals.graph_filter import GraphFilter
from tests.benchmarks.harness import Comparison


def comparisons():
    for placement in ("central", "mixed", "regular"):
        yield _boosted(placement, sources=50)
    yield _boosted("mixed", sources=20)
    for sampler in ("path", "moments"):
        yield _pca_trial(sampler)
    yield _pca(nodes=100, samples=1_000)
    yield _pca(nodes=100, samples=100_000)
    yield _pca(nodes=3_000, samples=300)
    for nodes in (100, 20_000):
        yield _filter("resolvent", nodes)
        yield _filter("heat", nodes)


def _boosted(placement, sources):
    """The paper's convex problem. Both answers must be within 10⁻⁶ of the least objective."""
    import cvxpy as cp

    rng = np.random.default_rng(11)
    graph = CorePeriphery().generate(rng)
    x = Filter().combine(graph, rng) @ source_matrix(graph, sources, placement, rng)
    lambda_l, lambda_s = 0.2 + 2 / math.sqrt(sources), 0.1
    ours = partial(split, x, lambda_l / 2, (-lambda_s / 2, lambda_s / 2))

    def objective(low_rank, spikes):
        penalty = lambda_l * np.linalg.norm(low_rank, "nuc") + lambda_s * np.abs(spikes).sum()
        return ((x - low_rank - spikes) ** 2).sum() + penalty

    def peer(eps):
        low_rank, spikes = cp.Variable(x.shape), cp.Variable(x.shape)
        penalty = lambda_l * cp.normNuc(low_rank) + lambda_s * cp.sum(cp.abs(spikes))
        problem = cp.Problem(cp.Minimize(cp.sum_squares(x - low_rank - spikes) + penalty))
        problem.solve(solver="SCS", eps=eps)
        return low_rank.value, spikes.value

    least = objective(*ours(1e-10))

    def accurate(answer):
        return abs(objective(*answer) / least - 1) <= 1e-6

    def agree(our_answer, their_answer):
        assert accurate(our_answer)
        assert accurate(their_answer)

    loosest = next(eps for eps in 10.0 ** -np.arange(4, 10) if accurate(peer(eps)))
    work = f"boosted, N = 100, k = {sources}, {placement}"
    return Comparison(work, "cvxpy + SCS", partial(ours, 1e-6), partial(peer, loosest), agree, 10)


def _pca_trial(sampler):
    """A trial of the paper's experiment, from the graph to PCA's vector."""
    from sklearn.decomposition import PCA

    graph = CorePeriphery().generate(np.random.default_rng(14))
    process = GraphFilter(sources=30, placement="mixed", sampler=sampler)

    def ours():
        rng = np.random.default_rng(15)
        signal = process.simulate(Filter().combine(attrs.evolve(graph), rng), graph, rng)
        return Pca().estimate(signal.probe(np.arange(graph.n)), rng).values

    def peer():
        rng = np.random.default_rng(15)
        system = np.eye(graph.n) - 0.1 * graph.adjacency.toarray()
        gain = np.linalg.solve(system, source_matrix(graph, 30, "mixed", rng))
        series = rng.standard_normal((100_000, 30)) @ gain.T
        return PCA(1, svd_solver="covariance_eigh").fit(series).components_[0]

    def agree(our_vector, their_vector):  # The same B, with other inputs.
        assert abs(our_vector @ their_vector) > 0.999

    work = f"One `pca` trial with `{sampler}`, M = 10⁵, k = 30"
    return Comparison(work, "numpy + scikit-learn", ours, peer, agree, 10)


def _pca(nodes, samples):
    from sklearn.decomposition import PCA

    rng = np.random.default_rng(12)
    graph = CorePeriphery(n=nodes, p=5 / nodes).generate(rng)
    operator = Filter(response="heat", alpha=0.2).combine(graph, rng)
    signal = GraphFilter(samples=samples, sources=20, noise=0.1).simulate(operator, graph, rng)
    series = signal.probe(np.arange(nodes)).series()

    def ours():
        return Pca().estimate(ArraySignal(series).probe(np.arange(nodes)), rng).values

    def peer():
        solver = "covariance_eigh" if samples > nodes else "arpack"
        return PCA(1, svd_solver=solver, random_state=0).fit(series).components_[0]

    def agree(our_vector, their_vector):
        assert abs(our_vector @ their_vector) > 1 - 1e-9

    return Comparison(f"pca, N = {nodes:,}, M = {samples:,}", "scikit-learn", ours, peer, agree, 2)


def _filter(response, nodes):
    """The low-pass ratio, and ``H B`` for 30 sources."""
    rng, alpha = np.random.default_rng(13), 0.05
    graph = CorePeriphery(n=nodes, p=5 / nodes).generate(rng)
    adjacency, sources = graph.adjacency, source_matrix(graph, 30, "mixed", rng)

    def ours():
        with Logbook() as logbook:  # A new Graph, so that no eigenvalue is remembered.
            operator = Filter(response=response, alpha=alpha).combine(attrs.evolve(graph), rng)
        return logbook.recorded["low_pass_ratio"], operator @ sources

    def peer():
        second, first = eigsh(adjacency, 2, which="LA", tol=1e-4, return_eigenvectors=False)
        if response == "heat":
            return np.exp(alpha * (second - first)), expm_multiply(alpha * adjacency, sources)
        system = sparse.eye_array(nodes, format="csr") - alpha * adjacency
        if nodes <= 1000:
            filtered = spsolve(system, sources)
        else:  # Sparse LU fills in, and takes minutes.
            filtered = np.column_stack([cg(system, each, rtol=1e-11)[0] for each in sources.T])
        return (1 - alpha * first) / (1 - alpha * second), filtered

    def agree(our_answer, their_answer):
        assert math.isclose(our_answer[0], their_answer[0], rel_tol=1e-3)
        np.testing.assert_allclose(our_answer[1], their_answer[1], atol=1e-9)

    return Comparison(f"filter, {response}, N = {nodes:,}", "scipy", ours, peer, agree, 2)
