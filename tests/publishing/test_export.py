import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import netsim
from netsim.files import HASHED, file_digest
from netsim.publishing import export
from netsim.publishing.environment import write_requirements
from tests.studies import ROOT, assert_same_numbers, small, toy_study

ON_A_FILE = """# The author's comment.
runs = 2
graph = {{ type = "file", path = '{}' }}
policy = "laplacian"
signal = {{ type = "var", samples = 200 }}
learners.paper.estimator = "granger"
"""


@pytest.fixture
def quick(monkeypatch):
    """Leave out the slow parts, which the first test covers."""
    monkeypatch.setattr(export, "report", lambda results: "")
    monkeypatch.setattr(export, "write_requirements", lambda versions, folder: [])


def ring_at(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("source,target\n" + "".join(f"{k},{(k + 1) % 6}\n" for k in range(6)))
    return path


def again(folder="out"):
    return netsim.run(Path(folder, "scenario.toml"), workers=1)


def test_the_folder_alone_gives_the_same_numbers(cli, tmp_path):
    (work := tmp_path / "work").mkdir()
    (work / "offset.txt").write_text("5")
    scenario = toy_study(work, 'learners.draw.estimator = { type = "draw", offset = "offset.txt" }')
    scenario.write_text(scenario.read_text().replace('learners.draw.estimator = "draw"\n', ""))
    first = netsim.run(scenario, overrides={"graph.n": 7}, output=work / "results/a.nc", workers=1)
    cli("export", work / "results/a.nc", "-o", "out", "--data")
    shutil.rmtree(work)

    carried, *pins = Path("out/requirements.txt").read_text().splitlines()
    assert carried.startswith("./wheels/netsim-")
    assert f"numpy=={np.__version__}" in pins
    assert not [each for each in pins if each.startswith("netsim")]
    pip = [sys.executable, "-m", "pip", "-q", "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.check_call([*pip, "--target", tmp_path / "site", carried], cwd="out")
    program = "import netsim.cli as c, netsim_plugins as p; print(c.__file__, p.__file__); c.main()"
    words = [sys.executable, "-c", program, "run", "scenario.toml", "--workers", "1"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(words, cwd="out", env=environment, text=True)
    assert printed.count(str(tmp_path / "site")) == 2
    assert_same_numbers(xr.load_dataset("out/results/toy.nc"), first)
    assert "<h1>toy</h1>" in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize("spelling", ["../shared/ring.csv", "{}/shared/ring.csv"])
def test_a_file_from_outside_moves_into_the_folder(cli, quick, tmp_path, spelling):
    ring = ring_at(tmp_path / "shared/ring.csv")
    Path("study").mkdir()
    Path("study/a.toml").write_text(ON_A_FILE.format(spelling.format(tmp_path)))
    first = netsim.run("study/a.toml", output="results/a.nc", workers=1)
    HASHED.clear()
    cli("export", "results/a.nc", "-o", "listed")
    digest, place = Path("listed/SHA256SUMS").read_text().split()
    assert digest == file_digest(ring)
    assert not list(Path("listed").rglob("*.csv"))
    cli("export", "results/a.nc", "-o", "out", "--data")
    ring.unlink()
    assert file_digest(Path("out", place)) == digest
    assert Path("out/scenario.toml").read_text().startswith("# The author's comment.")
    assert_same_numbers(again(), first)


def test_a_changed_data_file_is_not_copied(cli, quick):
    ring = ring_at(Path("ring.csv"))
    Path("a.toml").write_text(ON_A_FILE.format(ring))
    netsim.run("a.toml", output="a.nc", workers=1)
    ring.write_text("private")
    with pytest.raises(netsim.InputError, match="has changed"):
        cli("export", "a.nc", "-o", "out", "--data")
    assert not Path("out").exists()
    assert "was not checked" in cli("export", "a.nc", "-o", "out").output


def test_a_plugin_file_runs_only_if_the_scenario_is_named(cli, quick, tmp_path):
    scenario = toy_study(tmp_path)
    with Path("toys.py").open("a") as plugin:
        print("Path('ran').touch()", file=plugin)
    netsim.run(scenario, output="a.nc", workers=1)
    Path("ran").unlink()
    netsim.components.discovery._load_file.cache_clear()
    cli("export", "a.nc", "-o", "out")
    assert not Path("ran").exists()
    assert Path("out/toys.py").read_bytes() == Path("toys.py").read_bytes()


def test_a_plugin_takes_its_neighbours_along_and_must_be_unchanged(cli, quick, tmp_path):
    scenario = toy_study(tmp_path)
    Path("sizes.py").write_text("SIZE = 8")
    code = Path("toys.py").read_text().replace("import netsim\n", "import netsim\nimport sizes\n")
    Path("toys.py").write_text(code.replace("cycle_graph(self.n)", "cycle_graph(sizes.SIZE)"))
    first = netsim.run(scenario, output="a.nc", workers=1)
    with pytest.raises(netsim.InputError, match="imports files of its own"):
        cli("export", "a.nc", "-o", "out")
    cli("export", "a.nc", "-o", "out", "--scenario", scenario)
    Path("sizes.py").write_text("SIZE = 10")
    assert_same_numbers(again(), first)
    with pytest.raises(netsim.InputError, match=r"source code of ring \(graph\) has changed"):
        cli("export", "a.nc", "-o", "other", "--scenario", scenario)


def test_a_dict_is_written_out_on_its_own_grid(cli, quick):
    cases = {
        "plain": {},
        "slow": {"policy": {"rho": 0.9}, "learners": {"paper": {"estimator": "one_lag"}}},
    }
    observer = {"type": "instrument", "probe": {"type": "random_subset", "fraction": 0.5}}
    scenario = small(cases=cases, observer=observer, sweep={"observer.probe.fraction": [0.5, 1]})
    changes = {"learners.paper.label": "$A$", "plot.ylim": [0, 1]}
    first = netsim.run(scenario, overrides=changes, output="a.nc", workers=1)
    cli("export", "a.nc", "-o", "out")
    written = tomllib.loads(Path("out/scenario.toml").read_text("utf-8"))
    assert (written["learners"]["paper"]["label"], written["plot"]["ylim"]) == ("$A$", [0, 1])
    assert_same_numbers(again(), first)


@pytest.mark.parametrize("as_text", [True, False])
def test_formulas_and_a_tuning_are_repeated(cli, quick, as_text):
    import tomli_w

    tune = {"estimator.symmetric": [False, True], "metric": "auc", "runs": 2}
    scenario = small(learners={"a": {"estimator": "granger", "tune": tune}}, sweep={"c": [9, 40]})
    scenario["signal"]["samples"] = "c * graph.n"
    Path("a.toml").write_text(tomli_w.dumps(scenario))
    first = netsim.run("a.toml" if as_text else scenario, output="a.nc", workers=1)
    said = cli("export", "a.nc", "-o", "out").output
    assert ("a case for each point" in said) != as_text
    np.testing.assert_equal(again().gap.values, first.gap.values)


def test_an_inference_is_exported(cli, quick):
    series = np.random.default_rng(0).normal(size=(99, 3))
    np.savetxt("series.csv", series, delimiter=",", header="a,b,c", comments="")
    cli("infer", "edges", "series.csv", "--estimator", "granger_test", "-o", "a.nc")
    cli("export", "a.nc", "-o", "out", "--data")
    np.testing.assert_equal(again().score.squeeze().values, xr.load_dataset("a.nc").score.values)


def test_format_1_is_exported(cli, quick):
    cli("export", path := ROOT / "tests/results/format-1.nc", "-o", "out")
    with pytest.warns(netsim.NetsimWarning, match="cannot run"):
        xr.testing.assert_allclose(again().gap, xr.load_dataset(path).gap)
    with pytest.raises(netsim.InputError, match="exists already"):
        cli("export", path, "-o", "out")


def test_a_result_cannot_place_a_file_outside_the_folder(cli, quick):
    Path("a.toml").write_text(ON_A_FILE.format(ring_at(Path("ring.csv"))))
    results = netsim.run("a.toml", output="a.nc", workers=1)
    settings = results.attrs["settings"].replace('"ring.csv"', '"x/../../escaped.csv"')
    results.assign_attrs(settings=settings).to_netcdf("b.nc")
    cli("export", "b.nc", "-o", "out", "--data")
    assert sorted(map(str, Path().rglob("escaped.csv"))) == ["out/data/escaped.csv"]


def test_data_in_memory_are_refused(cli, quick):
    series = np.random.default_rng(0).normal(size=(99, 3))
    netsim.save_inferred(netsim.infer_edges(series, estimator="granger_test"), "a.nc")
    with pytest.raises(netsim.InputError, match="ndarray in memory"):
        cli("export", "a.nc", "-o", "out")


def test_the_versions_that_made_a_result_are_pinned_and_no_unknown_name(tmp_path):
    versions = json.loads('{"netsim": "0.1.0", "numpy": "1.9, 2.0.1", "netsim-mine": "1"}')
    doubts = " ".join(write_requirements(versions, tmp_path))
    assert (tmp_path / "requirements.txt").read_text().split()[1:] == ["numpy==2.0.1"]
    assert "several versions of numpy" in doubts
    assert "netsim-mine 1, which is not installed" in doubts
