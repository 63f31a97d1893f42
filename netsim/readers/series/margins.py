"""What stands among and below a table's rows and is no data: comments, totals, another table."""

import re
from collections.abc import Iterable

import pandas as pd

from netsim.readers.delimited import SPACES, cells_of, ragged
from netsim.readers.notes import option, remark
from netsim.readers.series.dates import cell_kind, is_date

_COMMENT = re.compile(r"#(\s|#|$|\w+:)|%(\s|%|$)|![A-Za-z]+_|```")
_FOOTER = re.compile(r"(grand )?(totals?|sum|mean|average|source|notes?)\b", re.I)


def is_comment(cells: list[str]) -> bool:
    return bool(_COMMENT.match(cells[0]))


def last_line(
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


def trimmed(frame: pd.DataFrame, labels: list[str], *, named: bool) -> pd.DataFrame:
    """The rows without comments, a repeated header, a total, and empty ones at either end.

    Where the rows are known to be ``named``, ``Total`` is a name like any other.
    """
    if frame[0].dtype.kind == "O":
        starts = ("#", "%", "!", "`", " ", "\t", labels[0] or "#")
        firsts = enumerate(frame[0].tolist())
        marked = [k for k, cell in firsts if isinstance(cell, str) and cell.startswith(starts)]
        if marked:
            rows = frame.iloc[marked].astype("string").fillna("").to_numpy().tolist()
            pairs = zip(marked, rows, strict=True)
            frame = frame.drop([k for k, row in pairs if row == labels or _is_remark(row)])
    first, last = 0, len(frame)
    while first < last and frame.iloc[first].isna().all():
        first += 1
    while first < last:
        cells = frame.iloc[last - 1].dropna()
        if cells.size:
            # A word with which other rows begin too is a name, as in a long table.
            if named or not _ends(cells) or (frame[cells.index[0]] == cells.iloc[0]).sum() > 1:
                break
            if _ends(frame.iloc[first].dropna()):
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
