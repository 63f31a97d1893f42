"""Finding whether a text is an adjacency table or an edge list, and how its cells are cut."""

import re
from dataclasses import replace

import numpy as np

from netsim.errors import InputError
from netsim.readers.delimited import SPACES, find_separator
from netsim.readers.formats import foreign
from netsim.readers.graphs.adjacency import are_row_numbers
from netsim.readers.graphs.find.edge_header import find_edge_header, named_ends
from netsim.readers.graphs.text import SAMPLE, GraphText, Line
from netsim.readers.layout import SOMEWHERE, Layout
from netsim.readers.notes import option
from netsim.readers.numbers import column_numbers, evident_decimal, is_number, number

TABLE_FORMATS = ("edgelist", "adjacency", "sized-edgelist")
# Two numbers and a space; or two words and a weight, perhaps with a decimal comma.
_SPACED = re.compile(r"\s*(\d+\s+\d+(\s.*)?|[^\s,;|]+ +[^\s,;|]+ +-?\d+(,\d+)?\s*)")


def find_table_layout(text: GraphText, layout: Layout) -> Layout:
    """Settle every option of a table but an edge list's weights. ``csv`` is any of the formats."""
    if layout.header == SOMEWHERE:
        found = find_table_layout(text, replace(layout, header=None))
        layout = replace(layout, header=found.header or (text.body(found)[0].number,))
    top = min(map(int, layout.header)) - 1 if layout.header else 0
    layout = layout.filled(separator=layout.separator or _separator(text, top))
    if layout.header:
        layout = layout.filled(skip=max(map(int, layout.header)))
    if not (lines := text.lines(layout.separator, top if layout.header != () else layout.skip)):
        raise InputError("it holds no edges")
    open_format, open_skip = layout.format == "csv", layout.skip is None
    if open_format and layout.source is None and not layout.header:
        _refuse_metis(text, lines)
    if layout.format == "adjacency" or (open_format and layout.source is layout.target is None):
        layout = _as_adjacency(text, lines, layout)
    if layout.format != "adjacency":
        layout = find_edge_header(text, lines, layout)
        if open_format:
            sized = open_skip and not layout.header and _starts_with_size(text, layout)
            layout = replace(layout, format="sized-edgelist" if sized else "edgelist")
        if layout.format == "sized-edgelist" and open_skip:
            layout = replace(layout, skip=text.body(layout)[0].number)
    labels = 1 if layout.format == "adjacency" else 2
    cells = (cell for line in text.body(layout)[:50] for cell in line.cells[labels:20])
    return layout.filled(decimal=evident_decimal(cells), transpose=False)


