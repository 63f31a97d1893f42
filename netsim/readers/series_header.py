"""Finding where a table's data start, and what its columns are called."""

import re
from collections import Counter
from itertools import accumulate

from netsim.errors import InputError
from netsim.readers.series_dates import is_clock, is_date
from netsim.readers.series_notes import note
from netsim.readers.series_numbers import is_missing, is_number
from netsim.readers.series_times import time_name

Row = list[str]

# How many rows a reader must show: any title and header, and some data.
HEAD_ROWS = 300


def find_header(head: list[Row], name: str) -> tuple[int, list[str]]:
    """The first row of data among the first rows of a table, and the columns' labels."""
    filled = [k for k, row in enumerate(head) if any(row) and not _is_comment(row)]
    if not filled:
        raise InputError(f"{name} is empty")
    body = [head[k] for k in filled[len(filled) // 2 :][-15:]]
    width = Counter(map(len, body)).most_common(1)[0][0]
    kinds = [_usual_kind([row[c] for row in body if c < len(row)]) for c in range(width)]
    if "number" not in kinds and "date" not in kinds:
        raise InputError(
            f"{name} has no rows of numbers; it begins {', '.join(head[filled[0]])[:80]!r}"
        )

    above: list[Row] = []
    for position, k in enumerate(filled):
        row, below = head[k], [head[j] for j in filled[position + 1 : position + 4]]
        if any(_names_columns(each, kinds) for each in above):
            found = _is_data(row, kinds) or (
                _share(row, kinds, "number") > 0.5 and not _timed(row, kinds)
            )
        else:
            found = _is_data(row, kinds) and not any(_names_columns(each, kinds) for each in below)
            found = found and not _numbers_columns(row, kinds, body)
        if found:
            break
        above = [*above, row] if position and filled[position - 1] == k - 1 else [row]
        start = k + 1
    else:
        raise InputError(f"{name} has a header, and no rows of numbers")
    if not above:
        start, above = k, [_uncommented(row) for row in head[:k] if any(row)][-1:]
        above = [row for row in above if len(row) == width and _names_columns(row, kinds)]
    return start, _labels(above, kinds, name)


def _is_comment(row: Row) -> bool:
    return bool(re.match(r"#(\s|#|$|\w+:)|%|```", row[0]))


def _uncommented(row: Row) -> Row:
    """A header that was written as a comment, as ``numpy.savetxt`` writes it."""
    first = row[0].lstrip("#% ")
    return [first, *row[1:]] if first else row[1:]


def _kind(cell: str) -> str:
    if is_missing(cell):
        return ""
    return "number" if is_number(cell) else "date" if is_date(cell) or is_clock(cell) else "text"


def _usual_kind(cells: Row) -> str:
    counts = Counter(map(_kind, cells))
    usual = max(("number", "date", "text"), key=counts.__getitem__)
    return usual if counts[usual] else ""


def _numeric_cells(row: Row, kinds: list[str]) -> Row:
    """The row's cells in the columns that hold numbers, or else in those that hold nothing yet."""
    wanted = "number" if "number" in kinds else ""
    return [
        cell for cell, kind in zip(row + [""] * len(kinds), kinds, strict=False) if kind == wanted
    ]


def _share(row: Row, kinds: list[str], *wanted: str) -> float:
    cells = _numeric_cells(row, kinds)
    return sum(_kind(cell) in wanted for cell in cells) / max(len(cells), 1)


def _timed(row: Row, kinds: list[str]) -> bool:
    """Whether the row has a word such as ``Date`` above the dates."""
    cells = (cell for cell, kind in zip(row, kinds, strict=False) if kind == "date")
    return any(time_name(cell) for cell in cells)


def _is_data(row: Row, kinds: list[str]) -> bool:
    if "date" in kinds:
        column = kinds.index("date")
        return len(row) > max(column, 1) and _kind(row[column]) == "date"
    numbers = _share(row, kinds, "number")
    return (
        2 * len(row) > len(kinds) and numbers > 0 and numbers >= _share(row, kinds, "text", "date")
    )


def _names_columns(row: Row, kinds: list[str]) -> bool:
    return _share(row, kinds, "text", "date") > 0.5 and not _is_data(row, kinds)


def _numbers_columns(row: Row, kinds: list[str], body: list[Row]) -> bool:
    """Whether a row such as ``0,1,2`` or ``t,101,102`` is a header, though it looks like data."""
    cells = [cell for cell in _numeric_cells(row, kinds) if cell]
    numbers = [cell for cell in cells if is_number(cell)]
    if (
        "date" in kinds
        or not all(map(str.isdecimal, numbers))
        or len(set(cells)) < max(len(cells), 2)
    ):
        return False
    below = [cell for each in body for cell in _numeric_cells(each, kinds) if not is_missing(cell)]
    fractions = sum(not cell.lstrip("-").isdecimal() for cell in below)
    counts = any(numbers == [str(k + first) for k in range(len(numbers))] for first in (0, 1))
    worded = any(_kind(cell) == "text" for cell in cells)
    return worded or 3 * fractions > len(below) or (counts and len(numbers) > 2)


def _labels(above: list[Row], kinds: list[str], name: str) -> list[str]:
    """One row of names; or several joined, where none alone tells the columns apart."""
    width = len(kinds)
    if (
        above
        and len(above[-1]) == width - 1
        and kinds[-1]
        and width > 2
        and not _timed(above[-1], kinds)
    ):
        above = [["", *above[-1]]]  # R gives its row names no heading.
    above = [row + [""] * (width - len(row)) for row in above]

    def names(row: Row) -> Row:
        return [cell for cell in _numeric_cells(row, kinds) if cell]

    needed = len(_numeric_cells([], kinds))
    full = [row for row in above if 2 * len(names(row)) >= needed]
    if not full:
        note(f"{name} has no header, so its series are numbered from 0")
        numbers = accumulate(kind != "date" for kind in kinds)
        return [
            "" if kind == "date" else str(k - 1) for k, kind in zip(numbers, kinds, strict=True)
        ]
    # Of rows that tell as many columns apart, a later one is likelier to hold units.
    labels = max(full, key=lambda row: (len(set(names(row))), _timed(row, kinds)))
    if len(set(names(labels))) < len(names(labels)):
        levels = [_merged(row, kinds) for row in above if len(set(names(row))) > 1]
        labels = [" ".join(filter(None, cells)) for cells in zip(*levels, strict=False)] or labels
    # yfinance heads its dates "Price" and "Ticker", before "Date".
    return [
        next((row[c] for row in reversed(above) if time_name(row[c])), label)
        if c < width and kinds[c] == "date"
        else label
        for c, label in enumerate(labels)
    ]


def _merged(row: Row, kinds: list[str]) -> Row:
    """A heading that spans several columns is written only above the first."""
    return list(accumulate(row[: len(kinds)], lambda left, cell: cell or left))
