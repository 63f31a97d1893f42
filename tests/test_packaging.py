"""netsim, installed outside the checkout, writes a scenario and runs it."""

import os
import shutil
import subprocess
import sys

import pytest
import xarray as xr

from tests.studies import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    for name in ("netsim", "plugins"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def wheel(source):
    subprocess.check_call([*PIP, "wheel", *OFFLINE, "--wheel-dir", source.parent, source])
    return next(source.parent.glob("netsim-*.whl"))


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Test"]):
        subprocess.check_call([*git, *words], cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_a_new_scenario_runs(package, source, tmp_path):
    site = tmp_path / "site"
    subprocess.check_call([*PIP, "install", *OFFLINE, "--target", site, package(source)])
    shutil.rmtree(source)

    def python(*words):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([sys.executable, *words], cwd=tmp_path, env=environment)

    where = python("-c", "import netsim, netsim_plugins as p; print(netsim.__file__, p.__file__)")
    assert where.decode().count(str(site)) == 2
    python(site / "bin/netsim", "new", "scenario", "first")
    python(site / "bin/netsim", "run", "first.toml", "--runs", "3", "--workers", "1")
    assert (xr.load_dataset(tmp_path / "results/first.nc").status == 0).all()
