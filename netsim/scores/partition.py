"""Communities: a split of the nodes into groups."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from netsim import drawing
from netsim.scores.scores import Array, Decision, Scores, table_at
from netsim.values.arrays import Floats, Indices

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr
    from matplotlib.axes import Axes

    from netsim.values.operator import Truth

_NONE_FOUND = "No communities among {:,} series: no split stands out from chance"
_LINES_OF_NAMES, _LINE_WIDTH = 36, 62


class Partition(Scores):
    """Each node's community. One community of all the nodes says that there are none.

    ``values`` may be any numbers or names. ``community`` numbers the groups from 0, largest first.
    ``strength`` may say how firmly each node belongs to its group, and ``affinity``, ``nodes ×
    groups``, how near it is to each, with the columns in the sorted order of ``values``.

    >>> groups = netsim.Partition(["sea", "land", "land"], ["cod", "fox", "hare"])
    >>> groups.count, groups.community.tolist()
    (2, [1, 0, 0])
    """

    kind = "communities"
    dims = ("node",)
    default_metric = "community_error"

    def __init__(
        self,
        values: ArrayLike,
        labels: ArrayLike,
        *,
        strength: ArrayLike | None = None,
        affinity: ArrayLike | None = None,
        **more: ArrayLike | None,
    ) -> None:
        _, first, group, sizes = np.unique(np.asarray(values), True, True, True)
        order = np.lexsort((first, -sizes))
        community = order.argsort()[group]
        strength = np.ones(community.shape) if strength is None else strength
        super().__init__(community, labels, strength=strength, community=community, **more)
        self.community: Indices = self.arrays["community"]
        self.count = len(sizes)
        if affinity is not None and np.shape(affinity) != (len(self), self.count):
            raise ValueError(
                f"affinity must have shape {(len(self), self.count)}, got {np.shape(affinity)}"
            )
        self.affinity = None if affinity is None else np.asarray(affinity, float)[:, order]

    def stored(self, decision: Decision, target: Floats | None) -> dict[str, Array]:
        arrays = super().stored(decision, target)
        if self.affinity is not None:
            arrays["affinity"] = Array(("node", "group"), self.affinity)
        return arrays

    def draw(self, ax: Axes, decision: Decision, truth: Truth | None, target: Any) -> None:
        """How many nodes of each true community went to each found one."""
        true = np.zeros(len(self)) if target is None else target
        cells, counts = np.unique(np.c_[true, self.community], axis=0, return_counts=True)
        sizes = 30 + 400 * counts / counts.max() / max(cells.max() / 4, 1)
        ax.scatter(cells[:, 0], cells[:, 1], sizes, drawing.ORANGE, alpha=0.6, lw=0)
        ax.plot([], [], "o", color=drawing.ORANGE, alpha=0.6, label="nodes")
        for (x, y), count in zip(cells, counts, strict=True):
            ax.text(x, y, str(count), ha="center", va="center", fontsize=8)
        ax.set(xlabel="true community" * (target is not None), ylabel="community found")
        ax.locator_params(integer=True, min_n_ticks=1)
        ax.margins(0.15)

    @classmethod
    def table(cls, result: xr.Dataset, all_pairs: bool = False) -> pd.DataFrame:
        """Community by community, with the firmest members first."""
        table = table_at(result, np.nonzero(result.score.notnull().values))
        table = table.sort_values("community", kind="stable", ignore_index=True)
        first = ["node", "community", "strength"]
        return table[first + [x for x in table if x not in (*first, "score", "selected")]]

    @classmethod
    def remarks(cls, result: xr.Dataset) -> Iterator[str | pd.DataFrame]:
        table = cls.table(result)
        if table.community.nunique() == 1:
            yield f"{_NONE_FOUND.format(len(table))}."
            return
        yield f"{table.community.nunique():,} communities among {len(table):,} series.\n"
        members = table.node.astype(str).groupby(table.community)
        firmest = members.agg(lambda names: ", ".join(names[:8]) + ", …" * (len(names) > 8))
        yield members.size().to_frame("size").assign(**{"firmest members": firmest}).reset_index()

    @classmethod
    def plot(cls, result: xr.Dataset) -> Any:
        """Each node's affinity to each community, beside the members' names."""
        axes = drawing.panels(1, 2, (4.2, 5.6), sharey=True, width_ratios=(2, 3))[0]
        order = np.lexsort((-result.strength.values, result.score.values))
        order = order[: int(result.score.count())]
        table = cls.table(result)
        sizes = np.bincount(table.community)
        affinity = np.eye(len(sizes))[table.community]
        if "affinity" in result:
            affinity = result.affinity.values[order, : len(sizes)]
        image = axes[0].imshow(affinity, "RdBu", vmin=-1, vmax=1, aspect="auto")
        image.set_interpolation("nearest")
        axes[0].figure.colorbar(image, location="bottom", label="affinity", ticks=[-1, 0, 1])
        axes[0].set_yticks(sizes.cumsum() - (sizes + 1) / 2, map(str, range(len(sizes))))
        axes[0].set(xlabel="community", ylabel="nodes, by community")
        axes[0].locator_params("x", integer=True, min_n_ticks=1)
        _write_members(axes[1], table)
        for ax in axes:
            for boundary in sizes.cumsum()[:-1]:
                ax.axhline(boundary - 0.5, color=drawing.DARK, lw=0.6)
        title = f"{len(sizes)} communities" if len(sizes) > 1 else _NONE_FOUND.format(len(table))
        axes[0].figure.suptitle(title, fontsize=11)
        return axes


def _write_members(ax: Axes, table: pd.DataFrame) -> None:
    """As many names as fit beside each community's rows."""
    for _, names in table.node.groupby(table.community):
        if lines := round(_LINES_OF_NAMES * len(names) / len(table)):
            listed = ", ".join(drawing.short(x).replace(" ", "\N{NO-BREAK SPACE}") for x in names)
            wrapped = textwrap.fill(listed, _LINE_WIDTH, max_lines=lines, placeholder=" …")
            ax.text(0.01, np.mean(names.index), wrapped, va="center", fontsize=8)
    ax.set_title("members, firmest first", fontsize=10)
    ax.set_axis_off()
