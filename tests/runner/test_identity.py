"""A stored trial is kept for as long as nothing that it used has changed, and no longer."""

import importlib

import attrs
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import netsim
from netsim.components.catalogue import catalogue_of
from netsim.fingerprints.code import code_of
from netsim.fingerprints.values import value_digest
from netsim.results import identity
from tests.studies import TIMES, assert_same_numbers, small

PLUGIN = '''
"""Two estimators."""
import attrs
import numpy as np
import netsim
import beside
from beside import halved

POWER = 1
TABLE = {"gain": 2}
TABLE["offset"] = 0
STEPS = []
OTHER = 5

def step(function):
    STEPS.append(function)
    return function

@step
def negated(x):
    return -x

def shaped(x):
    """Make a score."""
    return STEPS[0](halved(beside.doubled(x))) ** POWER * TABLE["gain"] + TABLE["offset"]

class Shared(netsim.Estimator):
    needs = netsim.Needs(lag=1)

@attrs.frozen(kw_only=True)
class First(Shared):
    """The first."""
    type_name = "first"
    size: int = netsim.parameter(3, "How many.")
    def estimate(self, observation, rng):
        return netsim.EdgeScores(shaped(observation.covariance(1)), observation.labels)

@attrs.frozen(kw_only=True)
class Second(Shared):
    """The second."""
    type_name = "second"
    def estimate(self, observation, rng):
        return netsim.EdgeScores(OTHER * np.abs(observation.covariance(0)), observation.labels)

@netsim.hookimpl
def netsim_components():
    return [First, Second]
'''
BESIDE = """
def halved(x): return x / 2
def doubled(x): return x * 2
def unused(x): return x + 7
"""


def write(folder, old="", new=""):
    assert old in PLUGIN + BESIDE
    for name, text in (("mine.py", PLUGIN), ("beside.py", BESIDE)):
        (folder / name).write_text(text.replace(old, new))
    return folder / "mine.py"


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("import attrs", "# A comment.\n\n\nimport attrs, json", False),
        ("The first.", "The first, in other words.", False),
        ("Make a score.", "Make\n    a score.", False),
        ("How many.", "The number.", False),
        ("shaped(observation.covariance(1)),", "shaped(\n(observation.covariance(1))\n),", False),
        ("np.abs(", "np.square(", False),
        ("OTHER = 5", "OTHER = 6", False),
        ("x + 7", "x + 8", False),
        ("[First, Second]", "[Second, First]", False),
        ("covariance(1)", "covariance(0)", True),
        ("POWER = 1", "POWER = 3", True),
        ('"gain": 2', '"gain": 3', True),
        ('["offset"] = 0', '["offset"] = 1', True),
        ("return -x", "return x", True),
        ("Needs(lag=1)", "Needs(lag=2)", True),
        ("x / 2", "x / 3", True),
        ("x * 2", "x * 3", True),
        ("@netsim.hookimpl", "First.needs = netsim.Needs(lag=3)\n@netsim.hookimpl", True),
    ],
)
def test_a_class_is_hashed_with_what_it_names_and_nothing_else(tmp_path, old, new, counts):
    def code(*edit):
        return code_of(catalogue_of([write(tmp_path, *edit)]).find("estimator", "first").component)

    assert (code() != code(old, new)) == counts


LOADING = """
import attrs, netsim
from functools import singledispatch
from beside import scale, set_sign

ALL, TABLE = [], {"inner": {"sign": 1}}
def register(component):
    ALL.append(component)
    return component

class Settings:
    sign, steps = 1, []
    @classmethod
    def add(cls, step): cls.steps.append(step)

@singledispatch
def shaped(x): return x

@register
@attrs.frozen
class First(netsim.GraphModel):
    type_name = "first"
    def generate(self, rng):
        return shaped(scale(Settings.sign * TABLE["inner"]["sign"])), Settings.__subclasses__()

@register
@attrs.frozen
class Second(netsim.GraphModel):
    type_name = "second"
    def generate(self, rng): return "second's own"

ALL.extend([First, Second])

@netsim.hookimpl
def netsim_components(): return ALL
"""


@pytest.mark.parametrize(
    "action",
    [
        "set_sign(-1)",
        "def setup(): Settings.sign = -1\nsetup()",
        "inner = TABLE['inner']\ninner['sign'] = -1",
        "for key, value in [('sign', -1)]: setattr(Settings, key, value)",
        "@shaped.register\ndef _(x: float): return -1",
        "@Settings.add\ndef flip(x): return -1",
        "class Heir(Settings): sign = -1",
    ],
)
def test_what_a_file_does_as_it_loads_counts_but_other_components_do_not(tmp_path, action):
    beside = "S = [1]\ndef set_sign(x): S[0] = x\ndef scale(x): return x * S[0]"
    (tmp_path / "beside.py").write_text(beside)

    def code(old="", new=""):
        (tmp_path / "mine.py").write_text((LOADING + action).replace(old, new))
        return code_of(catalogue_of([tmp_path / "mine.py"]).find("graph", "first").component)

    assert code() == code("second's own", "changed") != code("-1", "-2")


