# ruff: noqa: NPY002
import random
import threading

import attrs
import networkx as nx
import numpy as np
import pytest

import netsim
from netsim import EdgeScores, Graph, Needs, Operator, Variable
from netsim.testing import check_component

METHODS = {
    netsim.GraphModel: "generate",
    netsim.CombinationPolicy: "combine",
    netsim.SignalProcess: "simulate",
    netsim.Observer: "observe",
    netsim.Estimator: "estimate",
    netsim.Clusterer: "split",
    netsim.Metric: "measure",
}
GRAPH, POLICY, SIGNAL, OBSERVER, ESTIMATOR, CLUSTERER, METRIC = METHODS
SHARE = [Variable("found", "Share found", share=True)]


def made(interface, method, decorate=attrs.frozen, **more):
    body = {"__doc__": "A test.", "type_name": "mine", METHODS[interface]: method, **more}
    return decorate(type("Mine", (interface,), body))


def ring(self, rng):
    return nx.cycle_graph(5)


def lag_one(self, seen, rng):
    return EdgeScores(seen.covariance(1), seen.labels)


def with_more(**more):
    def estimate(self, seen, rng):
        extras = {name: np.full_like(seen.covariance(), value) for name, value in more.items()}
        return EdgeScores(seen.covariance(), seen.labels, **extras)

    return estimate


def blocks(self, operator, graph, rng):
    yield rng.standard_normal((50, graph.n))


def after(effect, method):
    """The method, with a side effect on its arguments first."""

    def both(*arguments):
        effect(*arguments)
        return method(*arguments)

    return both


def halved(self, graph, rng):
    return graph.adjacency / 2


def counting():
    sizes = iter(range(3, 50))
    return lambda self, rng: nx.cycle_graph(next(sizes))


def field(factory):
    return {"__annotations__": {"held": object}, "held": attrs.Factory(factory)}


SOUND = [
    made(GRAPH, lambda self, rng: nx.gnp_random_graph(20, 0.3, seed=rng)),
    made(POLICY, halved),
    made(SIGNAL, blocks),
    made(SIGNAL, lambda self, operator, graph, rng: rng.random((9, graph.n))),
    made(OBSERVER, lambda self, signal, graph, rng: signal.probe(np.argsort(graph.degree)[:5])),
    made(ESTIMATOR, lag_one, needs=Needs(lag=1)),
    made(CLUSTERER, lambda self, scores: scores.p_values < 0.01),
    made(METRIC, lambda self, truth, scores, decision: {"found": np.nan}, variables=SHARE),
]

