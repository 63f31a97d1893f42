"""Plugins that break their promises in ways that would otherwise give wrong numbers quietly."""

# ruff: noqa: NPY002
import attrs
import networkx as nx
import numpy as np
import pytest

import netsim
from netsim.runner.runner import Runner
from netsim.scenario.coordinates import outline_of
from netsim.scenario.load import load_scenario
from tests.studies import assert_same_numbers, small
from tests.trial.test_boundary import METHODS, run_with

EXACT = {"signal": {"type": "var", "samples": 30_000}, "policy": {"type": "laplacian", "rho": 0.9}}


def subset(signal, rng):
    return signal.probe(rng.permutation(12)[:7])


@pytest.mark.parametrize(
    "rewrap",
    [
        lambda seen: netsim.ArraySignal(seen.series(), labels=seen.labels).probe(range(7)),
        lambda seen: netsim.ArraySignal(seen.series(), labels=seen.labels).probe([6, 2, 0, 4, 1]),
        lambda seen: seen.transformed(lambda x: 3 * x),
    ],
)
def test_an_observation_is_scored_against_the_nodes_that_its_labels_name(rewrap):
    results = run_with("observer", lambda _, signal, g, rng: rewrap(subset(signal, rng)), **EXACT)
    assert (results.auc == 1).all()


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (None, "doesn't say which nodes"),
        (range(10, 17), "'12', which is not a node"),
        ([0] * 7, "twice"),
    ],
)
def test_an_observation_that_names_no_nodes_is_refused(labels, message):
    def observe(self, signal, graph, rng):
        seen = netsim.ArraySignal(subset(signal, rng).series(), labels=labels).probe([0, 2])
        return seen.transformed(np.tanh)

    with pytest.raises(netsim.InputError, match=message):
        run_with("observer", observe)


def assign(matrix):
    matrix.data = matrix.data / 10


def scale(matrix):
    matrix.data /= 10


@pytest.mark.parametrize("change", [assign, scale, lambda matrix: matrix.setdiag(0.1)])
@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_a_policy_that_changes_a_files_graph_is_refused_and_harms_no_later_study(tmp_path, change):
    def combine(self, graph, rng):
        change(graph.adjacency)
        return graph.adjacency

    nx.write_edgelist(nx.cycle_graph(12), tmp_path / "ring.txt", data=False)
    ring = {"type": "file", "path": tmp_path / "ring.txt"}
    with pytest.raises(netsim.InputError, match=r"policy mine .* changed the graph|read-only"):
        run_with("policy", combine, graph=ring)
    adjacency = next(netsim.trials(small(graph=ring))).graph.adjacency
    assert (adjacency.nnz, set(adjacency.data)) == (24, {1})


@pytest.mark.parametrize(
    ("key", "method"),
    [
        ("policy", lambda _, graph, rng: graph.attributes.update(gain=1) or 0.1 * graph.adjacency),
        ("metrics", lambda _, truth, scores, decision: decision.selected.fill(True) or {}),
        ("metrics", lambda _, truth, scores, decision: truth.nodes.sort() or {}),
    ],
)
def test_nothing_else_that_is_shared_may_be_changed(key, method):
    with pytest.raises(netsim.InputError, match=r"changed the graph|writes to an input"):
        run_with(key, method)


def test_a_signal_that_changes_the_operator_is_refused():
    def simulate(self, operator, graph, rng):
        scale(operator.sparse)
        return rng.normal(size=(500, graph.n))

    with pytest.raises(netsim.InputError, match="changed the operator"):
        run_with("signal", simulate)


GLOBAL_DRAWS = {
    "graph": lambda self, rng: nx.gnp_random_graph(12, 0.3),
    "signal": lambda self, o, graph, rng: lambda: [np.random.normal(size=(500, graph.n))],
    "observer": lambda self, signal, g, rng: signal.probe(np.random.permutation(12)[:6]),
    "learners.paper.estimator": lambda _, seen, rng: netsim.EdgeScores(
        1e-14 * np.random.rand(6, 6), seen.labels
    ),
}


@pytest.mark.parametrize("key", GLOBAL_DRAWS)
def test_global_random_numbers_are_refused(key):
    with pytest.raises(netsim.InputError, match=f"{METHODS[key][0].kind} mine .* global random"):
        run_with(key, GLOBAL_DRAWS[key])


def test_a_plugin_that_is_repeatable_in_spite_of_the_global_state_is_let_be():
    def seeds_it(self, rng):
        np.random.seed(rng.integers(2**32))
        return nx.gnp_random_graph(12, 0.3, seed=np.random.randint(1000))

    def draws_for_nothing(self, rng):
        np.random.rand()
        return nx.gnp_random_graph(12, 0.3, seed=rng)

    for generate in (seeds_it, draws_for_nothing):
        assert_same_numbers(run_with("graph", generate), run_with("graph", generate))


def test_check_refuses_a_graph_model_that_raises():
    @attrs.frozen
    class Broken(netsim.GraphModel):
        type_name = "broken"

        def generate(self, rng):
            return 1 / 0

    scenario = load_scenario(small(graph=Broken()))
    with pytest.raises(netsim.InputError, match=r"graph broken .* raised ZeroDivisionError"):
        Runner(workers=1).check(scenario, outline_of(scenario), strictly=True)


@pytest.mark.parametrize("form", [lambda draw: draw(), lambda draw: lambda: [draw()]])
def test_a_plugins_signal_is_simulated_once_in_each_run(form, tmp_path):
    def simulate(self, operator, graph, rng):
        def draw():
            with (tmp_path / "log").open("a") as log:
                log.write("x")
            return rng.normal(size=(500, graph.n))

        return form(draw)

    learners = {"paper": {"estimator": "granger"}, "series": {"estimator": "granger_test"}}
    assert (run_with("signal", simulate, learners=learners).status == 0).all()
    assert (tmp_path / "log").read_text() == "xxx"
