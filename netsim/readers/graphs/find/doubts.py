"""Lines and tables that were taken for edges, and may not be. An option settles each doubt."""

import re

import numpy as np

from netsim.errors import InputError
from netsim.readers.graphs.adjacency import not_square
from netsim.readers.graphs.edge_list import EdgeList
from netsim.readers.graphs.find.edge_header import WEIGHTS, named_ends
from netsim.readers.graphs.text import GraphText
from netsim.readers.layout import Layout
from netsim.readers.notes import option, remark
from netsim.readers.numbers import is_number

_DRAWN_EDGE = re.compile(r"[^\s,;]+ +(--?|<?-+>|→) +[^,;\t]+|[(\[][^()\[\]]+[)\]],?|\(.*,.*\) \(.*")


def raise_doubts(text: GraphText, edges: EdgeList, layout: Layout, given: Layout) -> None:
    """Refuse, or remark on, what is doubtful in a ``layout`` and was not ``given``."""
    if given.format in (None, "csv") and given.source is given.target is None:
        _refuse_other_tables(text, edges, layout)
    if given.header is None and given.skip is None:
        _refuse_stray_lines(text, edges, layout)
        _remark_on_first_line(text, edges, layout)


def _refuse_other_tables(text: GraphText, edges: EdgeList, layout: Layout) -> None:
    """Raise ``InputError`` if the first two cells of a line may not be the whole of its edge."""
    labels, (rows, width), lines = edges.records.labels, edges.frame.shape, text.body(layout)
    name_them = f"name the columns with {option('source')} and {option('target')}"
    measured = [label for label in labels[:200].astype(str) if "." in label and is_number(label)]
    if len(labels) > max(10, 1.5 * rows) and 3 * len(measured) > len(labels[:200]):
        raise InputError(
            f"it holds measurements such as {measured[0]}, not pairs of nodes; "
            f"if they are nodes, {name_them}"
        )
    if _DRAWN_EDGE.fullmatch(lines[0].text.strip()):
        raise InputError(
            f"line {lines[0].number} must be two labels, with no arrow, dash or brackets; "
            f"or {name_them}"
        )
    above = {x for line in text.lines(layout.separator) if line < lines[0] for x in line.cells}
    if width > 3 and len(above.intersection(line.cells[-1] for line in lines)) > 2:
        raise InputError(
            f"as an adjacency table, it must have its labels in the first column; or {name_them}"
        )
    if width > 3 and labels[:3].tolist() in ([0], [0, 1]) and not named_ends(edges.names):
        raise not_square(rows, width)
    if edges.names or width < 3:
        return
    sources, second, third = ({x.cells[k] for x in lines if x.cells[k:]} for k in range(3))
    # Lists of contacts, as SocioPatterns', give the time first.
    if not sources & (second | third) and 3 * len(second & third) > max(len(second | third), 9):
        raise InputError(
            "its second and third columns share their labels, and its first has none of them; "
            f"{name_them}, counting from 0"
        )
    widths = {len(line.cells) for line in lines}
    for line in lines:
        words = [cell for cell in line.cells[2:] if cell and not is_number(cell)]
        uneven = len(line.cells) > min(widths) and (words or len(widths) > 2)
        if uneven or sources.intersection(words):
            raise InputError(
                f"line {line.number}, {line.text.strip()[:60]!r}, may name more than two nodes; "
                f"give one edge a line, with quotation marks around a label that holds the "
                f"separator, or {name_them}"
            )


def _refuse_stray_lines(text: GraphText, edges: EdgeList, layout: Layout) -> None:
    """Two words may be an unknown header, a title or a footnote, where they join nothing else.

    They are suspect on the first or last line, if a blank line sets them apart; and on the first,
    if no other pair of a sizeable graph stands alone.
    """
    labels, sources, targets = edges.records.labels, edges.records.sources, edges.records.targets
    if labels.dtype != object or len(sources) < 3:
        return
    degree = np.bincount(np.r_[sources, targets])
    alone = (degree[sources] == 1) & (degree[targets] == 1)
    if 2 * alone.sum() > len(alone):
        return
    first, lead = text.body(layout)[0], int(alone.argmin())
    top, bottom = text.text[first.start : first.start + 2000], text.text[-2000:].rstrip()
    suspects = {
        0: not edges.names
        and (
            (alone.sum() == 1 and len(alone) > 5 and len(labels[0]) + len(labels[1]) > 6)
            or (lead and re.match(rf"(.*\w.*\n){{{lead}}}\W*\n.*\w.*\n.*\w", top))
        ),
        -1: re.search(r"\w.*\n.*\w.*\n\W*\n.*\Z", bottom),
    }
    for row, suspect in suspects.items():
        if suspect and alone[row]:
            pair = ", ".join(map(repr, labels[[sources[row], targets[row]]]))
            if_not = "put # before it" if row else f"give {option('header', first.number)}"
            raise InputError(
                f"its {'last' if row else 'first'} line, {pair}, joins nothing else, and may be no "
                f"edge; {if_not}, or if it is one, give {option('skip', layout.skip)}"
            )


def _remark_on_first_line(text: GraphText, edges: EdgeList, layout: Layout) -> None:
    """Say what a line at the top was taken for, where it might as well be something else."""
    names, records = edges.names, edges.records
    above = [line for line in text.lines(layout.separator) if line.number <= (layout.skip or 0)]
    plainly = names and (named_ends(names) or edges.column(*WEIGHTS) or not names[0])
    if plainly or layout.format == "sized-edgelist":
        above = above[:-1]
    if alike := [line.text.strip() for line in above if len(line.cells) == edges.frame.shape[1]]:
        remark(f"took {alike[0][:60]!r} for a heading, not an edge; see {option('header')}")
    elif not names and records.labels.dtype == object and len(records.sources) > 1:
        ends = [records.sources[0], records.targets[0]]
        if not np.isin(np.r_[records.sources[1:], records.targets[1:]], ends).any():
            remark(
                f"took the first line, {', '.join(map(repr, records.labels[ends]))}, for an edge, "
                "though neither label comes again; if it is a header, give "
                + option("header", text.body(layout)[0].number)
            )
