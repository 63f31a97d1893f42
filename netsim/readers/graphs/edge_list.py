"""Edge lists: a source and a target in each row, and perhaps further columns."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import attrs
import numpy as np
from numpy.typing import NDArray

from netsim.errors import InputError
from netsim.memory import require_memory
from netsim.readers.delimited import ragged
from netsim.readers.graphs.edge_records import EdgeRecords, typed_labels
from netsim.readers.graphs.text import GraphText, Line
from netsim.readers.layout import Layout, columns_named
from netsim.readers.notes import counted, option, remark
from netsim.readers.numbers import column_numbers, is_number
from netsim.values.arrays import Floats

if TYPE_CHECKING:
    import pandas as pd


@attrs.frozen(eq=False)
class EdgeList:
    """Rows of edges, in columns that are numbered from 0 and may have ``names``.

    ``records`` has their nodes alone. ``place`` says where a row is, as in "line 7".
    """

    frame: pd.DataFrame
    names: list[str]
    ends: tuple[int, int]
    records: EdgeRecords
    place: Callable[[int], str]
    comments: str = ""

    @property
    def further(self) -> list[int]:
        return [column for column in self.frame if column not in self.ends]

    def column(self, *names: str) -> int | None:
        """The further column with the earliest of these names."""
        found = {plain(self.names[each]): each for each in self.further if self.names}
        return next((found[name] for name in names if name in found), None)


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def is_none(value: object) -> bool:
    return str(value).lower() == "none"


def position(key: str, layout: Layout, names: list[str], width: int) -> int:
    """The column that an option names."""
    labels = names or list(map(str, range(width)))
    return labels.index(columns_named(key, [getattr(layout, key)], labels)[0])


def column_names(text: GraphText, layout: Layout) -> list[str]:
    names, body = text.names(layout), text.body(layout)
    return ["", *names] if names and has_row_names(names, body) else names


def has_row_names(names: list[str], body: list[Line]) -> bool:
    """R's ``write.table`` leaves its quoted row numbers out of the header."""
    numbered = (len(x.cells) == len(names) + 1 and re.match(r'"\d+"', x.text) for x in body)
    return bool(body) and len(names) > 1 and all(numbered)


def read_edge_list(text: GraphText, layout: Layout) -> EdgeList:
    """The rows of a text that hold edges."""
    names, body = column_names(text, layout), text.body(layout)
    width = len(names) or max(2, *(len(line.cells) for line in body))
    if wide := next((line for line in body if len(line.cells) > width), None):
        raise ragged(wide.number, len(wide.cells), width)
    ends = position("source", layout, names, width), position("target", layout, names, width)
    frame = text.frame(layout, width) if _plain_integers(text, body[0], layout, ends) else None
    if frame is None or any(frame[end].dtype != np.int64 for end in ends):
        frame = _without_total(text.frame(layout, width, dict.fromkeys(ends, object)), list(ends))
    edges = edge_list(frame, names, ends, lambda row: f"line {text.line_number(layout, row)}")
    records = edges.records
    if layout.format == "sized-edgelist":
        records = _sized(records, text.lines(layout.separator, max((layout.skip or 0) - 1, 0))[0])
    return attrs.evolve(edges, records=records, comments=text.comments)


def edge_list(
    frame: pd.DataFrame, names: list[str], ends: tuple[int, int], place: Callable[[int], str]
) -> EdgeList:
    """The edges in a frame whose two ends are integers, or else text."""
    import pandas as pd

    if ends[0] == ends[1]:
        raise InputError(f"{option('source')} and {option('target')} name the same column")
    cells = np.column_stack([frame[end].to_numpy() for end in ends])
    positions, labels = pd.factorize(cells.ravel(), sort=cells.dtype != object)
    if cells.dtype == object:
        header = [names[end] for end in ends] if names else ["", ""]
        if {"", header[0]}.intersection(labels):
            unwanted = _no_edges(frame, cells, header, place)
            if unwanted.any():
                return edge_list(frame[~unwanted], names, ends, place)
        labels, merged = typed_labels(labels.tolist())
        positions = merged[positions]
    if not len(frame):
        raise InputError("it holds no edges")
    records = EdgeRecords(labels, positions[0::2], positions[1::2])
    return EdgeList(frame, names, ends, records, place)


def _no_edges(
    frame: pd.DataFrame, cells: np.ndarray, header: list[str], place: Callable[[int], str]
) -> NDArray[np.bool_]:
    """The rows that are empty, or repeat the header as in files that were joined end to end."""
    empty = cells == ""
    if (half := empty[:, 0] != empty[:, 1]).any():
        raise InputError(
            f"{place(frame.index[half.argmax()])} must name two nodes, got only "
            f"{''.join(cells[half.argmax()])[:60]!r}; see {option('separator')} and "
            f"{option('skip')}"
        )
    return np.asarray(empty[:, 0] | (cells == header).all(axis=1))


