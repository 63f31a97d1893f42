"""Plots of the scores of pairs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from netsim import drawing
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from netsim.values.operator import Truth

_MOST_EDGES, _MOST_LABELS = 300, 120


def draw_network(ax: Axes, every: pd.DataFrame, labels: pd.Index, symmetric: bool) -> None:
    """Nodes on a circle, where every label can be read, with joined ones near each other."""
    from matplotlib.patches import FancyArrowPatch
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    edges = every.iloc[:_MOST_EDGES]
    sources, targets = labels.get_indexer(edges.source), labels.get_indexer(edges.target)
    joined = sparse.csr_array((np.ones(len(edges)), (sources, targets)), (len(labels),) * 2)
    order = reverse_cuthill_mckee(joined)
    if len(order) > _MOST_LABELS and len(edges):
        order = order[np.isin(order, [*sources, *targets])]
    angles = np.zeros(len(labels))
    angles[order] = np.linspace(0, 360, len(order), endpoint=False)
    where = np.c_[np.cos(np.radians(angles)), np.sin(np.radians(angles))]

    widths = 0.5 + 1.5 * edges.strength.abs() / (edges.strength.abs().max() or 1)
    arrow = "-" if symmetric else "-|>"
    for source, target, weight, width in zip(sources, targets, edges.weight, widths, strict=True):
        start, end = where[source], where[target]
        # Bent towards the centre, and the more so the nearer its ends are.
        bend = (start[1] * end[0] - start[0] * end[1]) / max(np.linalg.norm(end - start), 1e-9)
        look: dict[str, Any] = {
            "color": drawing.BLUE if weight > 0 else drawing.VERMILION,
            "lw": width,
        }
        look |= {"arrowstyle": arrow, "connectionstyle": f"arc3,rad={0.4 * bend}", "alpha": 0.8}
        ax.add_patch(FancyArrowPatch(start, end, mutation_scale=9, shrinkA=3, shrinkB=3, **look))
    ax.plot(*where[order].T, "o", color=drawing.DARK, ms=min(4, 250 / len(order)))
    for node in order if len(order) <= _MOST_LABELS else ():
        left = 90 < angles[node] < 270
        look = {"rotation": angles[node] - 180 * left, "rotation_mode": "anchor", "va": "center"}
        look |= {"ha": "right" if left else "left", "fontsize": min(9, 600 / len(order))}
        ax.text(1.05 * where[node, 0], 1.05 * where[node, 1], drawing.short(labels[node]), **look)
    longest = max(len(drawing.short(labels[node])) for node in order) * (len(order) <= _MOST_LABELS)
    reach = 1.1 + max(0.25, 0.05 * min(longest, 20))  # Room for the labels, below the title.
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    ax.set_axis_off()
    drawn = f"the {len(edges)} strongest of " if len(edges) < len(every) else ""
    ax.set_title(f"{drawn}{len(every):,} edges: blue positive, red negative", fontsize=10)


def draw_strengths(ax: Axes, pairs: pd.DataFrame, labels: pd.Index, truth: Floats | None) -> None:
    """The strength of every pair against its rank."""
    rank, strength, selected = pairs.index + 1, pairs.strength, pairs.selected
    for name, members, colour in (
        ("selected", selected, drawing.GREEN),
        ("not selected", ~selected, drawing.GREY),
    ):
        look: dict[str, Any] = {"color": colour, "label": name, "rasterized": members.sum() > 3000}
        ax.plot(rank[members], strength[members], ".", **look)
    if truth is not None:
        where = labels.get_indexer(pairs.target), labels.get_indexer(pairs.source)
        true = np.abs(truth[where]) > 0
        look = {"color": drawing.DARK, "mfc": "none", "mew": 0.7, "label": "true edge"}
        ax.plot(rank[true], strength[true], "o", **look)
    ax.set(xscale="log", xlabel="rank of the pair", ylabel="strength")
    ax.legend(frameon=False, fontsize=9, loc="upper right")
    drawing.tidy(ax)


def _common_weight(truth: Truth) -> float | None:
    if truth.operator is None or not truth.operator.formed or not truth.graph.edge_count:
        return None
    weights = truth.operator.sparse[truth.graph.adjacency.nonzero()]
    return float(weights[0]) if weights[0] and np.allclose(weights, weights[0], atol=0) else None


def draw_against_truth(ax: Axes, values: Floats, joined: Any, selected: Any, truth: Truth) -> None:
    """The scores of the unjoined pairs and of the joined ones, each sorted."""
    weight = _common_weight(truth)
    factor = 1 if weight is None else np.sqrt(truth.graph.n)
    # Each group gets room of its own, since the joined pairs of a sparse graph are so few.
    groups = (
        ("unjoined", ~joined, drawing.BLUE, 0, 2),
        ("joined", joined, drawing.ORANGE, 2.1, 3.1),
    )
    ticks = {}
    for name, members, colour, left, right in groups:
        order = np.argsort(values[members])
        ranked, wrong = factor * values[members][order], (selected != joined)[members][order]
        step = (right - left) / max(len(ranked), 1)
        shown, errors = drawing.thinned(len(ranked)), np.flatnonzero(wrong)
        ax.plot(left + step * (shown + 0.5), ranked[shown], ".", color=colour, ms=3.5)
        if len(errors):
            caption = f"{len(errors):,} {'missed' if name == 'joined' else 'false'}"
            errors = errors[drawing.thinned(len(errors))]
            marker = "v" if name == "joined" else "^"
            look: dict[str, Any] = {"color": drawing.DARK, "ms": 4, "mfc": "none", "mew": 0.7}
            ax.plot(left + step * (errors + 0.5), ranked[errors], marker, label=caption, **look)
        ticks[(left + right) / 2] = f"{len(ranked):,} {name}"
    if (selected == joined).all():
        ax.plot([], [], " ", label="every pair is right")
    if weight is not None:
        ax.axhline(
            factor * weight, color=drawing.DARK, ls="--", lw=0.9, label="Γ = √N × true weight"
        )
    ax.set_xticks(list(ticks), list(ticks.values()))
    ax.tick_params(axis="x", length=0)
    ax.set(xlabel="pairs, sorted by score", ylabel="score" if weight is None else "√N × score")
