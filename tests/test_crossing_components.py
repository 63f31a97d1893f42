"""Every built-in against the others.

Among ordinary companions each must give an answer. On odd graphs it must give an answer or a clear
refusal, and nothing else. By default a sample of the odd simulations is tried, each with every
estimator. ``NETSIM_CROSS=all`` tries them all.
"""

import itertools
import math
import os
import random
import re
import warnings

import numpy as np
import pytest

from netsim.components.catalogue import Catalogue
from netsim.interfaces import misfit
from netsim.logbook import trial_conditions
from netsim.results.store import Status
from netsim.runner.outcomes import rules_of, run_trial
from netsim.scenario.coordinates import outline_of
from netsim.scenario.load import load_scenario
from netsim.trial.sources import Shared
from netsim.trial.trial import Trial
from tests.studies import ROOT

BUILT_INS = {
    (e.component.kind, e.name): e.component
    for e in Catalogue().entries()
    if e.plugin.name == "netsim"
}


def of_kind(kind):
    return {name: each for (its_kind, name), each in BUILT_INS.items() if its_kind == kind}


def named(name, **more):
    return {"type": "networkx", "name": name, **more}


def drawn(base):
    return {"type": "drawn", "base": base}


SYSTEMS = ("delayed", "linear_flow", "kuramoto", "lotka_volterra", "gene_circuit", "neural_rate")
SYSTEMS += ("sis", "ising", "hawkes", "logistic_maps")
# The first of each stage is the ordinary one.
CHOICES = {
    "graph": {
        "bollobas_riordan": {"type": "bollobas_riordan", "n": 14},
        "directed_bollobas": {"type": "directed_bollobas", "n": 14},
        "erdos_renyi": {"type": "erdos_renyi", "n": 14, "p": 0.3},
        "geometric": {"type": "geometric", "n": 14},
        "core_periphery": {"type": "core_periphery", "n": 20, "core": 4},
        "disconnected": {"type": "stochastic_block", "sizes": [6, 6], "p_in": 1, "p_out": 0},
        "directed": {"type": "stochastic_block", "sizes": [12], "p_in": 0.3, "directed": True},
        "no edges": {"type": "erdos_renyi", "n": 8, "p": 0},
        "two nodes": {"type": "erdos_renyi", "n": 2, "p": 1},
        "star": named("star_graph", args={"n": 9}),
        "chain": named("path_graph", args={"n": 9}, directed=True),
        "weighted": named("karate_club_graph", weighted=True),
        "signed, text": {"type": "file", "path": ROOT / "tests/signed.csv", "weighted": True},
        "drawn shape": drawn({"type": "sparse_shape", "n": 10}),
    },
    "policy": {
        **{name: {"type": name} for name in ("laplacian", "metropolis", "uniform", "weighted")},
        "signed": {"type": "weighted", "weights": "signed", "rho": 0.95},
        "resolvent": {"type": "filter"},
        "heat": {"type": "filter", "response": "heat"},
        "polynomial": {"type": "filter", "response": "polynomial", "coefficients": [0.1, 0.02]},
        "drawn weights": drawn("random_weights"),
    },
    "signal": {
        "var": {"type": "var", "samples": 600},
        "var, heavy tails": {"type": "var", "samples": 40, "distribution": "student_t"},
        "var, moments": {"type": "var", "samples": 1e6, "sampler": "moments"},
        "var, true": {"type": "var", "samples": math.inf},
        "var, common noise": drawn({"type": "var", "samples": 600, "common_noise": 1}),
        "filtered": {
            "type": "graph_filter",
            "samples": 600,
            "sources": 2,
            "distribution": "laplace",
        },
        "filtered, moments": {"type": "graph_filter", "sampler": "moments", "noise": 0.1},
        "filtered, true": {"type": "graph_filter", "samples": math.inf, "sources": 2},
        **{name: {"type": name, "samples": 150, "recordings": 2} for name in SYSTEMS},
    },
    "observer": {
        "all": {"type": "all"},
        "noisy subset": {"type": "random_subset", "fraction": 0.6, "noise": 0.2},
        "two nodes": {"type": "nodes", "nodes": [1, 0]},
        "gappy instrument": {"type": "instrument", "missing": 0.05, "outliers": 0.01},
        "drawn distortion": drawn("distortion"),
    },
}
ORDINARY = {stage: next(iter(choices)) for stage, choices in CHOICES.items()}

