"""The nine dynamical systems, beside vectorised numpy loops of the same equations, and netrd.

A numpy loop takes the same integration steps as netsim and records every node. It draws its noise
in bulk, and holds its matrix dense at N = 100, where that is faster. Neither side has a burn-in.
netrd's models differ in detail, so each is set to the nearest one that netsim has.
"""

import itertools
from functools import partial

import networkx as nx
import numpy as np
from scipy import sparse, special

import netsim
from tests.benchmarks.harness import Comparison

SIZES = {100: (10_000, 3), 10_000: (200, 1)}
"""For each number of nodes, the samples and the target."""


def comparisons():
    for name, (n, (samples, target)) in itertools.product(LOOPS, SIZES.items()):
        graph, operator = network(n)
        system = netsim.component(
            "signal", name, samples=samples, burn_in=0, **SETTINGS.get(name, {})
        )
        equations = system.equations(operator, np.random.default_rng(0))
        substeps = equations.steps_per_sample
        yield Comparison(
            f"{name}, N = {n:,}, T = {samples:,}",
            "numpy loop",
            partial(series, system, graph, operator),
            partial(numpy_series, LOOPS[name], system, operator, substeps),
            same_statistics,
            target,
        )
    yield from beside_netrd()


def network(n):
    """A sparse graph of mean degree 4."""
    rng = np.random.default_rng(1)
    graph = netsim.component("graph", "erdos_renyi", n=n, p=4 / n).generate(rng)
    return graph, netsim.component("policy", "weighted").combine(graph, rng)


def series(system, graph, operator):
    signal = system.simulate(operator, graph, np.random.default_rng(0))
    return signal.probe(np.arange(graph.n)).series()


def numpy_series(loop, system, operator, substeps):
    matrix = system.coupling * operator.sparse
    states = loop(system, matrix, np.random.default_rng(2), substeps)
    out = np.empty((system.samples, operator.n))
    for row, state in enumerate(itertools.islice(states, system.samples)):
        out[row] = state
    return out


