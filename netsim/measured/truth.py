"""Laying a known network over the columns of a series."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd
from scipy import sparse

from netsim.errors import InputError, suggest
from netsim.readers.graphs.edge_records import typed_labels
from netsim.readers.graphs.objects import array_records, frame_records
from netsim.readers.graphs.read import graph_of, read_graph_file
from netsim.readers.layout import Layout
from netsim.readers.notes import about, counted, note, option
from netsim.values.arrays import Floats
from netsim.values.graph import Graph


def true_graph(source: Any, layout: Layout, columns: Sequence[str], kept: Sequence[str]) -> Graph:
    """The graph among the ``kept`` series. Its nodes are labels, or numbers, of ``columns``."""
    name = Path(source).name if isinstance(source, str | Path) else "the truth"
    given = _graph(source, layout, name)
    labels = _columns_named([str(label) for label in given.labels], columns, name)
    position = pd.Index(kept).get_indexer(labels)
    edges = given.adjacency.tocoo()
    sources, targets = position[edges.col], position[edges.row]
    inside = (sources >= 0) & (targets >= 0)
    if lost := int((~inside).sum()) // (1 if given.directed else 2):
        note(f"{name}: left out {counted(lost, 'edge')} of series that are not used")
    return Graph.from_edges(
        len(kept),
        sources[inside],
        targets[inside],
        directed=given.directed,
        labels=np.array(kept, object),
    )


def _graph(source: Any, layout: Layout, name: str) -> Graph:
    if isinstance(source, str | Path):
        return read_graph_file(source, layout, False, True, "truth_")[0]
    with about(name, "truth_"):
        if isinstance(source, pd.DataFrame):
            return graph_of(*frame_records(source, layout, False), weighted=False, directed=True)
        if isinstance(source, np.ndarray) or sparse.issparse(source) or _is_matrix(source):
            array = source if sparse.issparse(source) else np.asarray(source)
            return graph_of(*array_records(array, layout, False), weighted=False, directed=True)
        if not isinstance(source, Graph):
            convert = Graph.from_networkx if hasattr(source, "is_directed") else _from_pairs
            source = convert(source)
        if layout.transpose:
            return attrs.evolve(source, adjacency=source.adjacency.T, tidy=False)
        return source


def _is_matrix(rows: Any) -> bool:
    """Whether nested lists are a square of numbers. Two rows of two are two pairs."""
    if not isinstance(rows, list | tuple) or len(rows) < 3:
        return False
    square = all(isinstance(row, list | tuple) and len(row) == len(rows) for row in rows)
    return square and np.asarray(rows).dtype.kind in "biuf"


def _from_pairs(pairs: Iterable[Any]) -> Graph:
    try:
        rows = [() if isinstance(pair, str) else tuple(pair) for pair in pairs]
    except TypeError:
        rows = [()]
    if any(len(row) not in (2, 3) for row in rows):
        raise InputError("it must be a file, a graph, or a list of (cause, effect) pairs")
    labels, ends = typed_labels([str(end) for row in rows for end in row[:2]])
    return Graph.from_edges(len(labels), ends[0::2], ends[1::2], directed=True, labels=labels)


def _columns_named(nodes: list[str], columns: Sequence[str], name: str) -> list[str]:
    """The column that each node stands for: by label if all fit, or else by number."""
    known = set(columns)
    if not (unknown := [node for node in nodes if node not in known]):
        return nodes
    folded = {column.casefold(): column for column in columns}
    if len(folded) == len(columns) and all(node.casefold() in folded for node in nodes):
        return [folded[node.casefold()] for node in nodes]
    if not all(node.isdecimal() and int(node) <= len(columns) for node in nodes):
        raise InputError(
            f"{name} names {unknown[0]!r}, which is neither a column of the series nor a column "
            f"number below {len(columns)}; {suggest(unknown[0], columns[:1000])}"[:600]
        )
    numbers = [int(node) for node in nodes]
    first = int(max(numbers) == len(columns))
    if min(numbers) < first:
        raise InputError(
            f"{name} has column numbers 0 to {max(numbers)}, for {len(columns)} series"
        )
    example = f"{numbers[0]} is {columns[numbers[0] - first]!r}"
    note(f"{name}: nodes are taken as column numbers, counted from {first}: {example}")
    return [columns[number - first] for number in numbers]


def note_if_transposed(strength: Floats, truth: Graph) -> None:
    """Say so if the scores, ``[target, source]``, fit the truth far better reversed."""
    joined = truth.adjacency.toarray() != 0
    one_way = joined & ~joined.T
    strength = np.where(np.isnan(strength), -np.inf, strength)
    if (strength.T[one_way] > strength[one_way]).sum() <= 0.75 * one_way.sum():
        return
    pairs = ~np.eye(truth.n, dtype=bool)
    ranks = pd.Series(strength[pairs]).rank().to_numpy()
    edges, others = int(joined.sum()), int((pairs & ~joined).sum())
    as_given, turned = (
        (ranks[each[pairs]].mean() - (edges + 1) / 2) / others for each in (joined, joined.T)
    )
    # Unrelated scores give an AUC of 1/2, with this standard error (Mann and Whitney's).
    chance = np.sqrt((edges + others + 1) / (12 * edges * others))
    # An estimator may rank an edge's reverse next after it, which leaves little AUC to gain.
    far = np.clip(0.75 * (1 - as_given), 0.02, 0.15)
    if turned - as_given > far and turned - 0.5 > min(3 * chance, 0.45):
        note(
            f"the truth scores far better transposed (AUC {turned:.2f}, against {as_given:.2f}); "
            f"if it is read the wrong way round, {option('truth_transpose')} reverses its edges"
        )
