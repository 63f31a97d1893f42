"""``learn`` and ``trials`` alone give what a whole study gives."""

import attrs
import numpy as np
import pytest

import netsim
from tests.studies import small


def test_trials_and_learn_give_the_numbers_of_a_study():
    scenario = small(sweep={"graph.n": [12, 20]}, keep_scores=True)
    results = netsim.run(scenario, workers=1).sel(learner="paper")
    del scenario["learners"]
    met = []
    for trial in netsim.trials(scenario):
        answer, n = netsim.learn(trial.observation, "granger"), len(trial.observation.labels)
        stored = results.sel(run=trial.run, **trial.where)
        np.testing.assert_array_equal(answer.scores.to_xarray(), stored.score[:n, :n])
        np.testing.assert_array_equal(answer.to_dataset().selected, stored.selected[:n, :n])
        np.testing.assert_array_equal(trial.truth.joined(), stored.truth[:n, :n] == 1)
        met.append((trial.run, trial.graph.n))
    assert met == [(run, n) for run in range(3) for n in (12, 20)]


def test_runs_and_seed_choose_the_trials():
    def edges(**options):
        return [trial.graph.adjacency.nnz for trial in netsim.trials(small(), **options)]

    assert edges(runs=6)[3:] == edges(runs=range(3, 6)) != edges(seed=2)


def test_a_trial_that_cannot_be_drawn_is_named_or_skipped():
    scenario = small(sweep={"observer.fraction": [0.1, 0.5]})
    with pytest.raises(netsim.InputError, match="run 0: observer random_subset: at least two"):
        list(netsim.trials(scenario))
    assert len(list(netsim.trials(scenario, on_failure="skip"))) == 3


def test_an_answer_has_what_was_recorded_and_noted():
    @attrs.frozen
    class Doubtful(netsim.Estimator):
        type_name = "doubtful"

        def estimate(self, observation, rng):
            netsim.record("first", rng.random())
            return netsim.EdgeScores(np.ones((3, 3)), observation.labels)

    with pytest.warns(netsim.NetsimWarning, match="all scores are equal"):
        answer = netsim.learn(netsim.ArraySignal(np.eye(3)), Doubtful(), seed=5)
    assert answer.recorded == {"first": np.random.default_rng(5).random()}
    assert answer.notes == ["all scores are equal, so none was selected"]
    assert not answer.decision.selected.any()


@pytest.mark.parametrize(
    ("estimator", "clusterer", "message"),
    [
        ("granger", "fdr", "fdr needs p-values, which granger does not give"),
        ("blend", None, "blend cannot run: it needs at least 36 samples"),
        ({"symmetric": True}, None, "estimator needs a type"),
    ],
)
def test_a_learner_that_cannot_work_is_refused(estimator, clusterer, message):
    signal = netsim.ArraySignal(np.random.default_rng(0).normal(size=(20, 3)))
    with pytest.raises(netsim.InputError, match=message):
        netsim.learn(signal, estimator, clusterer)
