"""One learner's scores in one trial, against the truth."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.errors import InputError, suggest
from netsim.plots import style
from netsim.values.arrays import Floats, Indices
from netsim.values.scores import EdgeScores

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from netsim.runner.trial import Trial

_MOST_POINTS = 3000


def plot_scores(trial: Trial, learner: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot the scores of pairs, sorted, unjoined first; or those of nodes against their truth.

    Where all edges have one true weight, scores are scaled by √N and a line marks Γ, that weight's
    place. ``learner`` defaults to the first.
    """
    learner = learner or next(iter(trial.scores), "")
    if learner not in trial.scores:
        raise InputError(
            f"the trial has no scores of {learner!r}; {suggest(learner, trial.scores)}"
        )
    ax = style.axes_or_new(ax)
    scores, selected = trial.scores[learner], trial.decisions[learner].selected
    target = trial.target(next(each for each in trial.point.learners if each.name == learner))
    if trial.truth and isinstance(scores, EdgeScores):
        joined = scores.flatten(trial.truth.joined(symmetric=scores.symmetric))
        _pairs(ax, scores.values, joined, selected, _common_weight(trial), trial.graph.n)
    else:
        _against(ax, target, scores.values, selected)
    ax.set_title(style.text(learner), fontsize=10)
    ax.legend(frameon=False, fontsize=8, loc="best", handletextpad=0.3)
    style.tidy(ax)
    return ax


def _common_weight(trial: Trial) -> float | None:
    if trial.operator is None or not trial.operator.formed or not trial.graph.edge_count:
        return None
    weights = trial.operator.sparse[trial.graph.adjacency.nonzero()]
    return float(weights[0]) if weights[0] and np.allclose(weights, weights[0], atol=0) else None


def _pairs(
    ax: Axes, values: Floats, joined: Any, selected: Any, weight: float | None, n: int
) -> None:
    factor = 1 if weight is None else np.sqrt(n)
    # Each group gets room of its own, since the joined pairs of a sparse graph are so few.
    groups = (("unjoined", ~joined, style.BLUE, 0, 2), ("joined", joined, style.ORANGE, 2.1, 3.1))
    ticks = {}
    for name, members, colour, left, right in groups:
        order = np.argsort(values[members])
        ranked, wrong = factor * values[members][order], (selected != joined)[members][order]
        step = (right - left) / max(len(ranked), 1)
        shown, errors = _thinned(len(ranked)), np.flatnonzero(wrong)
        ax.plot(left + step * (shown + 0.5), ranked[shown], ".", color=colour, ms=3.5)
        if len(errors):
            caption = f"{len(errors):,} {'missed' if name == 'joined' else 'false'}"
            errors = errors[_thinned(len(errors))]
            marker = "v" if name == "joined" else "^"
            look: dict[str, Any] = {"color": style.DARK, "ms": 4, "mfc": "none", "mew": 0.7}
            ax.plot(left + step * (errors + 0.5), ranked[errors], marker, label=caption, **look)
        ticks[(left + right) / 2] = f"{len(ranked):,} {name}"
    if (selected == joined).all():
        ax.plot([], [], " ", label="every pair is right")
    if weight is not None:
        ax.axhline(factor * weight, color=style.DARK, ls="--", lw=0.9, label="Γ = √N × true weight")
    ax.set_xticks(list(ticks), list(ticks.values()))
    ax.tick_params(axis="x", length=0)
    ax.set(xlabel="pairs, sorted by score", ylabel="score" if weight is None else "√N × score")


def _thinned(count: int) -> Indices:
    """Enough of the ranks to draw a sorted curve, with all those near its ends."""
    if count <= _MOST_POINTS:
        return np.arange(count)
    ends = np.arange(_MOST_POINTS // 4)
    return np.unique(
        [*ends, *np.linspace(0, count - 1, _MOST_POINTS // 2, dtype=int), *(count - 1 - ends)]
    )


def _against(ax: Axes, truth: Floats | None, values: Floats, selected: Any) -> None:
    """With no truth, scores are drawn against their rank."""
    x = np.argsort(np.argsort(-values)) + 1 if truth is None else truth
    for name, members, colour, marker in (
        ("not selected", ~selected, style.BLUE, "o"),
        ("selected", selected, style.VERMILION, "s"),
    ):
        shown = np.flatnonzero(members)[np.argsort(values[members])][_thinned(members.sum())]
        ax.plot(x[shown], values[shown], marker, color=colour, ms=3.5, alpha=0.8, label=name)
    if truth is not None:
        ax.axline((0, 0), slope=1, color=style.DARK, ls="--", lw=0.9)
    ax.set(xlabel="rank" if truth is None else "true centrality", ylabel="estimate")
