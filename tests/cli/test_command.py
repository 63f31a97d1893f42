import io
import os
import pty
import subprocess
import sys

import pandas as pd
import pytest
import xarray as xr

import netsim
from netsim.components.catalogue import Catalogue
from netsim.components.reference import snippet
from tests.studies import COMMAND, ROOT, command, draw, flags, small, toy_study


def test_run_saves_under_results_and_prints_the_datasets_means(tmp_path):
    done = command("run", toy_study(tmp_path), "--set", "sweep.graph.n=[5,7]", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "Saved results/toy.nc.\n")
    means = xr.load_dataset(tmp_path / "results/toy.nc").f1.mean("run").values.ravel()
    header, _, *rows = done.stdout.splitlines()[:4]
    assert header.split() == ["graph_n", "learner", "exact_recovery", "f1", "trials"]
    assert [row.split()[5] for row in rows] == [f"{mean:.3f}" for mean in means]
    assert command("show", tmp_path / "results/toy.nc").stdout == done.stdout


def test_failures_are_counted_and_give_status_1(tmp_path):
    words = ["run", toy_study(tmp_path), "--runs", 20, "--workers", 1, *flags(draw(fails=0.5))]
    done = command(*words, cwd=tmp_path)
    failed = (xr.load_dataset(tmp_path / "results/toy.nc").status == 1).sum().item()
    assert done.returncode == 1
    assert done.stdout.splitlines()[2].split()[-2:] == [str(20 - failed), str(failed)]
    assert f"ZeroDivisionError: unlucky ({failed} of 20 trials)" in done.stderr
    assert "Traceback" not in done.stderr
    assert 'toys.py", line' in command(*words, "--debug", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "toy.toml", "--set", "policy.rho=1.2"], "toy.toml: policy.rho must be below 1"),
        (["run", "toy.toml", "--set", "policy.rho"], "expected key=value"),
        (["show", "toy.toml"], "toy.toml is not a netCDF file"),
        (["plot", "toy.nc", "-o", "toy.jpg"], "must end in .png, .svg, .pdf"),
        (["describe", "grainger"], "did you mean 'granger'?"),
        (["list", "grafs"], "did you mean 'graph'?"),
    ],
)
def test_bad_input_gives_status_2_and_one_line(tmp_path, words, message):
    toy_study(tmp_path)
    done = command(*words, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    [line] = done.stderr.splitlines()
    assert message in line


def test_check_counts_the_trials(tmp_path):
    done = command("check", toy_study(tmp_path), "--set", "sweep.graph.n=[5,6,7]")
    assert "12 trials\ndimensions: graph_n: 3, learner: 1, run: 4" in done.stdout


def test_the_csv_has_the_summary_and_no_formula(tmp_path):
    scenario = small(cases={"=SUM(A1)": {}, "a,b": {"graph.p": 0.5}})
    summary = netsim.summarize(netsim.run(scenario, output=tmp_path / "out.nc", workers=1))
    table = pd.read_csv(io.StringIO(command("show", tmp_path / "out.nc", "--csv").stdout))
    assert table.case.tolist() == ["'=SUM(A1)", "a,b"]
    assert table.gap_low.tolist() == pytest.approx(summary.gap.sel(statistic="low").values.ravel())


def test_a_terminal_shows_a_progress_bar(tmp_path):
    screen, terminal = pty.openpty()
    words = [*COMMAND, "run", toy_study(tmp_path), "--workers", "1"]
    subprocess.run(words, cwd=tmp_path, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    assert b"100%" in os.read(screen, 65536)
    os.close(screen), os.close(terminal)


@pytest.mark.parametrize(
    ("word", "absent"),
    [("--help", {"numpy", "attrs"}), ("list", {"numba", "matplotlib", "pandas", "networkx"})],
)
def test_quick_commands_load_no_heavy_library(word, absent):
    words = [sys.executable, "-X", "importtime", *COMMAND[1:], word]
    imports = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    loaded = {line.split()[-1].partition(".")[0] for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & absent


def test_each_snippet_is_toml_with_the_components_own_defaults():
    import tomllib

    from netsim.components.conversion import converted
    from netsim.parameters import parameters_of

    for entry in Catalogue().entries():
        table = tomllib.loads(snippet(entry).partition("\n")[2])
        assert table.pop("type") == entry.name
        for key, value in table.items():
            parameter = parameters_of(entry.component)[key]
            if parameter.nests and value:
                assert netsim.component(parameter.nests.kind, value) == parameter.default
            else:
                assert converted(key, value, parameter.type, ROOT) == parameter.default
