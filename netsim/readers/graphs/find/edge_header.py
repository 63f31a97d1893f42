"""Finding where an edge list starts, and which of its columns are the two ends."""

import re

from netsim.errors import InputError
from netsim.readers.graphs.edge_list import column_names, has_row_names, plain, position
from netsim.readers.graphs.text import GraphText, Line
from netsim.readers.layout import Layout
from netsim.readers.notes import option
from netsim.readers.numbers import is_number

_ENDS = [
    ("source", "target"),
    ("from", "to"),
    ("cause", "effect"),
    ("source", "destination"),
    ("source", "dest"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "trg"),
    ("src", "tgt"),
    ("origin", "destination"),
    ("origin", "dest"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("start", "end"),
    ("parent", "child"),
    ("regulator", "target"),
    ("ego", "alter"),
]
WEIGHTS = ("weight", "weights", "value", "w")
_COUNTS = ("nodes", "vertices", "edges", "links")
_NOT_ENDS = ("", "id", "index", "edge", "edgeid", "no", "time", "timestamp", "date", "year")
_HEADER_WORD = re.compile(r"(?i)(^|[\W_])(node|vertex|id|name|source|target|from|to)s?([\W_]|$)")


def find_edge_header(text: GraphText, lines: list[Line], layout: Layout) -> Layout:
    """Settle ``header``, ``skip``, ``source`` and ``target``."""
    if layout.header is None and layout.skip is not None:
        above = [line.number for line in lines if line.number <= layout.skip]
        width = len(text.body(layout)[0].cells)
        fits = above and len(lines[len(above) - 1].cells) >= width
        layout = layout.filled(header=above[-1:] if fits else ())
    elif layout.skip is None:
        first, is_header = _first_line(lines, layout)
        if layout.header is None:
            header = [first.number] if is_header else _commented(text, first, layout)
            layout = layout.filled(header=header)
        layout = layout.filled(skip=first.number - (not (is_header and layout.header)))
    body = text.body(layout)
    firsts = [line.cells[0] for line in body]
    return with_ends(layout, column_names(text, layout), firsts, len(body[0].cells))


def with_ends(layout: Layout, names: list[str], firsts: list[str], width: int) -> Layout:
    """Settle ``source`` and ``target``. Without a header, they are the first two columns."""
    keys = ("source", "target")
    given = {
        x: position(x, layout, names, max(width, 2)) for x in keys if getattr(layout, x) is not None
    }
    if len(given) == 2:
        return layout
    ends = (named_ends(names) or likely_ends(names, firsts)) if len(names) > 1 else (0, 1)
    if given.get("source") == ends[1] or given.get("target") == ends[0]:
        ends = ends[1], ends[0]
    return layout.filled(source=called(ends[0], names), target=called(ends[1], names))


def called(column: int, names: list[str]) -> str | int:
    """A column by its name, if it has one of its own, or else by its number."""
    own = column < len(names) and names[column] and names.count(names[column]) == 1
    return names[column] if own else column


def _first_line(lines: list[Line], layout: Layout) -> tuple[Line, bool]:
    """The first line of the table, below any title, and whether it is a header."""
    if layout.header == ():
        return lines[_after_titles(lines)], False
    wanted = {str(x).casefold() for x in (layout.source, layout.target, layout.weight) if x}
    wanted = {name for name in wanted if not name.isdecimal() and name != "none"}
    for index, line in enumerate(lines[:20]):
        if wanted and wanted <= set(map(str.casefold, line.cells)):
            return line, True
        if (ends := named_ends(line.cells)) and not _edge_above(lines, index):
            # Nodes may well be called start and end; a first line "source, target" is a header.
            usual = index == 0 and tuple(plain(line.cells[end]) for end in ends) in _ENDS[:3]
            if usual or not _recurs(line, lines):
                return line, True
    start = 0 if has_row_names(lines[0].cells, lines[1:]) else _after_titles(lines)
    head, body = lines[start], lines[start + 1 :]
    return head, bool(body) and len(head.cells) > 1 and _is_header(head, body)


def _commented(text: GraphText, first: Line, layout: Layout) -> list[int]:
    """The comment just above the edges, if it names their columns, as SNAP's and STRING's do."""
    above = first.number - 1
    if not above or not text.top.split("\n", above)[:above][-1].startswith(("#", "%")):
        return []
    names = text.names(layout.filled(header=above, skip=above))
    ends = named_ends(names) or _numbered_ends([plain(name) for name in names])
    widths = {len(line.cells) for line in text.lines(layout.separator, above)}
    return [above] if ends and widths == {len(names)} else []


def _edge_above(lines: list[Line], index: int) -> bool:
    """Whether a line above this one is no title, since it starts with a label of another line."""
    alike = [line for line in lines[:index] if len(line.cells) == len(lines[index].cells)]
    return any(
        line.cells[0] and line.cells[0] in other.cells[:2] and other.cells != line.cells
        for line in alike
        for other in lines
    )


def likely_ends(header: list[str], firsts: list[str]) -> tuple[int, int]:
    """The two ends under a header that has no usual names for them, above these first cells."""
    names = [plain(cell) for cell in header]
    if names[0] == "id" and names[1] in ("label", "name"):
        raise InputError(
            f"it lists nodes, not edges; give the file of edges, or name "
            f"{option('source')} and {option('target')}"
        )
    if "suid" in names and "sharedname" in names:
        raise InputError(
            "it is one of Cytoscape's tables, which have no column for an edge's ends; export "
            f"the network as GraphML or JSON, or name {option('source')} and {option('target')}"
        )
    kept = [column for column, name in enumerate(names) if name not in (*_NOT_ENDS, *WEIGHTS)]
    # An id that repeats, or that has one partner such as friend_id, is a node's and not an edge's.
    repeats = len(set(firsts)) < len(firsts)
    if names[0] == "id" and (repeats or sum(name.endswith("id") for name in names) == 2):
        kept.insert(0, 0)
    first = int(not names[0] and len(names) > 2)
    return _numbered_ends(names) or ((kept[0], kept[1]) if len(kept) > 1 else (first, first + 1))


def named_ends(cells: list[str]) -> tuple[int, int] | None:
    """The columns of the source and the target, if these cells name them."""
    names = [re.sub(r"^node|(node)?(id|name|label)?$", "", plain(cell)) for cell in cells]
    pairs = (pair for pair in _ENDS if set(pair) <= set(names))
    return next(((names.index(source), names.index(target)) for source, target in pairs), None)


def _numbered_ends(names: list[str]) -> tuple[int, int] | None:
    """The columns of a pair such as ``gene1, gene2``, ``node_a, node_b`` or ``i, j``."""
    for column, name in enumerate(names):
        partner = name[:-1] + {"1": "2", "a": "b", "i": "j", "u": "v"}.get(name[-1:], "?")
        if partner in names and not name.isdecimal():
            return column, names.index(partner)
    return None


def _after_titles(lines: list[Line]) -> int:
    """The first line of the table proper: its header, if it has one."""
    numeric = [len(line.cells) > 1 and all(map(is_number, line.cells[:2])) for line in lines]
    start = numeric.index(True) if any(numeric) else 0
    titles = (line for line in lines[:start] if plain(line.cells[0]) not in _COUNTS)
    if start and all(numeric[start:-1]) and not any(_recurs(line, lines) for line in titles):
        above = lines[start - 1].cells
        return start - (len(above) == len(lines[start].cells) and not any(map(is_number, above)))
    filled = (index for index, line in enumerate(lines) if sum(map(bool, line.cells)) > 1)
    return next(filled, 0)


def _is_header(head: Line, body: list[Line]) -> bool:
    if not head.cells[0] or has_row_names(head.cells, body):  # The index that pandas and R write.
        return True
    if head.cells == list(map(str, range(len(head.cells)))):  # pandas' names for unnamed columns.
        worded = not any(is_number(cell) for line in body for cell in line.cells[:2])
        return worded or (len(body) > 2 and all("." in line.cells[-1] for line in body))
    if any(map(is_number, head.cells[:2])):
        return False
    for column, cell in enumerate(head.cells):
        below = [line.cells[column] for line in body if column < len(line.cells)]
        a_name = re.search(r"[^\W\d]", cell) and cell.lower() not in ("na", "nan", "inf")
        if a_name and not is_number(cell) and below and all(map(is_number, below)):
            return plain(cell) in WEIGHTS or not _recurs(head, body)
    # "node1, node2" is a header, unless the labels below go on with node3.
    names = [plain(cell) for cell in head.cells]
    paired = _numbered_ends(names) == (0, 1)
    like_labels = any(
        re.fullmatch(rf"{names[0][:-1]}(.|\d+)", plain(line.cells[0])) for line in body
    )
    worded = all(_HEADER_WORD.search(cell) for cell in head.cells[:2])
    return (paired or worded) and not like_labels and not _recurs(head, body)


def _recurs(line: Line, others: list[Line]) -> bool:
    """Whether one of the line's first two cells is a label on another line, unlike it."""
    labels = {cell for other in others if other.cells != line.cells for cell in other.cells[:2]}
    return any(cell in labels for cell in line.cells[:2] if cell)
