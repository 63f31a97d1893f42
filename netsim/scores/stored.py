"""Scores as plain arrays, and their place in a dataset of many trials."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from netsim.scores.edges import EdgeScores
from netsim.scores.nodes import NodeScores
from netsim.scores.scores import LONG_NAMES, Array, Decision, Scores
from netsim.values.arrays import Labels

if TYPE_CHECKING:
    import xarray as xr

Cell = tuple[int, int, int]
"""The positions of a point, a learner and a run."""

# The kinds that a dataset needn't name. Of several in one dataset, the first keeps plain names.
PLAIN_KINDS: dict[tuple[Any, ...], str] = {x.dims: x.kind for x in (EdgeScores, NodeScores)}


@attrs.frozen(eq=False)
class StoredScores:
    """One answer, in a form that needs none of its plugin's code.

    A dimension of its ``arrays`` runs over the nodes, unless ``coords`` has its labels.
    """

    kind: str
    arrays: dict[str, Array]
    labels: list[Any]
    coords: dict[str, list[Any]]

    @classmethod
    def of(
        cls, scores: Scores, decision: Decision, target: Any = None, inputs: Labels | None = None
    ) -> StoredScores:
        arrays = scores.stored(decision, target)
        coords: dict[str, list[Any]] = {
            dim: inputs.tolist() if dim == "input" and inputs is not None else list(range(size))
            for each in arrays.values()
            for dim, size in zip(each.dims, each.values.shape, strict=True)
            if dim not in scores.dims
        }
        return cls(scores.kind, arrays, scores.labels.tolist(), coords)

    def to_dataset(self) -> xr.Dataset:
        import xarray as xr

        alone = with_scores(xr.Dataset(), {"learner": 1, "run": 1}, {(0, 0, 0): self})
        return alone.isel(learner=0, run=0)


def with_scores(
    dataset: xr.Dataset, sizes: Mapping[str, int], stored: Mapping[Cell, StoredScores]
) -> xr.Dataset:
    """Add the scores to a dataset whose trials have dimensions of these ``sizes``."""
    dims, shape = list(sizes), list(sizes.values())
    cells = (math.prod(shape[:-2]), *shape[-2:])
    stored = dict(sorted(stored.items()))
    size = max(len(each.labels) for each in stored.values())
    places: dict[str, dict[Any, int]] = {}
    for each in stored.values():
        for dim, labels in each.coords.items():
            for label in labels:
                places.setdefault(dim, {}).setdefault(label, len(places[dim]))
    shapes = {each.arrays["score"].dims for each in stored.values()}
    plain = next(each for each in (*PLAIN_KINDS, *sorted(shapes)) if each in shapes)

    stacks: dict[str, tuple[str, Array]] = {}
    for cell, each in stored.items():
        for name, (over, values, whole) in each.arrays.items():
            key = "_".join([*over, name]) if over in shapes and over != plain else name
            key = f"scores_{key}" if key in dataset.variables else key
            if key not in stacks:
                room = [len(places[dim]) if dim in places else size for dim in over]
                stack = np.full((*cells, *room), np.nan, values.dtype)
                stacks[key] = name, Array(over, stack, whole)
            where: Any = tuple(map(slice, values.shape))
            if each.coords.keys() & over:
                where = np.ix_(*(_places(each, dim, places) for dim in over))
            stacks[key][1].values[cell][where] = values
    # The usual arrays in alphabetical order, then the further ones in their estimator's.
    for key in sorted(stacks, key=lambda key: key if stacks[key][0] in LONG_NAMES else "~"):
        name, (over, stack, whole) = stacks[key]
        described = {"long_name": LONG_NAMES.get(name, name.replace("_", " "))}
        if whole and not np.isnan(stack).any():
            stack = stack.astype(whole)
        elif whole and name != "selected":
            described["whole"] = whole
        described |= {"array": name} if key != name else {}
        dataset[key] = (*dims, *over), stack.reshape(*shape, *stack.shape[3:]), described

    coords: dict[str, Any] = {dim: _label_array(list(each)) for dim, each in places.items()}
    if any(PLAIN_KINDS.get(x.arrays["score"].dims) != x.kind for x in stored.values()):
        kinds = np.full(cells[:2], "", object)
        for cell, each in stored.items():
            kinds[cell[:2]] = each.kind
        coords["scores_kind"] = dims[:-1], kinds.reshape(shape[:-1])
    labels = next(iter(stored.values())).labels
    over_nodes = {dim for each in shapes for dim in each}
    if any(each.labels != labels for each in stored.values()):
        by_trial = _padded_labels(stored, cells, size).reshape(*shape[:-2], shape[-1], size)
        coords["node_label"] = (*dims[:-2], "run", "node"), by_trial
        labels = list(range(size))
    return dataset.assign_coords(coords | dict.fromkeys(sorted(over_nodes), _label_array(labels)))


def _places(scores: StoredScores, dim: str, places: dict[str, dict[Any, int]]) -> Sequence[int]:
    if dim in scores.coords:
        return [places[dim][label] for label in scores.coords[dim]]
    return range(len(scores.labels))


def _label_array(labels: list[Any]) -> Labels:
    whole = all(isinstance(each, int) for each in labels)
    return np.array(labels) if whole else np.array([str(each) for each in labels], object)


def _padded_labels(stored: Mapping[Cell, StoredScores], cells: Sequence[int], size: int) -> Labels:
    """Numbers padded with NaN, or else text padded with empty text."""
    numbers = all(isinstance(label, int) for each in stored.values() for label in each.labels)
    padded = np.full((cells[0], cells[2], size), *((np.nan, float) if numbers else ("", object)))
    for (point, _, run), each in stored.items():
        padded[point, run, : len(each.labels)] = (
            each.labels if numbers else [*map(str, each.labels)]
        )
    return padded


def scores_in(dataset: xr.Dataset) -> Iterator[tuple[Cell, StoredScores]]:
    """The inverse of ``with_scores``, for a dataset that has ``status``."""
    depth, cells = dataset.status.ndim, (-1, *dataset.status.shape[-2:])
    stacks = []
    for key, each in dataset.data_vars.items():
        if each.ndim > depth:
            name = each.attrs.get("array", key)
            whole = {"b": "bool", "i": "int"}.get(each.dtype.kind) or each.attrs.get("whole", "")
            whole = "bool" if name == "selected" else whole
            values = each.values.astype(np.float32 if whole == "bool" else float, copy=False)
            over = tuple(map(str, each.dims[depth:]))
            stacks.append((name, Array(over, values.reshape(*cells, *each.shape[depth:]), whole)))
    over_nodes = [dim for name, each in stacks if name == "score" for dim in each.dims]
    if not over_nodes:
        return
    known = {dim: dataset[dim].values for _, each in stacks for dim in each.dims}
    by_trial = dataset.node_label.values if "node_label" in dataset else None
    kinds = dataset.scores_kind.values.reshape(cells[:2]) if "scores_kind" in dataset else None
    labels = known[over_nodes[0]].tolist()
    for point, learner, run in np.argwhere(dataset.status.values.reshape(cells) == 0).tolist():
        if by_trial is not None:
            padded = by_trial.reshape(-1, *by_trial.shape[-2:])[point, run].tolist()
            labels = [x if isinstance(x, str) else int(x) for x in padded if x != "" and x == x]
        arrays, coords = {}, {}
        for name, (over, stack, whole) in stacks:
            nodes = (slice(len(labels) if dim in over_nodes else None) for dim in over)
            if np.isnan(values := stack[(point, learner, run, *nodes)]).all():
                continue
            for axis, dim in enumerate(over):
                if dim not in over_nodes:
                    used = ~np.isnan(np.moveaxis(values, axis, 0).reshape(len(known[dim]), -1))
                    values = values.compress(used.any(axis=1), axis)
                    coords[dim] = known[dim][used.any(axis=1)].tolist()
            arrays[name] = Array(over, values, whole)
        kind = PLAIN_KINDS[arrays["score"].dims] if kinds is None else kinds[point, learner]
        yield (point, learner, run), StoredScores(kind, arrays, labels, coords)
