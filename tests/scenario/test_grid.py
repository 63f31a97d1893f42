import math
from pathlib import Path

import numpy as np
import pytest

from netsim.components.tables import read_assignment
from netsim.parameters import values_of
from netsim.scenario.coordinates import outline_of
from netsim.scenario.load import load_scenario
from netsim_plugins.graphs.bollobas_riordan import BollobasRiordan
from tests.studies import draw, small, toy_study


def along(scenario, stage, key):
    return [values_of(point.stages[stage])[key] for point in scenario.points]


def test_the_sweep_is_a_full_grid_and_dots_may_be_quoted_or_not():
    scenario = load_scenario(small(sweep={"graph.n": [1e1, 20], "policy": {"rho": [0.1, 0.2]}}))
    assert [axis.dimension for axis in scenario.axes] == ["graph_n", "policy_rho"]
    assert along(scenario, "graph", "n") == [10, 10, 20, 20]
    assert along(scenario, "policy", "rho") == [0.1, 0.2, 0.1, 0.2]
    assert type(scenario.points[0].stages["graph"].n) is int


def test_a_case_with_a_type_replaces_and_one_without_changes():
    cases = {
        "changed": {"graph.p": 0.5},
        "replaced": {"graph": {"type": "bollobas_riordan", "n": 9}},
    }
    changed, replaced = (p.stages["graph"] for p in load_scenario(small(cases=cases)).points)
    assert (changed.n, changed.p) == (12, 0.5)
    assert replaced == BollobasRiordan(n=9)


def test_precedence_is_base_case_sweep_override():
    scenario = small(cases={"a": {"graph": {"p": 0.1}}, "b": {}}, sweep={"graph.n": [10, 20]})
    assert along(load_scenario(scenario), "graph", "p") == [0.1, 0.1, 0.3, 0.3]
    pinned = load_scenario(scenario, {"graph.p": 0.9, "graph.n": 30})
    assert (along(pinned, "graph", "p"), along(pinned, "graph", "n")) == ([0.9] * 2, [30] * 2)
    assert along(load_scenario(scenario, {"graph.n": np.array([7, 8])}), "graph", "n") == [7, 8] * 2


def test_overriding_a_whole_component_leaves_its_sweep_in_force():
    scenario = small(sweep={"graph.n": [10, 20]})
    swept = load_scenario(scenario, {"graph": {"type": "bollobas_riordan"}})
    assert along(swept, "graph", "n") == [10, 20]
    pinned = load_scenario(scenario, {"graph": {"type": "bollobas_riordan", "n": 5}})
    assert pinned.axes[0].labels.tolist() == along(pinned, "graph", "n") == [5]


def test_sweeping_a_type_keeps_the_parameters_that_still_apply():
    policy = {"type": "laplacian", "rho": 0.9, "lambda": 1}
    scenario = load_scenario(
        small(policy=policy, sweep={"policy.type": ["laplacian", "metropolis"]})
    )
    assert along(scenario, "policy", "rho") == [0.9, 0.9]
    assert scenario.points[1].stages["policy"].type_name == "metropolis"


def test_a_learners_parameter_can_be_swept_under_a_bare_name():
    scenario = load_scenario(small(sweep={"learners.paper.estimator.symmetric": [False, True]}))
    assert [point.learners[0].estimator.symmetric for point in scenario.points] == [False, True]


def test_formulas_use_parameters_defaults_free_variables_and_each_other():
    overrides = {
        "graph.p": "c * log(graph.n) / graph.n",
        "signal.samples": "round(100 / graph.p)",
        "policy.rho": "policy.lambda / 2",
    }
    scenario = load_scenario(small(sweep={"graph.n": [20, 40], "c": [1, 2]}), overrides)
    expected = [c * math.log(n) / n for n in (20, 40) for c in (1, 2)]
    assert along(scenario, "graph", "p") == expected
    assert along(scenario, "signal", "samples") == [round(100 / p) for p in expected]
    coords = outline_of(scenario).empty_dataset().coords
    assert coords["graph_p"].dims == ("graph_n", "c")
    assert coords["graph_p"].values.ravel().tolist() == expected
    assert coords["policy_rho"].item() == 0.375


def test_parameters_that_vary_by_case_are_coordinates():
    cases = {"er": {}, "br": {"graph": {"type": "bollobas_riordan", "n": 12}}}
    coords = outline_of(load_scenario(small(cases=cases))).empty_dataset().coords
    assert coords["graph_type"].values.tolist() == ["erdos_renyi", "bollobas_riordan"]
    np.testing.assert_equal(coords["graph_p"].values, [0.3, np.nan])
    assert "graph_n" not in coords


def test_paths_are_relative_to_the_scenario_but_overrides_to_the_working_directory(
    tmp_path, monkeypatch
):
    (tmp_path / "study").mkdir()
    for folder in (tmp_path, tmp_path / "study"):
        (folder / "x.txt").write_text("1")
    path = toy_study(tmp_path / "study", '"learners.draw.estimator.offset" = "x.txt"')
    monkeypatch.chdir(tmp_path)
    assert list(load_scenario(path).files) == [tmp_path / "study/x.txt"]
    assert list(load_scenario(path, draw(offset=Path("x.txt"))).files) == [tmp_path / "x.txt"]


def test_a_file_saved_on_windows(tmp_path):
    path = toy_study(tmp_path)
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_scenario(path).runs == 4


@pytest.mark.parametrize(
    ("text", "value"),
    [("a=1e5", 1e5), ("a = inf", math.inf), ("a=[1,2]", [1, 2]), ("a=x y.mtx", "x y.mtx")],
)
def test_assignments_are_toml_or_else_text(text, value):
    assert read_assignment(text) == ("a", value)


def test_names_and_choices_in_any_case_and_a_quoted_seed():
    overrides = {"policy": "Laplacian", "signal.sampler": "Moments", "seed": "7"}
    scenario = load_scenario(small(), overrides)
    assert scenario.points[0].stages["policy"].type_name == "laplacian"
    assert (along(scenario, "signal", "sampler"), scenario.seed) == (["moments"], 7)


@pytest.mark.parametrize(
    ("key", "value"), [("policy", {"type": "uniform", "rho": 0.3}), ("policy.type", "uniform")]
)
def test_overriding_a_swept_component_pins_it(key, value):
    scenario = load_scenario(small(sweep={key: ["laplacian", "metropolis"]}), {"policy": value})
    assert [point.stages["policy"].type_name for point in scenario.points] == ["uniform"]


def test_a_case_may_have_a_dot_in_its_name_and_a_sweep_rounding_errors():
    sweep = {"graph.n": np.geomspace(100, 1600, 5)}
    case, n = load_scenario(small(cases={"rho=0.9": {"policy.rho": 0.9}}, sweep=sweep)).axes
    assert (case.labels.tolist(), n.labels.tolist()) == (["rho=0.9"], [100, 200, 400, 800, 1600])


def test_a_power_may_have_a_large_base():
    overrides = {"signal.samples": 1e8, "observer.noise": "signal.samples ** -0.5"}
    assert along(load_scenario(small(), overrides), "observer", "noise") == [1e-4]
