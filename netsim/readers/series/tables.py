"""Series in delimited text and in workbooks: the cells below the header, as yet unread."""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pandas as pd

from netsim.errors import InputError, suggest
from netsim.readers.notes import named
from netsim.readers.series.header import HEAD_ROWS, Row, find_header
from netsim.readers.series.numbers import decimal_mark
from netsim.readers.text import find_separator, open_bytes, open_text

_SAMPLE_CELLS = 2000
_SPACED_DECIMALS = r"([-\d.:/]+\s+)*(-?\d+,\d+(\s+|$))+"


def read_delimited(path: Path) -> tuple[pd.DataFrame, str]:
    """The table of a text file, and its decimal mark. The file is never held whole as text."""
    with open_text(path) as text:
        try:
            return _delimited(text, path.name)
        except csv.Error as error:
            raise InputError(f"{path.name} cannot be read as a table: {error}") from None


def _delimited(text: IO[str], name: str) -> tuple[pd.DataFrame, str]:
    lines = list(islice(text, HEAD_ROWS))
    separator = _separator(lines)
    head, ends = [], [0]
    for row, end in _rows(lines, separator):
        head.append(row)
        ends.append(end)
    start, labels = find_header(head, name)
    decimal = decimal_mark(_sample(head[start:], len(labels)), separator, name)
    width = max(len(labels), *map(len, head[start:]))

    text.seek(0)
    for _ in range(ends[start]):
        text.readline()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            table = pd.read_csv(
                text,
                sep=separator or r"\s+",
                names=range(width),
                decimal=decimal,
                skipinitialspace=separator != "\t",
            )
    except pd.errors.ParserError as error:
        found = re.search(r"in line (\d+), saw (\d+)", str(error))
        if not found:
            raise InputError(f"{name} has a quotation mark that is never closed") from None
        raise InputError(
            _ragged(name, ends[start] + int(found[1]), int(found[2]), labels)
        ) from None
    beyond = table.iloc[:, len(labels) :].notna().any(axis=1)
    if beyond.any() or table.iloc[:, len(labels) - 1].hasnans:
        text.seek(0)
        _check_widths(text, separator, ends[start], labels, name)
    return table.iloc[:, : len(labels)].set_axis(labels, axis=1), decimal


def _separator(lines: list[str]) -> str | None:
    sample = [line for line in lines if line.strip() and line[0] not in "#%`"]
    separator = find_separator(sample[len(sample) // 2 :][-15:])
    # Commas within spaced numbers, or in a lone column under a lone name, are decimal marks.
    if separator == "," and all(re.fullmatch(_SPACED_DECIMALS, x) for x in sample[1:]):
        return "," if "," in sample[0] and not re.search(r",\d+\s+\S", sample[0]) else None
    return separator


def _rows(lines: Any, separator: str | None) -> Iterator[tuple[Row, int]]:
    """Each row's cells, and the line on which it ends."""
    if separator is None:
        lines = (re.sub(r"[ \t]+", " ", line).strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator or " ", skipinitialspace=True)
    return (([cell.strip() for cell in row], reader.line_num) for row in reader)


def _sample(rows: list[Row], width: int) -> list[str]:
    return [cell for row in rows[: max(_SAMPLE_CELLS // width, 5)] for cell in row]


def _check_widths(text: IO[str], separator: str | None, skip: int, labels: Row, name: str) -> None:
    """A cell too many, or one lost from between spaces, would put values under wrong names."""
    for number, line in enumerate(text, 1):
        if number <= skip or (separator and line.count(separator) == len(labels) - 1):
            continue
        [(row, _)] = _rows([line], separator)
        short = separator is None and 1 < len(row) < len(labels) and row[0][:1] not in "#%"
        if short or any(row[len(labels) :]):
            raise InputError(_ragged(name, number, len(row), labels))


def _ragged(name: str, line: int, cells: int, labels: Row) -> str:
    return f"{name}: line {line:,} has {cells} cells, and the table has {len(labels)} columns"


def read_workbook(path: Path, sheet: str | None) -> tuple[pd.DataFrame, str]:
    """The table on a sheet, which needs no name if no other sheet has one; and its decimal mark."""
    sheets = _sheets(path)
    if sheet is not None:
        if sheet not in sheets:
            raise InputError(f"{path.name} has no sheet {sheet!r}; {suggest(sheet, sheets)}")
        return _sheet_table(sheets[sheet], path.name)
    sizes = {
        title: sum(isinstance(cell, int | float) for row in rows[:HEAD_ROWS] for cell in row)
        for title, rows in sheets.items()
    }
    if len(tables := [title for title, size in sizes.items() if size >= 10]) > 1:
        raise InputError(
            f"{path.name} has tables on the sheets {named(tables)}; name one as variable"
        )
    fullest = max(sheets, key=lambda title: (title in tables, len(sheets[title])))
    return _sheet_table(sheets[fullest], path.name)


def _sheets(path: Path) -> dict[str, list[tuple[Any, ...]]]:
    import openpyxl

    with open_bytes(path) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # About styles and extensions.
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            for each in book.worksheets:
                each.reset_dimensions()  # Some programs state a wrong size.
            return {each.title: list(each.values) for each in book.worksheets}
        except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError):
            raise InputError(f"{path.name} is not an Excel workbook, or is damaged") from None


def _sheet_table(rows: list[tuple[Any, ...]], name: str) -> tuple[pd.DataFrame, str]:
    width = max(map(len, rows), default=0)
    padded = [(*row, *[None] * (width - len(row))) for row in rows]
    cells = pd.DataFrame(padded, dtype=object).dropna(axis=1, how="all")
    first = cells.iloc[:HEAD_ROWS].to_numpy()
    head = [["" if pd.isna(cell) else str(cell).strip() for cell in row] for row in first]
    start, labels = find_header(head, name)
    typed = [cell for row in first[start:] for cell in row if isinstance(cell, str)]
    table = cells.iloc[start:].set_axis(labels, axis=1).reset_index(drop=True)
    return table.infer_objects(), decimal_mark(typed[:_SAMPLE_CELLS], None, name)
