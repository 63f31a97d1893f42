"""Kinds of scores, and their further arrays."""

import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import netsim
from tests.studies import ROOT, assert_same_numbers, command, small

ROLES = ROOT / "tests/scores/roles.py"
MEASURED = """
plugins = ["roles.py"]
data = { series = "series.csv", truth = "truth.csv" }
learners.mine.estimator = "lead"
"""


def test_a_third_kind_from_a_plugin_file_runs_saves_shows_and_plots(tmp_path):
    boss, *others = np.random.default_rng(0).normal(size=(3, 500))
    followers = {f"clerk {k}": each + np.roll(boss, 1) for k, each in enumerate(others)}
    pd.DataFrame({"boss": boss, **followers}).to_csv(tmp_path / "series.csv", index=False)
    (tmp_path / "truth.csv").write_text("cause,effect\nboss,clerk 0\nboss,clerk 1\n")
    (tmp_path / "roles.toml").write_text(MEASURED)
    shutil.copy(ROLES, tmp_path)

    ran = command("run", "roles.toml", "-o", "out.nc", cwd=tmp_path)
    header, _, first = ran.stdout.splitlines()[2:5]
    assert header.split() == ["rank", "node", "score", "strength", "place", "leads", "selected"]
    assert [first.split()[k] for k in (1, 4, 5, 6)] == ["boss", "2", "yes", "yes"]
    assert "1 of the nodes lead.\nAgainst the truth: wrong_roles 0" in ran.stdout
    stored = xr.load_dataset(tmp_path / "out.nc").squeeze()
    assert (stored.scores_kind, stored.leads.dtype, stored.place.dtype) == ("roles", bool, int)

    # A result never runs a file, so without the scenario only the kind's own remark is missing.
    plain = command("show", "out.nc", cwd=tmp_path).stdout
    assert plain == ran.stdout.replace("1 of the nodes lead.\n", "")
    assert command("show", "out.nc", "--scenario", "roles.toml", cwd=tmp_path).stdout == ran.stdout
    [ax] = netsim.plot_inferred(stored)
    assert ax.get_yticklabels()[0].get_text() == "boss"


def test_three_kinds_share_a_study_that_is_extended_and_replayed(tmp_path):
    learners = {name: {"estimator": name} for name in ("lead", "granger", "pca")}
    scenario = small(plugins=[ROLES], learners=learners, keep_scores=True)
    scenario |= {"sweep": {"graph.n": [24, 30]}}
    with pytest.warns(netsim.NetsimWarning):
        netsim.run(scenario, runs=2, output=tmp_path / "out.nc", workers=1)
        results = netsim.run(scenario, output=tmp_path / "out.nc", workers=1)
        assert_same_numbers(results, netsim.run(scenario, workers=1))
    assert results.scores_kind[0].values.tolist() == ["roles", "edges", "nodes"]
    assert results.wrong_roles.count(["graph_n", "run"]).values.tolist() == [6, 0, 0]

    where = {"graph_n": 24, "run": 2, "learner": "lead"}
    trial = netsim.replay(results, scenario=scenario, **where)
    table = netsim.ranked(results.sel(where))
    assert table.place.tolist() == list(range(11, -1, -1))
    assert table.node[0] == trial.observation.labels[trial.scores["lead"].values.argmax()]
    assert netsim.plot_scores(trial).get_xlabel() == "true value"


@pytest.mark.parametrize("blank", [0, np.nan])
@pytest.mark.parametrize("triangle", [np.tril, np.triu])
def test_symmetric_scores_come_from_whichever_triangle_is_filled(triangle, blank):
    full = np.add.outer([1.0, 2, 4], [1, 2, 4])
    filled = triangle(np.ones((3, 3), bool))
    scores = netsim.EdgeScores(
        np.where(filled, full, blank),
        list("abc"),
        symmetric=True,
        p_values=np.where(filled, full / 10, 1),
    )
    assert scores.values.tolist() == [3, 5, 6]
    assert scores.p_values.tolist() == [0.3, 0.5, 0.6]


def test_inputs_that_differ_between_points_keep_their_own_labels():
    rng = np.random.default_rng(0)
    inputs = pd.DataFrame(rng.normal(size=(300, 3)), columns=list("xyz"))
    series = inputs.to_numpy() @ rng.random((3, 12)) + rng.normal(0, 0.1, (300, 12))
    scenario = {
        "data": {"series": series},
        "learners": {"boosted": {"estimator": "adaptive_boosted"}},
        "cases": {name: {"data.inputs": [inputs[list(name)]]} for name in ("xy", "zy")},
    }
    given = netsim.run(scenario, workers=1).influence.notnull().all(["node", "learner", "run"])
    assert given.to_pandas().to_dict("list") == {"x": [1, 0], "y": [1, 1], "z": [0, 1]}


def test_p_values_may_fill_one_triangle_where_the_values_fill_both():
    p_values = [[1, 1, 1], [0.01, 1, 1], [1, 0.03, 1]]
    scores = netsim.EdgeScores(np.ones((3, 3)), list("abc"), symmetric=True, p_values=p_values)
    assert scores.p_values.tolist() == [0.01, 1, 0.03]
