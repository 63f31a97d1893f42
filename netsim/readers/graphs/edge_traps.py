"""Lines and tables that look like edges, and are not."""

from __future__ import annotations

import re
import unicodedata
from typing import TYPE_CHECKING

import numpy as np

from netsim.errors import InputError
from netsim.memory import require_memory
from netsim.readers.graphs.edge_header import Layout, named_ends
from netsim.readers.graphs.table import GraphTable, is_number, numbers
from netsim.readers.notes import note
from netsim.values.arrays import Indices, Labels

if TYPE_CHECKING:
    import pandas as pd

_DRAWN_EDGE = re.compile(r"[^\s,;]+ +(--?|<?-+>|→) +[^,;\t]+|[(\[][^()\[\]]+[)\]],?|\(.*,.*\) \(.*")
_ADD_HEADER = "put the header 'source target' above the edges"


def without_size_line(
    table: GraphTable, layout: Layout, frame: pd.DataFrame
) -> tuple[pd.DataFrame, int | None]:
    """Take off a first line of ``nodes edges`` or ``rows columns entries``, and give ``nodes``."""
    cells, rest = layout.first.cells, frame.iloc[1:]
    if len(cells) not in (2, 3) or not all(map(str.isdecimal, cells)) or rest.empty:
        return frame, None
    if not all(is_number(str(cell)) for cell in rest.iloc[0, :2]):
        return frame, None
    ends = np.concatenate([numbers(rest[0]), numbers(rest[1])])
    *sides, edges = map(int, cells)
    n, highest = max(sides), ends.max()
    # Sizes cover the node numbers below them, which start at 0 or 1.
    if not (ends.min() >= 0 and highest + (ends.min() == 0) <= n) or (ends % 1).any():
        return frame, None
    counts = len(rest) in (edges, 2 * edges)
    below = {len(row.cells) for row in table.rows if row.start > layout.first.start}
    if len(cells) == 3:
        certain = below == {2} or (counts and sides[0] == sides[1])
    else:
        certain = below == {3} or (edges > n + 1 and (counts or n <= highest + 1))
    line = f"line {table.line_number(layout.first)}, {layout.first.line.strip()!r},"
    if not certain:
        if len(rest) == edges:
            raise InputError(
                f"{line} may be an edge or the graph's size; put # before a size, or {_ADD_HEADER}"
            )
        return frame, None
    if min(sides) != n:
        raise InputError(f"{line} is the size of a matrix that is not square")
    if not counts:
        raise InputError(
            f"{line} looks like the size of a graph of {edges:,} edges, but {len(rest):,} follow; "
            f"if it is an edge, {_ADD_HEADER}"
        )
    require_memory(32 * n, f"{n:,} nodes")
    rest = rest.copy()
    rest[0], rest[1] = ends.astype(np.int64).reshape(2, -1)
    return rest, n


def refuse_other_tables(
    table: GraphTable, layout: Layout, frame: pd.DataFrame, labels: Labels
) -> None:
    """Raise ``InputError`` if the first two cells of a line may not be the whole of its edge."""
    measured = [label for label in labels[:200].astype(str) if is_number(label) and "." in label]
    if len(labels) > max(10, 1.5 * len(frame)) and 3 * len(measured) > len(labels[:200]):
        raise InputError(f"it holds measurements such as {measured[0]}, not pairs of nodes")
    if _DRAWN_EDGE.fullmatch(layout.first.line.strip()):
        line = table.line_number(layout.first)
        raise InputError(f"line {line} must be two labels, with no arrow, dash or brackets")
    rows = [row for row in table.rows if row.start >= layout.first.start]
    above = {cell for row in table.rows if row.start < layout.first.start for cell in row.cells}
    if layout.width > 3 and len(above.intersection(row.cells[-1] for row in rows)) > 2:
        raise InputError("as an adjacency table, it must have its labels in the first column")
    if layout.width > 3 and labels.tolist() in ([0], [0, 1]) and not named_ends(layout.names):
        raise InputError(
            f"an adjacency matrix must be square, got {len(frame)} rows and {layout.width} columns"
        )
    if layout.names or layout.width < 3:
        return
    sources = {row.cells[0] for row in rows}
    widths = {len(row.cells) for row in rows}
    for row in rows:
        words = [cell for cell in row.cells[2:] if cell and not is_number(cell)]
        uneven = len(row.cells) > min(widths) and (words or len(widths) > 2)
        if uneven or sources.intersection(words):
            raise InputError(
                f"line {table.line_number(row)}, {row.line.strip()[:60]!r}, may name more than two "
                "nodes; give one edge a line, with quotation marks around a label that holds the "
                "separator, or name the columns in a header"
            )


