"""Scores of pairs."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netsim import drawing
from netsim.scores import edge_plots
from netsim.scores.scores import Decision, Scores, table_at
from netsim.values.arrays import Floats, Indices

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    import xarray as xr
    from matplotlib.axes import Axes

    from netsim.values.operator import Truth

_LIKELIEST = 5


class EdgeScores(Scores):
    """Scores of pairs, given as matrices whose entry ``[k, l]`` is the effect of ``l`` on ``k``.

    The diagonal is not scored. With ``symmetric``, each unordered pair is scored once: by the upper
    triangle, or by the lower if only that is filled in. The other keywords are those of ``Scores``.

    >>> scores = netsim.EdgeScores([[0, 0.1], [0.8, 0]], ["a", "b"], lag=[[0, 1], [2, 0]])
    >>> netsim.ranked(scores.to_dataset())[["source", "target", "weight", "lag"]]
      source target  weight  lag
    0      a      b     0.8    2
    1      b      a     0.1    1
    """

    kind = "edges"
    dims = ("target", "source")
    default_clusterer = "modified_kmeans"
    default_metric = "edge_recovery"

    def __init__(
        self,
        values: ArrayLike,
        labels: ArrayLike,
        *,
        symmetric: bool = False,
        **more: ArrayLike | None,
    ) -> None:
        self.symmetric = symmetric
        if symmetric:
            values, below = _upper(values, False, 0)
            more = {
                name: x if x is None else _upper(x, below, int(name == "p_values"))[0]
                for name, x in more.items()
            }
        super().__init__(values, labels, **more)

    @cached_property
    def _scored(self) -> NDArray[np.bool_]:
        position = np.arange(len(self.labels))
        return (np.less if self.symmetric else np.not_equal).outer(position, position)

    def pairs(self) -> tuple[Indices, Indices]:
        """The position of each score's target, and of its source."""
        targets, sources = np.nonzero(self._scored)
        return targets, sources

    def flatten(self, array: NDArray[Any]) -> NDArray[Any]:
        return array[self._scored]

    def unflatten(self, listed: NDArray[Any]) -> Floats:
        matrix = np.full(self._scored.shape, np.nan)
        matrix[self._scored] = listed
        if self.symmetric:
            matrix.T[self._scored] = listed
        return matrix

    def draw(self, ax: Axes, decision: Decision, truth: Truth | None, target: Any) -> None:
        if truth is None:
            return super().draw(ax, decision, truth, target)
        joined = self.flatten(truth.joined(symmetric=self.symmetric))
        return edge_plots.draw_against_truth(ax, self.values, joined, decision.selected, truth)

    @classmethod
    def table(cls, result: xr.Dataset, all_pairs: bool = False) -> pd.DataFrame:
        listed = result.strength.notnull().values if all_pairs else result.selected.values == 1
        table = table_at(result, np.nonzero(np.tril(listed) if _is_symmetric(result) else listed))
        table = table.rename(columns={"score": "weight"})
        first = ["source", "target", "weight", "strength", "q_value"]
        table = table.reindex(columns=[*first, *(name for name in table if name not in first)])
        return table if all_pairs else table.drop(columns="selected")

    @classmethod
    def remarks(cls, result: xr.Dataset) -> Iterator[str | pd.DataFrame]:
        symmetric = _is_symmetric(result)
        count = int((result.selected == 1).sum()) // (1 + symmetric)
        noun = f"{'un' * symmetric}directed edge{'s' * (count != 1)}"
        yield f"{count:,} {noun} among {result.sizes['target']:,} series."
        if not count:
            yield "\nThese are the likeliest pairs, though none of them stands out from chance:\n"
            yield cls.table(result, all_pairs=True).iloc[:_LIKELIEST].drop(columns="selected")

    @classmethod
    def network(cls, result: xr.Dataset, all_pairs: bool = False) -> nx.Graph:
        import networkx as nx

        graph = nx.Graph() if _is_symmetric(result) else nx.DiGraph()
        graph.add_nodes_from(result.target.values)
        for edge in cls.table(result, all_pairs).dropna(axis=1, how="all").to_dict("records"):
            graph.add_edge(edge.pop("source"), edge.pop("target"), **edge)
        return graph

    @classmethod
    def plot(cls, result: xr.Dataset) -> Any:
        axes, labels = drawing.panels(1, 2, (5.4, 5))[0], result.target.to_index()
        edge_plots.draw_network(axes[0], cls.table(result), labels, _is_symmetric(result))
        truth = result.truth.values if "truth" in result else None
        edge_plots.draw_strengths(axes[1], cls.table(result, all_pairs=True), labels, truth)
        return axes


def _upper(given: ArrayLike, rather_below: bool, blank: int) -> tuple[NDArray[Any], bool]:
    """The matrix with its filled triangle on top, and whether that was the lower."""
    matrix = np.asarray(given)
    if matrix.ndim != 2 or min(matrix.shape) < 2 or matrix.dtype.kind not in "biuf":
        return matrix, False  # ``Scores`` says what is wrong with it.
    if not rather_below and matrix[0, 1] == matrix[1, 0] and matrix[0, 1] not in (0, blank):
        return matrix, False
    filled = np.nan_to_num(matrix, nan=0) != 0
    if blank:  # As a p-value of 1 is.
        filled &= matrix != blank
    is_above, is_below = np.triu(filled, 1).any(), np.tril(filled, -1).any()
    below = bool(is_below and not is_above) or (rather_below and is_above == is_below)
    return (matrix.T if below else matrix), below


def _is_symmetric(result: xr.Dataset) -> bool:
    """Whether the scores are of unordered pairs."""
    arrays = (result[name].values for name in ("score", "strength", "selected"))
    return all(np.array_equal(each, each.T, equal_nan=True) for each in arrays)
