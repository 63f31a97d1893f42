"""Tuning chooses well, gains nothing by chance, and stands on the store of trials."""

from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np
import pytest
import xarray as xr

import netsim
from netsim.components.catalogue import Catalogue
from netsim.runner.tuning import best_of
from tests.studies import assert_same_numbers, command, small, toy_study

CALLS = []


@attrs.frozen(kw_only=True)
class Noise(netsim.Estimator):
    """Random scores, which differ with each parameter."""

    type_name = "noise"
    salt: int = 0
    variant: int = 0

    def estimate(self, observation, rng):
        own = np.random.default_rng([rng.integers(2**62), self.salt, self.variant])
        return netsim.EdgeScores(own.random((len(observation.labels),) * 2), observation.labels)


@attrs.frozen(kw_only=True)
class Blurred(netsim.Estimator):
    """The Granger estimate, with noise that grows as ``x`` leaves ``best``."""

    type_name = "blurred"
    x: float = 0.0
    best: float = 2.0
    stop: int = 0

    def estimate(self, observation, rng):
        CALLS.append((self.x, observation.covariance()[0, 0]))
        if len(CALLS) == self.stop:
            raise KeyboardInterrupt
        if self.x < 0:
            raise ZeroDivisionError("unlucky")
        exact = observation.covariance(1) @ np.linalg.inv(observation.covariance())
        blur = 0.05 * abs(self.x - self.best) * rng.normal(size=exact.shape)
        return netsim.EdgeScores(exact + blur, observation.labels)


def blurred(candidates=(0, 2, 5), *, estimator=(), tune=(), **changes):
    tune = {"estimator.x": list(candidates), "metric": "max_error", "runs": 4, **dict(tune)}
    learner = {"estimator": {"type": Blurred, **dict(estimator)}, "tune": tune}
    signal = {"type": "var", "samples": 1e6, "sampler": "moments"}
    return small(**{"learners": {"own": learner}, "signal": signal} | changes)


def run(scenario, **options):
    CALLS.clear()
    return netsim.run(scenario, **{"workers": 1} | options)


def test_tuning_gives_no_advantage_on_pure_noise(tmp_path):
    tune = {"estimator.salt": list(range(8)), "metric": "auc", "runs": 3}
    scenario = small(
        signal={"type": "var", "samples": np.inf},
        observer={"type": "random_subset", "fraction": 1},
        learners={"own": {"estimator": Noise, "tune": tune}},
        sweep={"learners.own.estimator.variant": list(range(40))},
    )
    with pytest.warns(netsim.NetsimWarning, match="may lie beyond"):
        reported = run(scenario, output=tmp_path / "a.nc").auc.values.ravel()
    error = reported.std() / np.sqrt(reported.size)
    assert abs(reported.mean() - 0.5) < 3 * error
    # Had the same runs been reported, chance alone would have shown as skill.
    tried = xr.load_dataset(tmp_path / "a.nc", group="tuning").auc
    assert tried.mean("run").max("learner").mean() > 0.5 + 6 * error


def test_each_point_gets_its_own_choice_and_the_trials_of_that_value():
    sweep = {"learners.own.estimator.best": [1, 3]}
    results = run(blurred([0, 1, 3, 5], sweep=sweep))
    assert results.learners_own_estimator_x.values.tolist() == [1, 3]
    typed = blurred(estimator={"x": "learners.own.estimator.best"}, sweep=sweep)
    del typed["learners"]["own"]["tune"]
    assert_same_numbers(results, run(typed))
    trial = netsim.replay(results, scenario=typed, learners_own_estimator_best=3, run=1)
    assert trial.point.learners[0].estimator.x == 3


def test_candidates_share_simulations_that_no_reported_run_meets():
    run(blurred())
    tuning, reported = CALLS[:12], CALLS[12:]
    met = [{signal for x, signal in tuning if x == each} for each in (0, 2, 5)]
    assert met[0] == met[1] == met[2]
    assert len(met[0] | {signal for _, signal in reported}) == 4 + 3


@pytest.mark.filterwarnings("ignore:own did best")
@pytest.mark.parametrize(
    ("tune", "chosen"), [({}, 2), ({"metric": "gap"}, 2), ({"better": "higher"}, 5)]
)
def test_the_direction_is_the_variables_unless_it_is_given(tune, chosen):
    assert run(blurred(tune=tune)).learners_own_estimator_x == chosen


def test_every_built_in_measure_of_quality_has_a_direction():
    metrics = [x.component for x in Catalogue().entries() if x.component.kind == "metric"]
    neither = {x.name for metric in metrics for x in metric.variables if not x.better}
    assert neither == {"true_edges", "edge_weight"}


def test_a_candidate_gains_nothing_by_answering_only_when_it_is_easy():
    assert best_of(np.array([[0.9, np.nan, np.nan], [0.9, 0.5, 0.4]])) == 1
    assert best_of(np.array([[np.nan, np.nan], [0.2, 0.2]])) == 1
    assert best_of(np.array([[0.9, 0.9, np.nan], [0.2, 0.2, 0.2]])) == 0


