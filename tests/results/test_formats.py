"""A result of each format version opens whole. These files are never written again."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import netsim
from netsim.results.outline import Outline
from netsim.results.storage import open_groups, open_results
from netsim.results.store import Records, Store
from tests.studies import command, invoke

FORMAT_1 = Path(__file__).with_name("format-1.nc")
FORMAT_2 = Path(__file__).with_name("format-2")


def test_format_1_holds_what_was_stored():
    results = open_results(FORMAT_1)
    assert (results.attrs["format_version"], results.attrs["seed"]) == (1, "9007199254740993")
    assert results.learner.values.tolist() == ["paper", "größer"]
    assert results.signal_samples.values.tolist() == [5, np.inf]
    assert (results.gap.sum(), results.score.sum()) == pytest.approx((-7.508028432, 0.955314104))
    np.testing.assert_equal(results.node_label.values[1, 0, 0], [0, 3, 4, np.nan])
    skipped = results.sel(case="short", graph_n=8, learner="paper", run=0)
    assert skipped.status == 2
    assert "at least 6 samples" in skipped.note_text.values[skipped.note]


def test_format_1_is_read_whole():
    dataset, store = open_results(FORMAT_1), Store()
    store.add(Records.of_dataset(dataset, outline := Outline.of_dataset(dataset)))
    rebuilt = store.dataset(outline).drop_vars("learner_seconds")
    xr.testing.assert_equal(rebuilt, xr.load_dataset(FORMAT_1))


def test_format_1_is_shown_plotted_and_replayed(tmp_path):
    path = shutil.copy(FORMAT_1, tmp_path)
    assert "größer" in command("show", path).stdout
    assert command("plot", path).returncode == 0
    assert netsim.replay(path, case="true", graph_n=8, run=2).graph.n == 8


def test_format_2_holds_what_was_stored():
    tuned, found = open_results(FORMAT_2 / "tuned.nc"), open_results(FORMAT_2 / "search.nc")
    assert tuned.status.isel(run=0).values.tolist() == [[2, 2], [0, 4]]
    assert tuned["learners_größer_clusterer_value"].values.tolist() == [0.02, 0.02]
    assert tuned.score.sum() == pytest.approx(5.956437707)
    assert open_groups(FORMAT_2 / "tuned.nc")["tuning"].f1.count() == 4
    assert (found.verdict.item(), round(found.value.item())) == ("found", 1112)
    assert open_groups(FORMAT_2 / "search.nc")["search"].sizes["trial"] == 320
    assert open_results(FORMAT_2 / "groups.nc").affinity.shape == (1, 2, 10, 2)


@pytest.mark.parametrize("name", ["tuned.nc", "search.nc", "groups.nc"])
def test_format_2_is_shown_and_plotted(tmp_path, name):
    path = shutil.copy(FORMAT_2 / name, tmp_path)
    assert open_results(FORMAT_2 / name).learner.values[0] in invoke("show", path).stdout
    invoke("plot", path, "-o", tmp_path / "plot.svg")
    assert (tmp_path / "plot.svg").stat().st_size > 1000


@pytest.mark.filterwarnings("ignore::netsim.errors.NetsimWarning")
@pytest.mark.parametrize("name", ["tuned", "groups"])
def test_format_2_is_extended(tmp_path, name):
    path, stored = shutil.copy(FORMAT_2 / f"{name}.nc", tmp_path), FORMAT_2 / f"{name}.nc"
    extended = netsim.run(FORMAT_2 / f"{name}.toml", runs=3, output=path, workers=1)
    xr.testing.assert_equal(extended.isel(run=[0, 1]), open_results(stored))


def test_a_later_format_is_refused(tmp_path):
    xr.load_dataset(FORMAT_1).assign_attrs(format_version=99).to_netcdf(tmp_path / "later.nc")
    with pytest.raises(netsim.InputError, match="a later netsim"):
        open_results(tmp_path / "later.nc")


@pytest.mark.filterwarnings("ignore::netsim.errors.NetsimWarning")
@pytest.mark.parametrize("name", ["finished.nc", "killed.nc"])
def test_a_study_of_format_1_with_a_plugin_file_is_replayed_and_extended(tmp_path, name):
    folder = shutil.copytree(FORMAT_1.with_name("format-1-study"), tmp_path / "study")
    (folder / "toys.py.txt").rename(folder / "toys.py")
    scenario, stored = folder / "study.toml", xr.load_dataset(folder / "finished.nc")
    trial = netsim.replay(folder / name, scenario=scenario, run=1)
    assert trial.measures["draw"]["gap"] == stored.gap.sel(learner="draw", run=1)

    extended = netsim.run(scenario, runs=3, output=folder / name, workers=1)
    xr.testing.assert_equal(
        extended[list(stored)].isel(run=[0, 1]).reset_coords(drop=True),
        stored.reset_coords(drop=True),
    )
    afresh = netsim.run(scenario, runs=3, workers=1)
    for variable in ("score", "node_score", "max_error", "vector_error"):
        xr.testing.assert_allclose(extended[variable], afresh[variable], atol=1e-6)