def _plain_integers(text: GraphText, first: Line, layout: Layout, ends: tuple[int, int]) -> bool:
    """Whether the first edge is two integers, and no number is typed as ``007`` or ``+7``."""
    if not all(end < len(first.cells) and first.cells[end].isdigit() for end in ends):
        return False
    # A search for each character that may lead a cell is far quicker than one for all.
    leads = [x for x in {"\n", " ", "\t", '"', layout.separator or " "} if x in text.text]
    odd = (re.compile(re.escape(lead) + r"(?:0\d|\+|-0\d)") for lead in leads)
    padded = any(re.match(r"0\d", cell) for cell in first.cells)
    return not padded and not any(each.search(text.text, first.start) for each in odd)


def _without_total(frame: pd.DataFrame, ends: list[int]) -> pd.DataFrame:
    last, beside = frame[ends].iloc[-1]
    total = re.fullmatch(r"(?i)(grand )?totals?:?", last) and (not beside or is_number(beside))
    return frame.iloc[:-1] if total and (frame[ends] == last).sum().sum() == 1 else frame


def _sized(records: EdgeRecords, size: Line) -> EdgeRecords:
    """Bring in the isolated nodes that a line of ``nodes edges`` counts."""
    labels = records.labels
    n, lowest = int(size.cells[0]) if size.cells[0].isdecimal() else 0, 0
    if labels.dtype == object or not 0 <= (lowest := min(labels[0], 1)) <= labels[-1] < lowest + n:
        raise InputError(
            f"line {size.number} is not the size of this graph; see {option('format')}"
        )
    require_memory(32 * n, f"{n:,} nodes")
    return records.among(np.arange(lowest, lowest + n), labels - lowest)


def edge_records(edges: EdgeList, layout: Layout, weighted: bool) -> EdgeRecords:
    """The edges with their weights, and the direction that SNAP, KONECT or Gephi declares."""
    frame, names = edges.frame, edges.names
    weight = None if is_none(layout.weight) else position("weight", layout, names, frame.shape[1])
    unread = [
        f"column {names[column]!r}"
        if names
        else f"column {column + 1}" + " (perhaps weights)" * (column == 2)
        for column in edges.further
        if column not in (weight, edges.column("type"))
        and (not names or names[column])
        and (frame[column] != "").any()
    ]
    weights = None if weight is None else _weights(edges, frame[weight], layout, weighted)
    records = attrs.evolve(edges.records, weights=weights, one_way=_direction(edges), unread=unread)
    if re.match(r"% *bip\b", edges.comments):
        records = _two_sided(records)
    if re.match(r"% *\w+ +dynamic\b", edges.comments) and 2 in frame:
        records = _remaining(records, frame)
    return records


def _weights(edges: EdgeList, cells: pd.Series, layout: Layout, weighted: bool) -> Floats:
    weights = column_numbers(cells, layout.decimal)[0]
    if weighted and (bad := ~np.isfinite(weights)).any():
        raise InputError(
            f"the weight on {edges.place(cells.index[bad.argmax()])} must be a number such as "
            f"1234.5, got {str(cells.iloc[bad.argmax()])!r}; see {option('weight')} and "
            f"{option('decimal')}"
        )
    return weights


def _direction(edges: EdgeList) -> bool | NDArray[np.bool_] | None:
    if (column := edges.column("type")) is not None:
        kinds = edges.frame[column].astype(str).str.strip().str.lower()
        if kinds.isin(["directed", "undirected"]).all():
            return np.asarray(kinds == "directed")
    if said := re.search(r"(?im)\A% *(a?sym|bip)\b|^# *((?:un)?directed) graph", edges.comments):
        return (said[1] or said[2]).lower() in ("asym", "directed")
    return None


def _remaining(records: EdgeRecords, frame: pd.DataFrame) -> EdgeRecords:
    """KONECT's dynamic graphs list events: +1 adds an edge, and -1 removes it. The last decides."""
    pairs = np.column_stack([records.sources, records.targets])
    pairs = pairs if records.one_way else np.sort(pairs, axis=1)
    times = column_numbers(frame[3], ".")[0] if 3 in frame else np.zeros(len(frame))
    newest_first = np.argsort(times, kind="stable")[::-1]
    last = newest_first[np.unique(pairs[newest_first], axis=0, return_index=True)[1]]
    kept = last[column_numbers(frame[2], ".")[0][last] > 0]
    removed = counted(len(last) - len(kept), "edge")
    remark(f"it lists additions and removals; left out {removed} that ended removed")
    sources, targets = records.sources[kept], records.targets[kept]
    return EdgeRecords(records.labels, sources, targets, None, records.one_way)


def _two_sided(records: EdgeRecords) -> EdgeRecords:
    """KONECT numbers each side of a bipartite graph from 1, so equal numbers are two nodes."""
    left, sources = np.unique(records.sources, return_inverse=True)
    right, targets = np.unique(records.targets, return_inverse=True)
    sides = {"left": records.labels[left], "right": records.labels[right]}
    labels = np.array([f"{side} {label}" for side in sides for label in sides[side]], object)
    return attrs.evolve(records, labels=labels, sources=sources, targets=targets + len(left))
