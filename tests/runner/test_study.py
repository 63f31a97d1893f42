import json
import math
from concurrent.futures import ThreadPoolExecutor

import attrs
import networkx as nx
import numpy as np
import pytest
import xarray as xr

import netsim
from tests.studies import ROOT, assert_same_numbers, command, draw, flags, logged, small, toy_study

SWEEP = {"graph.n": [12, 20], "signal.samples": [500, math.inf]}


def test_the_numbers_depend_on_neither_workers_nor_executor():
    scenario = small(sweep=SWEEP, runs=6, keep_scores=True)
    alone = netsim.run(scenario, workers=1)
    assert alone.max_error.dims == ("graph_n", "signal_samples", "learner", "run")
    assert len(np.unique(alone.max_error)) == alone.max_error.size
    assert_same_numbers(alone, netsim.run(scenario, workers=2))
    with ThreadPoolExecutor(3) as threads:
        assert_same_numbers(alone, netsim.run(scenario, executor=threads))


def test_other_learners_cases_and_values_change_no_number():
    before = netsim.run(small(sweep={"graph.n": [12]}), workers=1)
    learners = {"a": {"estimator": "blend"}, "b": {"estimator": "granger_test"}}
    scenario = small(sweep={"graph.n": [20, 12]}, cases={"x": {"policy.rho": 0.1}, "y": {}}, runs=5)
    scenario["learners"] = learners | scenario["learners"]
    after = netsim.run(scenario, workers=1).sel(case="y", graph_n=[12], learner=["paper"])
    for name in ("max_error", "gap", "f1"):
        np.testing.assert_array_equal(after[name][..., :3], before[name])


def test_points_with_one_graph_model_meet_the_same_graphs():
    results = netsim.run(small(sweep={"policy.rho": [0.2, 0.8]}, runs=8), workers=1)
    np.testing.assert_array_equal(*results.true_edges)
    other_seed = netsim.run(small(seed=2, runs=8), workers=1)
    assert (other_seed.true_edges != results.true_edges[0]).any()


def test_the_file_opens_in_xarray_with_its_attributes(tmp_path):
    path, seed = toy_study(tmp_path), 2**62 + 1
    results = netsim.run(path, overrides={"seed": seed}, output=tmp_path / "out.nc", workers=1)
    stored = xr.load_dataset(tmp_path / "out.nc")
    xr.testing.assert_equal(stored, results)
    assert stored.attrs["format_version"] == 2
    assert stored.attrs["scenario"].startswith(path.read_text())
    assert stored.attrs["seed"] == str(seed)
    assert list(json.loads(stored.attrs["plugin_files"])) == ["toys.py"]
    assert json.loads(stored.attrs["versions"])["numpy"] == np.__version__
    assert stored.status.attrs["flag_meanings"] == "ok failed skipped pending declined"
    assert all("long_name" in stored[name].attrs for name in stored.data_vars)


@pytest.mark.parametrize("values", [[False, True], ["kmeans", {"type": "top", "count": 2}]])
def test_axes_of_any_type_are_stored_and_resumed(tmp_path, values):
    key = "learners.paper." + ("clusterer" if "kmeans" in values else "estimator.symmetric")
    first, again = (
        netsim.run(small(sweep={key: values}), output=tmp_path / "out.nc", workers=1) for _ in "12"
    )
    xr.testing.assert_equal(first, again)
    xr.testing.assert_equal(first, xr.load_dataset(tmp_path / "out.nc"))


@pytest.mark.filterwarnings("ignore:String dimension")
def test_labels_survive_loading_joining_and_saving(tmp_path):
    for name in ("a", "a much longer name"):
        scenario = small(learners={name: {"estimator": "granger"}})
        netsim.run(scenario, output=tmp_path / f"{name}.nc", workers=1)
    parts = [xr.load_dataset(path) for path in sorted(tmp_path.glob("a*.nc"), reverse=True)]
    xr.concat(parts, "learner").to_netcdf(tmp_path / "joined.nc")
    joined = xr.load_dataset(tmp_path / "joined.nc")
    assert joined.learner.values.tolist() == ["a", "a much longer name"]


def test_a_learner_is_skipped_where_it_has_too_few_samples():
    with pytest.warns(netsim.NetsimWarning, match="granger cannot run: it needs at least"):
        results = netsim.run(small(sweep={"signal.samples": [4, 500]}), workers=1)
    assert results.status.values[:, 0].tolist() == [[2] * 3, [0] * 3]
    assert results.f1[0].isnull().all()


def test_a_failure_is_recorded_and_the_rest_go_on(tmp_path):
    path = toy_study(tmp_path, 'learners.paper.estimator = "granger"')
    calm = netsim.run(path, runs=20, workers=1)
    with pytest.warns(netsim.NetsimWarning):
        results = netsim.run(path, runs=20, overrides=draw(fails=0.4, says="hm"), workers=1)
    unlucky = calm.number.sel(learner="draw").values < 0.4
    np.testing.assert_array_equal(results.status.sel(learner="draw"), unlucky)
    assert (results.status.sel(learner="paper") == 0).all()
    failure = "estimator draw (from toys.py) raised ZeroDivisionError: unlucky"
    notes = results.note_text.values[results.note.sel(learner="draw")]
    assert notes.tolist() == [failure if each else "hm" for each in unlucky]


