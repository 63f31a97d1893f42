"""The runner against a bare loop, and two workers against one."""

import math

import numpy as np

import netsim
from netsim.scenario.load import load_scenario
from netsim.trial.trial import stream
from tests.benchmarks.harness import Comparison
from tests.studies import assert_same_numbers, small

TINY = small(
    runs=10**5,
    graph={"type": "erdos_renyi", "n": 6, "p": 0.5},
    signal={"type": "var", "samples": math.inf},
)
STUDY = small(
    runs=3000,
    graph={"type": "bollobas_riordan", "n": 250},
    signal={"type": "var", "samples": 30_000},
    observer={"type": "random_subset", "fraction": 0.15},
)


def bare_loop(scenario):
    [point] = load_scenario(scenario).points
    [learner], seed = point.learners, scenario["seed"]
    model, policy, process, observer = point.stages.values()
    measures = []
    for run in range(scenario["runs"]):
        graph = model.generate(stream(seed, run, "graph"))
        operator = policy.combine(graph, stream(seed, run, "policy"))
        signal = process.simulate(operator, graph, stream(seed, run, "signal"))
        observation = observer.observe(signal, graph, stream(seed, run, "observer"))
        scores = learner.estimator.estimate(observation, stream(seed, run, "learners.paper"))
        truth = netsim.Truth(graph, operator, observation.labels)
        measures.append(learner.metrics[0].measure(truth, scores, learner.clusterer.split(scores)))
    return measures


def same_errors(results, measures):
    np.testing.assert_array_equal(results.max_error[0], [each["max_error"] for each in measures])


def comparisons():
    yield Comparison(
        "10⁵ tiny trials through `netsim.run`",
        "a bare loop",
        lambda: netsim.run(TINY, workers=1, progress=False),
        lambda: bare_loop(TINY),
        same_errors,
        target=1 / 1.5,
    )
    yield Comparison(
        "3,000 trials on two workers, start-up included",
        "one worker",
        lambda: netsim.run(STUDY, workers=2, progress=False),
        lambda: netsim.run(STUDY, workers=1, progress=False),
        assert_same_numbers,
        target=1.7,
    )