def test_a_tuned_study_is_extended_by_what_is_new_alone(tmp_path):
    output = tmp_path / "a.nc"
    run(blurred(), output=output)
    for scenario, calls in [
        (blurred(), 0),
        (blurred(runs=5), 2),
        (blurred([7, 0, 2, 5], runs=5), 4),
        (blurred([7, 0, 2, 5], runs=5, tune={"runs": 6}), 8),
    ]:
        results = run(scenario, output=output)
        assert len(CALLS) == calls
    assert_same_numbers(results, run(scenario))


@pytest.mark.filterwarnings("ignore:own did best")
def test_stored_trials_are_not_dropped_without_leave(tmp_path):
    output = tmp_path / "a.nc"
    run(blurred([0, 1, 5]), output=output)
    for scenario, cause in [
        (blurred([0, 1, 5], seed=2), "seed was 1 and is now 2"),
        (blurred([1, 5]), r"4 tuning trials.*own \(estimator.x = 0\) is gone"),
        (blurred([0, 1, 5], tune={"runs": 2}), "tune.runs was 4 and is now 2"),
    ]:
        with pytest.raises(netsim.InputError, match=cause):
            run(scenario, output=output)
        assert not CALLS
    with pytest.raises(netsim.InputError, match=r"(?s)chooses otherwise.*x was 1 and is now 2"):
        run(blurred([0, 1, 2, 5]), output=output)
    assert run(blurred([0, 1, 2, 5]), output=output, overwrite=True).learners_own_estimator_x == 2
    assert len(CALLS) == 3


@pytest.mark.parametrize("stop", [8, 14])
def test_it_goes_on_after_an_interruption(tmp_path, stop, monkeypatch):
    monkeypatch.setattr("netsim.runner.dispatch._BATCH_SECONDS", 0)
    scenario = blurred(estimator={"stop": stop})
    with pytest.raises(netsim.Interrupted):
        run(scenario, output=tmp_path / "a.nc")
    netsim.run(scenario, output=tmp_path / "a.nc", workers=1)
    assert len(CALLS) == {8: 17, 14: 16}[stop]  # 15, and those of the trial that was cut short.
    assert [each.name for each in tmp_path.iterdir()] == ["a.nc"]


def test_the_workers_change_nothing():
    with ThreadPoolExecutor(3) as executor:
        assert_same_numbers(run(blurred()), run(blurred(), executor=executor, workers=3))


def test_a_failing_candidate_loses_and_is_reported():
    with pytest.warns(netsim.NetsimWarning, match=r"in tuning.*unlucky.*estimator.x = -1"):
        assert run(blurred([-1, 9])).learners_own_estimator_x == 9


def test_an_override_pins_a_tuned_key_and_a_formula_is_stored_as_its_number():
    pinned = run(blurred(), overrides={"learners.own.estimator.x": 5})
    assert pinned.learners_own_estimator_x == 5
    assert run(blurred(["graph.n / 6", 9])).learners_own_estimator_x == 2


def test_whole_components_and_several_keys_can_be_tuned():
    tune = {"estimator": ["granger", Noise], "clusterer.type": ["kmeans", "modified_kmeans"]}
    scenario = blurred(learners={"own": {"tune": tune | {"metric": "f1", "runs": 3}}})
    results = run(scenario)
    assert results.learners_own_estimator == "granger"
    assert results.learners_own_clusterer_type in ("kmeans", "modified_kmeans")


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        (blurred([]), "tune.estimator.x must be a list of one value or more"),
        (blurred([1, 1.0]), "lists 1 more than once"),
        (blurred([1, True]), "estimator.x must be a number, got true"),
        (blurred(tune={"metric": "f2"}), "no metric of this learner reports 'f2'"),
        (blurred(tune={"metric": "true_edges"}), "tune.better is missing"),
        (blurred(tune={"runs": 0}), "tune.runs must be at least 1"),
        (blurred(tune={"x": [1]}), 'as in "estimator.x"'),
        (blurred(tune={"estimator.y": [1]}), "estimator.y is not a parameter of blurred"),
        (blurred(sweep={"learners.own.estimator.x": [1]}), "both swept and tuned"),
        (blurred(sweep={"learners.own.tune.runs": [1, 2]}), "the same at every point"),
        (
            blurred(signal={"type": "var", "samples": "100 + learners.own.estimator.x"}),
            "a formula in signal uses a value that learners.own tunes",
        ),
        (
            {"data": {"series": np.eye(9, 3)}, "learners": blurred()["learners"]},
            "every run on .data. meets the same data",
        ),
    ],
)
def test_bad_input_is_named(scenario, message):
    with pytest.raises(netsim.InputError, match=message):
        run(scenario)


def test_the_command_prints_the_choice(tmp_path):
    tune = 'learners.draw.tune = { clusterer = ["kmeans", "modified_kmeans"], metric = "f1" }'
    done = command("run", toy_study(tmp_path, tune), "--workers", 1, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    chosen = xr.load_dataset(tmp_path / "results/toy.nc").learners_draw_clusterer.item()
    assert f"draw     clusterer  {chosen}" in done.stdout
