"""What every kind of scores shares, and a clusterer's selection among them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from netsim import drawing
from netsim.errors import InputError
from netsim.values.arrays import Floats, Labels

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    import xarray as xr
    from matplotlib.axes import Axes

    from netsim.values.operator import Truth

KINDS: dict[str, type[Scores]] = {}
"""Each kind of scores that has been defined, by its name."""

LONG_NAMES = {
    "score": "estimate",
    "strength": "strength that is ranked and clustered",
    "selected": "selected by the clusterer",
    "q_value": "q-value",
    "truth": "true value",
    "influence": "effect of an input on a node",
}
MOST_BARS = 20


@attrs.frozen(eq=False)
class Decision:
    """Which scores were selected, with their q-values if there are any. Both are flat lists.

    >>> netsim.Decision([True, False]).selected
    array([ True, False])
    """

    selected: NDArray[np.bool_] = attrs.field(converter=np.asarray)
    q_values: Floats | None = None


class Array(NamedTuple):
    """An array of an answer, with its dimensions. ``whole`` is "bool" or "int" if it holds such."""

    dims: tuple[str, ...]
    values: Floats
    whole: str = ""


class Scores:
    """An estimator's answer. ``values``, ``strength``, ``errors`` and ``p_values`` are flat lists.

    ``values`` are signed estimates. ``strength`` is what is ranked and clustered: the values,
    unless the estimator gives another. ``errors`` are standard errors. Any other keyword is a
    further array of the same shape, which is kept in ``arrays`` and stored with the scores.

    A new kind of answer is a subclass with a ``kind``, and ``dims`` that each run over the nodes.
    It may name a ``default_clusterer`` and a ``default_metric``, and override any method.

    >>> class Roles(netsim.Scores):
    ...     kind, dims = "roles", ("node",)
    >>> roles = Roles([0.2, 0.9], ["a", "b"], role=[1, 0])
    >>> netsim.ranked(roles.to_dataset())[["node", "score", "role"]]
      node  score  role
    0    b    0.9     0
    1    a    0.2     1
    """

    kind: ClassVar[str]
    dims: ClassVar[tuple[str, ...]]
    default_clusterer: ClassVar[Any] = None
    default_metric: ClassVar[Any] = None

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    def __init__(
        self,
        values: ArrayLike,
        labels: ArrayLike,
        *,
        strength: ArrayLike | None = None,
        errors: ArrayLike | None = None,
        p_values: ArrayLike | None = None,
        **arrays: ArrayLike | None,
    ) -> None:
        for name in arrays:
            if name in LONG_NAMES or name in self.dims or not name.isidentifier():
                raise ValueError(f"a further array of scores cannot be named {name!r}")
        self.labels: Labels = np.asarray(labels)
        self.values = self._listed(values, float)
        self.strength = self.values if strength is None else self._listed(strength, float)
        self.errors = None if errors is None else self._listed(errors, float)
        self.p_values = None if p_values is None else self._listed(p_values, float)
        self.arrays = {name: self._listed(x) for name, x in arrays.items() if x is not None}

    def _listed(self, given: ArrayLike, dtype: type | None = None) -> NDArray[Any]:
        array, shape = np.asarray(given, dtype), (len(self.labels),) * len(self.dims)
        if array.shape != shape or array.dtype.kind not in "biuf":
            raise ValueError(
                f"{type(self).__name__} must have shape {shape} and hold numbers, "
                f"got {array.shape} of {array.dtype}"
            )
        listed = self.flatten(array)
        listed.flags.writeable = False
        return listed

    def flatten(self, array: NDArray[Any]) -> NDArray[Any]:
        """List the scored entries of an array over ``dims``, in the order of ``values``."""
        return array.flatten()

    def unflatten(self, listed: NDArray[Any]) -> Floats:
        """Lay a flat list out over ``dims``, with NaN where nothing is scored."""
        return listed.astype(float).reshape((len(self.labels),) * len(self.dims))

    @property
    def gives(self) -> tuple[str, ...]:
        """What these scores hold, in the words of ``Estimator.gives``."""
        kinds = [each.kind for each in type(self).__mro__ if "kind" in vars(each)]  # type: ignore[attr-defined]
        extras = [name for name in ("errors", "p_values") if getattr(self, name) is not None]
        return (*kinds, *extras, *self.arrays)

    def to_xarray(self) -> xr.DataArray:
        """The values, labelled."""
        return self.to_dataset().score

    def to_dataset(self, decision: Decision | None = None) -> xr.Dataset:
        """``score``, ``strength``, ``selected`` (all, without a decision) and further arrays."""
        from netsim.scores.stored import StoredScores

        decision = decision or Decision(np.ones(len(self), bool))
        return StoredScores.of(self, decision).to_dataset()

    def stored(self, decision: Decision, target: Floats | None) -> dict[str, Array]:
        """The variables of the dataset. ``target`` is a metric's right answer for each score."""
        listed = {
            "score": self.values,
            "strength": self.strength,
            "selected": decision.selected,
            "q_value": decision.q_values,
            "truth": target,
            **self.arrays,
        }
        arrays = {}
        for name, each in listed.items():
            if each is not None:
                values, kind = self.unflatten(each), np.asarray(each).dtype.kind
                if kind == "b":
                    values = (values == 1).astype(np.float32)
                arrays[name] = Array(self.dims, values, {"b": "bool", "i": "int"}.get(kind, ""))
        return arrays

    def draw(self, ax: Axes, decision: Decision, truth: Truth | None, target: Any) -> None:
        """Plot one trial's scores against ``target``, or against their rank if there is none."""
        x = np.argsort(np.argsort(-self.values)) + 1 if target is None else target
        for name, members, colour, marker in (
            ("not selected", ~decision.selected, drawing.BLUE, "o"),
            ("selected", decision.selected, drawing.VERMILION, "s"),
        ):
            shown = np.flatnonzero(members)[np.argsort(self.values[members])]
            shown = shown[drawing.thinned(len(shown))]
            look: dict[str, Any] = {"color": colour, "ms": 3.5, "alpha": 0.8, "label": name}
            ax.plot(x[shown], self.values[shown], marker, **look)
        if target is not None:
            ax.axline((0, 0), slope=1, color=drawing.DARK, ls="--", lw=0.9)
        ax.set(xlabel="rank" if target is None else "true value", ylabel="estimate")

    # What follows works on the dataset of one answer, which may have come from a file.

    @classmethod
    def table(cls, result: xr.Dataset, all_pairs: bool = False) -> pd.DataFrame:
        """Every score, strongest first."""
        table = table_at(result, np.nonzero(result.strength.notnull().values))
        table.insert(0, "rank", table.index + 1)
        return table

    @classmethod
    def sheet(cls, result: xr.Dataset, all_pairs: bool = False) -> pd.DataFrame:
        """What a CSV file holds."""
        return cls.table(result, all_pairs)

    @classmethod
    def remarks(cls, result: xr.Dataset) -> Iterator[str | pd.DataFrame]:
        """The lines and tables to print below the ranked table."""
        return iter(())

    @classmethod
    def network(cls, result: xr.Dataset, all_pairs: bool = False) -> nx.Graph:
        """What a GraphML file holds: here, the nodes with their scores."""
        import networkx as nx

        if result.score.ndim != 1:
            raise InputError("these scores are no network; save them as .csv or .nc")
        [dim], graph = result.score.dims, nx.DiGraph()
        graph.add_nodes_from((x.pop(dim), x) for x in cls.table(result).to_dict("records"))
        return graph

    @classmethod
    def plot(cls, result: xr.Dataset) -> Any:
        """Draw the answer, and give the array of axes: here, bars of the strongest scores."""
        axes = drawing.panels(1, 1, (5, 5.4))[0]
        draw_ranking(axes[0], result, f"strongest of {int(result.strength.count()):,} scores")
        return axes

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} scores on {len(self.labels)} nodes>"


