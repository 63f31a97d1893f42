"""One trial's network."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from netsim.plots import style
from netsim.values.arrays import Floats, Indices
from netsim.values.graph import Graph

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from netsim.runner.trial import Trial

_MOST_NODES = 400


def plot_network(trial: Trial, *, ax: Axes | None = None) -> Axes:
    """Draw the true graph: probed nodes dark, latent nodes grey, and sizes by degree.

    Of a large graph, the 400 nodes of highest degree are drawn.
    """
    from matplotlib.collections import LineCollection

    ax = style.axes_or_new(ax)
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
    for chosen, colour in ((~probed, style.GREY), (probed, style.DARK)):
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