def refuse_stray_lines(
    table: GraphTable, layout: Layout, labels: Labels, sources: Indices, targets: Indices
) -> None:
    """Two words may be an unknown header, a title or a footnote, where they join nothing else.

    They are suspect on the first or last line, if a blank line sets them apart; and on the first,
    if no other pair of a sizeable graph stands alone.
    """
    if labels.dtype != object or len(sources) < 3:
        return
    degree = np.bincount(np.r_[sources, targets])
    alone = (degree[sources] == 1) & (degree[targets] == 1)
    if 2 * alone.sum() > len(alone):
        return
    start, lead = layout.first.start, int(alone.argmin())
    top, bottom = table.text[start : start + 2000], table.text[-2000:].rstrip()
    suspects = {
        0: not layout.names
        and (
            (alone.sum() == 1 and len(alone) > 5 and len(labels[0]) + len(labels[1]) > 6)
            or (lead and re.match(rf"(.*\w.*\n){{{lead}}}\W*\n.*\w.*\n.*\w", top))
        ),
        -1: re.search(r"\w.*\n.*\w.*\n\W*\n.*\Z", bottom),
    }
    for row, suspect in suspects.items():
        if suspect and alone[row]:
            pair = ", ".join(map(repr, labels[[sources[row], targets[row]]]))
            raise InputError(
                f"its {'last' if row else 'first'} line, {pair}, joins nothing else, and may be no "
                "edge; put # before it, or if it is one, "
                + ("remove the blank line above" if row else _ADD_HEADER)
            )


def first_line_guess(
    table: GraphTable, layout: Layout, labels: Labels, sources: Indices, targets: Indices
) -> str | None:
    """What a line at the top was taken for, where it might as well be something else."""
    above = [row for row in table.rows if row.start < layout.first.start]
    if layout.names and (named_ends(layout.names) or layout.weight or not layout.names[0]):
        above.pop()  # Plainly a header.
    if alike := [row.line.strip() for row in above if len(row.cells) == layout.width]:
        return f"took {alike[0][:60]!r} for a heading, not an edge"
    if layout.names or labels.dtype != object or len(sources) < 2:
        return None
    ends = [sources[0], targets[0]]
    if np.isin(np.r_[sources[1:], targets[1:]], ends).any():
        return None
    return (
        f"took the first line, {', '.join(map(repr, labels[ends]))}, for an edge, though neither "
        "label comes again; if it is a header, write 'source' and 'target' there"
    )


def refuse_flags(layout: Layout, frame: pd.DataFrame) -> None:
    """Gold standards, such as DREAM's, list absent edges too, with a 0 after them."""
    if layout.names or layout.width != 3 or frame[2].dtype.kind not in "iuf":
        return
    if frame[2].isin((0, 1)).all() and frame[2].nunique() == 2:
        raise InputError(
            "its third column holds only 0 and 1; name it in a header: 'weight' if a line with 0 "
            "is no edge, or anything else, such as 'delay', if every line is an edge"
        )


def warn_of_look_alikes(labels: Labels, name: str) -> None:
    """Labels are kept as typed, though two that differ so little are often one node, mistyped."""
    seen: dict[str, str] = {}
    for label in labels.tolist() if labels.dtype == object else ():
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if (other := seen.setdefault(key, label)) != label:
            note(f"{name}: {other!r} and {label!r} look alike, and were read as two nodes")
            return
