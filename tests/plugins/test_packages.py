"""The example package and a new one, installed as a third party's would be."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import xarray as xr

from netsim.cli import new

EXAMPLE = Path(__file__).parents[2] / "plugins/example"


def python(*arguments, cwd, **environment):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(params=["example", "new"])
def package(request, tmp_path):
    if request.param == "example":
        return Path(shutil.copytree(EXAMPLE, tmp_path / "example"))
    new.plugin(tmp_path / "small-world")
    return tmp_path / "small-world"


def test_its_tests_pass_and_it_asks_pypi_for_no_netsim(package):
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    needed = project["dependencies"] + project["optional-dependencies"]["test"]
    assert not [each for each in needed if each.startswith("netsim")]
    python("-m", "pytest", "-q", cwd=package)


def test_it_runs_through_its_entry_point_with_workers(package, tmp_path):
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    python("-m", "pip", "install", *offline, "--target", tmp_path / "site", package, cwd=tmp_path)
    run = ["run", package / "scenario.toml", "--runs", 2, "--workers", 2, "-o", "out.nc"]
    main = "from netsim.cli import main; main()"
    python("-c", main, *run, cwd=tmp_path, PYTHONPATH=str(tmp_path / "site"))
    results = xr.load_dataset(tmp_path / "out.nc")
    assert (results.status == 0).all()
    assert results.f1.isel(learner=0, signal_samples=-1).mean() > 0.9
    assert f"netsim-{package.name}" in str(results.attrs)
