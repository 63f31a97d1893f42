import re
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from netsim import InputError

NAMED = {("Ann", "Bo"): 0.5, ("Bo", "Cy"): 2.0, ("Di", "Ann"): -1.25}
NUMBERED = {(1, 2): 0.5, (2, 30): 2.0, (7, 1): -1.25}
HEADER = "Source,Target,Weight\n"

TYPINGS = {
    "plain": lambda t: t,
    "semicolons": lambda t: t.replace(",", ";"),
    "tabs": lambda t: t.replace(",", "\t"),
    "bars": lambda t: t.replace(",", "|"),
    "spaces": lambda t: t.replace(",", " "),
    "aligned": lambda t: re.sub(r"(?m)^(?=.)|,", "   ", t),
    "space after comma": lambda t: t.replace(",", ", "),
    "spaces around comma": lambda t: t.replace(",", " , "),
    "semicolons, decimal comma": lambda t: t.replace(",", ";").replace(".", ","),
    "spaces, decimal comma": lambda t: t.replace(",", " ").replace(".", ","),
    "quoted": lambda t: re.sub(r"[^,\n]+", r'"\g<0>"', t),
    "crlf and bom": lambda t: "\ufeff" + t.replace("\n", "\r\n"),
    "bare cr": lambda t: t.replace("\n", "\r").strip(),
    "blank lines": lambda t: "\n" + t.replace("\n", "\n \n"),
    "empty rows": lambda t: t + ",,\n,,\n",
    "empty column": lambda t: t.replace("\n", ",\n"),
    "one stray comma": lambda t: t.rstrip() + ",\n",
    "comments": lambda t: "# a, b; c\n%more\n#x y\n" + t.replace("\n", "\n# so, 1 2\n"),
    "remarks": lambda t: t.replace(",", " ").replace("\n", " # checked\n"),
    "title": lambda t: "Friends of 2020\n\n" + t,
    "padded title": lambda t: "Friends,,\n,,\n" + t,
    "excel hint": lambda t: "sep=;\n" + t.replace(",", ";"),
    "total": lambda t: t + "Total,,1.25\n",
    "minus sign": lambda t: t.replace("-", "−"),
}


def typed(weights):
    return "".join(f"{u},{v},{w}\n" for (u, v), w in weights.items())


@pytest.mark.parametrize("header", ["", HEADER], ids=["bare", "header"])
@pytest.mark.parametrize("expected", [NAMED, NUMBERED], ids=["named", "numbered"])
@pytest.mark.parametrize("typing", TYPINGS)
def test_however_it_is_typed(edges, typing, expected, header):
    assert edges(TYPINGS[typing](header + typed(expected)), weighted=True) == expected


@pytest.mark.parametrize("expected", [NAMED, NUMBERED], ids=["named", "numbered"])
@pytest.mark.parametrize(
    "header",
    [
        "from,to",
        "FromNodeId,ToNodeId",
        "node1,node2",
        "Gene A,Gene B",
        "source_id,target_id",
        "u,v",
        "i,j",
        "Exported by,Ann Lee\nDate,2020-01-01\n\nsource,target",
    ],
)
def test_a_header_is_no_edge(edges, header, expected):
    text = header + "\n" + "".join(f"{u},{v}\n" for u, v in expected)
    assert set(edges(text)) == set(expected)


@pytest.mark.parametrize(
    "text",
    [
        "a,b\nc,d\n",
        "node1,node2\nnode3,node4\n",
        "start,end\nb,end\n",
        "x,1\ny,2\nz,2\n",
        "u,v\nv,w\n",
        "Ann,Bob\nCy,Di\nDi,Ed\n",
        "hub,1\n1,2\n2,3\n",
        "1,2\n",
    ],
)
def test_a_first_edge_is_no_header(read, text):
    assert read(text).edge_count == text.count("\n")


def test_a_header_may_come_again_or_share_a_word_with_a_label(edges):
    assert set(edges("Source,Target\n1,2\nSource,Target\n2,3\n")) == {(1, 2), (2, 3)}
    assert set(edges("Source,Target\nTarget,Aldi\n")) == {("Target", "Aldi")}
    assert set(edges("Nodes,3\nEdges,2\n1,2\n2,3\n")) == {(1, 2), (2, 3)}


def test_columns_are_found_by_name(edges, read):
    text = "Id,Weight,Target,Source,Year\n0,2.5,b,a,1999\n1,3,c,b,2001\n"
    assert edges(text, weighted=True) == {("a", "b"): 2.5, ("b", "c"): 3}
    assert "column 'Year'" in read.notes


@pytest.mark.parametrize("names", [["source", "target"], ["who", "whom"], ["V1", "V2"]])
@pytest.mark.parametrize("expected", [NAMED, NUMBERED], ids=["named", "numbered"])
def test_an_index_column_is_no_node(edges, names, expected):
    assert set(edges(pd.DataFrame(list(expected), columns=names).to_csv())) == set(expected)


def test_rows_numbered_by_r(edges):
    assert set(edges('"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n')) == {("a", "b"), ("b", "c")}