def test_a_study_that_only_fails_stops_early(tmp_path):
    with pytest.warns(netsim.NetsimWarning, match="unlucky"):
        results = netsim.run(toy_study(tmp_path), runs=10**5, overrides=draw(fails=1), workers=1)
    assert 10 <= (results.status == 1).sum() < (results.status == 3).sum()


def test_debug_lets_the_error_through(tmp_path):
    with pytest.raises(ZeroDivisionError):
        netsim.run(toy_study(tmp_path), overrides=draw(fails=1), debug=True)


def test_a_class_from_a_notebook_works_with_workers_and_replay():
    @attrs.frozen(kw_only=True)
    class Star(netsim.GraphModel):
        type_name = "star"
        leaves: int = 3

        def generate(self, rng):
            netsim.record("gap", self.leaves)
            return nx.star_graph(self.leaves)

    scenario = small(graph=Star(), observer="all", sweep={"graph.leaves": [4, 5]})
    results = netsim.run(scenario, workers=2)
    assert results.recorded_gap.values[:, 0, 0].tolist() == [4, 5]
    with pytest.raises(netsim.InputError, match="give the dict that holds it"):
        netsim.replay(results, graph_leaves=5, run=0)
    assert netsim.replay(results, scenario=scenario, graph_leaves=5, run=0).graph.n == 6


def test_kept_scores_are_labelled_or_else_padded():
    whole = netsim.run(small(keep_scores=True, observer="all"), workers=1)
    assert whole.selected.dtype == bool
    assert "node_label" not in whole.coords

    results = netsim.run(small(keep_scores=True, sweep={"graph.n": [12, 20]}), workers=1)
    stored = results.sel(graph_n=12, run=1, learner="paper")
    trial = netsim.replay(results, graph_n=12, run=1)
    np.testing.assert_array_equal(stored.node_label[:6], trial.observation.labels)
    np.testing.assert_array_equal(stored.score[:6, :6], trial.scores["paper"].to_xarray())
    joined = nx.to_numpy_array(trial.graph.to_networkx(), trial.observation.labels.tolist())
    np.testing.assert_array_equal(stored.truth[:6, :6].fillna(0), joined)
    assert stored.score[6:].isnull().all()
    assert stored.node_label[6:].isnull().all()


def test_a_converter_that_would_change_a_rebuilt_component_is_refused():
    @attrs.frozen
    class Doubled(netsim.GraphModel):
        type_name = "doubled"
        n: int = attrs.field(converter=lambda n: 2 * n)

        def generate(self, rng):
            return nx.cycle_graph(self.n)

    with pytest.raises(netsim.InputError, match="the converter of n must leave"):
        netsim.run(small(graph=Doubled(4)))


def test_declining_is_a_finding_that_is_counted_and_not_tried_again(tmp_path):
    words = ["run", ROOT / "scenarios/quickstart.toml", "-o", tmp_path / "out.nc", "--runs", 12]
    words += flags({"policy": "uniform", "signal.samples": "inf", "graph.n": 40})
    first, again = (command(*words, "--workers", 1) for _ in range(2))
    assert (first.returncode, again.returncode) == (0, 0)
    assert "12 trials were stored already" in again.stderr
    results = xr.load_dataset(tmp_path / "out.nc")
    declined = (results.status == 4).sum(["signal_samples", "run"])
    assert declined.sel(learner="paper") == 0 < declined.sel(learner="netsim")
    assert (netsim.summarize(results).declined.squeeze() == declined.squeeze()).all()
    assert "declined" in first.stdout.splitlines()[0]


def test_learner_seconds_leave_out_the_simulation_and_the_other_learners(tmp_path):
    path = toy_study(tmp_path, 'learners.paper.estimator = "granger"')
    results = netsim.run(path, overrides=draw(seconds=0.01), workers=1)
    assert (results.learner_seconds.sel(learner="draw") >= 0.01).all()
    assert (results.learner_seconds < results.seconds).all()


def test_the_points_of_a_run_share_their_graph_and_a_baseline_is_computed_once(tmp_path):
    @attrs.frozen
    class Logged(netsim.GraphModel):
        type_name = "logged"

        def generate(self, rng):
            with (tmp_path / "graphs").open("a") as log:
                log.write("x")
            netsim.record("first", rng.random())
            return nx.cycle_graph(6)

    sweep = {"policy.rho": [0.2, 0.4, 0.6], "learners.paper.estimator.symmetric": [False, True]}
    overrides = {f"sweep.{key}": values for key, values in sweep.items()}
    overrides |= {"graph": Logged(), "learners.paper.estimator": "granger"}
    results = netsim.run(
        toy_study(tmp_path), overrides=overrides | draw(log=str(tmp_path / "log")), workers=1
    )
    assert (tmp_path / "graphs").read_text() == "x" * 4
    assert len(logged(tmp_path / "log")) == 3 * 4
    assert (results["first"] == results["first"][0, 0, 0]).all()
    assert (results.status == 0).all()


def test_one_learners_needs_fail_no_other():
    values = np.random.default_rng(0).normal(size=(600, 4))
    values[:300, 0] = values[300:, 1] = np.nan
    learners = {name: {"estimator": name} for name in ("granger_test", "correlation")}
    scenario = {"data": {"series": values}, "learners": learners}
    with pytest.warns(netsim.NetsimWarning, match="under two rows in common"):
        both = netsim.run(scenario, workers=1)
        del learners["correlation"]
        alone = netsim.run(scenario, workers=1)
    assert both.status.values.ravel().tolist() == [0, 1]
    np.testing.assert_array_equal(both.score[0], alone.score[0])