LEARNERS = {
    estimator: [
        {
            "estimator": estimator,
            "clusterer": {"type": name, **({"value": 0.05} if name == "threshold" else {})},
        }
        for name, clusterer in of_kind("clusterer").items()
        if not misfit(clusterer, its_class, its_class.gives)
    ]
    for estimator, its_class in of_kind("estimator").items()
}
SIMULATIONS = list(itertools.product(*CHOICES.values()))
if os.environ.get("NETSIM_CROSS") != "all":
    SIMULATIONS = random.Random(0).sample(SIMULATIONS, 60)


def scenario_of(keys, learners):
    tables = {stage: CHOICES[stage][key] for stage, key in keys.items()}
    named = {re.sub(r"\W+", " ", str([*each.values()])): each for each in learners}
    return load_scenario({**tables, "learners": named, "keep_scores": True})


def outcomes_of(keys, learners):
    scenario = scenario_of(keys, learners)
    [point], rules = scenario.points, rules_of(scenario, outline_of(scenario))
    with trial_conditions():
        warnings.simplefilter("error", RuntimeWarning)
        outcomes, _ = run_trial(Trial(point, 0, 0), point.learners, rules, Shared())
    return dict(zip(scenario.learners, outcomes, strict=True))


def test_the_crossing_has_every_built_in():
    every = [each for learners in LEARNERS.values() for each in learners]
    used = set(scenario_of(ORDINARY, every).entries)
    for stage, choices in CHOICES.items():
        for key in choices:
            used |= set(scenario_of(ORDINARY | {stage: key}, every[:1]).entries)
    assert used >= set(BUILT_INS.values()) - set(of_kind("metric").values())


@pytest.mark.parametrize(("stage", "key"), [(s, key) for s in CHOICES for key in CHOICES[s]])
def test_each_simulation_answers_among_ordinary_companions(stage, key):
    keys = ORDINARY | {stage: key}
    if stage == "graph":
        keys["policy"] = "uniform" if key != "signed, text" else "weighted"
    if stage == "policy":  # A filter is no stable recursion.
        keys["signal"] = "filtered"
    learner = {"estimator": "one_lag", "clusterer": {"type": "top"}}
    [outcome] = outcomes_of(keys, [learner]).values()
    assert outcome.status == Status.OK, outcome.notes


@pytest.mark.parametrize("estimator", LEARNERS)
def test_each_estimator_answers_with_every_clusterer_that_fits(estimator):
    its_class = BUILT_INS["estimator", estimator]
    filtered = "nodes" in its_class.gives or its_class().needs.inputs
    keys = ORDINARY | ({"policy": "resolvent", "signal": "filtered"} if filtered else {})
    learners = LEARNERS[estimator]
    if estimator == "boosted":  # Its default weights suit more nodes and inputs than these.
        learners = [each | {"estimator": {"type": "boosted", "lambda_l": 0.1}} for each in learners]
    outcomes = outcomes_of(keys, learners)
    assert outcomes
    assert {name: x.notes for name, x in outcomes.items() if x.status != Status.OK} == {}


@pytest.mark.parametrize("keys", SIMULATIONS, ids=" / ".join)
def test_an_answer_or_a_refusal(keys):
    learners = map(random.Random(str(keys)).choice, LEARNERS.values())
    for learner, outcome in outcomes_of(dict(zip(CHOICES, keys, strict=True)), learners).items():
        if outcome.status != Status.OK:
            assert outcome.refused or outcome.status != Status.FAILED, (learner, outcome.notes)
            assert "it returned" not in outcome.notes[-1], (learner, outcome.notes)
        elif "exact_recovery" in outcome.numbers:
            selected, truth = (outcome.scores.arrays[x].values for x in ("selected", "truth"))
            assert outcome.numbers["exact_recovery"] == (selected == np.nan_to_num(truth)).all()
        elif "vector_error" in outcome.numbers:
            assert outcome.notes or not math.isnan(outcome.numbers["vector_error"]), learner
