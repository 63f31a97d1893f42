"""``netsim infer``, with labels that other programs would take for code."""

import subprocess
import sys
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from typer.testing import CliRunner

from netsim import InputError
from netsim.cli.infer import app

pytestmark = pytest.mark.filterwarnings("ignore::netsim.errors.NetsimWarning")

LABELS = ["=SUM(A1)", "a<b & $c", "[bold]", "$x^$", "007", "x, y"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """The first series drives the second, and the third the fourth; the input acts on the first."""
    monkeypatch.chdir(tmp_path)
    values = np.random.default_rng(0).normal(size=(500, 8))
    values[:, 0] += values[:, 6]
    values[1:, [1, 3]] += [0.9, 0.5] * values[:-1, [0, 2]]
    dates = pd.date_range("2020", periods=500)
    pd.DataFrame(values[:, :6], dates, LABELS).to_csv("series.csv")
    pd.DataFrame(values[:, 6:], dates, ["@in$1$", "<z>"]).to_csv("inputs.csv")
    (tmp_path / "truth.csv").write_text("0,1\n2,3\n")


def infer(command, *arguments):
    result = CliRunner().invoke(app, [*command.split(), *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def texts(svg):
    return {each.text for each in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")}


def test_edges_in_every_format():
    printed = infer("edges series.csv --truth truth.csv -o e.csv -o e.graphml -o e.nc -o e.svg")
    assert all(label in printed for label in LABELS[:4])
    assert "2 directed edges among 6 series" in printed
    table = pd.read_csv("e.csv")
    assert list(table) == [
        *("source", "target", "weight", "strength", "q_value"),
        *("probability", "lag", "directed"),
    ]
    assert list(table.source) == ["'=SUM(A1)", "[bold]"]
    graph = nx.read_graphml("e.graphml")
    assert list(graph) == LABELS
    assert list(graph.edges) == [(LABELS[0], LABELS[1]), (LABELS[2], LABELS[3])]
    assert [weight for *_, weight in graph.edges(data="weight")] == pytest.approx(table.weight)
    dataset = xr.load_dataset("e.nc")
    assert (dataset.auc, list(dataset.source.values)) == (1, LABELS)
    assert set(LABELS) <= texts("e.svg")


def test_centrality_in_every_format():
    printed = infer(
        "centrality series.csv --inputs inputs.csv -o c.csv -o c.graphml -o c.nc -o c.svg"
    )
    assert "when shifted in time" in printed
    table = pd.read_csv("c.csv")
    assert list(table["rank"]) == [1, 2, 3, 4, 5, 6]
    assert table.strength.is_monotonic_decreasing
    assert {"'=SUM(A1)", "007"} <= set(table.node)
    assert "influence of @in$1$" in table
    assert set(LABELS) <= set(nx.read_graphml("c.graphml"))
    assert xr.load_dataset("c.nc").influence.dims == ("node", "input")
    assert {*LABELS, "@in$1$", "<z>"} <= texts("c.svg")


def test_no_edges_is_an_answer():
    printed = infer("edges series.csv -o e.csv -o e.graphml -o e.png --columns", "007,[bold]")
    assert printed.startswith("0 directed edges among 2 series.\n\nThese are the likeliest pairs")
    assert pd.read_csv("e.csv").empty
    assert list(nx.read_graphml("e.graphml")) == ["007", "[bold]"]


def test_settings_reach_the_learner_and_the_data():
    infer(
        "edges series.csv --set estimator.lags=3 --clusterer top --set clusterer.count=4 --all "
        "--start 2020-02 -o e.nc -o e.csv --exclude",
        "x, y",
    )
    assert xr.load_dataset("e.nc").lags == 3
    assert list(pd.read_csv("e.csv").selected) == [True] * 4 + [False] * 16


def test_a_plugin_file(tmp_path):
    (tmp_path / "every.py").write_text(
        "import attrs, netsim\n"
        "@attrs.frozen(kw_only=True)\n"
        "class Every(netsim.Clusterer):\n"
        "    type_name = 'every'\n"
        "    def split(self, scores):\n"
        "        return scores.strength >= 0\n"
        "@netsim.hookimpl\n"
        "def netsim_components():\n"
        "    return [Every]\n"
    )
    assert "30 directed edges" in infer("edges series.csv --plugin every.py --clusterer every")


def test_no_file_is_replaced_without_leave(tmp_path):
    (tmp_path / "e.csv").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        infer("edges series.csv -o e.nc -o e.csv")
    assert (tmp_path / "e.csv").read_text() == "mine"
    assert not (tmp_path / "e.nc").exists()
    infer("edges series.csv -o e.csv --overwrite")
    assert len(pd.read_csv("e.csv")) == 2
    with pytest.raises(InputError, match="is read by this command"):
        infer("edges series.csv -o series.csv --overwrite")


def test_bad_input_ends_with_a_message_and_status_2():
    command = [sys.executable, "-c", "from netsim.cli import main; main()", "infer", "edges"]
    done = subprocess.run([*command, "series.csv", "--start=2030"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("series.csv runs from 2020-01-01 to")


def test_several_files_and_the_options_of_each_kind(tmp_path):
    frame = pd.read_csv("series.csv", index_col=0).iloc[:, :2]
    for stem, label in zip("ab", LABELS, strict=False):
        frame[label].rename("price").to_csv(f"{stem}.csv", sep=":", date_format="%Y%m%d")
    (tmp_path / "truth.txt").write_text("b/a\n")
    options = "--separator : --truth truth.txt --truth-separator / --truth-transpose --no-prepare"
    infer(f"edges a.csv b.csv {options} --missing -999 -o e.nc")
    dataset = xr.load_dataset("e.nc")
    assert (dataset.auc, list(dataset.source.values)) == (1, ["a", "b"])


def test_a_truth_the_wrong_way_round_is_named(tmp_path):
    (tmp_path / "truth.csv").write_text("1,0\n3,2\n")
    with pytest.warns(UserWarning, match="far better transposed"):
        infer("edges series.csv --truth truth.csv")


def test_centrality_standardizes_unless_it_is_told_not_to():
    frame = pd.read_csv("series.csv", index_col=0).set_axis(list("abcdef"), axis=1)
    frame.assign(b=frame.a + frame.b / 9, f=1000 * frame.f).to_csv("series.csv")
    for flag, first in (("", "ab"), ("--standardize", "ab"), ("--no-standardize", "f")):
        infer(f"centrality series.csv {flag} -o c.csv --overwrite")
        assert pd.read_csv("c.csv").node[0] in first
