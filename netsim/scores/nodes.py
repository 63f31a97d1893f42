"""Scores of nodes, and the influence of known inputs on them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from netsim import drawing
from netsim.scores.scores import MOST_BARS, Array, Decision, Scores, draw_ranking
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    import xarray as xr
    from matplotlib.axes import Axes

_NODES_PER_INPUT = 5


class NodeScores(Scores):
    """A score for each node. The other keywords are those of ``Scores``.

    ``influence``, ``nodes × inputs``, may say how strongly each known input acts on each node.

    >>> netsim.NodeScores([0.6, -0.8], ["a", "b"], strength=[0.6, 0.8])
    <NodeScores: 2 scores on 2 nodes>
    """

    kind = "nodes"
    dims = ("node",)
    default_clusterer = "top"
    default_metric = "centrality_error"

    def __init__(
        self,
        values: ArrayLike,
        labels: ArrayLike,
        *,
        influence: ArrayLike | None = None,
        **more: ArrayLike | None,
    ) -> None:
        self.influence = None if influence is None else np.asarray(influence, float)
        super().__init__(values, labels, **more)

    def stored(self, decision: Decision, target: Floats | None) -> dict[str, Array]:
        arrays = super().stored(decision, target)
        if self.influence is not None:
            arrays["influence"] = Array(("node", "input"), self.influence.reshape(len(self), -1))
        return arrays

    @classmethod
    def sheet(cls, result: xr.Dataset, all_pairs: bool = False) -> pd.DataFrame:
        table = cls.table(result)
        if "influence" in result:
            influence = result.influence.to_pandas().add_prefix("influence of ") + 0.0  # Never −0.
            table = table.join(influence, on="node")
        return table

    @classmethod
    def remarks(cls, result: xr.Dataset) -> Iterator[str | pd.DataFrame]:
        if "influence" not in result:
            return
        if (acts := influence_table(result)).empty:
            yield "No input acts on any node beyond what they all share."
            return
        acts = acts.groupby("input", sort=False).head(_NODES_PER_INPUT)
        words = acts.node.astype(str) + acts.influence.map(" {:+.3g}".format)
        listed = words.groupby(acts.input, sort=False).agg(", ".join)
        yield listed.rename("most affected nodes").reset_index()

    @classmethod
    def network(cls, result: xr.Dataset, all_pairs: bool = False) -> nx.Graph:
        graph = super().network(result)
        if "influence" in result:
            for name, node, influence in influence_table(result).itertuples(index=False):
                graph.add_edge(f"input: {name}", node, weight=influence)
        return graph

    @classmethod
    def plot(cls, result: xr.Dataset) -> Any:
        axes = drawing.panels(1, 1 + ("influence" in result), (5, 5.4))[0]
        draw_ranking(axes[0], result, f"most central of {result.sizes['node']:,} nodes")
        if "influence" in result:
            _draw_influence(axes[1], result.influence.to_pandas())
        return axes


def influence_table(result: xr.Dataset) -> pd.DataFrame:
    influence = result.influence.reset_coords(drop=True).transpose("input", "node")
    table = influence.to_series().reset_index()
    table = table[table.influence.abs() > 0]
    order = np.argsort(-table.influence.abs().to_numpy(), kind="stable")
    return table.iloc[order].reset_index(drop=True)


def _draw_influence(ax: Axes, table: pd.DataFrame) -> None:
    sizes = table.abs().max(axis=1).nlargest(MOST_BARS)
    nodes = sizes.index[: max((sizes > 0).sum(), 1)]
    table = table.loc[nodes, table.abs().max().nlargest(MOST_BARS).index]
    limit = table.abs().max(axis=None) or 1
    image = ax.imshow(table, cmap="RdBu", vmin=-limit, vmax=limit, aspect="auto")
    slanted: dict[str, Any] = {"rotation": 35, "ha": "right", "fontsize": 9}
    ax.set_xticks(range(table.shape[1]), list(map(drawing.short, table.columns)), **slanted)
    ax.set_yticks(range(len(table)), list(map(drawing.short, table.index)), fontsize=9)
    ax.set_title("most affected nodes, by input", fontsize=10)
    ax.figure.colorbar(image, ax=ax, label="influence")