def _separator(text: GraphText, top: int) -> str:
    sample = [line.text for line in text.lines(SPACES, top)]
    later = sample[len(sample) // 2 :]  # Clear of any title and header.
    if all(map(_SPACED.fullmatch, later)):
        # Tabs are cut as spaces are, since files mix the two; but a heading may be two words.
        first = text.top.partition("\n")[0].lstrip("#% ")
        tabs = {line.count("\t") for line in (first, *later)}
        tabbed = len(tabs) == 1 and re.search(r"\w \w", first) and not first[0].isdecimal()
        return "\t" if tabbed and "\t" in first else SPACES
    return found if (found := find_separator(sample)) != SPACES else find_separator(later)


def _as_adjacency(text: GraphText, lines: list[Line], layout: Layout) -> Layout:
    """The layout of the table as a matrix, if it is one; or else the layout as it was."""
    header = _matrix_header(text, lines)
    agrees = header is not None and (layout.header is None or bool(layout.header) == header[1])
    if layout.format != "adjacency" and not agrees:
        return layout
    head, named = header or (lines[0], not all(map(is_number, lines[0].cells[1:])))
    layout = layout.filled(header=[head.number] if named else ())
    layout = layout.filled(skip=head.number - (not layout.header))
    # A matrix saved from netsim's own datasets has "target" in its corner.
    corner = head.cells[0] if layout.header else ""
    by_target = (
        re.match(r"(?i)(target|to|effect)\b", corner) and corner != text.body(layout)[0].cells[0]
    )
    return replace(layout, format="adjacency").filled(transpose=bool(by_target))


def _matrix_header(text: GraphText, lines: list[Line]) -> tuple[Line, bool] | None:
    """The line on which a matrix begins, and whether that holds its labels."""
    for index, head in enumerate(lines[:20]):
        body, n = lines[index + 1 :], len(head.cells)
        if not body or (named_ends(head.cells) and n < len(body)):
            return None
        if _heads_labelled_rows(head.cells, body):
            return head, True
        if n <= 2 or len(body[0].cells) != n:
            continue
        numeric = all(map(is_number, head.cells))
        if all(len(x.cells) == n and all(map(is_number, x.cells[:9])) for x in body):
            below = len(body) if len(lines) < SAMPLE or n < len(body) else text.count_lines(body[0])
            named = below == n and not named_ends(head.cells) and len(set(head.cells)) == n
            square = named or (below == n - 1 and numeric)
            if square and (n > 5 or _is_small_matrix(body if named else [head, *body])):
                return head, named
        if numeric:
            return None
    return None


def _is_small_matrix(lines: list[Line]) -> bool:
    cells = [[number(x, ".") or number(x, ",") or 0 for x in line.cells] for line in lines]
    return is_no_edge_list(np.array(cells, float))


def is_no_edge_list(square: np.ndarray) -> bool:
    """Whether a small square of numbers is a matrix, and not a few edges with further columns."""
    return bool(
        np.isin(square, (0, 1)).all()
        or (square[:, :2] != square[:, :2].round()).any()
        or not square.diagonal().any()
    )


def _heads_labelled_rows(head: list[str], body: list[Line]) -> bool:
    """Whether most of these cells come again down the first column, beside numbers."""
    names = [line.cells[0] for line in body]
    cornerless = head[: len(names)] == names[: len(head)] and len(body[0].cells) > len(head)
    width = len(body[0].cells) - 1
    if are_row_numbers(names) and (not head[0] or width == len(head)) and not named_ends(head):
        if width < len(body):  # An edge list, with the index that pandas or R gave it.
            return False
        if width > 3 and all(map(is_number, body[0].cells)):
            return True
    if len(head) < 3 or named_ends(head) or (is_number(head[0]) and not cornerless):
        return False
    if not is_number(names[0]) and 2 * sum(map(is_number, head)) > len(head):
        return False  # An edge, with several numbers beside it.
    shared = len(set(map(str.casefold, head[1:])) & set(map(str.casefold, names)))
    entries = [cell for line in body[:20] for cell in line.cells[1:] if cell.strip("-x")]
    if 2 * sum(map(is_number, entries)) <= len(entries):
        return shared == len(names) > 2 and (not head[0] or not set(entries) & set(names))
    return 2 * shared > min(len(head) - 1, len(names)) or (not head[0] and len(head) > 4)


def _starts_with_size(text: GraphText, layout: Layout) -> bool:
    """Whether the first line is ``nodes edges`` or ``rows columns entries``."""
    first, *below = text.body(layout)
    if len(first.cells) not in (2, 3) or not all(map(str.isdecimal, first.cells)) or not below:
        return False
    *sides, edges = map(int, first.cells)
    n, widths = max(sides), {len(line.cells) for line in below}
    within = all(0 <= (number(x, ".") or 0) <= n for line in below for x in line.cells[:2])
    if min(widths) < 2 or not within:
        return False
    rest = text.frame(replace(layout, skip=first.number), max(widths))
    ends = np.concatenate([column_numbers(rest[column], ".")[0] for column in (0, 1)])
    # Sizes cover the node numbers below them, which start at 0 or 1.
    if not (ends.min() >= 0 and ends.max() + (ends.min() == 0) <= n) or (ends % 1).any():
        return False
    counts = len(rest) in (edges, 2 * edges)
    if len(sides) == 2:
        certain = widths == {2} or (counts and sides[0] == sides[1])
    else:
        certain = widths == {3} or (edges > n + 1 and (counts or n <= ends.max() + 1))
    line = f"line {first.number}, {first.text.strip()!r},"
    if_edge = f"{option('format', 'edgelist')} if it is an edge"
    if not certain and len(rest) == edges:
        raise InputError(
            f"{line} may be an edge or the graph's size; give {if_edge}, or "
            f"{option('format', 'sized-edgelist')} if it is the size"
        )
    if certain and min(sides) != n:
        raise InputError(f"{line} is the size of a matrix that is not square; give {if_edge}")
    if certain and not counts:
        raise InputError(
            f"{line} looks like the size of a graph of {edges:,} edges, but {len(rest):,} follow; "
            f"give {if_edge}, or {option('skip', first.number)} to pass over it"
        )
    return certain


def _refuse_metis(text: GraphText, lines: list[Line]) -> None:
    """METIS has ``nodes edges``, and then a line for each node that lists its neighbours."""
    size = re.fullmatch(r"(\d+) (\d+)(?: ([01]{1,3})(?: (\d))?)?", " ".join(lines[0].cells))
    if not size:
        return
    n, edges, code = int(size[1]), int(size[2]), (size[3] or "").zfill(3)
    if not 2 < n <= text.text.count("\n", lines[0].start) <= n + 10:
        return
    # The code says whether nodes have a size and weights, and whether edges have weights.
    own, step = int(code[0]) + int(code[1]) * int(size[4] or 1), 1 + int(code[2])
    rows = [line.split()[own::step] for line in text.text[lines[0].start :].split("\n")[1:]]
    if sum(map(len, rows)) == 2 * edges and all(map(str.isdecimal, rows[0])):
        mutual = all(0 < int(x) <= len(rows) and "1" in rows[int(x) - 1] for x in rows[0])
        if (mutual and "1" not in rows[0]) or len({len(row) for row in rows if row}) > 2:
            raise foreign("a METIS file", "graph", TABLE_FORMATS)
