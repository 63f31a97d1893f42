"""Drawing random graphs, beside igraph and networkx."""

import math

import numpy as np

from netsim_plugins.graphs.bollobas_riordan import BollobasRiordan
from netsim_plugins.graphs.core_periphery import CorePeriphery
from netsim_plugins.graphs.directed_bollobas import DirectedBollobas
from netsim_plugins.graphs.erdos_renyi import ErdosRenyi
from netsim_plugins.graphs.geometric import Geometric
from tests.benchmarks.harness import Comparison


def comparisons():
    import igraph
    import networkx as nx

    def edges_of(model):
        return lambda: model.generate(np.random.default_rng(1)).edge_count

    def as_many(ours, theirs):
        assert abs(ours - theirs) < 5 * math.sqrt(2 * theirs)

    yield Comparison(
        "bollobas_riordan, 10⁶ nodes",
        "igraph",
        edges_of(BollobasRiordan(n=10**6, eta=3)),
        lambda: igraph.Graph.Barabasi(10**6, 3, outpref=True, implementation="bag").ecount(),
        as_many,
        target=1,
    )
    n, core, p = 10**5, 100, 1e-4
    yield Comparison(
        "erdos_renyi, 10⁵ nodes",
        "networkx",
        edges_of(ErdosRenyi(n=n, p=p)),
        lambda: nx.fast_gnp_random_graph(n, p, seed=1).number_of_edges(),
        as_many,
        target=10,
    )

    def networkx_core_periphery():
        # Block by block, since its stochastic_block_model visits every pair within a block.
        graph = nx.fast_gnp_random_graph(n - core, p, seed=1)
        graph.add_edges_from(nx.bipartite.random_graph(n - core, core, 4 * p, seed=2).edges)
        graph.add_edges_from(nx.complete_graph(range(n - core, n)).edges)
        return graph.number_of_edges()

    yield Comparison(
        "core_periphery, 10⁵ nodes",
        "networkx",
        edges_of(CorePeriphery(n=n, core=core, p=p)),
        networkx_core_periphery,
        as_many,
        target=10,
    )

    def within_a_twentieth(ours, theirs):  # Hubs and shared positions make the edges dependent.
        assert abs(ours / theirs - 1) < 0.05

    yield Comparison(
        "directed_bollobas, 10⁵ nodes",
        "networkx",
        edges_of(DirectedBollobas(n=n)),
        lambda: sum(len(ends) for ends in nx.scale_free_graph(n, seed=1).adj.values()),
        within_a_twentieth,
        target=10,
    )
    radius = math.sqrt(10 / math.pi / n)
    yield Comparison(
        "geometric, 10⁵ nodes",
        "igraph",
        edges_of(Geometric(n=n, radius=radius)),
        lambda: igraph.Graph.GRG(n, radius).ecount(),
        within_a_twentieth,
        target=2,
    )
