"""Every built-in against the others, on odd graphs: an answer or a clear refusal, and nothing else.

By default a sample of the simulations is tried, each with every learner. ``NETSIM_CROSS=all``
tries them all.
"""

import itertools
import math
import os
import random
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

BUILT_INS = {e.name: e.component for e in Catalogue().entries() if e.plugin.name == "netsim"}


def named(name, **more):
    return {"type": "networkx", "name": name, **more}


GRAPHS = {
    "bollobas_riordan": {"type": "bollobas_riordan", "n": 14},
    "erdos_renyi": {"type": "erdos_renyi", "n": 14, "p": 0.3},
    "core_periphery": {"type": "core_periphery", "n": 20, "core": 4},
    "disconnected": {"type": "stochastic_block", "sizes": [6, 6], "p_in": 1, "p_out": 0},
    "directed": {"type": "stochastic_block", "sizes": [12], "p_in": 0.3, "directed": True},
    "no edges": {"type": "erdos_renyi", "n": 8, "p": 0},
    "two nodes": {"type": "erdos_renyi", "n": 2, "p": 1},
    "star": named("star_graph", args={"n": 9}),
    "chain": named("path_graph", args={"n": 9}, directed=True),
    "weighted": named("karate_club_graph", weighted=True),
    "signed, text labels": {"type": "file", "path": ROOT / "tests/signed.csv", "weighted": True},
}
POLICIES = {
    **{name: {"type": name} for name in ("laplacian", "metropolis", "uniform", "weighted")},
    "signed": {"type": "weighted", "weights": "signed", "rho": 0.95},
    "resolvent": {"type": "filter"},
    "heat": {"type": "filter", "response": "heat"},
    "polynomial": {"type": "filter", "response": "polynomial", "coefficients": [0.1, 0.02]},
}
SIGNALS = {
    "var": {"type": "var", "samples": 600},
    "var, heavy tails": {"type": "var", "samples": 40, "distribution": "student_t"},
    "var, moments": {"type": "var", "samples": 1e6, "sampler": "moments"},
    "var, true": {"type": "var", "samples": math.inf},
    "filtered": {"type": "graph_filter", "samples": 600, "sources": 2, "distribution": "laplace"},
    "filtered, moments": {"type": "graph_filter", "sampler": "moments", "noise": 0.1},
    "filtered, true": {"type": "graph_filter", "samples": math.inf, "sources": 2},
}
OBSERVERS = {
    "all": {"type": "all"},
    "noisy subset": {"type": "random_subset", "fraction": 0.6, "noise": 0.2},
    "two nodes": {"type": "nodes", "nodes": [1, 0]},
}
CHOICES = (GRAPHS, POLICIES, SIGNALS, OBSERVERS)


def of_kind(kind):
    return {name: each for name, each in BUILT_INS.items() if each.kind == kind}


LEARNERS = {
    f"{estimator} {clusterer}": {
        "estimator": estimator,
        "clusterer": {"type": clusterer, **({"value": 0.05} if clusterer == "threshold" else {})},
    }
    for estimator, clusterer in itertools.product(of_kind("estimator"), of_kind("clusterer"))
    if not misfit(BUILT_INS[clusterer], BUILT_INS[estimator], BUILT_INS[estimator].gives)
}
SIMULATIONS = list(itertools.product(*CHOICES))
if os.environ.get("NETSIM_CROSS") != "all":
    SIMULATIONS = random.Random(0).sample(SIMULATIONS, 80)


def test_the_crossing_has_every_built_in():
    used = {c[key]["type"] for keys in SIMULATIONS for c, key in zip(CHOICES, keys, strict=True)}
    used |= {name for learner in LEARNERS for name in learner.split()}
    assert used == BUILT_INS.keys() - of_kind("metric").keys()


@pytest.mark.parametrize("keys", SIMULATIONS, ids=" / ".join)
def test_an_answer_or_a_refusal(keys):
    stages = zip(("graph", "policy", "signal", "observer"), CHOICES, keys, strict=True)
    tables = {stage: choices[key] for stage, choices, key in stages}
    scenario = load_scenario({**tables, "learners": LEARNERS, "keep_scores": True})
    [point], rules = scenario.points, rules_of(scenario, outline_of(scenario))
    with trial_conditions():
        warnings.simplefilter("error", RuntimeWarning)
        outcomes, _ = run_trial(Trial(point, 0, 0), point.learners, rules, Shared())
    for learner, outcome in zip(LEARNERS, outcomes, strict=True):
        if outcome.status != Status.OK:
            assert outcome.refused or outcome.status == Status.SKIPPED, (learner, outcome.notes)
            assert "it returned" not in outcome.notes[-1], (learner, outcome.notes)
            continue
        figures = outcome.numbers
        if "exact_recovery" in figures:
            wrong = outcome.scores.arrays["selected"].values != np.nan_to_num(
                outcome.scores.arrays["truth"].values
            )
            assert figures["exact_recovery"] == (not wrong.any())
        else:
            assert outcome.notes or not math.isnan(figures["vector_error"]), learner
