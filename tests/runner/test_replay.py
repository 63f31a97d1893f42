import shutil

import numpy as np
import pytest

import netsim
from tests.studies import draw, small, toy_study


def test_a_replay_gives_the_stored_figures_from_a_file_or_a_selection(tmp_path):
    scenario = small(
        sweep={"graph.n": [12, 20], "c": [1, 2]}, cases={"a": {}, "b": {"graph.p": 0.5}}
    )
    overrides = {"signal.samples": "500 * c"}
    results = netsim.run(scenario, overrides=overrides, output=tmp_path / "out.nc", workers=1)
    stored = results.sel(case="b", graph_n=20, c=2, run=1, learner="paper")
    for trial in (
        netsim.replay(tmp_path / "out.nc", case="b", graph_n=20, c=2, run=1),
        netsim.replay(results.sel(case="b", graph_n=[20]), c=2, run=1),
    ):
        assert trial.measures["paper"]["max_error"] == stored.max_error
        assert trial.observation.series().shape == (1000, 10)
    np.testing.assert_allclose(
        trial.observation.covariance(), np.cov(trial.observation.series().T, bias=True), atol=1e-5
    )


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"run": 0}, r"give graph_n, one of \[12, 20\]"),
        ({"run": 0, "graph_n": 13}, "graph_n has no value 13"),
        ({"run": 0, "graph_m": 12}, "did you mean 'graph_n'"),
    ],
)
def test_a_trial_must_be_named(where, message):
    results = netsim.run(small(sweep={"graph.n": [12, 20]}), workers=1)
    with pytest.raises(netsim.InputError, match=message):
        netsim.replay(results, **where)


def test_a_result_never_runs_a_plugin_file_and_refuses_changed_files(tmp_path):
    (folder := tmp_path / "study").mkdir()
    (folder / "offset.txt").write_text("1")
    path = toy_study(folder)
    results = netsim.run(path, overrides=draw(offset=folder / "offset.txt"), workers=1)
    with pytest.raises(netsim.InputError, match=r"used toys\.py.* name the scenario"):
        netsim.replay(results, run=0)

    moved = shutil.move(folder, tmp_path / "moved")
    trial = netsim.replay(results, scenario=moved / "toy.toml", run=2)
    assert trial.measures["draw"]["gap"] == results.gap[0, 2]
    for name, what in (("offset.txt", "offset.txt"), ("toys.py", "the code of ring")):
        (moved / name).write_text((moved / name).read_text().replace("cycle", "path") + "\n")
        with pytest.raises(netsim.InputError, match=f"{what} has changed"):
            netsim.replay(results, scenario=moved / "toy.toml", run=2)
