import importlib

import attrs
import netCDF4
import networkx as nx
import pytest
import xarray as xr

import netsim
from netsim.fingerprints.code import code_of
from netsim.results.output import claimed, current_results
from tests.studies import assert_same_numbers, command, draw, logged, small, toy_study


@pytest.fixture
def study(tmp_path):
    """Run the toy study into one file. Gives its results, and how many trials were computed."""
    path, log = toy_study(tmp_path), tmp_path / "log"
    (tmp_path / "offset.txt").write_text("1")
    base = draw(log=str(log), offset=tmp_path / "offset.txt")

    def run(overrides=None, output=tmp_path / "out/toy.nc", **options):
        log.unlink(missing_ok=True)
        results = netsim.run(
            path, overrides=base | (overrides or {}), output=output, workers=1, **options
        )
        return results, len(logged(log))

    return run


@pytest.mark.parametrize(
    ("overrides", "new"),
    [
        ({}, 0),
        ({"name": "renamed", "policy.rho": 0.5}, 0),
        ({"runs": 7}, 3),
        ({"sweep.graph.n": [8, 6]}, 4),
        ({"cases": {"old": {}, "new": {"policy": {"rho": 0.1}}}}, 4),
        ({"learners.paper.estimator": "granger"}, 0),
    ],
)
@pytest.mark.parametrize("keep", [False, True])
def test_only_what_is_new_is_computed(study, tmp_path, overrides, new, keep):
    study({"keep_scores": keep})
    extended, computed = study(overrides | {"keep_scores": keep})
    assert computed == new
    assert_same_numbers(extended, study(overrides | {"keep_scores": keep}, output=None)[0])
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["toy.nc"]


def test_padded_scores_of_both_kinds_are_resumed(tmp_path):
    learners = {"pairs": {"estimator": "one_lag"}, "boosted": {"estimator": "adaptive_boosted"}}
    scenario = small(keep_scores=True, learners=learners, sweep={"signal.sources": [2, 3]})
    scenario |= {
        "signal": {"type": "graph_filter", "samples": 500, "noise": 0.1},
        "policy": "laplacian",
    }
    scenario["sweep"]["graph.n"] = [30, 40]
    netsim.run(scenario, output=tmp_path / "out.nc", workers=1)
    extended = netsim.run(scenario, runs=4, output=tmp_path / "out.nc", workers=1)
    assert {"score", "node_score", "influence"} <= set(extended)
    assert_same_numbers(extended, netsim.run(scenario, runs=4, workers=1))


def test_comments_and_order_cost_nothing(study, tmp_path):
    study()
    lines = (tmp_path / "toy.toml").read_text().splitlines()
    (tmp_path / "toy.toml").write_text("\n".join(["# Now with a comment.", *reversed(lines)]))
    assert study()[1] == 0


@pytest.mark.parametrize(
    ("overrides", "edited", "cause"),
    [
        ({"runs": 3}, None, "runs was 4 and is now 3"),
        ({"seed": 4}, None, "seed was 3 and is now 4"),
        ({"policy.rho": 0.4}, None, "policy.rho was 0.5 and is now 0.4"),
        ({"policy": "metropolis"}, None, 'policy.type was "laplacian" and is now "metropolis".'),
        ({}, "toys.py", "the source code of ring (graph) has changed"),
        ({"metrics": []}, None, "the metric edge_recovery is gone"),
        ({}, "offset.txt", "the contents of learners.draw.estimator.offset have changed"),
    ],
)
def test_dropping_or_replacing_trials_is_refused(study, tmp_path, overrides, edited, cause):
    study()
    before = (tmp_path / "out/toy.nc").read_bytes()
    if edited:
        (tmp_path / edited).write_text(
            (tmp_path / edited).read_text().replace("cycle", "path") + "\n"
        )
    with pytest.raises(netsim.InputError) as refusal:
        study(overrides)
    assert cause in str(refusal.value)
    assert (tmp_path / "out/toy.nc").read_bytes() == before
    assert study(overrides, overwrite=True)[1] == (0 if "runs" in overrides else 4)


def test_an_edit_to_a_notebooks_class_or_to_what_it_calls_is_noticed(tmp_path):
    cell = """
def shape(n): return nx.cycle_graph(n)
@attrs.frozen
class Mine(netsim.GraphModel):
    type_name = "mine"
    def generate(self, rng): return shape(SIZE)
"""

    def run(cell, size=12):
        space = {"__name__": "__main__", "attrs": attrs, "nx": nx, "netsim": netsim, "SIZE": size}
        exec(cell, space)
        return netsim.run(small(graph=space["Mine"]()), output=tmp_path / "out.nc", workers=1)

    xr.testing.assert_equal(run(cell), run(cell))
    for edit in ((cell.replace("cycle", "path"),), (cell, 14)):
        with pytest.raises(netsim.InputError, match="source code of mine"):
            run(*edit)


