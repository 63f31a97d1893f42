"""What ``netsim find`` gives is shown, plotted, reported and exported as a study is."""

import shlex
from pathlib import Path

import pytest
import xarray as xr

import netsim
from netsim.publishing import export

SCENARIO = """
graph = { type = "erdos_renyi", p = 0.3 }
policy = "laplacian"
signal = { type = "var", samples = 1000, sampler = "moments" }
learners.paper = { estimator = "granger", label = "a_b & 50%" }
sweep."graph.n" = [8, 12]
"""
QUESTION = (
    "--metric max_error --along signal.samples --level 0.05 --precision 0.2 --between 100 1e6"
)


def test_a_search_goes_all_the_way(cli, monkeypatch):
    Path("a.toml").write_text(SCENARIO)
    printed = cli("find", "a.toml", *QUESTION.split(), "-o", "a.nc", "--workers", 1).stdout
    found = xr.load_dataset("a.nc")
    assert cli("show", "a.nc").stdout == printed
    with pytest.raises(netsim.InputError, match="--baseline is for the result of netsim run"):
        cli("show", "a.nc", "--baseline", "paper")

    last = found.isel(graph_n=-1, learner=0)
    latex = cli("show", "a.nc", "--latex").stdout
    assert r"Learner: a\_b \& 50\%" in latex
    assert rf"$12$ & ${last.value:.0f}$ {{\scriptsize$[{last.low:.0f}, {last.high:.0f}]$}}" in latex
    cli("plot", "a.nc", "-o", "a.svg", "--xlabel", "Size")
    assert all(each in Path("a.svg").read_text("utf-8") for each in ("exponent", "Size"))

    monkeypatch.setattr(export, "write_requirements", lambda versions, folder: [])
    assert "not checked" not in cli("export", "a.nc", "-o", "out").output
    assert "exponent in [" in Path("out/report.html").read_text("utf-8")
    monkeypatch.chdir("out")
    [line] = [x for x in Path("README.md").read_text("utf-8").splitlines() if "again.nc" in x]
    cli(*shlex.split(line)[1:], "--workers", 1)
    xr.testing.assert_equal(xr.load_dataset("results/again.nc"), found)