BREACHES = [
    ("no docstring", made(GRAPH, ring, __doc__=None)),
    ("type_name", made(GRAPH, ring, type_name=None)),
    ("needs the decorator", made(GRAPH, ring, decorate=lambda cls: cls)),
    ("not frozen", made(GRAPH, ring, decorate=attrs.define)),
    ("cannot be made.*'n'", made(GRAPH, ring, __annotations__={"n": int})),
    ("cannot be pickled", made(GRAPH, ring, **field(threading.Lock))),
    ("same seed", made(GRAPH, counting())),
    ("same seed", made(GRAPH, lambda *_: nx.gnp_random_graph(20, 0.5, np.random.default_rng()))),
    ("global random", made(GRAPH, lambda self, rng: nx.gnp_random_graph(20, 0.5))),
    ("global random", made(GRAPH, after(lambda *_: np.random.rand(), ring))),
    ("global random", made(GRAPH, after(lambda *_: np.random.seed(0), ring))),
    (
        "own parameters",
        made(GRAPH, after(lambda self, _: self.held.append(1), ring), **field(list)),
    ),
    ("changed the graph", made(POLICY, after(lambda _, g, rng: g.adjacency.data.fill(2), halved))),
    (
        "changed the operator",
        made(SIGNAL, after(lambda _, a, g, rng: a.matrix.data.fill(0), lambda *_: np.eye(30))),
    ),
    ("writes to an input", made(ESTIMATOR, lambda _, seen, rng: seen.covariance().fill(0))),
    ("writes to an input", made(CLUSTERER, lambda _, scores: scores.strength.sort())),
    (
        "changed the decision",
        made(
            METRIC,
            after(lambda *given: given[3].selected.fill(True), lambda *_: {"found": 1}),
            variables=SHARE,
        ),
    ),
    ("returned None", made(GRAPH, lambda *_: None)),
    ("not symmetric", made(GRAPH, lambda *_: Graph(np.eye(3, k=1)))),
    ("one label", made(GRAPH, lambda *_: Graph(np.zeros((2, 2)), labels=["a", "a"]))),
    ("on the 30 nodes", made(POLICY, lambda *_: np.eye(3))),
    ("as 0.5, but it is 1", made(POLICY, lambda *_: Operator(np.eye(30), spectral_radius=0.5))),
    ("symmetric that is not", made(POLICY, lambda *_: Operator(np.eye(30, k=1), symmetric=True))),
    ("not finite", made(SIGNAL, lambda *_: np.full((9, 30), np.inf))),
    (
        "one reading to the next",
        made(SIGNAL, lambda *_: lambda own=np.random.default_rng(0): [own.random((9, 30))]),  # noqa: B008
    ),
    (r"signal\.probe", made(OBSERVER, lambda *_: [0, 1])),
    (r"Needs\(lag=1\)", made(ESTIMATOR, lag_one)),
    (r"series=True", made(ESTIMATOR, after(lambda _, seen, rng: seen.series(), with_more()))),
    (
        r"inputs=True",
        made(
            ESTIMATOR, after(lambda _, seen, rng: seen.variances(), with_more()), gives=("nodes",)
        ),
    ),
    ("gives errors", made(ESTIMATOR, with_more(), gives=("edges", "errors"))),
    ("negative standard error", made(ESTIMATOR, with_more(errors=-1))),
    ("p-value outside", made(ESTIMATOR, with_more(p_values=2))),
    ("labels", made(ESTIMATOR, lambda _, seen, rng: EdgeScores(seen.covariance(), range(20)))),
    ("one boolean for each", made(CLUSTERER, lambda _, scores: np.flatnonzero(scores.values))),
    ("declares", made(METRIC, lambda *_: {"other": 1}, variables=SHARE)),
    ("a share, and gave 50", made(METRIC, lambda *_: {"found": 50}, variables=SHARE)),
]


@pytest.mark.parametrize("component", SOUND, ids=lambda each: each.kind)
def test_a_sound_component_passes_and_the_global_state_is_kept(component):
    before = np.random.get_state()[1].tolist(), random.getstate()
    check_component(component)
    assert before == (np.random.get_state()[1].tolist(), random.getstate())


@pytest.mark.parametrize(("breach", "component"), BREACHES, ids=[name for name, _ in BREACHES])
def test_each_breach_is_caught_and_named(breach, component):
    with pytest.raises(AssertionError, match=f"^Mine: .*{breach}"):
        check_component(component)


def test_a_component_may_bring_its_own_graph():
    def one_club(self, signal, graph, rng):
        return signal.probe(np.flatnonzero(graph.attributes["club"] == "Officer"))

    check_component(made(OBSERVER, one_club), graph=nx.karate_club_graph())
    with pytest.raises(KeyError, match="club"):
        check_component(made(OBSERVER, one_club))


def test_an_estimator_may_bring_its_own_series():
    def of_counts(self, seen, rng):
        if (seen.series() < 0).any():
            raise netsim.InputError("counts cannot be negative")
        return EdgeScores(seen.covariance(), seen.labels)

    estimator = made(ESTIMATOR, of_counts, needs=Needs(series=True))
    check_component(estimator, series=np.random.default_rng(0).poisson(3, (100, 8)))
    with pytest.raises(AssertionError, match="counts cannot be negative"):
        check_component(estimator)
