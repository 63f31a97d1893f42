"""Options that overrule a guess, and the formats of particular collections and programs."""

import io
import json
import zipfile

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from netsim import InputError

MATRIX = np.array([[0, 2.5, 0, 0], [0, 0, 1, 0], [3, 0, 0, 0], [0, 0, 0, 0]])
EXPECTED = {(0, 1): 2.5, (1, 2): 1, (2, 0): 3}
GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{}</graphml>'


def written(write, *arguments, **more):
    write(file := io.BytesIO(), *arguments, **more)
    return file.getvalue()


@pytest.mark.parametrize(
    ("text", "named", "options", "expected"),
    [
        ("4 3\n1 2\n2 3\n2 4\n", "--format edgelist", {"format": "edgelist"}, 4),
        ("4 3\n1 2\n2 3\n3 4\n", "--format sized-edgelist", {"format": "sized-edgelist"}, 3),
        ("4 4 9\n1 2\n2 3\n", "--skip 1", {"skip": 1, "header": "none"}, 2),
        ("a b 1\na c 0\nb c 0\n", "--weight 2", {"weight": 2}, 1),
        ("a b 1\na c 0\nb c 0\n", "--weight none", {"weight": "none"}, 3),
        ("who,whom\n" + "".join(f"a,b{k}\n" for k in range(5)), "--header 1", {"header": 1}, 5),
        ("who,whom\n" + "".join(f"a,b{k}\n" for k in range(5)), "--skip 0", {"skip": 0}, 6),
        ("# x\nwho,whom\n" + "a,b\nb,c\nc,d\nd,e\ne,f\n", "--header 2", {"header": True}, 5),
        ("a pp b\nb pp c\n", "--target", {"source": 0, "target": 2}, 2),
        ("1 -> 2\n2 -> 3\n", "--target", {"target": 2}, 2),
        ("1:2\n2:3\n", "--separator", {"separator": ":"}, 2),
        ("Id,Label\n1,Ann\n2,Bo\n", "--source", {"source": "Id", "target": "Label"}, 2),
    ],
)
def test_a_refusal_names_the_option_that_gets_past_it(read, text, named, options, expected):
    with pytest.raises(InputError, match=named):
        read(text)
    assert read(text, **options).edge_count == expected


def test_columns_and_direction_may_be_named(edges):
    text = "Trips\nkm;home;work;fare\n1,250;a;b;3\n2;b;c;4\n"
    options = {"source": "work", "target": "home"}
    with pytest.raises(InputError, match=r"km, fare; name them with --weight \(weight=\)"):
        edges(text, weighted=True, **options)
    with pytest.raises(InputError, match="--decimal"):
        edges(text, weight="km", **options)
    assert edges(text, weight="km", decimal=",", **options) == {("b", "a"): 1.25, ("c", "b"): 2}
    assert edges(text, weight="fare", transpose=True, **options) == {("a", "b"): 3, ("b", "c"): 4}


def test_a_header_in_a_comment_keeps_an_id_from_being_the_weight(edges):
    text = "#node1\tnode2\tnode1_id\tnode2_id\tfusion\tcombined_score\n"
    text += "A\tB\t71\t72\t0\t0.9\nB\tC\t72\t73\t0.1\t0.4\n"
    assert edges(text, weighted=True) == {("A", "B"): 0.9, ("B", "C"): 0.4}


@pytest.mark.parametrize("header", ["", "regulator,target,present\n"])
def test_a_gold_standard_lists_every_pair(edges, read, header):
    pairs = [(u, v) for u in "abc" for v in "abcd" if u != v]
    text = header + "".join(f"{u},{v},{int(u + v in ('ab', 'cd'))}\n" for u, v in pairs)
    assert set(edges(text)) == {("a", "b"), ("c", "d")}
    assert "every pair" in read.notes


