import gzip
import io
import zipfile

import networkx as nx
import numpy as np
import pytest
import scipy.io

from netsim import InputError

WRITERS = {
    "graphml": nx.write_graphml,
    "gexf": nx.write_gexf,
    "gml": nx.write_gml,
    "net": nx.write_pajek,
}
MTX = "%%MatrixMarket matrix coordinate "


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("packing", ["plain", "no suffix", "gz", "zip"])
@pytest.mark.parametrize("suffix", WRITERS)
def test_what_networkx_writes(read, suffix, packing, kind):
    graph = kind()
    graph.add_weighted_edges_from([("007", "C#", 0.5), ("NA", "007", 2.0), ("Zoë", "a b", 1e-5)])
    graph.add_node("alone")
    WRITERS[suffix](graph, written := io.BytesIO())
    content, name = written.getvalue(), "g" if packing == "no suffix" else f"g.{suffix}"
    if packing == "gz":
        content, name = gzip.compress(content), f"{name}.gz"
    elif packing == "zip":
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr(name, content)
            archive.writestr("readme.html", "Please cite us")
        content, name = packed.getvalue(), "g.zip"
    found = read(content, name, weighted=True, directed=True).to_networkx()
    assert (type(found), list(found)) == (kind, list(graph))
    assert nx.to_dict_of_dicts(found) == nx.to_dict_of_dicts(graph)


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("symmetric", [False, True])
def test_what_scipy_writes(read, dense, symmetric):
    matrix = np.triu(np.random.default_rng(0).integers(-2, 3, (6, 6)) / 4, 1)
    matrix += matrix.T * symmetric
    scipy.io.mmwrite(written := io.BytesIO(), matrix if dense else scipy.sparse.coo_array(matrix))
    graph = read(written.getvalue(), weighted=True, directed=True)
    np.testing.assert_array_equal(graph.adjacency.toarray(), matrix.T)
    assert (graph.directed, graph.labels.tolist()) == (not symmetric, [1, 2, 3, 4, 5, 6])


@pytest.mark.parametrize(
    "text",
    [
        "%MatrixMarket matrix coordinate real symmetric \n3 3 2\n2 1 0.5\n3 2 2 ",
        "\n%%matrixmarket MATRIX Coordinate Real Symmetric\n\n% a\n3 3 2\n2 1 .5\n\n% b\n3 2 2\n\n",
        MTX + "integer symmetric\n3 3 2\n2 1 0.5\n3 2 2\n",
        MTX + "real symmetric\n3 3 4\n2 1 0.5\n1 2 0.5\n3 2 2\n2 3 2\n",
        MTX + "real general\n3 3 3\n2 1 0.5\n3 2 2\n3 1 0\n",
    ],
)
def test_matrix_market_as_it_is_found(edges, text):
    assert edges(text, weighted=True, directed=False) == {(1, 2): 0.5, (2, 3): 2}


def test_pajek_sections(edges, read):
    text = (
        '*Network x\n*Vertices 5\n1 "a b" 0.1 0.2\n3 c\n*Arcs :1 "likes"\n1 2 2.5 c Red\n'
        "*Edges\n2 3 c Blue\n*Arcslist\n4 1 3\n*Partition p\n*Vertices 5\n1\n"
    )
    expected = {("a b", "2"): 2.5, ("2", "c"): 1, ("c", "2"): 1, ("4", "a b"): 1, ("4", "c"): 1}
    assert edges(text, weighted=True) == expected
    assert read(text).n == 5
    assert edges("*Vertices 2\n*Matrix\n0 0.5\n0 0\n", weighted=True) == {(1, 2): 0.5}


@pytest.mark.parametrize(
    "text",
    [
        '*Vertices 3\n1 "Li"\n2 "Li"\n3 "Bo"\n*Edges\n1 3\n2 3\n',
        'graph [ node [ id 1 label "Li" ] node [ id 2 label "Li" ] node [ id 3 label "Bo" ]\n'
        "edge [ source 1 target 3 ] edge [ source 2 target 3 ] ]",
    ],
)
def test_nodes_that_share_a_name_stay_apart(read, text):
    graph = read(text)
    assert (graph.labels.tolist(), graph.edge_count) == ([1, 2, 3], 2)
    assert graph.attributes["label"].tolist() == ["Li", "Li", "Bo"]


def test_gml_exponents_and_repeats(edges):
    edge = "edge [ source 0 target 1 value 1e-05 ]"
    text = f'Creator "x" graph [ node [ id 0 ] node [ id 1 ] {edge} {edge} ]'
    assert edges(text, weighted=True) == {(0, 1): 2e-5}


def test_graphml_defaults_names_and_encoding(edges):
    text = """<?xml version="1.0" encoding="ISO-8859-1"?>
    <graphml xmlns="http://graphml.graphdrawing.org/xmlns">
    <key id="n" for="node" attr.name="name" attr.type="string"/>
    <key id="w" for="edge" attr.name="Weight" attr.type="double"><default>4</default></key>
    <graph edgedefault="directed">
    <node id="n0"><data key="n">Zoë</data></node><node id="n1"><data key="n">Bo</data></node>
    <edge source="n0" target="n1"/><edge source="n1" target="n0"><data key="w">2</data></edge>
    </graph></graphml>"""
    assert edges(text.encode("latin-1"), weighted=True) == {("Zoë", "Bo"): 4, ("Bo", "Zoë"): 2}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.mtx", MTX + "pattern general\n2 3 1\n1 3\n", "must be square, got 2 × 3"),
        ("g.mtx", MTX + "pattern general\n3 3 2\n1 3\n", "Truncated"),
        ("g.mtx", MTX + "pattern general\n%\n3 3 1\n0 2\n", "Line 4"),
        ("g.mtx", MTX + "real general\n%\n3 3 1\n1 2 0,5\n", "line 4 must hold only numbers"),
        ("g.mtx", MTX + "complex general\n2 2 1\n1 2 1 1\n", "real, integer or pattern"),
        ("g.mtx", MTX + f"pattern general\n{10**14} {10**14} 1\n1 2\n", "memory"),
        ("g.mtx", MTX + "pattern general\n", "not valid Matrix Market"),
        ("g.mtx", "<!DOCTYPE html>\n<p>Not found</p>", "a web page"),
        ("g.net", "*Vertices 2\n*Edges\n1 3\n", "not from 1 to 2"),
        ("g.net", "*Vertices 2\n*Edges\n1 b\n", "line 3 is not valid"),
        ("g.net", "*Vertices 2\n*Edges\n1 2\n*Vertices 2\n", "second network"),
        ("g.gml", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "undefined target"),
        ("g.graphml", "<graphml><graph>", "cannot be read as GraphML"),
        ("g.xml", "<?xml version='1.0'?><svg/>", "XML other than GraphML"),
        ("g.json", '{"nodes": [1, 2],\n"links": [3, 4]}', "JSON"),
        ("g.dot", "digraph G {\na -> b\n}", "DOT"),
        ("g.col", "p edge 3 2\ne 1 2\ne 2 3\n", "DIMACS"),
        ("g.adjlist", "1 2\n2 3\n", "an adjacency list, from which netsim reads no graph"),
    ],
)
def test_a_faulty_or_foreign_file_is_refused(read, name, text, cause):
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        read(text, name)


def test_a_graphml_file_of_several_graphs_is_refused(read):
    graph = '<graph><node id="a"/><node id="b"/><edge source="a" target="b"/></graph>'
    text = f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{graph * 2}</graphml>'
    with pytest.raises(InputError, match="holds 2 graphs"):
        read(text, "g.graphml")
