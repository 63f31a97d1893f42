import networkx as nx
import numpy as np
import pytest

from netsim import InputError
from netsim_plugins.graphs.networkx_generator import NetworkxGenerator, generators


def draw(name, seed=0, **settings):
    return NetworkxGenerator(name=name, **settings).generate(np.random.default_rng(seed))


@pytest.mark.parametrize("weighted", [False, True])
def test_a_bundled_graph_keeps_its_labels_and_on_request_its_weights(weighted):
    graph, expected = draw("les_miserables_graph", weighted=weighted), nx.les_miserables_graph()
    assert graph.labels.tolist() == list(expected)
    matrix = nx.to_numpy_array(expected, weight="weight" if weighted else None)
    assert (graph.adjacency.toarray() == matrix).all()


def test_the_run_seeds_the_generator():
    args = {"n": 3e1, "k": 4, "p": 0.5}
    first, again, other = (draw("watts_strogatz_graph", s, args=args).adjacency for s in (1, 1, 2))
    assert first.shape == (30, 30)
    assert not (first != again).nnz
    assert (first != other).nnz


def test_a_directed_chain_runs_from_source_to_target():
    graph = draw("path_graph", args={"n": 4}, directed=True)
    assert (graph.adjacency.toarray() == np.eye(4, k=-1)).all()


@pytest.mark.parametrize(
    ("name", "settings", "edges"),
    [
        ("complete_multipartite_graph", {"args": {"subset_sizes": [1, 2, 3]}}, 11),
        ("bipartite.random_graph", {"args": {"n": 2, "m": 3, "p": 1}}, 6),
        ("gnp_random_graph", {"args": {"n": 3, "p": 1}, "directed": True}, 6),
        ("grid_2d_graph", {"args": {"m": 2, "n": 3}}, 7),
    ],
)
def test_every_form_of_signature_can_be_called(name, settings, edges):
    assert draw(name, **settings).edge_count == edges


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("scale_free_graph", {"n": 20}),
        ("gn_graph", {"n": 20}),
        ("random_k_out_graph", {"n": 20, "k": 2, "alpha": 1}),
        ("navigable_small_world_graph", {"n": 4}),
        ("triad_graph", {"triad_name": "030T"}),
        ("directed_havel_hakimi_graph", {"in_deg_sequence": [0, 1], "out_deg_sequence": [1, 0]}),
    ],
)
def test_a_generator_that_is_always_directed_may_be_asked_to_be(name, args):
    asked, unasked = draw(name, args=args, directed=True), draw(name, args=args)
    assert asked.directed
    assert (asked.adjacency != asked.adjacency.T).nnz
    assert not (asked.adjacency != unasked.adjacency).nnz


def test_only_generators_can_be_named():
    assert len(generators()) > 100
    assert all("generators" in function.__module__ for function in generators().values())
    others = {"read_gml", "write_gml", "pagerank", "is_valid_joint_degree", "line_graph", "Graph"}
    assert not others & generators().keys()


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("karate_club", {}, "did you mean 'karate_club_graph'"),
        ("wats_strogatz_graph", {}, "did you mean 'watts_strogatz_graph'"),
        ("zzz", {}, "the names are those of networkx.generators"),
        ("read_gml", {"args": {"path": "graph.gml"}}, "no graph generator 'read_gml'"),
        ("watts_strogatz_graph", {"args": {"n": 9}}, "needs k, p in args"),
        ("path_graph", {"args": {"N": 9}}, "no argument 'N'; did you mean 'n'"),
        ("path_graph", {"args": {"n": "100"}}, "cannot be text"),
        ("path_graph", {"args": {"n": 9, "backend": "other"}}, "no argument 'backend'"),
        ("random_labeled_tree", {"args": {"n": 9, "seed": 1}}, "the scenario's seed"),
        ("karate_club_graph", {"directed": True}, "no choice of direction"),
    ],
)
def test_bad_settings_are_refused_when_it_is_made(name, settings, message):
    with pytest.raises(InputError, match=message):
        NetworkxGenerator(name=name, **settings)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("watts_strogatz_graph", {"args": {"n": 3, "k": 8, "p": 0}}, "k>n"),
        ("path_graph", {"args": {"n": 2.5}}, "path_graph failed with args"),
        ("null_graph", {}, "fewer than two nodes"),
        ("nonisomorphic_trees", {"args": {"order": 4}}, "many graphs"),
        ("petersen_graph", {"weighted": True}, "have no weights"),
    ],
)
def test_what_only_a_call_shows_is_an_input_error(name, settings, message):
    with pytest.raises(InputError, match=message):
        draw(name, **settings)
