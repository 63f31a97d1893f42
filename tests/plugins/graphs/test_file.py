from collections import Counter

import attrs
import networkx as nx
import numpy as np
import pytest

from netsim import Graph, InputError
from netsim.readers.layout import GRAPH_OPTIONS
from netsim_plugins.graphs.file import File
from netsim_plugins.graphs.random_walk import random_walk_sample


def test_an_extract_is_connected_and_keeps_every_edge_among_its_nodes(tmp_path):
    whole = nx.disjoint_union(nx.gn_graph(200, seed=1), nx.path_graph(9, nx.DiGraph))
    nx.set_edge_attributes(whole, {(u, v): u + 2.0 for u, v in whole.edges}, "weight")
    nx.write_weighted_edgelist(whole, tmp_path / "g.txt")
    model = File(path=tmp_path / "g.txt", weighted=True, directed=True, extract=30)
    parts = [model.generate(np.random.default_rng(seed)).to_networkx() for seed in range(20)]
    for part in parts:
        assert len(part) == 30 and nx.is_weakly_connected(part)
        assert nx.to_dict_of_dicts(part) == nx.to_dict_of_dicts(whole.subgraph(part).copy())
    assert len({frozenset(part) for part in parts}) > 10


def test_the_walk_meets_nodes_with_the_right_frequencies():
    # On the path 0-1-2-3, {1, 2} takes a start in the middle (1/2) and a step inward (1/2).
    graph, rng, draws = Graph.from_networkx(nx.path_graph(4)), np.random.default_rng(0), 2000
    counts = Counter(tuple(random_walk_sample(graph, 2, rng)) for _ in range(draws))
    for pair, p in {(0, 1): 3 / 8, (1, 2): 1 / 4, (2, 3): 3 / 8}.items():
        assert abs(counts[pair] / draws - p) < 4 * np.sqrt(p * (1 - p) / draws)


def test_a_trapped_walk_still_ends():
    # A plain walk needs about 10⁸ steps to cover this graph.
    graph = Graph.from_networkx(nx.lollipop_graph(300, 1000))
    nodes = random_walk_sample(graph, graph.n, np.random.default_rng(0))
    assert nodes.tolist() == list(range(graph.n))


def test_an_extract_larger_than_any_component_is_refused(tmp_path):
    (tmp_path / "g.txt").write_text("a b\nb c\nd e\n")
    with pytest.raises(InputError, match="largest connected part has 3 nodes"):
        File(path=tmp_path / "g.txt", extract=4).generate(np.random.default_rng(0))


def test_every_option_of_the_reader_is_a_parameter(tmp_path):
    assert set(GRAPH_OPTIONS) <= set(attrs.fields_dict(File))
    (tmp_path / "g.txt").write_text("km:home:work\n7:a:b\n")
    options = {"separator": ":", "source": "work", "target": "home", "weight": "km"}
    graph = File(path=tmp_path / "g.txt", directed=True, **options).generate(None).to_networkx()
    assert list(graph.edges(data="weight")) == [("b", "a", 7)]
