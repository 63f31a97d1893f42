"""Plots of what was inferred from measured series."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from netsim.inference.ranking import is_symmetric, one_trial, ranked
from netsim.measured.chance import Explained
from netsim.plots import style

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.axes import Axes

_MOST_EDGES, _MOST_LABELS, _MOST_BARS, _MOST_INPUTS = 300, 120, 20, 20
_LONGEST_LABEL = 32


def plot_inferred(result: xr.Dataset) -> Any:
    """Draw the network beside its ranked strengths, or the ranking beside the inputs' influence.

    ``result`` is from ``infer_edges`` or ``infer_centrality``. Gives the array of axes.
    """
    result = one_trial(result)
    if "target" in result.score.dims:
        axes = style.panels(1, 2, (5.4, 5))[0]
        _network(axes[0], result)
        _strengths(axes[1], result)
        return axes
    axes = style.panels(1, 1 + ("influence" in result), (5, 5.4))[0]
    _ranking(axes[0], result)
    if "influence" in result:
        _influence(axes[1], result)
    if (explained := Explained.of(result)) is not None:
        axes[0].figure.supxlabel(explained.verdict.replace(": ", ":\n"), fontsize=9)
    return axes


def _label(label: Any) -> str:
    text = "".join(filter(str.isprintable, " ".join(str(label).split())))
    return style.text(text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…")


def _network(ax: Axes, result: xr.Dataset) -> None:
    """Nodes on a circle, where every label can be read, with joined ones near each other."""
    from matplotlib.patches import FancyArrowPatch
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    every, labels = ranked(result), result.target.to_index()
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
    arrow = "-" if is_symmetric(result) else "-|>"
    for source, target, weight, width in zip(sources, targets, edges.weight, widths, strict=True):
        start, end = where[source], where[target]
        # Bent towards the centre, and the more so the nearer its ends are.
        bend = (start[1] * end[0] - start[0] * end[1]) / max(np.linalg.norm(end - start), 1e-9)
        look: dict[str, Any] = {"color": style.BLUE if weight > 0 else style.VERMILION, "lw": width}
        look |= {"arrowstyle": arrow, "connectionstyle": f"arc3,rad={0.4 * bend}", "alpha": 0.8}
        ax.add_patch(FancyArrowPatch(start, end, mutation_scale=9, shrinkA=3, shrinkB=3, **look))
    ax.plot(*where[order].T, "o", color=style.DARK, ms=min(4, 250 / len(order)))
    for node in order if len(order) <= _MOST_LABELS else ():
        left = 90 < angles[node] < 270
        look = {"rotation": angles[node] - 180 * left, "rotation_mode": "anchor", "va": "center"}
        look |= {"ha": "right" if left else "left", "fontsize": min(9, 600 / len(order))}
        ax.text(1.05 * where[node, 0], 1.05 * where[node, 1], _label(labels[node]), **look)
    ax.set(xlim=(-1.35, 1.35), ylim=(-1.35, 1.35), aspect="equal")
    ax.set_axis_off()
    drawn = f"the {len(edges)} strongest of " if len(edges) < len(every) else ""
    ax.set_title(f"{drawn}{len(every):,} edges: blue positive, red negative", fontsize=10)


def _strengths(ax: Axes, result: xr.Dataset) -> None:
    pairs, labels = ranked(result, all_pairs=True), result.target.to_index()
    rank, strength, selected = pairs.index + 1, pairs.strength, pairs.selected
    for name, members, colour in (
        ("selected", selected, style.GREEN),
        ("not selected", ~selected, style.GREY),
    ):
        look: dict[str, Any] = {"color": colour, "label": name, "rasterized": members.sum() > 3000}
        ax.plot(rank[members], strength[members], ".", **look)
    if "truth" in result:
        where = labels.get_indexer(pairs.target), labels.get_indexer(pairs.source)
        true = np.abs(result.truth.values[where]) > 0
        look = {"color": style.DARK, "mfc": "none", "mew": 0.7, "label": "true edge"}
        ax.plot(rank[true], strength[true], "o", **look)
    ax.set(xscale="log", xlabel="rank of the pair", ylabel="strength")
    ax.legend(frameon=False, fontsize=9, loc="upper right")
    style.tidy(ax)


def _ranking(ax: Axes, result: xr.Dataset) -> None:
    nodes = ranked(result).iloc[:_MOST_BARS]
    ax.barh(nodes.index, nodes.score, color=np.where(nodes.selected, style.BLUE, style.GREY))
    ax.set_yticks(nodes.index, list(map(_label, nodes.node)), fontsize=9)
    ax.set(ylim=(len(nodes) - 0.5, -0.5), xlabel="score")
    ax.set_title(f"most central of {result.sizes['node']:,} nodes (blue: selected)", fontsize=10)
    style.tidy(ax)


def _influence(ax: Axes, result: xr.Dataset) -> None:
    table = result.influence.to_pandas()
    sizes = table.abs().max(axis=1).nlargest(_MOST_BARS)
    nodes = sizes.index[: max((sizes > 0).sum(), 1)]
    table = table.loc[nodes, table.abs().max().nlargest(_MOST_INPUTS).index]
    limit = table.abs().max(axis=None) or 1
    image = ax.imshow(table, cmap="RdBu", vmin=-limit, vmax=limit, aspect="auto")
    slanted: dict[str, Any] = {"rotation": 35, "ha": "right", "fontsize": 9}
    ax.set_xticks(range(table.shape[1]), list(map(_label, table.columns)), **slanted)
    ax.set_yticks(range(len(table)), list(map(_label, table.index)), fontsize=9)
    ax.set_title("most affected nodes, by input", fontsize=10)
    ax.figure.colorbar(image, ax=ax, label="influence")
