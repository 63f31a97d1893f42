"""The centrality scenarios, and the centrality components on odd graphs, through the runner."""

import itertools
import math
import tomllib

import networkx as nx
import numpy as np
import pytest

import netsim
from netsim import Graph, InputError, Truth
from netsim_plugins.clusterers.top import Top
from netsim_plugins.estimators.nodes.boosting.adaptive_boosted import AdaptiveBoosted
from netsim_plugins.estimators.nodes.boosting.blind_boosted import BlindBoosted
from netsim_plugins.estimators.nodes.boosting.boosted import Boosted
from netsim_plugins.estimators.nodes.pca import Pca
from netsim_plugins.metrics.centrality_error import CentralityError
from netsim_plugins.policies.filter import Filter
from netsim_plugins.policies.laplacian import Laplacian
from netsim_plugins.signals.graph_filter import GraphFilter
from tests.conftest import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::netsim.NetsimWarning")


def run(name, runs, **tables):
    scenario = tomllib.loads((ROOT / f"scenarios/centrality-{name}.toml").read_text())
    results = netsim.run({**scenario, **tables}, runs=runs, workers=1)
    assert not results.status.any()
    return results


def is_below(first, second):
    """Whether the mean of ``first`` is below that of ``second`` by three standard errors."""
    differences = second - first
    by_run = differences.mean([dim for dim in differences.dims if dim != "run"])
    return by_run.mean() > 3 * by_run.std() / math.sqrt(by_run.size)


def test_boosting_beats_pca_and_adaptive_quarters_the_papers_error():
    sweep = {"signal.sources": [10, 30], "signal.placement": ["central", "regular", "mixed"]}
    results = run("boosting", 20, sweep=sweep)
    pca, boosted, thresholded, adaptive = results.error_rate.transpose("learner", ...)
    assert is_below(boosted, pca)
    assert is_below(thresholded, boosted)
    assert is_below(adaptive, thresholded / 4)
    assert is_below(*(results.vector_error.sel(learner=x) for x in ("adaptive", "thresholded")))


def test_the_error_of_pca_is_of_the_order_of_the_low_pass_ratio():
    results = run("filter-strength", 5, sweep={"policy.alpha": [0.1, 0.3, 0.6]})
    pca, _, adaptive = results.vector_error.transpose("learner", ...)
    assert results.low_pass_ratio.max() > 50 * results.low_pass_ratio.min()
    assert (abs(np.log10(pca / results.low_pass_ratio)) < 0.75).all()
    assert (adaptive - pca).max() < 0.002


def test_blind_quarters_the_error_of_pca():
    sweep = {"signal.sources": [10], "signal.placement": ["central", "regular", "mixed"]}
    errors = run("methods", 8, sweep=sweep, cases={"slides": {}}).error_rate
    assert is_below(errors.sel(learner="blind"), errors.sel(learner="pca") / 4)


@pytest.mark.parametrize("fraction", [0.5, 1.0])
@pytest.mark.parametrize("name", ["les_miserables_graph", "tech-routers-rf.mtx"])
def test_boosting_helps_on_real_graphs_with_some_nodes_hidden(name, fraction, request):
    graph, alpha = {"type": "networkx", "name": name}, 0.05
    if name.endswith(".mtx"):
        path = request.getfixturevalue("data") / "graphs" / name
        graph, alpha = {"type": "file", "path": str(path)}, 0.03
    errors = run(
        "boosting",
        6,
        graph=graph,
        policy={"type": "filter", "alpha": alpha},
        observer={"type": "random_subset", "fraction": fraction},
        sweep={"signal.sources": [20], "signal.placement": ["mixed"]},
    ).vector_error
    assert is_below(errors.sel(learner="adaptive"), errors.sel(learner="pca"))


ODD = {
    "no edges": nx.empty_graph(12),
    "two nodes": nx.path_graph(["a", "b"]),
    "one edge": nx.disjoint_union(nx.path_graph(2), nx.empty_graph(20)),
    "twins": nx.disjoint_union(nx.star_graph(6), nx.star_graph(6)),
    "star": nx.star_graph(20),
    "complete": nx.complete_graph(12),
    "long path": nx.path_graph(400),
    "directed chain": nx.path_graph(12, nx.DiGraph),
    "directed ring": nx.cycle_graph(12, nx.DiGraph),
    "signed": nx.Graph([(i, j, {"weight": math.sin(i + j)}) for i, j in nx.wheel_graph(12).edges]),
}


@pytest.mark.parametrize("name", ODD)
def test_odd_graphs_give_a_unit_vector_or_an_input_error(name):
    graph, rng, answers = Graph.from_networkx(ODD[name], "weight"), np.random.default_rng(0), 0
    nodes = np.arange(graph.n)
    for policy, signal, estimator in itertools.product(
        [Filter(), Laplacian()],
        [
            GraphFilter(samples=math.inf, sources=min(graph.n, 8), placement="mixed"),
            GraphFilter(samples=300, sources=2, distribution="sparse"),
            GraphFilter(samples=30, sampler="moments", noise=0.1),
        ],
        [Pca(standardize=True), Boosted(), Boosted(threshold=0), AdaptiveBoosted(), BlindBoosted()],
    ):
        try:
            operator = policy.combine(graph, rng)
            scores = estimator.estimate(signal.simulate(operator, graph, rng).probe(nodes), rng)
            assert np.linalg.norm(scores.values) == pytest.approx(1)
            answers += 1
            truth, decision = Truth(graph, operator, nodes), Top(count=1).split(scores)
            assert 0 <= CentralityError().measure(truth, scores, decision)["vector_error"] < 1.42
        except InputError:
            continue
    assert answers >= 10
