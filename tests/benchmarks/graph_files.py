"""Reading graph files, against networkx. GraphML, GML and GEXF are networkx's own readers."""

import os
import tempfile
import warnings
from functools import partial
from itertools import count
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import scipy.io

import netsim
from tests.benchmarks.harness import Comparison

_ticks = count(1)


def ours(path):
    os.utime(path, (0, next(_ticks)))  # Otherwise netsim would answer from its cache.
    with warnings.catch_warnings(action="ignore"):
        return netsim.read_graph(path)


def agree(graph, peer):
    assert (graph.n, graph.edge_count) == (len(peer), peer.number_of_edges())
    degrees = {str(node): degree for node, degree in peer.degree}
    assert graph.degree.tolist() == [degrees[str(label)] for label in graph.labels]


def files(folder, edges):
    """Each format's name, a random graph in it, and networkx's quickest way to read that."""
    graph = nx.gnm_random_graph(edges // 10, edges, seed=1)
    pairs = np.array(graph.edges)

    np.savetxt(path := folder / "numbers.txt", pairs, "%d")
    yield "an edge list of numbers", path, partial(nx.read_edgelist, path, data=False)

    pd.DataFrame(pairs).map("user{}".format).to_csv(
        path := folder / "names.csv", header=False, index=False
    )
    yield "an edge list of names", path, partial(nx.read_edgelist, path, delimiter=",", data=False)

    scipy.io.mmwrite(
        matrix := folder / "g.mtx",
        nx.to_scipy_sparse_array(graph),
        field="pattern",
        symmetry="symmetric",
    )

    def through_scipy():
        entries = scipy.sparse.tril(scipy.io.mmread(matrix))
        return nx.Graph(zip((entries.row + 1).tolist(), (entries.col + 1).tolist(), strict=True))

    yield "Matrix Market", matrix, through_scipy

    if edges <= 10**5:
        nx.write_pajek(graph, path := folder / "g.net")
        yield "Pajek", path, partial(nx.read_pajek, path)


def comparisons():
    for edges in (10**4, 10**6):
        with tempfile.TemporaryDirectory() as folder:
            for form, path, peer in files(Path(folder), edges):
                work = f"Read {form}, {edges:,} edges"
                yield Comparison(work, "networkx", partial(ours, path), peer, agree, 2)
