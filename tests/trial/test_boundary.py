import attrs
import numpy as np
import pytest

import netsim
from tests.studies import small

METHODS = {
    "graph": (netsim.GraphModel, "generate"),
    "policy": (netsim.CombinationPolicy, "combine"),
    "signal": (netsim.SignalProcess, "simulate"),
    "observer": (netsim.Observer, "observe"),
    "learners.paper.estimator": (netsim.Estimator, "estimate"),
    "learners.paper.clusterer": (netsim.Clusterer, "split"),
    "metrics": (netsim.Metric, "measure"),
}


def run_with(key, method, **changes):
    interface, name = METHODS[key]
    body = {"type_name": "mine", name: method, "__module__": "my_package"}
    component = attrs.frozen(type("Mine", (interface,), body))()
    return netsim.run(small(**changes), overrides={key: component}, workers=1)


@pytest.mark.parametrize(
    ("key", "result", "message"),
    [
        ("graph", None, "returned None, not a netsim.Graph"),
        ("policy", np.eye(3), r"shape \(3, 3\), not .* on the 12 nodes"),
        ("policy", np.full((12, 12), np.nan), "not finite"),
        ("signal", np.zeros((12, 500)), "not a real array of time × 12 nodes"),
        ("signal", np.full((500, 12), np.inf), "not finite"),
        ("observer", [0, 1], "returned a list, not signal.probe"),
        ("learners.paper.estimator", np.eye(6), "not netsim.EdgeScores"),
        ("learners.paper.estimator", netsim.EdgeScores(np.eye(2), ["a", ""]), "labels"),
        ("learners.paper.clusterer", np.ones(30), "not one boolean for each of the 30 scores"),
        ("metrics", {"x": 1}, r"returned \['x'\], but declares \[\]"),
    ],
)
def test_a_malformed_result_names_the_plugin(key, result, message):
    with pytest.raises(netsim.InputError, match=rf"mine \(from my_package\): it .*{message}"):
        run_with(key, lambda self, *_: result)


@pytest.mark.parametrize("held", [2**21, 2000])
def test_a_signal_may_be_an_array_a_function_or_a_generator(held, monkeypatch):
    monkeypatch.setattr("netsim.trial.boundary._MOST_HELD", held)

    def as_generator(self, operator, graph, rng):
        for _ in range(5):
            yield rng.normal(size=(100, graph.n))

    def as_function(self, *given):
        return lambda: as_generator(self, *given)

    def as_array(self, operator, graph, rng):
        return rng.normal(size=(500, graph.n))

    learners = {"paper": {"estimator": "granger"}, "series": {"estimator": "granger_test"}}
    expected, *others = (
        run_with("signal", form, learners=learners).max_error
        for form in (as_array, as_function, as_generator)
    )
    assert expected.notnull().all()
    for other in others:
        np.testing.assert_allclose(other, expected, rtol=1e-10)


def test_node_scores_get_the_defaults_for_nodes():
    def by_variance(self, observation, rng):
        return netsim.NodeScores(observation.covariance().diagonal(), observation.labels)

    results = run_with("learners.paper.estimator", by_variance, observer="all")
    assert results.error_rate.notnull().all()
    assert "exact_recovery" not in results