def test_an_edge_that_was_removed_last_is_gone(edges):
    events = "1 2 -1 30\n2 1 +1 10\n2 3 +1 11\n2 3 -1 12\n3 2 +1 13\n3 4 +1 14\n"
    assert set(edges("% sym dynamic\n" + events)) == {(2, 3), (3, 4)}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.npy", written(np.save, MATRIX)),
        ("g.npz", written(np.savez, adjacency=MATRIX, series=np.ones((9, 4)))),
        ("sparse.npz", written(sparse.save_npz, sparse.csr_array(MATRIX))),
        ("g.mat", written(savemat, {"sc": MATRIX, "n": 4, "who": "me"})),
        ("struct.mat", written(savemat, {"Problem": {"A": sparse.csc_array(MATRIX), "id": 7}})),
        ("subjects.mat", written(savemat, {"net": np.stack([MATRIX, 0 * MATRIX], axis=2)})),
        (
            "rows.npy",
            written(np.save, [(*pair, weight) for pair, weight in EXPECTED.items()] + [(3, 3, 1)]),
        ),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_arrays(edges, read, name, content):
    assert edges(content, name, weighted=True) == EXPECTED
    assert set(edges(content, name, transpose=True)) == {(v, u) for u, v in EXPECTED}
    assert read(content, name).n == 4


def test_one_of_two_matrices_must_be_named(edges):
    content = written(savemat, {"sc": MATRIX, "length": MATRIX.T})
    with pytest.raises(InputError, match=r"'sc', 'length'.*--variable"):
        edges(content, "g.mat")
    assert edges(content, "g.mat", variable="sc", weighted=True) == EXPECTED


@pytest.mark.parametrize(
    "document",
    [
        lambda graph: nx.node_link_data(graph, edges="links"),
        lambda graph: nx.node_link_data(graph, edges="edges"),
        nx.cytoscape_data,
        lambda graph: {
            "nodes": [{"name": node} for node in graph],
            "links": [
                {"source": "wxyz".index(u), "target": "wxyz".index(v), "value": w}
                for u, v, w in graph.edges(data="weight")
            ],
        },
    ],
)
def test_node_link_json(read, document):
    graph = nx.relabel_nodes(nx.DiGraph(MATRIX), dict(enumerate("wxyz")))
    found = read(json.dumps(document(graph)), "g.json", weighted=True, directed=True)
    assert nx.to_dict_of_dicts(found.to_networkx()) == nx.to_dict_of_dicts(graph)


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gexf, nx.write_gml])
def test_attributes_are_those_that_networkx_wrote(read, write):
    graph = nx.karate_club_graph()
    nx.set_node_attributes(graph, dict(graph.degree), "k")
    nx.set_edge_attributes(graph, 0.5, "cost")
    found = read(written(lambda file: write(graph, file)), weight="cost")
    assert found.attributes["club"].tolist() == [club for _, club in graph.nodes(data="club")]
    assert found.attributes["k"].tolist() == found.degree.tolist()
    assert set(found.adjacency.data) == {0.5}


@pytest.mark.parametrize(
    "space",
    [
        "http://gexf.net/1.2",
        "http://gexf.net/1.3",
        "http://www.gexf.net/1.3",
        "http://www.gexf.net/1.1draft",
        "",
    ],
)
def test_gexf_as_gephi_writes_it(edges, space):
    text = f"""<gexf xmlns="{space}"><graph mode="dynamic" timeformat="dateTime">
    <nodes><node id="a"/><node id="b"><nodes><node id="c"/></nodes></node></nodes><edges>
    <edge source="a" target="b" type="directed" weight="2" start="2020-01-01T00:00:00"/>
    <edge source="b" target="c"/></edges></graph></gexf>"""
    assert edges(text, weighted=True) == {("a", "b"): 2, ("b", "c"): 1, ("c", "b"): 1}


