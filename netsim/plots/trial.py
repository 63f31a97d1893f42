"""Plots of one trial: its network, and its learners' scores."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from netsim import drawing
from netsim.errors import InputError, suggest
from netsim.values.arrays import Floats, Indices
from netsim.values.graph import Graph

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from netsim.trial.trial import Trial

_MOST_NODES = 400


def plot_trial(*trials: Trial, ax: Any = None) -> Any:
    """Draw each trial's network and each learner's scores, and give the array of axes.

    Several trials stand side by side, each network over its scores. ``ax`` holds as
    many axes, trial by trial.

    >>> scenario = {"graph": "bollobas_riordan", "policy": "laplacian", "signal": "var"}
    >>> changes = {"graph.n": 20, "learners.paper.estimator": "granger"}
    >>> results = netsim.run(scenario, overrides=changes, workers=1)
    >>> netsim.plot_trial(netsim.replay(results)).shape
    (2,)
    """
    count = 1 + max(len(trial.scores) for trial in trials)
    if ax is None:
        ax = (
            drawing.wrapped_panels(count, 2 if count == 4 else 3)
            if len(trials) == 1
            else drawing.panels(count, len(trials)).T
        )
    elif np.size(ax) != count * len(trials):
        raise InputError(f"this plot has {count * len(trials)} panels: give as many axes")
    for trial, (first, *rest) in zip(trials, np.reshape(ax, (len(trials), count)), strict=True):
        plot_network(trial, ax=first)
        for learner, panel in zip(trial.scores, rest, strict=False):
            plot_scores(trial, learner, ax=panel)
    return ax


def plot_scores(trial: Trial, learner: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot the scores of pairs, sorted, unjoined first; or any others against their truth.

    Where all edges have one true weight, scores are scaled by √N and a line marks Γ, that weight's
    place. ``learner`` defaults to the first.

    >>> scenario = {"graph": "bollobas_riordan", "policy": "laplacian", "signal": "var"}
    >>> changes = {"graph.n": 20, "learners.paper.estimator": "granger"}
    >>> results = netsim.run(scenario, overrides=changes, workers=1)
    >>> netsim.plot_scores(netsim.replay(results)).get_title()
    'paper'
    """
    learner = learner or next(iter(trial.scores), "")
    if learner not in trial.scores:
        raise InputError(
            f"the trial has no scores of {learner!r}; {suggest(learner, trial.scores)}"
        )
    ax = drawing.axes_or_new(ax)
    chosen = next(each for each in trial.point.learners if each.name == learner)
    target = trial.target(chosen)
    trial.scores[learner].draw(ax, trial.decisions[learner], trial.truth, target)
    ax.set_title(chosen.label or drawing.text(learner), fontsize=10)
    ax.legend(frameon=False, fontsize=8, loc="best", handletextpad=0.3)
    drawing.tidy(ax)
    return ax


def plot_network(trial: Trial, *, ax: Axes | None = None) -> Axes:
    """Draw the true graph: probed nodes dark, latent nodes grey, and sizes by degree.

    Of a large graph, the 400 nodes of highest degree are drawn.

    >>> scenario = {"graph": "bollobas_riordan", "policy": "laplacian", "signal": "var"}
    >>> netsim.plot_network(next(netsim.trials(scenario, overrides={"graph.n": 20}))).get_title()
    '20 of 20 nodes probed (dark)'
    """
    from matplotlib.collections import LineCollection

    ax = drawing.axes_or_new(ax)
    whole = trial.truth.graph if trial.truth else trial.graph
    drawn: Indices = np.sort(np.argsort(-whole.degree, kind="stable")[:_MOST_NODES])
    graph, probed = whole.subgraph(drawn), np.isin(whole.labels[drawn], trial.observation.labels)
    where = _positions(graph)
    ends = np.column_stack(graph.adjacency.nonzero())
    among_probed = probed[ends].all(axis=1)
    for chosen, colour, width in ((~among_probed, "#D8D8D8", 0.4), (among_probed, "#555555", 0.6)):
        segments: Any = where[ends[chosen]]
        ax.add_collection(LineCollection(segments, colors=colour, linewidths=width, zorder=1))
    degree = whole.degree[drawn]
    sizes = 6 + 190 * (degree / max(degree.max(), 12)) ** 1.3
    for chosen, colour in ((~probed, drawing.GREY), (probed, drawing.DARK)):
        x, y = where[chosen].T
        ax.scatter(x, y, sizes[chosen], colour, edgecolors="white", linewidths=0.4)
    title = f"{len(trial.observation.labels):,} of {whole.n:,} nodes probed (dark)"
    ax.set_title(title + (f"; {graph.n} hubs drawn" if graph.n < whole.n else ""), fontsize=10)
    ax.set_axis_off()
    return ax


def _positions(graph: Graph) -> Floats:
    import networkx as nx

    joined = nx.from_scipy_sparse_array(graph.adjacency)
    if nx.is_connected(joined) and graph.n <= 150:
        layout = nx.kamada_kawai_layout(joined, weight=None)
    else:
        layout = nx.spring_layout(joined, weight=None, seed=0, k=2 / graph.n**0.5)
    return np.array([layout[node] for node in joined])