def test_a_failure_is_tried_again(study, tmp_path):
    flaky = draw(fails=0.5, mended=str(tmp_path / "mended")) | {"runs": 10}
    with pytest.warns(netsim.NetsimWarning):
        failures = (study(flaky)[0].status == 1).sum()
    (tmp_path / "mended").touch()
    results, computed = study(flaky)
    assert 0 < computed == failures < 10
    assert_same_numbers(results, study(flaky, output=None)[0])


def test_somebody_elses_file_is_not_replaced(study, tmp_path):
    (tmp_path / "mine.nc").write_text("precious")
    with pytest.raises(netsim.InputError, match=r"not a netCDF file.*--overwrite"):
        study(output=tmp_path / "mine.nc")
    assert (tmp_path / "mine.nc").read_text() == "precious"


def test_an_output_that_cannot_be_written_is_found_first(study, tmp_path):
    with pytest.raises(netsim.InputError, match="cannot write"):
        study(output=tmp_path / "toy.toml/out.nc")
    assert not (tmp_path / "log").exists()


def test_a_second_run_on_one_output_is_refused(tmp_path):
    with claimed(tmp_path / "out.nc"):
        done = command("run", toy_study(tmp_path), "-o", tmp_path / "out.nc")
    assert done.returncode == 2
    assert "another run is writing" in done.stderr


@pytest.mark.parametrize("mode", ["r", "a"])
def test_an_output_that_a_notebook_holds_open_loses_nothing(tmp_path, mode):
    path, output = toy_study(tmp_path), tmp_path / "out.nc"
    first = netsim.run(path, output=output, workers=1)
    with netCDF4.Dataset(output, mode) as held:
        done = command("run", path, "-o", output, "--runs", 6, "--workers", 1)
        assert (held["number"][:] == first.number.values).all()
    assert "4 trials were stored already" in done.stderr
    xr.testing.assert_equal(xr.load_dataset(output).isel(run=slice(4)), first)


@pytest.mark.parametrize(
    ("definitions", "size"),
    [
        ("class H:\n @classmethod\n def n(cls): return 12", "H.n()"),
        ("class H:\n def __init__(self): self.n = 12", "H().n"),
        ("class H:\n def n(self): return 12\nh = H()", "h.n()"),
        ("@attrs.frozen\nclass H:\n n: int = 12", "H().n"),
        ("@attrs.frozen\nclass H:\n @cached_property\n def n(self): return 12", "H().n"),
        ("n = partial(lambda a: a + 12, 1)", "n()"),
        ("@cache\ndef n(): return 12", "n()"),
        ("sizes = {'n': np.array([12])}", "sizes['n'][0]"),
    ],
)
def test_an_edit_anywhere_in_a_notebook_is_noticed(definitions, size):
    def digest(definitions):
        space = {"__name__": "__main__"}
        imports = "import attrs, numpy as np; from functools import *"
        exec(f"{imports}\n{definitions}\nclass Mine:\n def size(self): return {size}", space)
        return code_of(space["Mine"])

    assert digest(definitions) == digest(definitions) != digest(definitions.replace("12", "13"))


def test_a_file_beside_a_plugin_file_reaches_workers_and_its_edits_are_noticed(tmp_path):
    path, output = toy_study(tmp_path), tmp_path / "out.nc"
    toys = (tmp_path / "toys.py").read_text().replace("nx.cycle_graph", "shapes.shape")
    (tmp_path / "toys.py").write_text(toys.replace("import os", "import os, shapes"))
    (tmp_path / "shapes.py").write_text("from networkx import cycle_graph as shape")
    assert (netsim.run(path, output=output, workers=2).true_edges == 12).all()
    (tmp_path / "shapes.py").write_text("from networkx import path_graph as shape")
    with pytest.raises(netsim.InputError, match="source code of ring"):
        netsim.run(path, output=output)
    with pytest.raises(netsim.InputError, match="code of ring has changed"):
        netsim.replay(output, scenario=path, run=0)
    assert (netsim.run(path, output=output, overwrite=True, workers=1).true_edges == 10).all()


def test_a_module_that_was_edited_but_not_reloaded_differs_from_both_versions(
    tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_models.py").write_text("class Mine:\n def size(self): return 5")
    module = importlib.import_module("my_models")
    old = code_of(module.Mine)
    (tmp_path / "my_models.py").write_text("class Mine:\n def size(self): return 50")
    between = code_of(module.Mine)
    assert len({old, between, code_of(importlib.reload(module).Mine)}) == 3


def test_a_study_that_only_fails_overwrites_nothing(study, tmp_path):
    good, _ = study()
    with pytest.warns(netsim.NetsimWarning, match="unlucky"):
        study(draw(fails=1), overwrite=True)
    xr.testing.assert_equal(current_results(tmp_path / "out/toy.nc"), good)


def test_an_early_stop_goes_on_with_untried_runs(study):
    with pytest.warns(netsim.NetsimWarning, match="unlucky"):
        first, second = (study(draw(fails=1, seconds=0.01) | {"runs": 200})[0] for _ in range(2))
    assert (first.status == 1).sum() + 10 <= (second.status == 1).sum()
