"""Reading the cells of delimited text, by a layout whose options for text are settled."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

import pandas as pd

from netsim.errors import InputError
from netsim.readers.delimited import SPACES, cells_of, parsed, ragged
from netsim.readers.layout import Layout
from netsim.readers.notes import option, remark
from netsim.readers.series.cells import Cells
from netsim.readers.series.dates import cell_kind, is_date

_COMMENT = re.compile(r"#(\s|#|$|\w+:)|%(\s|%|$)|```")
_FOOTER = re.compile(r"(grand )?(totals?|sum|mean|average|source|notes?)\b", re.I)


def is_comment(cells: list[str]) -> bool:
    return bool(_COMMENT.match(cells[0]))


def rows_of(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """The cells of each line. A quoted cell that runs over several lines is on the last of them."""
    begun = ""
    for line in lines:
        begun += line
        if begun.count('"') % 2 and begun.count("\n") < 5 and re.search(r'(^|\W)"[^"]*$', begun):
            yield [""]
        else:
            yield cells_of(begun.replace("\n", " ").rstrip(" "), separator)
            begun = ""


def read_cells(text: IO[str], layout: Layout) -> Cells:
    """The table under its header, without comments and what follows it. A file is streamed."""
    separator, skip = layout.separator or ",", layout.skip or 0
    head = list(rows_of(islice(text, skip + 20), separator))
    first = [row for row in head[skip:] if any(row) and not is_comment(row)]
    if not first:
        raise InputError(f"it has no rows of numbers below line {skip}; see {option('header')}")
    labels = _labels([head[int(line) - 1] for line in layout.header or ()], first)

    def read(end: int | None) -> pd.DataFrame:
        text.seek(0)
        for _ in range(skip):
            text.readline()
        body = text if end is None else io.StringIO("".join(islice(text, end - skip)))
        width = max(len(labels), *map(len, first))
        return parsed(body, separator, width, skip, decimal=layout.decimal)

    def end() -> int | None:
        text.seek(0)
        return _last_line(islice(enumerate(text, 1), skip, None), separator, labels, first)

    try:
        frame = read(None)
    except InputError:
        if (last := end()) is None:
            raise
        frame = read(last)
    else:
        # A short row, a long row or a second table each leaves a trace in the last columns.
        edge = frame.iloc[:, len(labels) - 1 :]
        odd = edge.iloc[:, 0].hasnans or edge.dtypes.iloc[0].kind == "O"
        if (odd or edge.iloc[:, 1:].notna().any(axis=None)) and (last := end()) is not None:
            frame = read(last)
    frame = _trimmed(frame.iloc[:, : len(labels)], labels)
    spare = [k for k, x in enumerate(labels) if not (x and layout.header) and frame[k].isna().all()]
    while not layout.header and len(labels) - 1 in spare:  # A separator ends each line.
        frame, labels = frame.iloc[:, :-1], labels[:-1]
    if layout.header and spare:
        frame = frame.drop(columns=spare)
    return Cells.labelled(frame, [labels[k] for k in frame.columns])


def _labels(header: list[list[str]], body: list[list[str]]) -> list[str]:
    """The names in the header's rows, joined; with no header, the columns' positions."""
    width = Counter(map(len, body)).most_common(1)[0][0]
    if not header:
        return list(map(str, range(width)))
    if is_comment(header[-1]):  # As numpy.savetxt writes it.
        first, *rest = header[-1]
        return [cell.rstrip(",") for cell in [first.lstrip("#% "), *rest][-width:]]
    filled = max(k for row in body for k, cell in enumerate(row[:width], 1) if cell)
    if len(header[-1]) == width - 1 == filled - 1 > 1 and not _dated_under_name(header[-1], body):
        return ["", *header[-1]]  # R gives its row names no heading.
    if (widest := max(map(len, header))) < filled:
        raise InputError(
            f"the header has {widest} cells and the rows have {width}; name every column, and "
            f"quote any number that holds a comma; or see {option('header')} and "
            f"{option('separator')}"
        )
    # pandas, and so yfinance, names the index in a row of its own.
    corner = header.pop()[0] if len(header) > 1 and not any(header[-1][1:]) else None
    rows = [row + [""] * (max(widest, width) - len(row)) for row in header]
    levels = rows if len(rows) == 1 else map(_spanned, rows)
    labels = [" ".join(filter(None, cells)) for cells in zip(*levels, strict=True)]
    return [corner or labels[0], *labels[1:]]


def _dated_under_name(header: list[str], body: list[list[str]]) -> bool:
    return is_date(body[0][0]) and bool(re.search(r"(?i)date|time", header[0]))


def _spanned(row: list[str]) -> list[str]:
    """A heading that spans several columns is written only above the first."""
    spanned = row[:1]
    for cell in row[1:]:
        spanned.append(cell or spanned[-1])
    return spanned


def _last_line(
    lines: Iterable[tuple[int, str]], separator: str, labels: list[str], first: list[list[str]]
) -> int | None:
    """Where the table ends, if a blank line and then a title or another header follow it.

    Up to there, a cell too many, or one lost from between spaces, is refused: it would put values
    under the wrong names.
    """
    numeric = {k for row in first[:3] for k, x in enumerate(row[:50]) if cell_kind(x) == "number"}
    blank, title = None, None
    for number, line in lines:
        if not line.strip(separator + " \t\n"):
            blank = blank or number
            continue
        if not blank and separator != SPACES and line.count(separator) == len(labels) - 1:
            continue
        if is_comment(row := cells_of(line, separator)):
            continue
        if blank and _is_heading(row, numeric):
            # A header may come again in the same table, but not below a title.
            if title or (row != labels and sum(map(bool, row)) >= max(len(labels) - 1, 2)):
                title = title or line.strip()
                break
            title = None if row == labels else line.strip(separator + " \n")
            continue
        if title and len(row) != len(labels):
            break
        blank, title = None, None
        if any(row[len(labels) :]) or (separator == SPACES and 1 < len(row) < len(labels)):
            raise ragged(number, len(row), len(labels))
    if blank is None or title is None:
        return None
    remark(
        f"the table ends at line {blank - 1:,}; left out what follows, from {title[:60]!r} "
        f"({option('header')} picks another table)"
    )
    return blank - 1


def _is_heading(row: list[str], numeric: set[int]) -> bool:
    """Whether a row has words, no date, and few numbers in the columns that hold them."""
    kinds = list(map(cell_kind, row[:50]))
    numbers = sum(kinds[k] == "number" for k in numeric if k < len(kinds))
    words = {cell for cell, kind in zip(row, kinds, strict=False) if kind == "text"}
    if "date" in kinds or (numbers and kinds[0] == "number") or 2 * numbers >= max(len(numeric), 1):
        return False
    return len(words) > 1 or (len(words) == 1 < len(numeric) and not any(row[1:]))


def _trimmed(frame: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    """The rows without comments, a repeated header, a total, and empty ones at either end."""
    if frame[0].dtype.kind == "O":
        starts = ("#", "%", "`", " ", "\t", labels[0] or "#")
        firsts = enumerate(frame[0].tolist())
        marked = [k for k, cell in firsts if isinstance(cell, str) and cell.startswith(starts)]
        if marked:
            rows = frame.iloc[marked].astype("string").fillna("").to_numpy().tolist()
            pairs = zip(marked, rows, strict=True)
            frame = frame.drop([k for k, row in pairs if row == labels or _is_remark(row)])
    first, last = 0, len(frame)
    while first < last and frame.iloc[first].isna().all():
        first += 1
    while first < last and (not (cells := frame.iloc[last - 1].dropna()).size or _ends(cells)):
        if cells.size:
            if _ends(frame.iloc[first].dropna()):  # Then it is how every row begins.
                break
            remark(f"left out the row below the table that begins {str(cells.iloc[0])!r}")
        last -= 1
    return frame.iloc[first:last]


def _is_remark(row: list[str]) -> bool:
    """Whether a row is a comment or struck out. ``% urban``, beside numbers, names a series."""
    if not row[0].strip():
        return bool(row[0]) and not any(row[1:])
    struck_out = cell_kind(row[0].lstrip("#% ")) in ("date", "number")
    return is_comment(row) and (struck_out or "number" not in map(cell_kind, row[1:]))


def _ends(cells: pd.Series) -> bool:
    """Whether a row is a total or a remark."""
    return bool(_FOOTER.match(str(cells.iloc[0]).strip())) and not any(map(is_date, cells.map(str)))
