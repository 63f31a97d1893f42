"""Laying a known network over the columns of a series."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from netsim.errors import InputError, suggest
from netsim.readers.graphs.edge_records import typed_labels
from netsim.readers.graphs.read import read_graph, table_records
from netsim.readers.notes import counted, note
from netsim.readers.series.arrays import matlab_arrays
from netsim.values.graph import Graph


def true_graph(source: Any, columns: Sequence[str], kept: Sequence[str]) -> Graph:
    """The graph among the ``kept`` series. Its nodes are labels, or numbers, of ``columns``."""
    name = Path(source).name if isinstance(source, str | Path) else "the truth"
    given = _graph(source, name)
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


def _graph(source: Any, name: str) -> Graph:
    if isinstance(source, Graph):
        return source
    if isinstance(source, str | Path):
        if Path(source).suffix.lower() == ".mat":
            return _matlab_network(Path(source))
        return read_graph(source, directed=True)
    if hasattr(source, "is_directed"):
        return Graph.from_networkx(source)
    if isinstance(source, np.ndarray) and source.ndim == 2:
        source = pd.DataFrame(source)
    if not isinstance(source, pd.DataFrame):
        return _from_pairs(source, name)
    rows, width = source.shape
    unnamed = source.columns.equals(pd.RangeIndex(width))
    if unnamed and width <= 3 and not (rows == width == 3 and source.isin((0, 1)).all(axis=None)):
        return _from_pairs(source.itertuples(index=False), name)
    if set(map(str, source.index)) != set(map(str, source.columns)):
        source = source.reset_index(drop=True)
    try:  # A table means what it would mean in a file.
        records = table_records(source.to_csv(quoting=csv.QUOTE_NONNUMERIC), weighted=False)
        return records.simplified(name, weighted=False, directed=True)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _from_pairs(pairs: Iterable[Any], name: str) -> Graph:
    try:
        rows = [() if isinstance(pair, str) else tuple(pair) for pair in pairs]
    except TypeError:
        rows = [()]
    if any(len(row) not in (2, 3) for row in rows):
        raise InputError(f"{name} must be a file, a graph, or a list of (cause, effect) pairs")
    labels, ends = typed_labels([str(end) for row in rows for end in row[:2]])
    return Graph.from_edges(len(labels), ends[0::2], ends[1::2], directed=True, labels=labels)


def _matlab_network(path: Path) -> Graph:
    """The one square array of the file, whose rows are causes, as in Smith's fMRI simulations."""
    arrays = matlab_arrays(path).values()
    square = [each for each in arrays if each.shape[-1] == each.shape[-2] > 1]
    if len(square) != 1:
        raise InputError(f"{path.name} must hold one square matrix as truth, and has {len(square)}")
    n = square[0].shape[-1]
    causes, effects = np.nonzero(square[0].reshape(-1, n, n).any(axis=0))
    return Graph.from_edges(n, causes, effects, directed=True)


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