def same_statistics(ours, theirs):
    """The mean, spread and memory of the second halves, averaged over the nodes, agree to 5%."""

    def statistics(values):
        values = values[len(values) // 2 :]
        centred = values - values.mean(axis=0)
        return values.mean(), centred.std(), (centred[1:] * centred[:-1]).mean() / centred.var()

    assert np.allclose(statistics(ours), statistics(theirs), rtol=0.05, atol=0.02)


def fastest_form(matrix):
    return matrix.toarray() if matrix.shape[0] <= 100 else sparse.csr_array(matrix)


def in_bulk(draw, n):
    while True:
        yield from draw((max(1, 2**15 // n), n))


def heun(system, rng, substeps, x, drift, diffusion=None):
    dt = system.step / substeps
    noise = in_bulk(lambda shape: system.noise * dt**0.5 * rng.standard_normal(shape), len(x))
    while True:
        for _ in range(substeps):
            slope = drift(x)
            kicked = x + (next(noise) * diffusion(x) if diffusion else next(noise))
            x = kicked + dt / 2 * (slope + drift(kicked + dt * slope))
        yield x


def unequal(system, n, rng):
    return (1 + system.heterogeneity) ** rng.uniform(-1, 1, n)


def linear_flow(system, matrix, rng, substeps):
    n = matrix.shape[0]
    return heun(system, rng, substeps, np.zeros(n), fastest_form(matrix - sparse.eye(n)).dot)


def kuramoto(system, matrix, rng, substeps):
    n, w = matrix.shape[0], fastest_form(matrix)
    omega = unequal(system, n, rng)

    def drift(phase):
        sines, cosines = np.sin(phase), np.cos(phase)
        return omega + cosines * (w @ sines) - sines * (w @ cosines)

    return map(np.sin, heun(system, rng, substeps, rng.uniform(0, 2 * np.pi, n), drift))


def lotka_volterra(system, matrix, rng, substeps):
    n, rate = matrix.shape[0], 1 - system.noise**2 / 2
    w = fastest_form(matrix - sparse.eye(n))
    return map(np.exp, heun(system, rng, substeps, np.zeros(n), lambda u: rate + w @ np.exp(u)))


def gene_circuit(system, matrix, rng, substeps):
    n, w = matrix.shape[0], fastest_form(matrix)
    decay, bias = unequal(system, n, rng), np.log(unequal(system, n, rng)) - matrix.sum(axis=1) / 2

    def drift(x):
        squares = x * x
        return decay * (1 / (1 + np.exp(-bias - w @ (squares / (0.25 + squares)))) - x)

    return heun(system, rng, substeps, np.full(n, 0.5), drift, lambda x: np.sqrt(x.clip(0)))


def neural_rate(system, matrix, rng, substeps):
    w = fastest_form(matrix)
    return heun(system, rng, substeps, np.zeros(w.shape[0]), lambda x: w @ np.tanh(x) - x)


def delayed(system, matrix, rng, substeps):
    n, edges, depth = matrix.shape[0], matrix.tocoo(), system.max_delay
    columns = edges.col + n * rng.integers(depth, size=edges.nnz)
    w = fastest_form(sparse.csr_array((edges.data, (edges.row, columns)), shape=(n, depth * n)))
    y, past = np.zeros(n), np.zeros(depth * n)
    for noise in in_bulk(rng.standard_normal, n):
        y = system.memory * y + w @ past + noise
        past = np.concatenate([np.tanh(y), past[:-n]])
        yield y


def sis(system, matrix, rng, substeps):
    n, w, dt = matrix.shape[0], fastest_form(matrix), system.step / substeps
    sick, chances = 1.0 * (rng.random(n) < 0.5), in_bulk(rng.random, n)
    while True:
        for _ in range(substeps):
            infection = system.outside + w @ sick
            both = infection + system.recovery
            steady = infection / both
            sick = 1.0 * (next(chances) < steady + (sick - steady) * np.exp(-dt * both))
        yield sick


def ising(system, matrix, rng, substeps):
    """Nodes that share no edge are updated at once, so a sweep takes one step for each colour."""
    colour, classes = np.zeros(matrix.shape[0], bool), []
    while not colour.all():
        rank = np.where(colour, 0, 1 + rng.random(len(colour)))
        chosen = np.zeros(len(colour), bool)
        while rank.any():
            chosen |= rank > (matrix != 0).multiply(rank).max(axis=1).toarray().ravel()
            rank[chosen | (matrix @ chosen > 0)] = 0
        colour |= chosen
        classes.append((np.flatnonzero(chosen), fastest_form(2 * matrix)[np.flatnonzero(chosen)]))
    spins = np.ones(len(colour))
    for noise in in_bulk(lambda shape: special.logit(rng.random(shape)), len(colour)):
        for nodes, w in classes if rng.random() < 0.5 else classes[::-1]:
            spins[nodes] = np.sign(w @ spins - noise[nodes])
        yield spins


def hawkes(system, matrix, rng, substeps):
    w, recent = fastest_form(matrix), np.zeros(matrix.shape[0])
    while True:
        counts = rng.poisson(system.baseline + w @ recent)
        recent = system.memory * recent + (1 - system.memory) * counts
        yield counts


LOOPS = {
    loop.__name__: loop
    for loop in (
        *(delayed, linear_flow, kuramoto, lotka_volterra, gene_circuit),
        *(neural_rate, sis, ising, hawkes),
    )
}
SETTINGS = {"delayed": {"function": "tanh"}, "gene_circuit": {"perturbation": 0}}


def beside_netrd(n=100, samples=2000):
    from netrd import dynamics

    peer_graph = nx.random_regular_graph(4, n, seed=0)
    peer_graph = nx.from_numpy_array(nx.to_numpy_array(peer_graph, nodelist=range(n)))
    graph = netsim.Graph.from_networkx(peer_graph)
    ones = netsim.Operator(graph.adjacency, spectral_radius=4.0, symmetric=True)
    upper = sparse.triu(graph.adjacency)

    def comparison(name, settings, peer, agree, operator=ones):
        system = netsim.component("signal", name, samples=samples, burn_in=0, **settings)
        ours = partial(series, system, graph, operator)
        return Comparison(f"{name}, N = {n}, T = {samples:,}", "netrd", ours, peer, agree, 2)

    def same_speed(ours, theirs):
        assert np.isclose(ours.mean(), (np.diff(theirs, axis=0) % (2 * np.pi)).mean(), rtol=0.03)

    def same_mean(ours, theirs):
        assert np.isclose(ours[500:].mean(), theirs[500:].mean(), rtol=0.05)

    def both_endemic(ours, theirs):
        """netrd's sick nodes recover after one step, so only the regime can be compared."""
        assert all(0.5 < each[500:].mean() < 0.95 for each in (ours, theirs))

    def same_agreement(ours, theirs):
        """Neighbours agree as often across one of netrd's parallel updates as within a sweep."""
        k, others = graph.adjacency.nonzero()
        across = (theirs[1:, k] * theirs[:-1, others]).mean()
        assert np.isclose((ours[:, k] * ours[:, others]).mean(), across, rtol=0.05)

    yield comparison(
        "kuramoto",
        {"step": 0.1, "noise": 0, "coupling": 1 / n, "heterogeneity": 0.1, "output": "steps"},
        lambda: dynamics.Kuramoto().simulate(peer_graph, samples, dt=0.1).T,
        same_speed,
    )
    yield comparison(
        "lotka_volterra",
        {"step": 0.01, "noise": 0.01, "coupling": 1 / (n - 1)},
        lambda: dynamics.LotkaVolterra().simulate(peer_graph, samples).T,
        same_mean,
        netsim.Operator(upper - upper.T),
    )
    yield comparison(
        "sis",
        {"step": 1, "coupling": 0.5, "recovery": 0.5, "outside": 0},
        lambda: dynamics.SISModel().simulate(peer_graph, samples, 50, beta=0.5).T,
        both_endemic,
    )
    yield comparison(
        "ising",
        {"coupling": 0.125},
        lambda: 2 * dynamics.IsingGlauber().simulate(peer_graph, samples, beta=1).T - 1,
        same_agreement,
    )