def table_at(result: xr.Dataset, where: tuple[Any, ...]) -> pd.DataFrame:
    """The labels and every array of the scores at these positions, strongest first."""
    import pandas as pd

    dims = result.score.dims
    columns = {str(dim): result[dim].values[at] for dim, at in zip(dims, where, strict=True)}
    if "node_label" in result.coords:
        columns = {
            dim: result.node_label.values[at] for dim, at in zip(columns, where, strict=True)
        }
    further = [str(n) for n, each in result.items() if each.dims == dims and n not in LONG_NAMES]
    for name in ("score", "strength", "q_value", *further, "selected"):
        if name in result:
            values = result[name].values[where]
            whole = "bool" if name == "selected" else result[name].attrs.get("whole")
            columns[name] = values.astype(whole) if whole and not np.isnan(values).any() else values
    order = np.argsort(-columns["strength"], kind="stable")
    return pd.DataFrame(columns).iloc[order].reset_index(drop=True)


def draw_ranking(ax: Axes, result: xr.Dataset, title: str) -> None:
    top = Scores.table(result).iloc[:MOST_BARS]
    names = [", ".join(map(drawing.short, row)) for row in top[list(result.score.dims)].to_numpy()]
    ax.barh(top.index, top.score, color=np.where(top.selected, drawing.BLUE, drawing.GREY))
    ax.set_yticks(top.index, names, fontsize=9)
    ax.set(ylim=(len(top) - 0.5, -0.5), xlabel="score")
    ax.set_title(f"{title} (blue: selected)", fontsize=10)
    drawing.tidy(ax)
