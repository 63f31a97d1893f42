"""An estimator's answer: a score for each pair of probed nodes, or for each node."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from netsim.values.arrays import Floats, Indices, Labels

if TYPE_CHECKING:
    import xarray as xr


class Scores(ABC):
    """Labelled scores. ``values``, ``strength``, ``errors`` and ``p_values`` are flat lists.

    ``values`` are signed estimates. ``strength`` is what is ranked and clustered: the values,
    unless the estimator gives another. ``errors`` are standard errors.
    """

    kind: ClassVar[str]
    dims: ClassVar[tuple[str, ...]]

    def __init__(
        self,
        values: ArrayLike,
        labels: ArrayLike,
        *,
        strength: ArrayLike | None = None,
        errors: ArrayLike | None = None,
        p_values: ArrayLike | None = None,
    ) -> None:
        self.labels: Labels = np.asarray(labels)
        self.values = self._listed(values)
        self.strength = self.values if strength is None else self._listed(strength)
        self.errors = None if errors is None else self._listed(errors)
        self.p_values = None if p_values is None else self._listed(p_values)

    def _listed(self, given: ArrayLike) -> Floats:
        array, shape = np.asarray(given, float), (len(self.labels),) * len(self.dims)
        if array.shape != shape:
            raise ValueError(f"{type(self).__name__} must have shape {shape}, got {array.shape}")
        listed = self.flatten(array)
        listed.flags.writeable = False
        return listed

    @abstractmethod
    def flatten(self, array: NDArray[Any]) -> NDArray[Any]:
        """List the scored entries of an array over ``dims``, in the order of ``values``."""

    @abstractmethod
    def unflatten(self, listed: NDArray[Any]) -> Floats:
        """Lay a flat list out over ``dims``, with NaN where nothing is scored."""

    @property
    def gives(self) -> tuple[str, ...]:
        """What these scores hold, in the words of ``Estimator.gives``."""
        extras = [name for name in ("errors", "p_values") if getattr(self, name) is not None]
        return (self.kind, *extras)

    def to_xarray(self) -> xr.DataArray:
        """The values, labelled."""
        import xarray as xr

        coords = dict.fromkeys(self.dims, self.labels)
        return xr.DataArray(self.unflatten(self.values), coords, self.dims, name="score")

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} scores on {len(self.labels)} nodes>"


class EdgeScores(Scores):
    """Scores of pairs, given as matrices whose entry ``[k, l]`` is the effect of ``l`` on ``k``.

    The diagonal is not scored. With ``symmetric``, each unordered pair is scored once, by the upper
    triangle. The other keywords are those of ``Scores``.
    """

    kind = "edges"
    dims = ("target", "source")

    def __init__(
        self,
        values: ArrayLike,
        labels: ArrayLike,
        *,
        symmetric: bool = False,
        **more: ArrayLike | None,
    ) -> None:
        self.symmetric = symmetric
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


class NodeScores(Scores):
    """A score for each node. The other keywords are those of ``Scores``.

    ``influence``, ``nodes × inputs``, may say how strongly each known input acts on each node.
    """

    kind = "nodes"
    dims = ("node",)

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

    def flatten(self, array: NDArray[Any]) -> NDArray[Any]:
        return array.copy()

    def unflatten(self, listed: NDArray[Any]) -> Floats:
        return listed.astype(float)
