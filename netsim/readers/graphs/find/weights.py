"""Finding which column of an edge list holds the weights."""

import re

import numpy as np

from netsim.errors import InputError
from netsim.readers.graphs.edge_list import EdgeList, is_none, position
from netsim.readers.graphs.find.edge_header import WEIGHTS, called
from netsim.readers.layout import Layout
from netsim.readers.notes import option, remark
from netsim.readers.numbers import column_numbers, doubtful_decimal, evident_decimal, two_readings


def find_weights(edges: EdgeList, layout: Layout, weighted: bool) -> Layout:
    """Settle ``weight`` and ``decimal``."""
    if layout.weight is None:
        column = _weight_column(edges, weighted)
        layout = layout.filled(weight="none" if column is None else called(column, edges.names))
    if layout.decimal is None and not is_none(layout.weight):
        cells = edges.frame[position("weight", layout, edges.names, edges.frame.shape[1])]
        texts = cells.astype(str).str.strip().unique() if cells.dtype.kind == "O" else []
        layout = layout.filled(decimal=evident_decimal(texts))
        if weighted and not layout.decimal and (cell := next(filter(two_readings, texts), None)):
            row = cells.index[(cells.astype(str).str.strip() == cell).argmax()]
            raise InputError(
                f"the weight on {edges.place(row)} is unclear: {doubtful_decimal(cell)}"
            )
    return layout.filled(decimal=".")


def _weight_column(edges: EdgeList, weighted: bool) -> int | None:
    """A column with no telling name may be a time or a delay, so it is a weight only on request."""
    frame, names = edges.frame, edges.names
    if (column := edges.column(*WEIGHTS)) is not None:
        return column
    third = next(iter(edges.further), None)
    if not weighted:
        return third if third is not None and _marks_absent_edges(edges, third) else None
    if not names:
        return third if third is not None and (frame[third] != "").any() else None
    among = [column for column in edges.further if names[column]]
    numeric = [
        x for x in among if any(np.isfinite(column_numbers(frame[x][:1], y)[0]) for y in ".,")
    ]
    among = [x for x in numeric if not re.search(r"(?i)(^|[\W_])id$", names[x])] or numeric or among
    # STRING gives a score for each kind of evidence, and combines them in one.
    telling = [x for x in among if re.search(r"(?i)weight|combined.?score", names[x])]
    if len(among := telling or among) > 1:
        raise InputError(
            f"weighted is true, and the weights may be any one of "
            f"{', '.join(names[column] for column in among)}; name them with {option('weight')}"
        )
    return among[0] if among else None


def _marks_absent_edges(edges: EdgeList, column: int) -> bool:
    """Gold standards, such as DREAM's, list absent edges too, with a 0 after them."""
    flags, records = edges.frame[column], edges.records
    if len(edges.further) > 1 or flags.dtype.kind not in "biuf" or "dynamic" in edges.comments:
        return False
    if not flags.isin((0, 1)).all() or flags.nunique() < 2:
        return False
    n = len(records.labels)
    pairs = np.unique((records.sources * n + records.targets)[records.sources != records.targets])
    causes = len(np.unique(records.sources))
    if causes > 1 and len(pairs) == causes * (n - 1):
        remark(f"it lists every pair, so one with 0 is taken for no edge; see {option('weight')}")
        return True
    if edges.names:
        return False
    raise InputError(
        f"its third column holds only 0 and 1; give {option('weight', column)} if a line with 0 is "
        f"no edge, or {option('weight', 'none')} if every line is one"
    )
