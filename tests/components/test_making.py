"""``netsim.component``, and components that nest."""

import attrs
import numpy as np
import pytest

import netsim
from tests.studies import assert_same_numbers, small


@attrs.frozen(kw_only=True)
class Scaled(netsim.Observer):
    """Multiply what another observer sees."""

    type_name = "scaled"
    gain: float = 2.0
    probe: netsim.Observer = netsim.component("observer", "random_subset", count=4)

    def observe(self, signal, graph, rng):
        return self.probe.observe(signal, graph, rng).transformed(lambda x: self.gain * x)


@attrs.frozen(kw_only=True)
class Mean(netsim.Estimator):
    """Average the scores of other estimators."""

    type_name = "mean"
    needs, gives = netsim.Needs(lag=1), ("edges",)
    members: tuple[netsim.Estimator, ...] = ()

    def estimate(self, observation, rng):
        answers = [netsim.learn(observation, each, seed=rng) for each in self.members]
        matrix = np.mean([each.scores.to_xarray() for each in answers], axis=0)
        return netsim.EdgeScores(matrix, observation.labels)


def test_a_component_is_checked_as_in_a_scenario():
    policy = netsim.component("policy", "Laplacian", rho=np.float64(0.9), lambda_="policy.rho / 2")
    assert (policy.type_name, policy.rho, policy.lambda_) == ("laplacian", 0.9, 0.45)
    assert netsim.component("graph", "networkx", name="petersen_graph").name == "petersen_graph"
    with pytest.raises(netsim.InputError) as error:
        netsim.component("policy", "laplacian", rho=2, lamda=1)
    assert str(error.value).splitlines() == [
        "policy.lamda is not a parameter of laplacian; did you mean 'lambda'?",
        "policy.rho must be below 1, got 2",
    ]
    with pytest.raises(netsim.InputError, match="did you mean 'policy'"):
        netsim.component("polcy", "laplacian")


def test_a_nested_component_is_a_name_a_table_an_instance_or_a_change_to_its_default():
    def probe(given):
        return netsim.component("observer", Scaled, probe=given).probe

    everything = netsim.component("observer", "all")
    assert probe("all") == probe({"type": "all"}) == probe(everything) == everything
    assert (probe({"noise": 1}).count, probe({"noise": 1}).noise) == (4, 1)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"observer.probe.count": 1}, "observer.probe.count must be at least 2, got 1"),
        ({"observer.probe": "granger"}, "observer.probe: 'granger' is of the kind estimator"),
        ({"learners.paper.estimator.members.1.symetric": True}, r"members\.1\.symetric is not a"),
        ({"learners.paper.estimator.members.5": "granger"}, "has 2 items, counted from 0"),
    ],
)
def test_an_error_in_a_nested_component_names_its_key(overrides, message):
    with pytest.raises(netsim.InputError, match=message):
        netsim.run(nesting(), overrides=overrides, workers=1)


def nesting(**changes):
    estimator = {"type": Mean, "members": ["one_lag", {"type": "granger"}]}
    return small(observer=Scaled(), learners={"paper": {"estimator": estimator}}, **changes)


def test_nested_components_are_swept_hashed_and_replayed(tmp_path):
    sweep = {
        "observer.probe.count": [4, 6],
        "learners.paper.estimator.members.1.symmetric": [False],
    }
    scenario, output = nesting(sweep=sweep), tmp_path / "out.nc"
    overrides = {"observer.gain": "observer.probe.count / 2"}
    results = netsim.run(scenario, overrides=overrides, output=output, workers=1)
    assert results.observer_gain.values.tolist() == [2, 3]

    trial = netsim.replay(output, scenario=scenario, observer_probe_count=6, run=1)
    r0, r1 = (trial.observation.covariance(lag) for lag in (0, 1))
    expected = (r1 + r1 @ np.linalg.inv(r0)) / 2
    np.testing.assert_allclose(trial.scores["paper"].values, expected[~np.eye(6, dtype=bool)])
    assert trial.measures["paper"]["gap"] == results.gap.sel(observer_probe_count=6, run=1)

    assert_same_numbers(netsim.run(scenario, overrides=overrides, output=output), results)
    with pytest.raises(netsim.InputError, match=r"observer\.probe\.noise was 0 and is now 1"):
        netsim.run(scenario, overrides=overrides | {"observer.probe.noise": 1}, output=output)


def test_formulas_work_inside_a_list():
    graph = {"type": "stochastic_block", "sizes": ["n", "round(n / 2)", 2], "p_in": 0.5}
    drawn = netsim.trials(small(graph=graph, sweep={"n": [4, 10]}), runs=1)
    assert [trial.graph.n for trial in drawn] == [8, 17]
