"""Edge lists: a source and a target on each line, and perhaps further columns."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.errors import InputError
from netsim.readers.graphs.edge_header import Layout, find_layout
from netsim.readers.graphs.edge_records import EdgeRecords, typed_labels
from netsim.readers.graphs.edge_traps import (
    first_line_guess,
    refuse_flags,
    refuse_other_tables,
    refuse_stray_lines,
    without_size_line,
)
from netsim.readers.graphs.table import GraphTable, is_number, numbers
from netsim.values.arrays import Floats, Indices, Labels

if TYPE_CHECKING:
    import pandas as pd


def read_edge_list(table: GraphTable, weighted: bool) -> EdgeRecords:
    """Read the edges, with the direction that a SNAP, KONECT or Gephi file declares."""
    layout = find_layout(table)
    frame = _frame(table, layout)
    n = None
    if not layout.names:
        frame, n = without_size_line(table, layout, frame)
    labels, sources, targets = _ends(frame[layout.source], frame[layout.target], n)
    refuse_other_tables(table, layout, frame, labels)
    refuse_stray_lines(table, layout, labels, sources, targets)
    if not weighted:
        refuse_flags(layout, frame)
    weight = _weight_column(layout, frame, weighted)
    weights = None if weight is None else _weights(table, layout, frame[weight], weighted)
    unread = [
        f"column {layout.names[column]!r}"
        if layout.names
        else f"column {column + 1}" + " (perhaps weights)" * (column == 2)
        for column in layout.further
        if column not in (weight, layout.column("type"))
        and (not layout.names or layout.names[column])
        and (frame[column] != "").any()
    ]
    one_way = _direction(table, layout, frame)
    guess = first_line_guess(table, layout, labels, sources, targets)
    records = EdgeRecords(labels, sources, targets, weights, one_way, unread=unread, guess=guess)
    return _two_sided(records) if re.match(r"% *bip\b", table.comments) else records


def _frame(table: GraphTable, layout: Layout) -> pd.DataFrame:
    """The rows that hold edges. The two ends are integers if that loses nothing, or else text."""
    ends = [layout.source, layout.target]
    if _plain_integers(table, layout):
        frame = table.frame(layout.first, layout.width)
        if all(frame[end].dtype == np.int64 for end in ends):
            return frame
    frame = table.frame(layout.first, layout.width, dict.fromkeys(ends, object))
    last, beside = frame[ends].iloc[-1]
    total = re.fullmatch(r"(?i)(grand )?totals?:?", last) and (not beside or is_number(beside))
    if total and (frame[ends] == last).sum().sum() == 1:
        frame = frame.iloc[:-1]
    if layout.names:  # Files that were joined end to end repeat their header.
        again = frame[frame[layout.source] == layout.names[layout.source]]
        frame = frame.drop(again.index[again[layout.target] == layout.names[layout.target]])
    empty = frame[ends].to_numpy() == ""
    if (half := empty[:, 0] != empty[:, 1]).any():
        row = frame.index[half.argmax()]
        raise InputError(
            f"line {table.line_number(layout.first, row)} must name two nodes, "
            f"got only {''.join(frame.loc[row, ends])[:60]!r}"
        )
    if empty.all():
        raise InputError("it holds no edges")
    return frame[~empty[:, 0]] if empty.any() else frame


def _plain_integers(table: GraphTable, layout: Layout) -> bool:
    """Whether the first edge is two integers, and no number is typed as ``007`` or ``+7``."""
    cells, text, start = layout.first.cells, table.text, layout.first.start
    if not all(end < len(cells) and cells[end].isdigit() for end in (layout.source, layout.target)):
        return False
    # A search for each character that may lead a cell is far quicker than one for all.
    leads = {"\n", " ", "\t", '"', table.separator or " "}
    odd = (re.compile(re.escape(lead) + r"(?:0\d|\+|-0\d)") for lead in leads if lead in text)
    return not any(each.search(text, start) for each in odd) and not any(
        re.match(r"0\d", cell) for cell in cells
    )


def _ends(first: pd.Series, second: pd.Series, n: int | None) -> tuple[Labels, Indices, Indices]:
    """The labels, and each edge's two positions. A size line's ``n`` brings in isolated nodes."""
    import pandas as pd

    ends = np.column_stack([first.to_numpy(), second.to_numpy()]).ravel()
    positions, labels = pd.factorize(ends, sort=ends.dtype != object)
    if ends.dtype == object:
        labels, merged = typed_labels(labels.tolist())
        positions = merged[positions]
    if n is not None:
        lowest = min(labels[0], 1)
        positions, labels = (labels - lowest)[positions], np.arange(lowest, lowest + n)
    return labels, positions[0::2], positions[1::2]


def _weight_column(layout: Layout, frame: pd.DataFrame, weighted: bool) -> int | None:
    """A column with no telling name may be a time or a delay, so it is a weight only on request."""
    if layout.weight is not None or not weighted:
        return layout.weight
    if not layout.names:
        return 2 if 2 in frame and (frame[2] != "").any() else None
    named = [column for column in layout.further if layout.names[column]]
    named = [column for column in named if np.isfinite(numbers(frame[column][:1])[0])] or named
    if len(named) > 1:
        names = ", ".join(layout.names[column] for column in named)
        raise InputError(f"weighted is true: give the name 'weight' to one of {names}")
    return named[0] if named else None


def _weights(table: GraphTable, layout: Layout, cells: pd.Series, weighted: bool) -> Floats:
    weights = numbers(cells)
    if weighted and (bad := ~np.isfinite(weights)).any():
        line = table.line_number(layout.first, cells.index[bad.argmax()])
        raise InputError(
            f"the weight on line {line} must be a plain number such as 1234.5, "
            f"got {str(cells.iloc[bad.argmax()])!r}"
        )
    return weights


def _direction(
    table: GraphTable, layout: Layout, frame: pd.DataFrame
) -> bool | NDArray[np.bool_] | None:
    if (column := layout.column("type")) is not None:
        kinds = frame[column].astype(str).str.strip().str.lower()
        if kinds.isin(["directed", "undirected"]).all():
            return np.asarray(kinds == "directed")
    if said := re.search(r"(?im)\A% *(a?sym|bip)\b|^# *((?:un)?directed) graph", table.comments):
        return (said[1] or said[2]).lower() in ("asym", "directed")
    return None


def _two_sided(records: EdgeRecords) -> EdgeRecords:
    """KONECT numbers each side of a bipartite graph from 1, so equal numbers are two nodes."""
    left, sources = np.unique(records.sources, return_inverse=True)
    right, targets = np.unique(records.targets, return_inverse=True)
    sides = {"left": records.labels[left], "right": records.labels[right]}
    labels = np.array([f"{side} {label}" for side in sides for label in sides[side]], object)
    return attrs.evolve(records, labels=labels, sources=sources, targets=targets + len(left))
