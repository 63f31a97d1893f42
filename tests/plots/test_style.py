"""Labels, scales, limits and size."""

import math
import shutil

import numpy as np
import pytest
from matplotlib import pyplot

import netsim
from netsim.drawing import save_figure
from netsim.results.naming import in_words
from netsim.scenario.load import load_scenario
from tests.studies import ROOT, assert_same_numbers, command, small

GAMMA = r"Proposed, $\gamma$ tuned"
LEARNERS = {"mine": {"estimator": "granger", "label": GAMMA}, "_$a$": {"estimator": "one_lag"}}
SWEEP = {"graph.n": [12, 16], "signal.samples": [1e2, 1e3, 1e4]}
PLOT = {
    "xlabel": "Samples $T$",
    "ylabel": "$P$",
    "xscale": "linear",
    "ylim": [0, 0.5],
    "width": 3.5,
}


@pytest.fixture(scope="module")
def results():
    return netsim.run(small(sweep=SWEEP, learners=LEARNERS, plot=PLOT), workers=1)


def test_the_scenario_styles_the_figure(results):
    ax = netsim.plot_curves(results.sel(graph_n=12))
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_xscale()) == ("Samples $T$", "$P$", "linear")
    assert (ax.get_ylim(), ax.figure.get_figwidth()) == ((0, 0.5), 3.5)


def test_keywords_overrule_the_scenario(results):
    changes = {"xscale": "log", "xlim": (10, 1e5), "yscale": "log", "title": "Mine", "height": 2}
    ax = netsim.plot_curves(results.sel(graph_n=12), "f1", **changes)
    assert (ax.get_xscale(), ax.get_yscale(), ax.get_xlim()) == ("log", "log", (10, 1e5))
    assert (ax.figure.get_suptitle(), *ax.figure.get_size_inches()) == ("Mine", 3.5, 2)


def test_an_axis_that_shows_something_else_keeps_its_own_name_and_limits(results):
    ax = netsim.plot_curves(results[["f1", "status"]].sel(signal_samples=1e4))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("number of nodes", "F1 score")
    assert ax.get_ylim()[1] > 0.5
    assert netsim.plot_curves(results, x="graph.n")[0].get_title() == "Samples $T$ = 100"


@pytest.mark.parametrize("x", ["signal.samples", "learner"])
def test_a_label_is_drawn_as_mathematics_and_a_name_as_text(results, x, tmp_path):
    ax = netsim.plot_curves(results.sel(graph_n=12), x=x)
    save_figure(ax.figure, tmp_path / "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert "γ</tspan>" in drawn
    assert "_$a$</text>" in drawn


def test_a_long_label_is_wrapped_but_not_inside_mathematics(results):
    label = r"A long label of the error $\|A - \hat A\| + 1$ in \$ for each of them"
    lines = netsim.plot_curves(results.sel(graph_n=12), ylabel=label).get_ylabel().split("\n")
    assert len(lines) > 1
    assert " ".join(lines) == label
    assert any(r"$\|A - \hat A\| + 1$" in line for line in lines)


def test_a_trial_is_drawn_under_its_label(results):
    trial = netsim.replay(results, graph_n=12, signal_samples=100, run=0)
    assert netsim.plot_scores(trial, "mine").get_title() == GAMMA


def test_a_label_changes_no_trial(tmp_path):
    path = tmp_path / "out.nc"
    first = netsim.run(small(), output=path, workers=1)
    changes = {"learners.paper.label": GAMMA, "plot.xlim": [1, 2]}
    second = netsim.run(small(), overrides=changes, output=path, workers=1)
    assert_same_numbers(first, second)
    assert (first.seconds == second.seconds).all()  # Nothing was computed again.
    assert netsim.plot_curves(path, xlim=None, x="seconds").get_xlabel().endswith("(s)")


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("learners.paper.label", r"$\gama$", r"learners.paper.label: .* Unknown symbol: \\gama"),
        ("learners.paper.label", "$x_{$", "cannot draw the mathematics"),
        ("plot.xlabel", "Samples $T", "plot.xlabel has a \\$ that is never closed"),
        ("plot.title", "$\theta$", "single quotes"),
        ("plot.xscale", "logarithmic", 'must be "linear" or "log"'),
        ("plot", {"yscale": "log", "ylim": [0, 1]}, "above 0 on a log scale"),
        ("plot.xlim", [1, math.inf], "two finite numbers"),
        ("plot.width", 252, "in inches"),
        ("plot.xlable", "T", "did you mean 'xlabel'"),
    ],
)
def test_a_bad_choice_is_refused_before_the_run(key, value, cause):
    with pytest.raises(netsim.InputError, match=cause):
        load_scenario(small(), {key: value})


def test_a_scale_that_cannot_hold_the_values_is_refused():
    results = netsim.run(small(sweep={"observer.noise": [0, 1]}), workers=1)
    with pytest.raises(netsim.InputError, match="log scale, since it holds 0"):
        netsim.plot_curves(results, xscale="log")
    with pytest.raises(netsim.InputError, match="holds names"):
        netsim.plot_curves(results, x="learner", xlim=(0, 1))


def test_on_given_axes_the_legend_is_the_ordinary_one_and_covers_no_curve(results):
    crowded = results.sel(learner="mine", drop=True).isel(graph_n=[0, 1] * 3)
    crowded = crowded.assign_coords(graph_n=range(6))
    crowded["f1"] = crowded.f1 * 0 + crowded.graph_n / 5  # Level lines fill the axes.
    _, ax = pyplot.subplots()
    ax.plot([100, 1e4], [0.5, 0.5], label="theory")
    netsim.plot_curves(crowded, "f1", x="signal.samples", lines="graph.n", ax=ax)
    ax.figure.canvas.draw()
    box = ax.get_legend().get_window_extent().transformed(ax.transData.inverted())
    assert box.y0 > 1
    assert max(ax.get_yticks()) == pytest.approx(1)
    assert [each.get_text() for each in ax.legend().texts] == ["theory", *"012345"]


def test_the_command_writes_a_figure_of_exactly_the_size_asked_for(tmp_path):
    shutil.copy(ROOT / "tests/results/format-1.nc", tmp_path / "old.nc")
    flags = ["--width", 3.5, "--height", 2, "--ylim", -1, 1, "--xlabel", "$N$"]
    assert command("plot", "old.nc", *flags, cwd=tmp_path).returncode == 0
    assert np.shape(pyplot.imread(tmp_path / "old.png"))[:2] == (600, 1050)
    assert netsim.plot_curves(tmp_path / "old.nc")[0].figure.get_supxlabel() == "number of nodes"


@pytest.mark.parametrize(
    ("key", "component", "words"),
    [
        ("policy.rho", "laplacian", "spectral radius of A"),
        ("policy.alpha", "filter", "policy alpha"),
        ("policy.type", "filter", "policy type"),
        ("learners.mine.estimator.lags", "granger_test", "order of the fit (mine)"),
    ],
)
def test_a_key_is_named_in_words(key, component, words):
    assert in_words(key, [type(netsim.component(key.split(".")[-2], component))]) == words
