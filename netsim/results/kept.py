"""The scores that ``keep_scores`` stores, and their place in the dataset."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.values.arrays import Floats, Labels
from netsim.values.decision import Decision
from netsim.values.scores import NodeScores, Scores

if TYPE_CHECKING:
    import xarray as xr

Cell = tuple[int, int, int]
"""The positions of a point, a learner and a run."""

_LONG_NAMES = {
    "score": "estimate",
    "strength": "strength that is ranked and clustered",
    "selected": "selected by the clusterer",
    "q_value": "q-value",
    "truth": "true value",
    "influence": "effect of an input on a node",
}
_EDGE_DIMS = ("target", "source")


@attrs.frozen(eq=False)
class Kept:
    """One learner's arrays in one trial: over pairs or nodes, and ``influence`` over inputs too."""

    arrays: dict[str, Floats]
    labels: list[Any]
    inputs: list[Any]


def kept_from(scores: Scores, decision: Decision, target: Any, inputs: Labels | None) -> Kept:
    listed = {
        "score": scores.values,
        "strength": scores.strength,
        "selected": decision.selected,
        "q_value": decision.q_values,
        "truth": target,
    }
    arrays = {name: scores.unflatten(each) for name, each in listed.items() if each is not None}
    arrays["selected"] = (arrays["selected"] == 1).astype(np.float32)
    if not isinstance(scores, NodeScores) or scores.influence is None or inputs is None:
        return Kept(arrays, scores.labels.tolist(), [])
    influence = scores.influence.reshape(len(scores), len(inputs))
    return Kept(arrays | {"influence": influence}, scores.labels.tolist(), inputs.tolist())


def with_kept(dataset: xr.Dataset, kept: Mapping[Cell, Kept]) -> xr.Dataset:
    """Add the kept arrays to a dataset that has ``status``."""
    import xarray as xr

    dims, shape = dataset.status.dims, dataset.status.shape
    cells = (int(np.prod(shape[:-2])), *shape[-2:])
    size = max(len(each.labels) for each in kept.values())
    inputs = max((each.inputs for each in kept.values()), key=len)
    both_kinds = len({each.arrays["score"].ndim for each in kept.values()}) > 1

    stacks: dict[str, tuple[tuple[str, ...], str, NDArray[Any]]] = {}
    for cell, each in kept.items():
        for name, array in each.arrays.items():
            over: tuple[str, ...] = (
                ("node", "input")
                if name == "influence"
                else (("node",), _EDGE_DIMS)[array.ndim - 1]
            )
            stored = f"node_{name}" if both_kinds and over == ("node",) else name
            if stored not in stacks:
                room = [len(inputs) if dim == "input" else size for dim in over]
                stacks[stored] = over, name, np.full((*cells, *room), np.nan, array.dtype)
            stacks[stored][2][cell][tuple(map(slice, array.shape))] = array

    variables = {}
    for stored, (over, name, stack) in sorted(stacks.items()):
        whole = name == "selected" and not np.isnan(stack).any()
        values = (stack.astype(bool) if whole else stack).reshape(*shape, *stack.shape[3:])
        variables[stored] = xr.Variable((*dims, *over), values, {"long_name": _LONG_NAMES[name]})
    dataset = dataset.assign(variables)

    coords: dict[str, Any] = {"input": _label_array(inputs)} if inputs else {}
    labels = next(iter(kept.values())).labels
    if any(each.labels != labels for each in kept.values()):
        by_trial = _padded_labels(kept, cells, size).reshape(*shape[:-2], shape[-1], size)
        coords["node_label"] = (*dims[:-2], "run", "node"), by_trial
        labels = list(range(size))
    over_nodes = [dim for dim in ("node", *_EDGE_DIMS) if dim in dataset.dims]
    return dataset.assign_coords(coords | dict.fromkeys(over_nodes, _label_array(labels)))


def _label_array(labels: list[Any]) -> Labels:
    whole = all(isinstance(each, int) for each in labels)
    return np.array(labels) if whole else np.array([str(each) for each in labels], object)


def _padded_labels(kept: Mapping[Cell, Kept], cells: tuple[int, ...], size: int) -> Labels:
    """Numbers padded with NaN, or else text padded with empty text."""
    numbers = all(isinstance(label, int) for each in kept.values() for label in each.labels)
    padded = np.full((cells[0], cells[2], size), *((np.nan, float) if numbers else ("", object)))
    for (point, _, run), each in kept.items():
        padded[point, run, : len(each.labels)] = (
            each.labels if numbers else [*map(str, each.labels)]
        )
    return padded


def read_kept(dataset: xr.Dataset) -> Iterator[tuple[Cell, Kept]]:
    """The inverse of ``with_kept``."""
    depth = dataset.status.ndim
    cells = (-1, *dataset.status.shape[-2:])
    stacks = {
        str(name): each.values.reshape(*cells, *each.shape[depth:])
        for name, each in dataset.data_vars.items()
        if str(name).removeprefix("node_") in _LONG_NAMES and each.ndim > depth
    }
    if not stacks:
        return
    by_trial = dataset.node_label.values if "node_label" in dataset else None
    shared = dataset["node" if "node" in dataset.dims else "target"].values.tolist()
    inputs = dataset["input"].values.tolist() if "input" in dataset.dims else []
    for point, learner, run in np.argwhere(dataset.status.values.reshape(cells) == 0).tolist():
        labels = shared
        if by_trial is not None:
            padded = by_trial.reshape(-1, *by_trial.shape[-2:])[point, run].tolist()
            labels = [x if isinstance(x, str) else int(x) for x in padded if x != "" and x == x]
        arrays = {}
        for name, stack in stacks.items():
            array = stack[point, learner, run, : len(labels)]
            if not np.isnan(array).all():
                square = array.ndim == 2 and name != "influence"
                array = array[:, : len(labels)] if square else array
                dtype = np.float32 if name.endswith("selected") else float
                arrays[name.removeprefix("node_")] = array.astype(dtype, copy=False)
        used = int((~np.isnan(arrays["influence"][0])).sum()) if "influence" in arrays else 0
        if used:
            arrays["influence"] = arrays["influence"][:, :used]
        yield (point, learner, run), Kept(arrays, labels, inputs[:used])