@pytest.mark.parametrize(
    ("before", "after", "counts"),
    [
        ("G = ((0, 1), (2,))", "G = ((0,), (1, 2))", True),
        ("G = 1; n = 1", "G = 1; n = 2", False),
        ("G = nx.path_graph(3)", "G = nx.path_graph(3); G.degree, G.adj", False),
        ("G = nx.path_graph(3)", "G = nx.cycle_graph(3)", True),
    ],
)
def test_a_scripts_class_counts_the_globals_that_it_reads(before, after, counts):
    def code(cell):
        space = {"__name__": "__main__"}
        exec(f"import networkx as nx\n{cell}\nclass Mine:\n def f(self): return G, self.n", space)
        return code_of(space["Mine"])

    assert (code(before) != code(after)) == counts


def test_a_function_as_a_parameter_is_hashed_by_its_code(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_kernels.py").write_text("def f(x): return x")
    module = importlib.import_module("my_kernels")
    before = value_digest(module.f)
    (tmp_path / "my_kernels.py").write_text("def f(x): return -2 * x")
    assert value_digest(importlib.reload(module).f) != before


def test_an_import_inside_a_method_is_followed(tmp_path, monkeypatch):
    (package := tmp_path / "lazy_package").mkdir()
    source = "class Mine:\n def size(self):\n  from . import kernel\n  return kernel.size()"
    (package / "__init__.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    from lazy_package import Mine

    def code(kernel):
        (package / "kernel.py").write_text(kernel)
        return code_of(Mine)

    assert (
        code("def size(): return 1")
        == code("x = 0\ndef size(): return 1")
        != code("def size(): return 22")
    )


def test_editing_one_estimator_keeps_the_trials_of_the_others(tmp_path):
    learners = {name: {"estimator": name} for name in ("first", "second", "granger")}
    scenario, output = small(plugins=[write(tmp_path)], learners=learners), tmp_path / "out.nc"
    before = netsim.run(scenario, output=output, workers=1)
    write(tmp_path, "POWER = 1", "POWER = 3")
    with pytest.raises(netsim.InputError, match=r"3 trials .* the source code of first \("):
        netsim.run(scenario, output=output)
    after = netsim.run(scenario, output=output, overwrite=True, workers=1)
    assert (after.seconds == before.seconds).all("run").values.tolist() == [False, True, True]
    assert_same_numbers(after, netsim.run(scenario, workers=1))


@attrs.frozen
class Count(netsim.Metric):
    """The number of selected pairs. It raises where that is ``unlucky``."""

    type_name = "count"
    variables = (netsim.Variable("chosen", "pairs selected"),)
    unlucky: int = -1

    def measure(self, truth, scores, decision):
        if (chosen := decision.selected.sum()) == self.unlucky:
            raise ZeroDivisionError
        return {"chosen": chosen}


@pytest.mark.parametrize("more", [{"metrics": ["edge_recovery", Count()]}, {"keep_scores": True}])
def test_keeping_more_of_the_same_trials_needs_no_overwrite(tmp_path, more):
    before = netsim.run(small(), output=tmp_path / "out.nc", workers=1)
    after = netsim.run(small(**more), output=tmp_path / "out.nc", workers=1)
    assert set(before) < set(after)
    xr.testing.assert_equal(after.gap, before.gap)
    assert_same_numbers(xr.load_dataset(tmp_path / "out.nc"), netsim.run(small(**more), workers=1))
    with pytest.raises(netsim.InputError, match=r"the metric count is gone|keep_scores was true"):
        netsim.run(small(), output=tmp_path / "out.nc", workers=1)


def test_a_new_metric_that_fails_in_some_trials_loses_none(tmp_path):
    before = netsim.run(small(), output=tmp_path / "out.nc", workers=1)
    chosen = (before.true_edges - before.missed_edges + before.false_edges)[0, 0]
    metrics = ["edge_recovery", Count(unlucky=int(chosen))]
    with pytest.warns(netsim.NetsimWarning, match="ZeroDivisionError"):
        after = netsim.run(small(metrics=metrics), output=tmp_path / "out.nc", workers=1)
    assert set(after.status.values.ravel()) == {0, 1}
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "out.nc"), before)


def test_other_numerics_are_refused_in_an_extension_and_a_replay(tmp_path, monkeypatch):
    netsim.run(small(), output=(output := tmp_path / "out.nc"), workers=1)
    for owner, name in (
        (type(netsim.component("policy", "laplacian")), "numerics"),
        (identity, "NUMERICS"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, 2)
            with pytest.raises(netsim.InputError, match=r"laplacian \(policy\) has|other numbers"):
                netsim.run(small(), runs=5, output=output)
            with pytest.raises(netsim.InputError, match="numerics 2, and they had 1"):
                netsim.replay(output, run=0)


def test_an_equal_copy_of_a_frame_is_the_same_data(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
    frame.index = pd.date_range("2020", periods=200)

    def run(series):
        scenario = {"data": {"series": series}, "learners": {"a": {"estimator": "granger"}}}
        return netsim.run(scenario, output=tmp_path / "out.nc", workers=1)

    first = run(frame)
    for same in (frame.copy(), pd.concat([frame[name] for name in frame], axis=1)):
        xr.testing.assert_equal(run(same)[TIMES], first[TIMES])
    for other in (frame.rename(columns={"a": "z"}), frame.shift(freq="D"), frame * (1 + 1e-15)):
        with pytest.raises(netsim.InputError, match=r"the contents of data\.series have changed"):
            run(other)
