"""An adjacency matrix, whose entries are edges from their row's node to their column's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np
from scipy import sparse

from netsim.errors import InputError
from netsim.readers.graphs.edge_records import EdgeRecords, distinct_labels
from netsim.readers.graphs.text import GraphText
from netsim.readers.layout import Layout
from netsim.readers.notes import option
from netsim.readers.numbers import column_numbers, is_number
from netsim.values.arrays import Labels

if TYPE_CHECKING:
    import pandas as pd


def matrix_records(matrix: Any, labels: Labels | None = None) -> EdgeRecords:
    """The edges of a square array, dense or sparse. Without labels, nodes are numbered from 0."""
    if matrix.shape[0] != matrix.shape[1]:
        raise not_square(*matrix.shape)
    entries = sparse.coo_array(matrix, dtype=float)
    if (np.isnan(entries.data) & (entries.row != entries.col)).any():
        raise InputError("an adjacency matrix must have a number in every entry off its diagonal")
    labels = np.arange(matrix.shape[0]) if labels is None else labels
    known = ~np.isnan(entries.data)
    return EdgeRecords(labels, entries.row[known], entries.col[known], entries.data[known], True)


def not_square(rows: int, columns: int) -> InputError:
    return _no_matrix(f"an adjacency matrix must be square, got {rows} rows and {columns} columns")


def _no_matrix(cause: str) -> InputError:
    return InputError(f"{cause}; if each row is an edge, give {option('format', 'edgelist')}")


def read_adjacency(text: GraphText, layout: Layout) -> EdgeRecords:
    """A matrix typed as a table. The first column names the rows if it is one too many."""
    names, body = text.names(layout), text.body(layout)
    first = body[0].cells
    worded = not is_number(first[0]) and first[0].lower() not in ("", "-", "x", "true", "false")
    # R leaves out the corner cell.
    if names and (len(first) > len(names) or (worded and names[0] == first[0])):
        names = ["", *names]
    frame = text.frame(layout, max(len(names), *(len(line.cells) for line in body)), {0: str})
    if frame.dtypes.iloc[-1].kind == "O":  # An empty row leaves text in every column.
        frame = frame[(frame != "").any(axis=1)]
    if worded or names[:1] == [""] or frame.shape[1] == len(frame) + 1:
        rows = frame.pop(0).tolist()
        return labelled_records(frame, names[1:] or rows, rows, layout)
    if len(frame) != frame.shape[1]:
        raise not_square(*frame.shape)
    names = names or list(map(str, range(len(frame))))
    return labelled_records(frame, names, names, layout)


def labelled_records(
    entries: pd.DataFrame, columns: list[str], rows: list[str], layout: Layout
) -> EdgeRecords:
    """A matrix whose rows may come in another order than its columns."""
    labels, row_labels = distinct_labels(columns), distinct_labels(rows)
    if labels is None or row_labels is None or len(columns) != entries.shape[1]:
        raise _no_matrix("an adjacency table needs one label, used once, for each row and column")
    across, down = labels.astype(str).tolist(), row_labels.astype(str).tolist()
    if are_row_numbers(down) and len(across) == len(down) and set(across) != set(down):
        down = across  # Only the columns were named.
    if set(across) != set(down):  # A header is often typed in another case.
        spelling = {normalize("NFC", label).casefold(): label for label in down}
        across = [spelling.get(normalize("NFC", label).casefold(), label) for label in across]
        labels = np.array(across, object)
    if odd := sorted(set(across) ^ set(down)):
        has, lacks = ("column", "row") if odd[0] in across else ("row", "column")
        raise _no_matrix(f"as an adjacency table, it has a {has} but no {lacks} for {odd[0]!r}")
    entries = entries.set_axis(down).loc[across]
    if all(dtype.kind in "biuf" for dtype in entries.dtypes.iloc[1:]):  # Nearly always.
        matrix = np.c_[_numbers(entries.iloc[:, 0], layout), entries.iloc[:, 1:].to_numpy(float)]
    else:
        matrix = np.column_stack([_numbers(cells, layout) for _, cells in entries.items()])
    np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal()))  # People type - or x there.
    if (bad := np.argwhere(np.isnan(matrix))).size:
        row, column = bad[0]
        raise _no_matrix(
            f"row {across[row]!r}, column {across[column]!r} must be a number, "
            f"got {entries.iloc[row, column]!r}"
        )
    return matrix_records(matrix, labels)


def are_row_numbers(names: list[str]) -> bool:
    return any(names == list(map(str, range(first, first + len(names)))) for first in (0, 1))


def _numbers(cells: pd.Series, layout: Layout) -> np.ndarray:
    if cells.dtype.kind == "O":
        spellings = {"": "0", "False": "0", "FALSE": "0", "True": "1", "TRUE": "1"}
        cells = cells.replace(spellings)
    return column_numbers(cells, layout.decimal)[0]
