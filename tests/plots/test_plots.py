import math
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import pyplot

import netsim
from netsim.drawing import save_figure
from tests.studies import command, small

TWO = {"paper": {"estimator": "granger"}, "$x_{ <b>": {"estimator": "one_lag"}}


@pytest.fixture(scope="module")
def results():
    sweep = {"graph.n": [12, 16], "signal.samples": [1e2, 1e3, 1e4, math.inf]}
    return netsim.run(small(sweep=sweep, learners=TWO, runs=5), workers=1)


def ticks(ax):
    return [each.get_text() for each in ax.get_xticklabels()]


def test_learners_are_lines_and_further_dimensions_panels(results):
    axes = netsim.plot_curves(results, "f1")
    assert [ax.get_title() for ax in axes] == ["number of nodes = 12", "number of nodes = 16"]
    assert (axes[1].get_xscale(), ticks(axes[1])) == ("log", ["100", "1000", "10⁴", "∞"])
    means = results.f1.sel(graph_n=16, learner="paper").mean("run")
    np.testing.assert_allclose(axes[1].lines[0].get_ydata(), means[:3])
    np.testing.assert_allclose(axes[1].lines[1].get_ydata().astype(float), means[3:])
    summary = netsim.summarize(results).f1.sel(graph_n=16, learner="paper")[:3]
    band = axes[1].collections[0].get_paths()[0].vertices[:, 1]
    assert set(band) == set(summary.sel(statistic=["low", "high"]).values.ravel())


def test_infinity_is_a_line_of_its_own_on_the_axes_given(results):
    _, ax = pyplot.subplots()
    assert netsim.plot_curves(results.sel(learner="paper"), x="graph.n", ax=ax) is ax
    assert [each.get_text() for each in ax.get_legend().texts] == ["100", "1000", "10⁴", "∞"]
    assert (ax.get_xlabel(), ax.get_xscale()) == ("number of nodes", "linear")
    with pytest.raises(netsim.InputError, match="2 panels"):
        netsim.plot_curves(results, ax=ax)


def test_a_recorded_figure_can_be_the_x_axis(results):
    one = results.sel(learner="paper", signal_samples=1e3)
    ax = netsim.plot_curves(one, "f1", x="edge_weight")
    np.testing.assert_allclose(ax.lines[0].get_xdata(), sorted(one.edge_weight.median("run")))


def test_with_no_sweep_the_learners_are_the_axis():
    assert ticks(netsim.plot_curves(netsim.run(small(), workers=1))) == ["paper"]


def test_users_text_stays_text(results, tmp_path):
    save_figure(netsim.plot_curves(results)[0].figure, tmp_path / "plot.svg")
    assert "$x_{ <b>" in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()


def test_a_trial_shows_its_sorted_scores_and_gamma(results):
    trial = netsim.replay(results, graph_n=16, signal_samples=math.inf, run=0, learner="paper")
    network, scores = netsim.plot_trial(trial)
    assert [len(each.get_offsets()) for each in network.collections[2:]] == [8, 8]
    drawn = np.concatenate([line.get_ydata() for line in scores.lines if line.get_marker() == "."])
    np.testing.assert_allclose(np.sort(drawn), np.sort(4 * trial.scores["paper"].values))
    gamma = 4 * 0.5 * 0.75 / trial.graph.degree.max()
    assert scores.lines[-1].get_ydata()[0] == pytest.approx(gamma)


@pytest.mark.parametrize(
    ("name", "start", "words"),
    [("a.png", b"\x89PNG", ["--metric", "gap"]), ("a.pdf", b"%PDF", ["--trial", "run=1"])],
)
def test_the_command_writes_the_format_asked_for(tmp_path, name, start, words):
    netsim.run(small(), output=tmp_path / "out.nc", workers=1)
    assert command("plot", "out.nc", "-o", name, *words, cwd=tmp_path).returncode == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_any_dimension_can_be_the_lines(results):
    axes = netsim.plot_curves(results, lines="graph.n")
    assert axes[0].get_title() == "paper"
    assert [each.get_text() for each in axes[0].figure.legends[0].texts] == ["12", "16"]
