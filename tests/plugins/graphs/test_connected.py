from functools import partial

import networkx as nx
import numpy as np
import pytest

from netsim import InputError
from netsim_plugins.graphs.bollobas_riordan import BollobasRiordan
from netsim_plugins.graphs.core_periphery import CorePeriphery
from netsim_plugins.graphs.directed_bollobas import DirectedBollobas
from netsim_plugins.graphs.erdos_renyi import ErdosRenyi
from netsim_plugins.graphs.geometric import Geometric
from netsim_plugins.graphs.networkx_generator import NetworkxGenerator
from netsim_plugins.graphs.stochastic_block import StochasticBlock


def in_one_part(model, seed):
    graph = model.generate(np.random.default_rng(seed))
    return nx.is_connected(graph.to_networkx().to_undirected())


@pytest.mark.parametrize(
    "model",
    [
        partial(ErdosRenyi, n=25, p=0.1),
        partial(ErdosRenyi, n=25, p=0.05, directed=True),
        partial(BollobasRiordan, n=25, eta=1),
        partial(CorePeriphery, n=30, core=3, p=0.05),
        partial(StochasticBlock, sizes=(10, 10), p_in=0.4, p_out=0.005),
        partial(Geometric, n=25, radius=0.27),
        partial(NetworkxGenerator, name="gnm_random_graph", args={"n": 25, "m": 30}),
    ],
)
def test_a_model_that_is_often_in_parts_is_connected_on_request(model):
    assert not all(in_one_part(model(), seed) for seed in range(8))
    assert all(in_one_part(model(connected=True), seed) for seed in range(8))


def test_directed_bollobas_is_always_connected():
    assert all(in_one_part(DirectedBollobas(n=30), seed) for seed in range(20))


def test_the_draws_follow_the_model_given_that_it_is_connected():
    # Four labelled nodes have 16, 15, 6 and 1 connected graphs of 3, 4, 5 and 6 edges.
    edges, p, rng, draws = np.arange(3, 7), 0.45, np.random.default_rng(1), 600
    chances = np.array([16, 15, 6, 1]) * p**edges * (1 - p) ** (6 - edges)
    chances /= chances.sum()
    model = ErdosRenyi(n=4, p=p, connected=True)
    found = np.bincount([model.generate(rng).edge_count for _ in range(draws)], minlength=7)[3:]
    assert (np.abs(found / draws - chances) < 4 * np.sqrt(chances * (1 - chances) / draws)).all()


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        (ErdosRenyi, {"n": 1000, "p": 0.001}, r"the graph fell into \d+ parts; raise p"),
        (Geometric, {"radius": 0.1}, r"draws in a row .* on average; raise radius"),
        (ErdosRenyi, {"p": 0}, "a probability of 0"),
        (StochasticBlock, {"p_out": 0}, "a probability of 0"),
        (CorePeriphery, {"p_mixed": 0}, "a probability of 0"),
        (NetworkxGenerator, {"name": "caveman_graph", "args": {"l": 3, "k": 4}}, "has 3 parts"),
    ],
)
def test_a_hopeless_request_is_refused(model, settings, message):
    with pytest.raises(InputError, match=message):
        model(connected=True, **settings).generate(np.random.default_rng(0))