def test_graphml_that_nests_has_vectors_and_defaults_for_all(edges, read):
    text = GRAPHML.format("""
    <key id="w" for="all" attr.name="weight" attr.type="double"><default>4</default></key>
    <key id="p" for="node" attr.name="_pos" attr.type="vector_float"/><graph edgedefault="directed">
    <node id="a"><data key="p">1, 2</data></node><node id="b"><graph edgedefault="undirected">
    <node id="c"/><node id="d"/><edge source="c" target="d"><data key="w">2</data></edge>
    </graph></node><edge source="a" target="c"/></graph>""")
    assert edges(text, weighted=True) == {("a", "c"): 4, ("c", "d"): 2, ("d", "c"): 2}
    assert read(text).n == 4


def test_gml_as_graph_tool_writes_it(read):
    nodes = "".join(f'node [ id {k} _pos "{k} _x 1e5"\n size nan\n]' for k in range(2))
    graph = read(f'graph [ {nodes} edge [ id 0 source 0 target 1 _id "" ] ]')
    assert (graph.edge_count, graph.attributes["_pos"][1]) == (1, "1 _x 1e5")


def test_an_archive_of_edges_and_nodes(read):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("edges.csv", "# source, target, weight\n0,1,2.5\n3,1,1\n")
        archive.writestr("nodes.csv", '# index, name, _pos\n0,p,"1, 2"\n1,q,\n2,alone,\n3,r,\n')
        archive.writestr("gprops.csv", "# prop_name, value\n")
    graph = read(packed.getvalue(), "g.csv.zip", weighted=True).to_networkx()
    assert dict(graph.degree(weight="weight")) == {"p": 2.5, "q": 3.5, "alone": 0, "r": 1}


def test_a_two_mode_matrix(edges):
    assert set(edges("*Vertices 5 2\n*Matrix\n1 0 0\n0 1 1\n")) == {(1, 3), (2, 4), (2, 5)}


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("DL n=3\nformat = edgelist1\ndata:\n1 2\n2 3\n", "UCINET DL"),
        ("dl\nN=2\nDATA:\n0 1\n1 0\n", "UCINET DL"),
        ("% a path\n4 3\n2\n1 3\n2 4\n3\n", "METIS"),
        ("4 4\n2 4\n1 3\n2 4\n1 3\n", "METIS"),
        ("4 2 1\n2 7\n1 7 4 5\n\n2 5\n", "METIS"),
        ("nodedef>name VARCHAR\na\nb\nedgedef>node1,node2\na,b\n", "GDF"),
        ("*Tie data\nfrom to\na b\n", "VNA"),
    ],
)
def test_another_format_is_refused_by_name_whatever_its_suffix(read, text, form):
    with pytest.raises(InputError, match=f"this is a {form} file"):
        read(text)


RING = [(k, (k + 1) % 12) for k in range(12)]


def test_a_time_before_the_two_ends_is_not_taken_for_a_node(edges):
    text = "".join(f"{28820 + 20 * t} {u} {v}\n" for t, (u, v) in enumerate(RING))
    with pytest.raises(InputError, match=r"second and third columns.*--source"):
        edges(text)
    assert set(edges(text, source=1, target=2)) == set(RING)


def test_headings_of_several_words_are_cut_at_tabs(edges):
    header = "#Interaction ID\tGene Interactor A\tGene Interactor B\n"
    assert set(edges(header + "".join(f"{u + 90}\t{u}\t{v}\n" for u, v in RING))) == set(RING)


def test_a_table_of_cytoscape_is_no_edge_list(read):
    with pytest.raises(InputError, match=r"Cytoscape.*--source"):
        read("SUID,interaction,shared name\n71,pp,a (pp) b\n72,pp,b (pp) c\n")


def test_json_nodes_may_have_keys_and_nested_attributes(read):
    link = '{"source": "a", "target": "b", "attributes": {"weight": 3}}'
    text = f'{{"nodes": [{{"key": "a"}}, {{"key": "b"}}], "edges": [{link}]}}'
    graph = read(text, "g.json", weighted=True)
    assert (graph.labels.tolist(), graph.adjacency[0, 1]) == (["a", "b"], 3)
