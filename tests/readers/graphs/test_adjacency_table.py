import numpy as np
import pandas as pd
import pytest

from netsim import InputError

EXPECTED = {("a", "b"): 2.5, ("b", "c"): 1.0, ("c", "a"): 3.0}


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,0,2.5,0\nb,0,0,1\nc,3,0,0\n",
        "node;a;b;c\na;0;2,5;0\nb;0;0;1\nc;3;0;0\n",
        "Trade in 2020\n\n,A,B,C\na,-,2.5,\nb,,-,1\nc,3,,-\n,,,\n",
        ",a,b,c\nc,3,0,0\na,0,2.5,0\nb,0,0,1\n",
        '"a" "b" "c"\n"a" 0 2.5 0\n"b" 0 0 1\n"c" 3 0 0\n',
        "\ta\tb\tc\na\t0\t2.5\t0\nb\t0\t0\t1\nc\t3\t0\t0\n",
        "a,b,c\n0,2.5,0\n0,0,1\n3,0,0\n",
        "target,a,b,c\na,,0,3\nb,2.5,,0\nc,0,1,\n",
        "source/target,a,b,c\na,0,2.5,0\nb,0,0,1\nc,3,0,0\n",
    ],
)
def test_an_entry_is_an_edge_from_its_row_to_its_column(edges, text):
    assert edges(text, weighted=True) == EXPECTED


@pytest.mark.parametrize("n", [3, 4, 7, 250])
@pytest.mark.parametrize("labels", ["text", "numbers", "header only", "none"])
def test_what_pandas_writes(read, n, labels):
    matrix = (np.random.default_rng(n).random((n, n)) < 0.4).astype(int)
    matrix[0, 1], matrix[1, 0] = 1, 1
    np.fill_diagonal(matrix, 0)
    names = range(n) if labels == "numbers" else [f"n{k}" for k in range(n)]
    frame = pd.DataFrame(matrix, names, names)
    text = frame.to_csv(header=labels != "none", index=labels in ("text", "numbers"))
    graph = read(text, directed=True)
    np.testing.assert_array_equal(graph.adjacency.toarray(), matrix.T)
    assert graph.labels.tolist() == list(range(n) if labels == "none" else names)


def test_a_symmetric_matrix_loses_nothing(edges, read):
    text = ",a,b,c\na,0,2,0\nb,2,0,0\nc,0,0,0\n"
    assert edges(text, weighted=True, directed=False) == {("a", "b"): 2}
    assert not read.notes
    assert read(text).n == 3


def test_true_and_false(edges):
    text = ",a,b,c\na,False,True,False\nb,False,False,True\nc,True,False,False\n"
    assert set(edges(text)) == set(EXPECTED)


def test_three_weighted_edges_are_no_matrix(edges):
    assert set(edges("1 2 3\n2 3 1\n3 1 2\n")) == {(1, 2), (2, 3), (3, 1)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",a,b,c\na,0,1,0\nb,0,0,1\n", "a column but no row for 'c'"),
        (",a,b,b\na,0,1,0\nb,0,0,1\nb,1,0,0\n", "used once"),
        (",a,b,c\na,0,1,0\nb,0,0,yes\nc,1,0,0\n", "row 'b', column 'c' must be a number"),
        (",a,b,c\na,NA,1,0\nb,1,NA,NA\nc,0,NA,NA\n", "must be a number, got 'NA'"),
        ("c,b,a,\n0,1,0,a\n1,0,0,b\n0,2,1,c\n", "labels in the first column"),
        (",w,x,y,z\na,0,1,0,1\nb,1,0,0,1\n", "a row but no column for 'a'"),
        ("0 1 0 0 1 1\n1 0 0 1 0 1\n0 0 0 1 1 0\n0 1 1 0 0 0\n", "4 rows and 6 columns"),
    ],
)
def test_a_faulty_matrix_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("options", [{}, {"sep": " ", "index_label": False, "quoting": 2}])
def test_named_columns_beside_row_numbers(read, options):
    matrix, names = np.eye(5, k=1, dtype=int), ["V1", "V2", "V3", "V4", "V5"]
    graph = read(pd.DataFrame(matrix, list("12345"), names).to_csv(**options), directed=True)
    np.testing.assert_array_equal(graph.adjacency.toarray(), matrix.T)
    assert graph.labels.tolist() == names
