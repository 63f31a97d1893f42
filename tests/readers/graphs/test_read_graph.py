import csv

import numpy as np
import pytest

import netsim

pytestmark = pytest.mark.filterwarnings("ignore::netsim.NetsimWarning")

PUBLISHED = {
    "tech-internet-as.mtx": (40164, 85123),
    "tech-routers-rf.mtx": (2113, 6632),
    "soc-dolphins.mtx": (62, 159),
    "ia-workplace-contacts.edges": (92, 755),
    "as20000102.txt": (6474, 12572),
    "p2p-Gnutella08.txt.gz": (6301, 20777),
    "out.moreno_lesmis_lesmis": (77, 254),
    "karate.gml": (34, 78),
    "football.gml": (115, 613),
    "celegansneural.gml": (297, 2148),
    "quakers-network.graphml": (96, 162),
    "quaker-edges.csv": (96, 162),
    "us-airports.gexf": (235, 1297),
    "netscience.net": (1589, 2742),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_public_files(data, name):
    graph = netsim.read_graph(data / "graphs" / name)
    assert (graph.n, graph.edge_count) == PUBLISHED[name]
    assert set(graph.adjacency.data) == {1}
    assert not (graph.adjacency != graph.adjacency.T).nnz
    assert len(set(graph.labels)) == graph.n


def test_public_weights_direction_and_attributes(data):
    folder = data / "graphs"
    worm = netsim.read_graph(folder / "celegansneural.gml", weighted=True, directed=True)
    lines = (folder / "celegansneural.gml").read_text().splitlines()
    assert worm.edge_count == 2359 - 14
    assert worm.adjacency.sum() == sum(int(line.split()[1]) for line in lines if "value" in line)
    novel = netsim.read_graph(folder / "out.moreno_lesmis_lesmis", weighted=True)
    assert novel.to_networkx()[2][4]["weight"] == 10
    assert len(set(netsim.read_graph(folder / "football.gml").attributes["value"])) == 12


@pytest.mark.parametrize(
    "name",
    [
        "finance-cpt/random-rels_40_1.csv",
        "finance-cpt/manyinputs.csv",
        "fmri/sim2_gt_processed.csv",
    ],
)
def test_public_truth_files(data, name):
    path = data / "series" / name
    rows = csv.reader(path.read_text().splitlines())
    expected = {(int(cause), int(effect)) for cause, effect, _ in rows if cause != effect}
    assert set(netsim.read_graph(path, directed=True).to_networkx().edges) == expected


def test_the_source_influences_the_target(read):
    np.testing.assert_array_equal(
        read("a b\n", directed=True).adjacency.toarray(), [[0, 0], [1, 0]]
    )


def test_the_note_says_what_was_dropped(read):
    read("# Directed graph\nfrom to weight\na a 1\na b 2\na b 3\nb a 1\nb c 1\nc d 0\n")
    assert read.notes == (
        "g.txt: read 4 nodes and 2 edges; dropped 1 loop, 1 edge of weight 0, 1 repeat, "
        "the weights (weighted = true keeps them), the direction (directed = true keeps it)"
    )


def test_a_simple_graph_has_no_note(read):
    read("1 2\n2 3\n")
    assert not read.notes


def test_weights_are_added_unless_every_edge_is_listed_both_ways(edges):
    options = {"weighted": True, "directed": False}
    assert edges("a b 2\nb a 2\nb c 5\nc b 5\n", **options) == {("a", "b"): 2, ("b", "c"): 5}
    assert edges("a b 2\nb a 2\nb c 5\nb c 4\n", **options) == {("a", "b"): 4, ("b", "c"): 9}


def test_a_shared_graph_cannot_be_changed(read):
    with pytest.raises(ValueError, match="read-only"):
        read("1 2\n").adjacency.data[0] = 5
