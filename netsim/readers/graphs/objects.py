"""A graph in an array or a data frame: a matrix, or rows of edges."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from netsim.errors import InputError
from netsim.readers.arrays import arrays_in, chosen
from netsim.readers.files import File
from netsim.readers.graphs.adjacency import labelled_records, matrix_records
from netsim.readers.graphs.edge_list import edge_list, edge_records, position
from netsim.readers.graphs.edge_records import EdgeRecords
from netsim.readers.graphs.find.edge_header import named_ends, with_ends
from netsim.readers.graphs.find.table import is_no_edge_list
from netsim.readers.graphs.find.weights import find_weights
from netsim.readers.layout import Layout
from netsim.readers.notes import option, remark

if TYPE_CHECKING:
    import pandas as pd


def array_file_records(file: File, layout: Layout, weighted: bool) -> tuple[EdgeRecords, Layout]:
    """The one square array of a numpy or MATLAB file; or else its one list of edges."""
    arrays = arrays_in(file, str(layout.format))
    square = [key for key, each in arrays.items() if _stack_axis(each.shape) is not None]
    rows = [key for key, each in arrays.items() if each.ndim == 2 and {2, 3} & {each.shape[1]}]
    variable = chosen(arrays, square or rows, layout.variable)
    return array_records(arrays[variable], layout.filled(variable=variable or None), weighted)


def _stack_axis(shape: tuple[int, ...]) -> int | None:
    """The axis along which square matrices are stacked, with 0 for a lone one; or ``None``."""
    if len(shape) in (2, 3) and shape[-1] == shape[-2] > 1:
        return 0
    return 2 if len(shape) == 3 and shape[0] == shape[1] > 1 else None


def array_records(array: Any, layout: Layout, weighted: bool) -> tuple[EdgeRecords, Layout]:
    import pandas as pd

    axis, numeric = _stack_axis(array.shape), array.dtype.kind in "biuf"
    if array.ndim == 3 and axis is not None and numeric:
        remark(f"it stacks {array.shape[axis]:,} matrices; an edge is one that any of them has")
        present = np.count_nonzero(array, axis=axis)
        return matrix_records(array.sum(axis=axis) / np.maximum(present, 1)), layout
    if sparse.issparse(array):
        return matrix_records(array), layout
    square = axis is not None and numeric and layout.source is layout.target is None
    if square and (len(array) > 3 or layout.format is not None or is_no_edge_list(array)):
        return matrix_records(array), layout
    if array.ndim != 2 or (array.shape[1] not in (2, 3) and layout.source is None):
        raise InputError(
            f"it must be a square matrix, or rows of edges, got the shape {array.shape}; see "
            f"{option('variable')}, {option('source')} and {option('target')}"
        )
    return _edge_rows(pd.DataFrame(array), [], layout, weighted)


def frame_records(
    frame: pd.DataFrame, layout: Layout, weighted: bool
) -> tuple[EdgeRecords, Layout]:
    """A frame is a matrix if it has a row for each column, and else a list of edges."""
    import pandas as pd

    if frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        return array_records(frame.to_numpy(), layout, weighted)
    names, rows = list(map(str, frame.columns)), list(map(str, frame.index))
    if layout.source is layout.target is None and not named_ends(names):
        if set(names[1:]) == set(firsts := list(map(str, frame.iloc[:, 0]))):
            frame, names, rows = frame.iloc[:, 1:], names[1:], firsts
        numeric = all(dtype.kind in "biuf" for dtype in frame.dtypes) and len(rows) == len(names)
        if numeric and set(rows) != set(names) and frame.index.equals(pd.RangeIndex(len(rows))):
            rows = names if len(rows) > 3 or is_no_edge_list(frame.to_numpy(float)) else rows
        if {row.casefold() for row in rows} == {name.casefold() for name in names}:
            by_target = str(frame.index.name).lower() in ("target", "effect")
            records = labelled_records(frame.fillna(0), names, rows, layout)
            return records, layout.filled(transpose=by_target)
    return _edge_rows(frame, names, layout, weighted)


def _edge_rows(
    frame: pd.DataFrame, names: list[str], layout: Layout, weighted: bool
) -> tuple[EdgeRecords, Layout]:
    width = frame.shape[1]
    if width < 2:
        raise InputError("it needs a column of sources and a column of targets")
    frame = frame.set_axis(range(width), axis=1).reset_index(drop=True)
    layout = with_ends(layout, names, list(map(str, frame[0][:200])), width)
    ends = position("source", layout, names, width), position("target", layout, names, width)
    if any(frame[end].dtype.kind != "i" for end in ends):
        for end in ends:
            frame[end] = frame[end].map(str).where(frame[end].notna(), "").astype(object)
    edges = edge_list(frame, names, ends, lambda row: f"row {row + 1}")
    layout = find_weights(edges, layout, weighted)
    return edge_records(edges, layout, weighted), layout
