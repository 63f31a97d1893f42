"""An adjacency matrix typed as a table, with or without labels."""

import re

import numpy as np

from netsim.errors import InputError
from netsim.readers.graphs.edge_header import named_ends
from netsim.readers.graphs.edge_records import EdgeRecords, distinct_labels
from netsim.readers.graphs.table import GraphTable, Row, is_number, numbers
from netsim.values.arrays import Floats, Labels


def read_adjacency(table: GraphTable) -> EdgeRecords | None:
    """The edges from each row's node to each column's; ``None`` if the table is no such matrix."""
    for index, head in enumerate(table.rows[:20]):
        body = table.rows[index + 1 :]
        if named_ends(head.cells) and len(head.cells) < len(body):
            return None
        if body and _heads_labelled_rows(head.cells, body):
            return _labelled(table, head, body[0])
        if len(head.cells) > 2 and body and len(body[0].cells) == len(head.cells):
            if records := _unlabelled(table, head, body):
                return records
            if all(map(is_number, head.cells)):
                return None
    return None


def _heads_labelled_rows(head: list[str], body: list[Row]) -> bool:
    """Whether most of these cells come again down the first column, beside numbers."""
    names = [row.cells[0] for row in body]
    cornerless = head[: len(names)] == names[: len(head)] and len(body[0].cells) > len(head)
    width = len(body[0].cells) - 1
    if _are_row_numbers(names) and (not head[0] or width == len(head)) and not named_ends(head):
        if width < len(body):  # An edge list, with the index that pandas or R gave it.
            return False
        if width > 3 and all(map(is_number, body[0].cells)):
            return True
    if len(head) < 3 or named_ends(head) or (is_number(head[0]) and not cornerless):
        return False
    shared = len(set(map(str.casefold, head[1:])) & set(map(str.casefold, names)))
    entries = [cell for row in body[:20] for cell in row.cells[1:] if cell.strip("-x")]
    if 2 * sum(map(is_number, entries)) <= len(entries):
        return shared == len(names) > 2 and (not head[0] or not set(entries) & set(names))
    return 2 * shared > min(len(head) - 1, len(names)) or (not head[0] and len(head) > 4)


def _are_row_numbers(names: list[str]) -> bool:
    return any(names == list(map(str, range(first, first + len(names)))) for first in (0, 1))


def _labelled(table: GraphTable, head: Row, first: Row) -> EdgeRecords:
    cornerless = head.cells[0] == first.cells[0] or len(first.cells) > len(head.cells)
    corner, columns = ("", head.cells) if cornerless else (head.cells[0], head.cells[1:])
    frame = table.frame(first, max(len(columns) + 1, len(first.cells)), {0: str})
    frame = frame[(frame != "").any(axis=1)]
    labels, row_labels = distinct_labels(columns), distinct_labels(frame[0].tolist())
    if labels is None or row_labels is None:
        raise InputError("an adjacency table needs one label, used once, for each row and column")
    across, down = labels.astype(str).tolist(), row_labels.astype(str).tolist()
    if _are_row_numbers(down) and len(across) == len(down) and not set(across) & set(down):
        down = across  # Only the columns were named.
    if set(across) != set(down):  # A header is often typed in another case.
        spelling = {label.casefold(): label for label in down}
        across = [spelling.get(label.casefold(), label) for label in across]
        labels = np.array(across, object)
    if odd := sorted(set(across) ^ set(down)):
        has, lacks = ("column", "row") if odd[0] in across else ("row", "column")
        raise InputError(f"as an adjacency table, it has a {has} but no {lacks} for {odd[0]!r}")
    entries = frame.set_axis(down).loc[across].iloc[:, 1:].replace("", "0")
    matrix = np.column_stack([numbers(entries[column]) for column in entries])
    np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal()))  # People type - or x there.
    if (bad := np.argwhere(np.isnan(matrix))).size:
        row, column = bad[0]
        raise InputError(
            f"row {across[row]!r}, column {across[column]!r} must be a number, "
            f"got {entries.iloc[row, column]!r}"
        )
    # A matrix saved from netsim's own datasets has "target" in its corner.
    rows_are_targets = re.match(r"(?i)(target|to|effect)\b", corner)
    return _records(matrix.T if rows_are_targets else matrix, labels)


def _unlabelled(table: GraphTable, head: Row, body: list[Row]) -> EdgeRecords | None:
    """A square of numbers, perhaps under a row of labels, unless it is a very short edge list."""
    n = len(head.cells)
    if len(body) not in (n - 1, n) and n < len(table.rows):
        return None
    if not all(len(row.cells) == n and all(map(is_number, row.cells[:9])) for row in body):
        return None
    frame = table.frame(body[0], n)
    below = np.column_stack([numbers(frame[column]) for column in frame])
    if len(below) == n and not named_ends(head.cells):
        matrix, labels = below, distinct_labels(head.cells)
    elif len(below) == n - 1 and all(map(is_number, head.cells)):
        top = [float(cell.replace(",", ".").replace("−", "-")) for cell in head.cells]
        matrix, labels = np.vstack([top, below]), np.arange(n)
    else:
        return None
    if labels is None or np.isnan(matrix).any():
        return None
    no_node_numbers = n > 5 or np.isin(matrix, (0, 1)).all() or (matrix[:, :2] % 1).any()
    return _records(matrix, labels) if no_node_numbers or not matrix.diagonal().any() else None


def _records(matrix: Floats, labels: Labels) -> EdgeRecords:
    sources, targets = np.nonzero(matrix)
    return EdgeRecords(labels, sources, targets, matrix[sources, targets], one_way=True)
