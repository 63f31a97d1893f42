"""The two scenarios that read the Internet graph, which the project doesn't hold."""

import networkx as nx
import numpy as np
import pytest
import scipy.io
from scipy.linalg import solve_discrete_lyapunov

import netsim
from tests.studies import ROOT

GRAPH = nx.barabasi_albert_graph(300, 2, seed=1)


@pytest.fixture
def stand_in(tmp_path):
    """A scale-free graph, stored as the real one is: one triangle, with no weights."""
    matrix, path = nx.to_scipy_sparse_array(GRAPH, format="coo"), tmp_path / "internet.mtx"
    scipy.io.mmwrite(path, matrix, field="pattern", symmetry="symmetric")
    return path


def run(name, path, **overrides):
    overrides["graph.path"] = str(path)
    results = netsim.run(ROOT / f"scenarios/{name}.toml", overrides=overrides, workers=1)
    assert (results.status == 0).all()
    return results


def by_the_papers_formulas(graph, nodes):
    laplacian = nx.laplacian_matrix(graph).toarray()
    weights = 0.5 * (np.eye(len(graph)) - 0.75 * laplacian / laplacian.max())
    r0, probed = solve_discrete_lyapunov(weights, np.eye(len(graph))), np.ix_(nodes, nodes)
    return (weights @ r0)[probed] @ np.linalg.inv(r0[probed])


@pytest.mark.parametrize(
    ("name", "runs", "nodes", "probed"),
    [("internet-figure2", 2, 100, 50), ("internet-whole", 1, 300, 45)],
)
def test_on_a_small_file_the_scores_are_the_papers(stand_in, name, runs, nodes, probed):
    results = run(name, stand_in, runs=runs)
    assert (results.exact_recovery == 1).all()
    trial = netsim.replay(results, run=0)
    assert (trial.graph.n, len(trial.truth.nodes)) == (nodes, probed)
    part = nx.Graph()
    part.add_nodes_from(trial.graph.labels - 1)  # The file counts from 1.
    part.add_edges_from(GRAPH.subgraph(part).edges)
    assert nx.is_connected(part)
    scores, expected = trial.scores["paper"], by_the_papers_formulas(part, trial.truth.nodes)
    assert scores.values == pytest.approx(scores.flatten(expected), abs=1e-10)


@pytest.mark.parametrize(
    ("name", "overrides"),
    [("internet-figure2", {"runs": 5}), ("internet-whole", {"observer.fraction": 0.01})],
)
def test_on_the_real_graph_the_probed_edges_are_recovered(data, name, overrides):
    results = run(name, data / "graphs/tech-internet-as.mtx", **overrides)
    assert (results.true_edges > 0).all()
    assert (results.exact_recovery == 1).all()
