"""A stored result says what made it, holds nothing private, and is not believed when damaged."""

import json
import shutil

import netCDF4
import numpy as np
import pytest
import xarray as xr

import netsim
from netsim.files import HASHED
from netsim.results import outline
from netsim.results.journal import Journal
from netsim.results.output import current_results
from netsim.scenario.load import load_scenario
from tests.studies import assert_same_numbers, command, draw, small, toy_study


@pytest.fixture
def journal(tmp_path, monkeypatch):
    """A study's results, and the journal that it would have left if killed at its very end."""
    scenario = small(runs=40, keep_scores=True)
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "remove", lambda self: None)
        patch.setattr("netsim.runner.dispatch._MOST_TRIALS", 4)
        results = netsim.run(scenario, output=tmp_path / "out.nc", workers=1)
    return scenario, results, (tmp_path / "out.nc.journal").read_bytes()


def test_a_damaged_journal_resumes_to_the_same_numbers_and_keeps_what_is_whole(tmp_path, journal):
    scenario, expected, whole = journal
    rng, output = np.random.default_rng(0), tmp_path / "out.nc"
    for attempt, at in enumerate([0, *rng.integers(len(whole) - 64, size=11)]):
        cut = attempt % 2
        output.unlink()
        damaged = whole[:at] if cut else whole[:at] + bytes(64) + whole[at + 64 :]
        (tmp_path / "out.nc.journal").write_bytes(damaged)
        resumed = netsim.run(scenario, output=output, workers=1)
        assert_same_numbers(resumed, expected)
        assert cut or (resumed.seconds == expected.seconds).sum() >= 40 - 2 * 4


def test_a_ruined_journal_blocks_neither_show_nor_overwrite(tmp_path, journal):
    scenario, expected, _ = journal
    for ruin in (b"SQLite format 3\0" + bytes(5000), np.random.default_rng(0).bytes(5000)):
        (tmp_path / "out.nc.journal").write_bytes(ruin)
        xr.testing.assert_equal(current_results(tmp_path / "out.nc"), expected)
    netsim.run(scenario | {"seed": 2}, output=tmp_path / "out.nc", overwrite=True, workers=1)
    assert [path.name for path in tmp_path.iterdir()] == ["out.nc"]


def test_a_result_that_is_damaged_anywhere_is_refused(tmp_path):
    netsim.run(small(), output=(output := tmp_path / "out.nc"), workers=1)
    whole = output.read_bytes()
    for at in range(64, len(whole) - 100, 211):
        output.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with pytest.raises(netsim.InputError, match="is damaged"):
            current_results(output)


def test_a_result_that_another_program_has_added_to_is_not_taken_for_damaged(tmp_path):
    netsim.run(small(), output=(output := tmp_path / "out.nc"), workers=1)
    for value in ("a remark", "a remake"):
        with netCDF4.Dataset(output, "a") as file:
            file.comment = value
        assert current_results(output).attrs["comment"] == value


def test_the_stored_scenario_is_the_study_that_ran(tmp_path):
    path = toy_study(tmp_path, '[sweep]\n"graph.n" = [5, 6]\n[cases.a]\n"policy.rho" = 0.2')
    (tmp_path / "offset.txt").write_text("1")
    overrides = {"graph.n": [7, 8], "policy.rho": 0.7, "policy.type": "metropolis", "name": 'é "x"'}
    overrides |= draw(offset=tmp_path / "offset.txt") | {"observer": {"type": "all", "noise": 1e-3}}
    later = {"seed": 5, "runs": 3, "policy": {"rho": 0.6}}
    for more in ({"overrides": overrides, "runs": 2}, {"overrides": later}):
        results = netsim.run(path, workers=1, **more)
        path.write_text(results.attrs["scenario"], encoding="utf-8")
        assert_same_numbers(netsim.run(path, workers=1), results)
    assert dict(results.number.sizes) == {"case": 1, "graph_n": 2, "learner": 1, "run": 3}
    assert {point.stages["policy"].rho for point in load_scenario(path).points} == {0.6}


def test_versions_name_a_plugins_libraries_and_all_that_made_a_part(tmp_path, monkeypatch):
    path, output = toy_study(tmp_path), tmp_path / "out.nc"
    toys = (tmp_path / "toys.py").read_text().replace("import os", "import os, psutil")
    (tmp_path / "toys.py").write_text(toys.replace("os.getpid()", "psutil.Process().pid"))
    with monkeypatch.context() as patch:
        patch.setattr(outline, "_version", lambda name: "0.1")
        netsim.run(path, output=output, workers=1)
    versions = json.loads(netsim.run(path, output=output, runs=6, workers=1).attrs["versions"])
    assert versions["numpy"] == f"0.1, {np.__version__}"
    assert {"networkx", "psutil"} <= versions.keys()


@pytest.fixture
def project(tmp_path):
    """A result in the folder of its scenario and its graph file."""
    (folder := tmp_path / "alice/study").mkdir(parents=True)
    (folder / "ring.txt").write_text("".join(f"{k} {(k + 1) % 12}\n" for k in range(12)))
    graph = {"type": "file", "path": folder / "ring.txt"}
    netsim.run(small(), overrides={"graph": graph}, output=folder / "results/out.nc", workers=1)
    HASHED.clear()
    return folder


def test_a_result_names_no_folder_and_finds_its_data_after_a_move(project, tmp_path):
    assert b"alice" not in (project / "results/out.nc").read_bytes()
    moved = shutil.move(project, tmp_path / "bob")
    assert netsim.replay(moved / "results/out.nc", run=0).graph.edge_count == 12


@pytest.mark.parametrize(
    "forged", [str, lambda path: {"file": str(path)}, lambda path: [str(path)]]
)
def test_a_result_causes_no_read_that_a_hash_does_not_vouch_for(project, tmp_path, forged):
    (secret := tmp_path / "secret.txt").write_text("my password\nis swordfish\n")
    results = current_results(project / "results/out.nc")
    settings = json.loads(results.attrs["settings"])
    settings["components"][0]["parameters"]["path"] = forged(secret)
    with pytest.raises(netsim.InputError, match=r"no hash|must be the path"):
        netsim.replay(results.assign_attrs(settings=json.dumps(settings)), run=0)


@pytest.mark.parametrize("settings", [None, "{}", "[" * 5000], ids=["none", "empty", "deep"])
def test_a_result_with_no_settings_gets_a_message(tmp_path, settings):
    results = netsim.run(small(), workers=1)
    results.attrs["settings"] = settings
    if settings is None:
        del results.attrs["settings"]
    results.to_netcdf(tmp_path / "bare.nc")
    with pytest.raises(netsim.InputError, match=r"lost the settings|with its attributes"):
        netsim.replay(tmp_path / "bare.nc", run=0)
    if settings is None:
        done = command("show", tmp_path / "bare.nc")
        assert (done.returncode, "lost the settings" in done.stderr) == (2, True)