def test_what_networkx_and_numpy_write(edges, read, tmp_path):
    graph = nx.DiGraph((u, v, {"kind": "x", "weight": w}) for (u, v), w in NAMED.items())
    assert edges("\n".join(nx.generate_edgelist(graph)), weighted=True) == NAMED
    assert read("\n".join(nx.generate_edgelist(nx.path_graph(4)))).edge_count == 3
    assert not read.notes
    np.savetxt(tmp_path / "floats", [(u, v, w) for (u, v), w in NUMBERED.items()])
    assert edges((tmp_path / "floats").read_text(), weighted=True) == NUMBERED


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize(
    "labels",
    [
        ["007", "7", "07", "8"],
        ["1", "2", "3", "+3"],
        ["C#", "F#", "50%", "C"],
        ["NA", "null", "nan", "None"],
        ["True", "False", "1e5", "1.10"],
        ["Zoë", "北京", "=SUM(A1)", "a<b&$c"],
        ["#ai", "#ml", "#data", "ann"],
        ["1", "2", "3", "98765432109876543210987"],
    ],
    ids=lambda labels: labels[-1] + labels[0],
)
def test_labels_stay_as_typed(read, labels, separator):
    pairs = pairwise(labels)
    graph = read("".join(f"{u}{separator}{v}\n" for u, v in pairs))
    assert (graph.labels.tolist(), graph.edge_count) == (labels, 3)


def test_a_padded_label_far_down_is_kept(read):
    text = "".join(f"{k} {k + 1}\n" for k in range(1000)) + "007 5\n"
    assert {"007", "7"} <= set(read(text).labels)


def test_labels_may_hold_spaces_and_separators(edges):
    expected = {("Lee, Ann", "Bo Li"), ("Bo Li", "Room # 4")}
    assert set(edges('"Lee, Ann",Bo Li\nBo Li,Room # 4\n')) == expected
    assert set(edges("Lee, Ann\tBo Li\nBo Li\tRoom # 4\n")) == expected
    assert set(edges('"Lee, Ann" "Bo Li"\n"Bo Li" "Room # 4"\n')) == expected


def test_accents_match_however_they_are_stored(read):
    assert read("Zo\u00eb,a\nZoe\u0308,b\n").labels.tolist() == ["Zoë", "a", "b"]


def test_labels_that_look_alike_are_named(read):
    assert read("Ann,Bo\nann,Cy\n").n == 4
    assert "'Ann' and 'ann'" in read.notes


@pytest.mark.parametrize("size", ["6 6 8", "6 8", "% from a matrix\n6 6 8"])
@pytest.mark.parametrize("weight", ["", " 3"])
def test_a_size_line_is_no_edge(read, size, weight):
    pairs = ["1 2", "1 3", "1 4", "1 5", "2 3", "2 4", "2 5", "3 4"]
    graph = read(size + "\n" + "".join(f"{pair}{weight}\n" for pair in pairs))
    assert (graph.labels.tolist(), graph.edge_count) == ([1, 2, 3, 4, 5, 6], 8)
    assert "loop" not in read.notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("# nothing\n\n", "no edges"),
        ("Source,Target\n", "a header, and no edges"),
        ("1 1\n2 2\n", "no edge between two different nodes"),
        ("a\nb\nc\n", "line 1 must name two nodes"),
        ("1:2\n2:3\n", "line 1 must name two nodes"),
        ("# x\n1,2\n\n3,\n4,5\n", "line 4 must name two nodes, got only '3'"),
        ("4 3\n1 2\n2 3\n3 4\n", "line 1, '4 3', may be an edge or the graph's size"),
        ("4 4 9\n1 2\n2 3\n", "9 edges, but 2 follow"),
        ("3 5 2\n1 5\n2 3\n", "not square"),
        ("Source,Target\na,b\nLee, Ann,b\n", "line 3 has 3 cells"),
        ("1 2\n" * 300 + "1 2 3\n", "line 301 has 3 cells"),
        ("Ann Bo\nBo Cy Li\nAnn Di\n", "line 2, 'Bo Cy Li', may name more than two"),
        ("1 2 3 4\n2 3 4\n3 4\n", "may name more than two"),
        ("a pp b\nb pp c\n", "may name more than two"),
        ('a,b\n"c,d\ne,f\n', "quotation mark is never closed"),
        ("Source,Target\nann,bo\n#ai,bo\n", "line 3 starts with #ai"),
        ("who,whom\n" + "".join(f"a,b{k}\n" for k in range(5)), "'who', 'whom', joins nothing"),
        ("My network\n\nAnn Bo\nBo Cy\n", "first line, 'My', 'network', joins nothing"),
        ("By,Al\nDate,today\n\na,b\nb,c\nc,d\n", "first line, 'By', 'Al', joins nothing"),
        ("from,to\na,b\nb,c\n\nSurvey, 2020\n", "last line, 'Survey', '2020', joins nothing"),
        ("1 -> 2\n2 -> 3\n", "no arrow"),
        ("(1, 2)\n(2, 3)\n", "brackets"),
        ("Id,Label\n1,Ann\n2,Bo\n", "lists nodes, not edges"),
        ("G1\tG2\t1\nG1\tG3\t0\nG2\tG3\t0\n", "only 0 and 1"),
        ("date,A,B\n" + "".join(f"2020-01-{d},0.{d}1,1.{d}\n" for d in range(10, 30)), "measure"),
    ],
)
def test_what_is_unclear_is_refused(read, text, cause):
    with pytest.raises(InputError, match=f"^g.txt.*{re.escape(cause)}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a b\nb c\n", "holds no weights"),
        ("a,b,1\nb,c,n/a\n", "weight on line 2 .* 'n/a'"),
        ("a,b,1\nb,c\n", "weight on line 2"),
        ("a;b;1,234\nb;c;2\n", "weight on line 1 .* '1,234'"),
        ("from,to,km,hours\na,b,1,2\n", "one of km, hours"),
    ],
)
def test_unusable_weights_matter_only_on_request(read, text, cause):
    assert set(read(text).adjacency.data) == {1}
    with pytest.raises(InputError, match=cause):
        read(text, weighted=True)


