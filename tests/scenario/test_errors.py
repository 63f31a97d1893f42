import math

import pytest

import netsim
from netsim.scenario.load import load_scenario
from tests.studies import small


def refusal(scenario, overrides=None):
    with pytest.raises(netsim.InputError) as error:
        netsim.run(scenario, overrides=overrides, workers=1)
    return str(error.value)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"policy.rho": 1.2}, "policy.rho must be below 1, got 1.2"),
        ({"policy.lambda": 0}, "policy.lambda must be above 0, got 0"),
        ({"policy.roh": 0.5}, "policy.roh is not a parameter of laplacian; did you mean 'rho'?"),
        ({"graph.type": "erdos_reny"}, "did you mean 'erdos_renyi'?"),
        ({"graph.type": "granger"}, "'granger' is of the kind estimator, not graph"),
        ({"graph.n": 2.5}, "graph.n must be a whole number, got 2.5"),
        ({"graph.n": True}, "graph.n must be a whole number, got true"),
        ({"graph.n": math.inf}, "graph.n must be a whole number, got inf"),
        ({"graph.p": math.nan}, "graph.p must be a number, got nan"),
        ({"signal.samples": 100.5}, "signal.samples must be a whole number or inf, got 100.5"),
        ({"signal.sampler": "moment"}, "did you mean 'moments'?"),
        ({"learners.paper.estimator.symmetric": "no"}, 'must be true or false, got "no"'),
        ({"learners.paper.clusterrer": "kmeans"}, "did you mean 'clusterer'?"),
        ({"learners.paper.clusterer": "gap_mixture"}, "needs unbiased scores with standard errors"),
        ({"metrics": ["centrality_error"]}, "needs scores of nodes, which granger does not give"),
        ({"observer.count": 3}, "give either fraction or count"),
        ({"observer.fraction": 0.1}, "at least two nodes must be probed, got 1 of 12"),
        ({"signal.samples": 4}, "learners.paper can run at no point"),
        ({"graph": {"type": "file", "path": "absent.mtx"}}, "graph.path: there is no file"),
        ({"graph": {"type": "file"}}, "graph.path is missing"),
        ({"grap.n": 5}, "cannot set grap.n; did you mean 'graph'?"),
        ({"runs": 0}, "runs must be at least 1"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"name": "a/b"}, "name must be fit to name a file"),
        ({"runs": 10**10}, "the results of 10,000,000,000 trials would need 1,500 GB"),
        ({"sweep.graph.n": []}, "graph.n must be a list of one value or more"),
        ({"sweep.graph.n": [10, 1e1]}, "graph.n lists 10 more than once"),
        ({"sweep.n": [10, 20]}, 'no formula uses it; did you mean "graph.n"?'),
        ({"sweep.seed": [1, 2]}, "seed cannot be swept"),
        ({"sweep.method": [0.1], "graph.p": "method"}, "the name method is taken"),
        ({"sweep.graph.n": [10], "cases.a.graph.n": 20}, "set in both cases.a and the sweep"),
        ({"sweep.policy": ["uniform"], "policy.type": "laplacian"}, "the sweep over policy sets"),
        ({"sweep.graph": [{"n": 9}, {"n": 8}], "graph.n": 5}, "the sweep over graph sets"),
        ({"plot.metric": "recal"}, "no metric reports 'recal'; did you mean 'recall'?"),
        ({"cases.a.seed": 2}, "cases.a.seed is not a setting of a case"),
        ({"cases.a.learners.b.estimator": "granger", "cases.b": {}}, "the same learners"),
        ({"graph.p": "1 / graph.m"}, "graph.m is not a parameter or a swept name"),
        ({"graph.p": "graph.p / 2"}, "graph.p depends on itself"),
        ({"graph.p": "1 / 0"}, "division by zero"),
        ({"graph.p": "ln(2)"}, "there is no function ln"),
        ({"graph.p": "graph.n ^ -1"}, "write a power with **"),
        ({"graph.p": "0,3"}, "neither a number nor arithmetic"),
        ({"graph.p": "graph.n.__class__"}, "is not a parameter"),
        ({"graph.n": "10**400"}, "the number is too large"),
        ({"graph.n": "4000000**4000000"}, "the number is too large"),
        ({"graph.n": "10**200 * 10**200"}, "the number is too large"),
        ({"graph.n": "10**30"}, "would need 1.2e+52 GB"),
        ({"graph.n": "(" * 140 + "9" + "+1)" * 140}, "at most 300 characters"),
        ({"graph.n": "[1] * 10**9"}, "neither a number nor arithmetic"),
        ({"graph.n": "round(50, -10**9)"}, "graph.n must be at least"),
        ({"runs": 10**400}, "the number is too large"),
        ({"graph.n": "25 / 2"}, 'got 12.5 from "25 / 2"; wrap it in round()'),
    ],
)
def test_the_message_names_the_cause(overrides, message):
    assert message in refusal(small(), overrides)


def test_all_errors_come_at_once_with_the_file(tmp_path):
    path = tmp_path / "bad.toml"
    path.write_text(
        'rnus = 3\n[graph]\ntype = "erdos_renyi"\nn = 1.5\np = 2\n[policy]\ntype = "laplacien"\n'
    )
    lines = refusal(path).splitlines()
    assert all(line.startswith("bad.toml: ") for line in lines)
    causes = ("rnus", "graph.n", "graph.p", "laplacien", "[signal] is missing", "no learner")
    assert [sum(cause in line for line in lines) for cause in causes] == [1] * len(causes)


def test_every_point_is_checked():
    with pytest.raises(netsim.InputError, match=r"graph\.p must be at most 1, got 2"):
        load_scenario(small(sweep={"c": [1, 4]}), {"graph.p": "c / 2"})


def test_an_unstable_point_is_named_before_any_trial():
    scenario = small(policy={"type": "filter", "response": "polynomial", "coefficients": [0, 0.01]})
    scenario["cases"] = {"calm": {}, "wild": {"policy": {"coefficients": [0, 1]}}}
    message = refusal(scenario)
    assert 'at case = "wild": signal var:' in message
    assert "spectral radius" in message


def test_too_many_probed_nodes_are_refused_with_their_size():
    scenario = small(graph={"type": "erdos_renyi", "n": 10**6, "p": 0}, observer="all")
    message = refusal(scenario, {"signal.samples": math.inf})
    assert "1,000,000 probed nodes would need 48,000 GB" in message


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[graph\n", "bad.toml is not valid TOML: .*line 1"),
        ("name = 'é'".encode("utf-16"), "bad.toml is not UTF-8"),
        (b"a = " + b"[" * 5000 + b"]" * 5000, "nested too deeply"),
        (b"[graph" + b".a" * 5000 + b"]", "nested too deeply"),
        (b"runs = " + b"9" * 5000, "bad.toml is not valid TOML"),
        (None, "cannot read the scenario .*No such file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read(tmp_path, content, message):
    if content:
        (tmp_path / "bad.toml").write_bytes(content)
    with pytest.raises(netsim.InputError, match=message):
        load_scenario(tmp_path / "bad.toml")
