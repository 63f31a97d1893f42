import numpy as np
import pytest

from netsim import InputError
from netsim_plugins.graphs.core_periphery import CorePeriphery
from netsim_plugins.graphs.erdos_renyi import ErdosRenyi
from netsim_plugins.graphs.pairs import successes
from netsim_plugins.graphs.stochastic_block import StochasticBlock

DIRECTED = ((0.1, 0.9, 0.0), (0.3, 0.5, 0.3), (0.7, 0.7, 1.0))
PLANTED = np.where(np.eye(3), 0.8, 0.1)


@pytest.mark.parametrize(
    ("model", "sizes", "chances"),
    [
        (ErdosRenyi(n=6, p=0.3), [6], [[0.3]]),
        (ErdosRenyi(n=5, p=0.7, directed=True), [5], [[0.7]]),
        (ErdosRenyi(n=6, p=1), [6], [[1]]),
        (ErdosRenyi(n=2, p=0), [2], [[0]]),
        (StochasticBlock(sizes=(3, 1, 4), p_in=0.8, p_out=0.1), [3, 1, 4], PLANTED),
        (
            StochasticBlock(sizes=(2, 3, 2), probabilities=DIRECTED, directed=True),
            [2, 3, 2],
            DIRECTED,
        ),
    ],
)
def test_each_pair_is_joined_independently_with_its_probability(model, sizes, chances):
    rng, draws = np.random.default_rng(3), 1000
    graphs = np.array([model.generate(rng).adjacency.toarray() for _ in range(draws)])
    block = np.arange(len(sizes)).repeat(sizes)
    p = np.asarray(chances, float)[block][:, block] * (1 - np.eye(len(block)))
    assert (np.abs(graphs.mean(axis=0) - p) <= 4 * np.sqrt(p * (1 - p) / draws)).all()
    variance = (p * (1 - p)).sum() * (1 if model.directed else 2)
    assert abs(graphs.sum(axis=(1, 2)).var() - variance) <= 4 * variance * np.sqrt(2 / draws)


def test_successes_are_binomial_to_the_last_trial():
    rng, draws = np.random.default_rng(4), 5000
    found = np.concatenate([successes(20, 0.02, rng) for _ in range(draws)])
    assert np.abs(np.bincount(found, minlength=20) - 100).max() < 4 * 10
    assert not len(successes(10**12, 1e-320, rng))


def test_a_million_nodes_cost_only_their_edges():
    graph = ErdosRenyi(n=10**6, p=1e-7).generate(np.random.default_rng(5))
    assert abs(graph.edge_count - 50_000) < 4 * np.sqrt(50_000)
    with pytest.raises(InputError, match="GB of memory"):
        ErdosRenyi(n=10**7, p=0.5).generate(np.random.default_rng(5))


def test_core_periphery_has_its_three_densities_and_a_core_anywhere():
    rng, draws = np.random.default_rng(6), 200
    graphs = [CorePeriphery().generate(rng) for _ in range(draws)]
    cores = np.array([graph.attributes["core"] for graph in graphs])
    assert (cores.sum(axis=1) == 10).all()
    assert np.abs(cores.mean(axis=0) - 0.1).max() < 4.5 * np.sqrt(0.09 / draws)
    within, mixed, outside = np.sum(
        [
            [c @ g.adjacency @ c / 2, c @ g.adjacency @ ~c, ~c @ g.adjacency @ ~c / 2]
            for g, c in zip(graphs, cores, strict=True)
        ],
        axis=0,
    )
    assert within == 45 * draws
    for count, expected in ((mixed, 900 * 0.2 * draws), (outside, 4005 * 0.05 * draws)):
        assert abs(count - expected) < 4 * np.sqrt(expected)


def test_blocks_are_marked():
    graph = StochasticBlock(sizes=(2, 3)).generate(np.random.default_rng(0))
    assert graph.attributes["block"].tolist() == [0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (CorePeriphery, {"n": 10}, "core must be below n"),
        (StochasticBlock, {"sizes": ()}, "sizes must be positive"),
        (StochasticBlock, {"sizes": (5, 0)}, "sizes must be positive"),
        (StochasticBlock, {"probabilities": ((1, 0), (0, 1)), "p_in": 0.5}, "either"),
        (StochasticBlock, {"probabilities": ((1, 0), (0,))}, "2 rows of 2"),
        (StochasticBlock, {"probabilities": ((1, 2), (2, 1))}, "from 0 to 1, got 2"),
        (StochasticBlock, {"probabilities": ((1, 0), (0.5, 1))}, "symmetric"),
    ],
)
def test_bad_settings_name_the_cause(model, settings, message):
    with pytest.raises(InputError, match=message):
        model(**settings)