@pytest.mark.parametrize("text", ["a;b;1.234,5\nb;c;0,5\n", 'a,b,"1,234.5"\nb,c,0.5\n'])
def test_thousands(edges, text):
    assert edges(text, weighted=True) == {("a", "b"): 1234.5, ("b", "c"): 0.5}


def test_gephi_says_which_edges_are_directed(edges):
    text = "Source,Target,Type\na,b,Directed\nb,c,Undirected\n"
    assert set(edges(text)) == {("a", "b"), ("b", "c"), ("c", "b")}


def test_konect(read):
    assert not read("% sym unweighted\n1 2\n2 3\n", directed=True).directed
    assert read("% asym posweighted\n% 2 3 3\n1 2 4\t99\n2 3 1\t98\n", directed=True).directed
    sides = read("% bip unweighted\n1 1\n1 2\n2 2\n")
    assert sides.labels.tolist() == ["left 1", "left 2", "right 1", "right 2"]
    assert sides.edge_count == 3


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(*[st.integers(0, 6)] * 2, st.integers(2, 9)), min_size=1, max_size=8))
def test_short_lists_of_small_numbers_are_read_rightly_or_refused(edges, rows):
    expected = {(u, v) for u, v, _ in rows if u != v}
    assume(expected)
    for width in (2, 3):
        try:
            found = edges("".join(" ".join(map(str, row[:width])) + "\n" for row in rows))
        except InputError as error:
            assert "size" in str(error)
        else:
            assert set(found) == expected


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text('ab012 ,;\t\n\n\n"#%.-', max_size=40), st.booleans())
def test_any_text_gives_edges_or_a_message(read, text, weighted):
    try:
        assert read(text, weighted=weighted).edge_count > 0
    except InputError as error:
        assert str(error).startswith("g.txt")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b\nb,c\nstart,end\nc,d\n", [("a", "b"), ("b", "c"), ("start", "end"), ("c", "d")]),
        ("from,to\nBP,Eni\nTotal,BP\n", [("BP", "Eni"), ("Total", "BP")]),
        ("id,friend,weight\n1,2,7\n2,3,8\n", [(1, 2), (2, 3)]),
        ("id,friend_id,since\n1,2,2007\n2,3,2008\n", [(1, 2), (2, 3)]),
        ("id,knows,since\n1,2,2007\n1,3,2008\n", [(1, 2), (1, 3)]),
        ("weight,who,whom\n5,a,b\n6,b,c\n", [("a", "b"), ("b", "c")]),
        ('"V1" "V2"\n"1" 5 6\n"4" 6 7\n', [(5, 6), (6, 7)]),
        ("0,1\na,b\nb,c\n", [("a", "b"), ("b", "c")]),
        ("0,1,2\n5,6,0.5\n6,7,1.0\n7,8,2.5\n", [(5, 6), (6, 7), (7, 8)]),
        (",0,1,2\n" + "".join(f"{k},9,{k},4\n" for k in range(5)), [(9, k) for k in range(5)]),
        (",u,v,a,b\n" + "".join(f"{k},9,{k},4,3\n" for k in range(5)), [(9, k) for k in range(5)]),
    ],
)
def test_no_edge_is_lost_or_made_up(edges, text, expected):
    assert set(edges(text)) == set(expected)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("who,whom\na,b\nb,c\n", "took the first line, 'who', 'whom', for an edge"),
        ("IL1a,IL1b\nTP53,MDM2\nMDM2,ATM\n", "took 'IL1a,IL1b' for a heading"),
    ],
)
def test_a_doubtful_first_line_is_named(read, text, said):
    read(text)
    assert said in read.notes


def test_networkx_tuples_are_not_cut_into_labels(read):
    with pytest.raises(InputError, match="brackets"):
        read("\n".join(nx.generate_edgelist(nx.grid_2d_graph(3, 3))))
