import json
import re
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from typer.testing import CliRunner

import netsim
from netsim.cli import app
from netsim.components.catalogue import catalogue_of
from netsim.components.reference import snippet
from netsim.scenario import load, points
from netsim.scenario.schema import scenario_schema
from netsim.scenario.sweep import POINT_KEYS
from tests.studies import ROOT, TOY_STUDY

BASE = {
    "graph": "erdos_renyi",
    "policy": "laplacian",
    "signal": "var",
    "learners": {"a": {"estimator": "granger"}},
}
TUNE = "[learners.b]\nestimator = 'granger_test'\n[learners.b.tune]\nmetric = 'f1'\n"
RIGHT = [
    "graph = { type = 'Erdos_Renyi', n = 1e2, p = '3 / graph.n' }",
    "signal = { type = 'netsim:var', samples = inf, sampler = 'MOMENTS' }",
    "observer = { type = 'instrument', probe = { type = 'random_subset', count = 5 } }",
    "observer = { type = 'instrument', probe = 'random_subset', 'probe.count' = 5 }",
    "observer = 'instrument'\nsweep.'observer.probe.noise' = [0, 1]",
    "graph = { type = 'stochastic_block', sizes = [10, '2 * c'] }\nsweep.c = [5, 6]",
    "graph = { type = 'networkx', name = 'path_graph' }\nsweep.'graph.args.n' = [5, 6]",
    "sweep.graph.n = [10, 20]\nsweep.'learners.a.estimator.symmetric' = [true, false]",
    "sweep.policy = ['uniform', { type = 'laplacian', rho = 0.9 }]",
    "sweep.'policy.type' = ['uniform', 'metropolis']",
    "cases.one = {}\ncases.'rho=0.9'.policy.rho = 0.9\ncases.b.learners.a.clusterer = 'kmeans'",
    "sweep.graph.n = [9]\n[[set]]\n'graph.n' = [10, 20]\nruns = 3\n'sweep.policy.rho' = [0.1]",
    "[[set]]\n'learners.a.label' = '$A$'\n'plot.width' = 3.5\n'cases.x.graph.n' = 9",
    "metrics = ['edge_recovery']\nplot = { xscale = 'log', ylim = [0, 1] }\nseed = '12'",
    TUNE + "'estimator.lags' = [1, 2]\nclusterer = ['fdr', 'kmeans']\nruns = 5",
]
WRONG = [
    "run = 5",
    "runs = 2.5",
    "keep_scores = 'yes'",
    "graph = 'erdos'",
    "graph = 'laplacian'",
    "graph = { type = 'erdos_renyi', eta = 3 }",
    "graph = { type = 'erdos_renyi', n = true }",
    "policy = { type = 'laplacian', rho = 1.2 }",
    "signal = { type = 'var', sampler = 'fast' }",
    "observer = { type = 'instrument', probe = { type = 'random_subset', size = 5 } }",
    "observer = { type = 'instrument', probe = 'granger' }",
    "observer = 'instrument'\nsweep.'observer.probe.nois' = [0, 1]",
    "sweep.'graph.m' = [10, 20]",
    "sweep.'grahp.n' = [10, 20]",
    "sweep.graph.n = 10",
    "sweep.'graph.n' = [10, 2.5]",
    "sweep.'learners.a.estimator.symmetric' = [1, 2]",
    "cases.one.runs = 3",
    "cases.one.policy.roh = 0.9",
    "[[set]]\n'graph.m' = 10",
    "[[set]]\n'graph.n' = false",
    "learners.a = { estimator = 'granger', label = 3 }",
    "learners.a = { estimator = 'granger', name = 'A' }",
    "metrics = ['granger']",
    "plot.xscale = 'logarithmic'",
    "plot.ylim = [0]",
    TUNE + "'estimator.lag' = [1, 2]",
    TUNE + "'estimator.lags' = [1.5]",
    TUNE + "'graph.n' = [10]",
    TUNE + "'estimator.lags' = [1]\nbetter = 'more'",
]


@pytest.fixture(scope="module")
def validator():
    return Draft7Validator(json.loads(CliRunner().invoke(app, ["schema"]).stdout))


@pytest.fixture(autouse=True)
def room_for_patterns(monkeypatch):
    """jsonschema leaves it to the cache of ``re``, which holds fewer than the schema has."""
    monkeypatch.setattr(re, "_MAXCACHE", 10_000)


def netsim_takes(tables):
    try:
        return bool(load.load_scenario(tables))
    except netsim.InputError:
        return False


def test_it_is_a_schema_of_all_the_keys(validator):
    Draft7Validator.check_schema(schema := validator.schema)
    assert {*schema["properties"]} == {*load._STUDY_KEYS, *POINT_KEYS, "set"}
    assert {*schema["definitions"]["learner"]["properties"]} == {*points._LEARNER_KEYS}


@pytest.mark.parametrize("text", RIGHT + WRONG)
def test_it_agrees_with_netsim(validator, text):
    tables = BASE | tomllib.loads(text)
    assert validator.is_valid(tables) == netsim_takes(tables) == (text in RIGHT)


@pytest.mark.parametrize("path", sorted((ROOT / "scenarios").glob("*.toml")), ids=lambda x: x.stem)
def test_it_accepts_every_shipped_scenario(validator, path):
    validator.validate(tomllib.loads(path.read_text("utf-8")))


def test_it_accepts_the_defaults_of_every_component(validator):
    for entry in catalogue_of([]).entries():
        validator.validate(tomllib.loads(snippet(entry)))


def test_a_plugin_file_adds_its_components(validator):
    schema = scenario_schema(catalogue_of([ROOT / "tests/toys.py"]).entries())
    assert Draft7Validator(schema).is_valid(tables := tomllib.loads(TOY_STUDY))
    assert not validator.is_valid(tables)


@pytest.mark.parametrize(
    ("kind", "written"), [("scenario", "a.toml"), ("plugin", "a/scenario.toml")]
)
def test_a_new_scenario_names_a_schema_that_it_fits(kind, written, tmp_path):
    CliRunner().invoke(app, ["new", kind, str(tmp_path / "a")], catch_exceptions=False)
    text = (path := tmp_path / written).read_text("utf-8")
    directive, named = text.splitlines()[0].split()
    assert directive == "#:schema"
    schema = json.loads(Path(path.parent, named).read_text("utf-8"))
    Draft7Validator(schema).validate(tomllib.loads(text))
