"""Reading the cells of delimited text, by a layout whose options for text are settled."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

import pandas as pd

from netsim.errors import InputError
from netsim.readers.delimited import cells_of, parsed
from netsim.readers.layout import Layout
from netsim.readers.notes import option
from netsim.readers.series.cells import Cells
from netsim.readers.series.dates import first_cells, is_date
from netsim.readers.series.margins import is_comment, last_line, trimmed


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
    rows = rows_of(text, separator)
    head = list(islice(rows, skip))
    first = list(islice((row for row in rows if any(row) and not is_comment(row)), 20))
    if not first:
        raise InputError(f"it has no rows of numbers below line {skip}; see {option('header')}")
    labels = _labels([head[int(line) - 1] for line in layout.header or ()], first)

    def read(end: int | None, **more: Any) -> pd.DataFrame:
        text.seek(0)
        for _ in range(skip):
            text.readline()
        body = text if end is None else io.StringIO("".join(islice(text, end - skip)))
        width = max(len(labels), *map(len, first))
        return parsed(body, separator, width, skip, decimal=layout.decimal, **more)

    def end() -> int | None:
        text.seek(0)
        return last_line(islice(enumerate(text, 1), skip, None), separator, labels, first)

    try:
        frame = read(None)
    except InputError:
        if (last := end()) is None:
            raise
    else:
        last = end() if _has_odd_edge(frame, len(labels)) else None
    if last is not None:
        frame = read(last)
    if codes := [k for k in frame.columns[:20] if _holds_country_codes(frame[k])]:
        frame[codes] = read(last, keep_default_na=False, na_values=[""])[codes]
    frame = trimmed(
        frame.iloc[:, : len(labels)], labels, named=bool(layout.name or layout.transpose)
    )
    spare = [k for k, x in enumerate(labels) if not (x and layout.header) and frame[k].isna().all()]
    while not layout.header and len(labels) - 1 in spare:  # A separator ends each line.
        frame, labels = frame.iloc[:, :-1], labels[:-1]
    if layout.header and spare:
        frame = frame.drop(columns=spare)
    return Cells.labelled(frame, [labels[k] for k in frame.columns])


def _has_odd_edge(frame: pd.DataFrame, width: int) -> bool:
    """A short row, a long row or a second table each leaves a trace in the last columns."""
    last, beyond = frame[width - 1], frame.iloc[:, width:]
    return bool(last.hasnans or last.dtype.kind == "O" or beyond.notna().any(axis=None))


def _holds_country_codes(column: pd.Series) -> bool:
    """Among such codes, ``NA`` is Namibia, which pandas has taken for a missing value."""
    cells = first_cells(column) if column.dtype.kind == "O" and column.hasnans else []
    return any(re.fullmatch("[A-Z]{2}", cell) for cell in cells)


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
