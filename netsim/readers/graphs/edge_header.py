"""Where an edge list starts, and what its columns are."""

import re

import attrs

from netsim.errors import InputError
from netsim.readers.graphs.table import GraphTable, Row, is_number, too_wide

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
_WEIGHTS = ("weight", "weights", "value", "w")
_COUNTS = ("nodes", "vertices", "edges", "links")
_NOT_ENDS = ("", "id", "index", "edge", "edgeid", "no", "time", "timestamp", "date", "year")
_HEADER_WORD = re.compile(r"(?i)(^|[\W_])(node|vertex|id|name|source|target|from|to)s?([\W_]|$)")


@attrs.frozen
class Layout:
    """The first edge's row, the number of columns, the header's names, and the two ends."""

    first: Row
    width: int
    names: list[str]
    source: int = 0
    target: int = 1

    @property
    def further(self) -> list[int]:
        return [each for each in range(self.width) if each not in (self.source, self.target)]

    def column(self, *names: str) -> int | None:
        """The further column with the earliest of these names."""
        found = {_plain(self.names[each]): each for each in self.further if self.names}
        return next((found[name] for name in names if name in found), None)

    @property
    def weight(self) -> int | None:
        return self.column(*_WEIGHTS)


def find_layout(table: GraphTable) -> Layout:
    """Look past any title for a header; without one, the ends are the first two columns."""
    rows = table.rows
    for index, row in enumerate(rows[:20]):
        if (ends := named_ends(row.cells)) and not _edge_above(rows, index):
            # Nodes may well be called start and end; a first line "source, target" is a header.
            usual = index == 0 and tuple(_plain(row.cells[end]) for end in ends) in _ENDS[:3]
            if usual or not _recurs(row, rows):
                return _under_header(table, index, ends)
    start = 0 if _has_row_names(rows[0], rows[1:]) else _after_titles(rows)
    head, body = rows[start], rows[start + 1 :]
    if body and len(head.cells) > 1 and _is_header(head, body):
        return _under_header(table, start, _likely_ends(head, body))
    return Layout(head, max(2, *(len(row.cells) for row in rows[start:])), [])


def _edge_above(rows: list[Row], index: int) -> bool:
    """Whether a line above this one is no title, since it starts with a label of another line."""
    alike = [row for row in rows[:index] if len(row.cells) == len(rows[index].cells)]
    return any(
        row.cells[0] and row.cells[0] in other.cells[:2] and other.cells != row.cells
        for row in alike
        for other in rows
    )


def _has_row_names(head: Row, body: list[Row]) -> bool:
    """R's ``write.table`` leaves its quoted row numbers out of the header."""
    wider = all(len(row.cells) == len(head.cells) + 1 for row in body)
    numbered = all(re.match(r'"\d+"', row.line) for row in body)
    return bool(body) and wider and numbered and head.line[0] == '"' and len(head.cells) > 1


def _likely_ends(head: Row, body: list[Row]) -> tuple[int, int]:
    """The two ends under a header that has no usual names for them."""
    names = [_plain(cell) for cell in head.cells]
    if names[0] == "id" and names[1] in ("label", "name"):
        raise InputError("it lists nodes, not edges; give the file with a source and a target")
    kept = [column for column, name in enumerate(names) if name not in (*_NOT_ENDS, *_WEIGHTS)]
    # An id that repeats, or that has one partner such as friend_id, is a node's and not an edge's.
    repeats = len({row.cells[0] for row in body}) < len(body)
    if names[0] == "id" and (repeats or sum(name.endswith("id") for name in names) == 2):
        kept.insert(0, 0)
    first = int(not names[0] and len(names) > 2)
    return _numbered_ends(names) or ((kept[0], kept[1]) if len(kept) > 1 else (first, first + 1))


def named_ends(cells: list[str]) -> tuple[int, int] | None:
    """The columns of the source and the target, if these cells name them."""
    names = [re.sub(r"^node|(node)?(id|name|label)?$", "", _plain(cell)) for cell in cells]
    pairs = (pair for pair in _ENDS if set(pair) <= set(names))
    return next(((names.index(source), names.index(target)) for source, target in pairs), None)


def _numbered_ends(names: list[str]) -> tuple[int, int] | None:
    """The columns of a pair such as ``gene1, gene2``, ``node_a, node_b`` or ``i, j``."""
    for column, name in enumerate(names):
        partner = name[:-1] + {"1": "2", "a": "b", "i": "j", "u": "v"}.get(name[-1:], "?")
        if partner in names and not name.isdecimal():
            return column, names.index(partner)
    return None


def _after_titles(rows: list[Row]) -> int:
    """The first row of the table proper: its header, if it has one."""
    numeric = [len(row.cells) > 1 and all(map(is_number, row.cells[:2])) for row in rows]
    start = numeric.index(True) if any(numeric) else 0
    titles = (row for row in rows[:start] if _plain(row.cells[0]) not in _COUNTS)
    if start and all(numeric[start:-1]) and not any(_recurs(row, rows) for row in titles):
        above = rows[start - 1].cells
        return start - (len(above) == len(rows[start].cells) and not any(map(is_number, above)))
    filled = (index for index, row in enumerate(rows) if sum(map(bool, row.cells)) > 1)
    return next(filled, 0)


def _is_header(head: Row, body: list[Row]) -> bool:
    if not head.cells[0] or _has_row_names(head, body):  # The index that pandas and R write.
        return True
    if head.cells == list(map(str, range(len(head.cells)))):  # pandas' names for unnamed columns.
        worded = not any(is_number(cell) for row in body for cell in row.cells[:2])
        return worded or (len(body) > 2 and all("." in row.cells[-1] for row in body))
    if any(map(is_number, head.cells[:2])):
        return False
    for column, cell in enumerate(head.cells):
        below = [row.cells[column] for row in body if column < len(row.cells)]
        a_name = re.search(r"[^\W\d]", cell) and cell.lower() not in ("na", "nan", "inf")
        if a_name and not is_number(cell) and below and all(map(is_number, below)):
            return _plain(cell) in _WEIGHTS or not _recurs(head, body)
    # "node1, node2" is a header, unless the labels below go on with node3.
    names = [_plain(cell) for cell in head.cells]
    paired = _numbered_ends(names) == (0, 1)
    like_labels = any(
        re.fullmatch(rf"{names[0][:-1]}(.|\d+)", _plain(row.cells[0])) for row in body
    )
    worded = all(_HEADER_WORD.search(cell) for cell in head.cells[:2])
    return (paired or worded) and not like_labels and not _recurs(head, body)


def _under_header(table: GraphTable, index: int, ends: tuple[int, int]) -> Layout:
    names, body = table.rows[index].cells, table.rows[index + 1 :]
    if not body:
        raise InputError("it holds a header, and no edges")
    if _has_row_names(table.rows[index], body):
        return Layout(body[0], len(names) + 1, ["", *names], ends[0] + 1, ends[1] + 1)
    if wide := next((row for row in body if len(row.cells) > len(names)), None):
        raise too_wide(table.line_number(wide), len(wide.cells), len(names))
    return Layout(body[0], len(names), names, *ends)


def _recurs(row: Row, others: list[Row]) -> bool:
    """Whether one of the row's first two cells is a label in another row, unlike it."""
    labels = {cell for other in others if other.cells != row.cells for cell in other.cells[:2]}
    return any(cell in labels for cell in row.cells[:2] if cell)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
